"""What the graph already holds of the things that a load brings."""

from collections.abc import Sequence

import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.graph.statements import batches, records, table_of
from trusttrace.progress import advance


def _found(
    graph: Graph, name: str, wanted: pd.DataFrame, columns: Sequence[str], role: str | None = None
) -> pd.DataFrame:
    parts, done = [], 0
    for batch in batches(wanted):
        if found := graph.read(name, role, rows=records(batch))[0]["found"]:
            parts.append(table_of(found, columns))
        advance(done := done + len(batch), len(wanted))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns, dtype="str")


def transactions(graph: Graph, keys: pd.Series) -> pd.DataFrame:
    return _found(graph, "loading/stored_transactions", keys.to_frame("key"), ["key", "requester", "worker"])


def transactions_between(graph: Graph, pairs: pd.DataFrame) -> pd.DataFrame:
    return _found(
        graph, "loading/stored_between", pairs[["requester", "worker"]], ["key", "requester", "worker"]
    )


def answers(graph: Graph, keys: pd.Series) -> pd.DataFrame:
    return _found(graph, "loading/stored_answers", keys.to_frame("key"), ["key", "worker", "task_id"])


def nodes(graph: Graph, role: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The stored values of the columns of `rows`, for the nodes that exist."""
    found = _found(graph, "loading/stored_nodes", rows[["id"]], list(rows.columns), role)
    return found[rows.columns]


def identifiers(graph: Graph, role: str, rows: pd.DataFrame) -> pd.DataFrame:
    return _found(graph, "loading/stored_identifiers", rows[["id", "hash"]], ["id", "hash"], role)
