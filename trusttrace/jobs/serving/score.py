"""Trust-score lookups."""

from collections.abc import Iterable

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph import facts
from trusttrace.graph.screening import runs, verdicts
from trusttrace.ids import MOST_IDS, as_ids, not_in_graph
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role


def score(
    context: Context, workers: Iterable[object], role: Role, task_type: str | None, reward: float | None
) -> pd.DataFrame:
    """The verdict table's rows for these ids. A task type or a reward adds their trust for such a task."""
    ids = as_ids(workers)
    if len(ids) > MOST_IDS:
        raise InputError(f"One lookup takes at most {MOST_IDS:,} ids, and this has {len(ids):,}.")
    graph = context.graph
    packed = verdicts.read_packed(graph, role, list(dict.fromkeys(ids)))
    if unknown := [id for id in ids if id not in packed.index]:
        raise not_in_graph(role, unknown)
    table = verdicts.unpack(packed, role)[[*verdicts.table_columns(role), "early_warning", "decline_risk"]]
    if task_type is not None or reward is not None:
        from trusttrace.jobs.picking.context_trust import context_trust  # slow to import

        if role != "worker":
            raise InputError("--task-type and --reward apply to workers only.")
        in_context = context_trust(context, list(table.index), task_type, reward)
        table = table.join(in_context[in_context.columns.difference(table.columns, sort=False)])
    run, finished = runs.last_published(graph)
    return table.loc[ids].assign(run=run, run_time=finished)


def verdict_table(context: Context, role: Role) -> pd.DataFrame:
    """Everyone's row as it stands, most suspect first."""
    table = facts.verdicts(context.graph, role)
    return verdicts.most_suspect_first(table[verdicts.table_columns(role)])
