"""Trust-score lookups."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from trusttrace.analytics.network import Role
from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph import exports, runs, verdicts
from trusttrace.jobs.context import Context

MOST_IDS = 10_000


def as_ids(ids: Any) -> list[str]:
    """One id or many, as text."""
    return [str(id) for id in ids] if pd.api.types.is_list_like(ids) else [str(ids)]


def some(ids: Sequence[str], shown: int = 10) -> str:
    """The first few ids, for a message."""
    more = f" and {len(ids) - shown:,} more" if len(ids) > shown else ""
    return ", ".join(map(repr, ids[:shown])) + more


def score(
    context: Context,
    *workers: str | Iterable[str],
    role: Role = "worker",
    task_type: str | None = None,
    reward: float | None = None,
) -> pd.DataFrame:
    """The verdict table's rows for these ids. A task type or a reward adds their trust for such a task."""
    ids = [id for given in workers for id in as_ids(given)]
    if len(ids) > MOST_IDS:
        raise InputError(f"One lookup takes at most {MOST_IDS:,} ids, and this has {len(ids):,}.")
    graph = context.graph
    packed = verdicts.read_packed(graph, role, list(dict.fromkeys(ids)))
    if unknown := [id for id in ids if id not in packed.index]:
        raise NotFoundError(f"The graph has no {role} {some(unknown)}.")
    table = verdicts.unpack(packed, role)[[*verdicts.table_columns(role), "early_warning", "decline_risk"]]
    if task_type is not None or reward is not None:
        from trusttrace.jobs.context_trust import context_trust

        if role != "worker":
            raise InputError("--task-type and --reward apply to workers only.")
        in_context = context_trust(context, list(table.index), task_type, reward)
        table = table.join(in_context[in_context.columns.difference(table.columns, sort=False)])
    run, finished = runs.last_published(graph)
    return table.loc[ids].assign(run=run, run_time=finished)


def verdict_table(context: Context, role: Role = "worker") -> pd.DataFrame:
    """Everyone's row as it stands, most suspect first."""
    table = exports.verdicts(context.graph, role)
    return verdicts.most_suspect_first(table[verdicts.table_columns(role)])
