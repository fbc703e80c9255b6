"""How long each worker takes over a task, beside the crowd on the same project."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.grouped import combined, quantiles, total
from trusttrace.analytics.answers.sheet import Sheet, codes_of

FEWEST_TIMED_TASKS = 10
FEWEST_TIMINGS = 3
FEWEST_WORKERS = 4
# Three quarters of a worker's timings must be this quick, so a few slips of the finger don't count.
MOSTLY = 0.75


@dataclass(frozen=True)
class Pace:
    """By worker, and NaN where too little was timed."""

    seconds: np.ndarray  # a task
    usual: np.ndarray  # what the median worker takes there


def pace(answers: pd.DataFrame, sheet: Sheet) -> Pace:
    """`seconds` is the time for a task with all its questions. A transaction's tasks share one timing."""
    size = len(sheet.workers)
    timing = answers.reindex(columns=["seconds", "transaction"])
    # No time at all is a clock that wasn't running.
    rows = np.flatnonzero((timing["seconds"] > 0) & (sheet.vote_of >= 0))
    if not len(rows):
        return Pace(np.full(size, np.nan), np.full(size, np.nan))
    worker, task = sheet.votes.worker[sheet.vote_of[rows]], sheet.votes.task[sheet.vote_of[rows]]
    project = codes_of(sheet.tasks["project"])
    item = combined(project, codes_of(sheet.tasks["task"]))[0][task]
    page = pd.factorize(timing["transaction"].iloc[rows])[0]
    page, example = combined(worker, page + 1, item * (page < 0))
    tasks = np.bincount(page[combined(page, item)[1]])
    seconds = total(page, timing["seconds"].to_numpy(float)[rows]) / np.bincount(page)
    worker, project = worker[example], project[task[example]]

    # One vote a worker, or the fastest would set the standard by doing the most.
    stint, example = combined(project, worker)
    own = quantiles(stint, seconds, len(example), 0.5)[0]
    usual = quantiles(project[example], own, project.max() + 1, 0.5)[0][project]
    kept = np.bincount(project[example])[project] >= FEWEST_WORKERS
    worker, seconds, usual, tasks = worker[kept], seconds[kept], usual[kept], tasks[kept]
    enough = (total(worker, tasks, size) >= FEWEST_TIMED_TASKS) & (
        np.bincount(worker, minlength=size) >= FEWEST_TIMINGS
    )
    slowest, standard = (
        quantiles(worker, seconds, size, MOSTLY)[0],
        quantiles(worker, usual, size, 1 - MOSTLY)[0],
    )
    return Pace(np.where(enough, slowest, np.nan), standard)
