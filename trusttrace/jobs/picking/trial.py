"""Test tasks for a new worker, who has no record to be recommended by (CrowdRec's second cold start)."""

from zlib import crc32

import numpy as np
import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph.picking import completed_tasks
from trusttrace.jobs.picking.market import noted, read_market, type_number
from trusttrace.jobs.session.context import Context

MOST_TASKS = 1000
TASKS_A_REQUESTER = 1000
"""The draw is from at most this many of each requester's tasks."""


def trial(context: Context, worker: str, count: int, task_type: str | None) -> pd.DataFrame:
    """Tasks that others have completed, drawn at random for this worker: `requester` and `task_type` by task.

    They are spread over the most experienced requesters, since a record counts by how many stand behind it.
    """
    if not 1 <= count <= MOST_TASKS:
        raise InputError(f"Ask for 1 to {MOST_TASKS:,} tasks, not {count:,}.")
    market, notes = read_market(context), list[str]()
    work, types = market.transactions, None
    if market.eligibility.verdict.get(worker) == "spam":
        raise InputError(
            f"The worker {worker!r} is spam, so no test would get it offered. `explain` says why."
        )
    usable = work.counted & market.eligibility.reliable
    names = pd.Index([]) if work.task_type is None else work.task_type.categories
    if (wanted := type_number(names, task_type, notes)) >= 0 and work.task_type is not None:
        usable, types = usable & (work.task_type.codes == wanted), [names[wanted]]
    experience = np.bincount(work.requester[usable], minlength=len(work.requesters))
    busiest = np.argsort(-experience, kind="stable")[: min(max(count, 30), np.count_nonzero(experience))]
    tasks = completed_tasks(context.graph, list(work.requesters[busiest]), worker, types, TASKS_A_REQUESTER)
    if tasks.empty:
        raise InputError(
            "The graph has no completed task left to offer as a test. Load files with a task column."
        )
    tasks = tasks.sort_values(["requester", "task"])
    tasks = tasks.sample(frac=1, random_state=crc32(worker.encode(errors="replace")))
    tasks = tasks.iloc[np.argsort(tasks.groupby("requester").cumcount().to_numpy(), kind="stable")[:count]]
    if len(tasks) < count:
        notes.append(f"There are only {len(tasks):,} such tasks.")
    return noted(tasks.set_index("task"), notes)
