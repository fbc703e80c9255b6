"""What the graph already holds of the things that a load brings."""

from collections.abc import Iterable, Sequence

import pandas as pd
import pyarrow as pa

from trusttrace.analytics.outcomes import DECIDED
from trusttrace.graph.connection import Graph
from trusttrace.graph.screening.arranged import MARKS
from trusttrace.graph.statements import batches, records, table_of
from trusttrace.progress import advance


def _found(
    graph: Graph,
    name: str,
    wanted: pd.DataFrame,
    columns: Sequence[str],
    role: str | None = None,
    **more: object,
) -> pd.DataFrame:
    parts, done = [], 0
    for batch in batches(wanted):
        if found := graph.read(name, role, rows=records(batch), **more)[0]["found"]:
            parts.append(
                table_of(found, columns).drop(columns=MARKS, errors="ignore")
            )  # a run's, and no facts
        advance(done := done + len(batch), len(wanted))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns, dtype="str")


def transactions(graph: Graph, keys: pd.Series) -> pd.DataFrame:
    return _found(graph, "loading/stored_transactions", keys.to_frame("key"), ["key", "requester", "worker"])


def transactions_like(graph: Graph, rows: pd.DataFrame) -> pd.DataFrame:
    """Those of the rows' pairs that no id, task or day tells from one of the rows."""
    day = (rows["time"] - pd.Timestamp(0, tz="UTC")).dt.days.astype("Int64")
    wanted = rows[["requester", "worker", "id", "task"]].assign(
        day=day,
        pending_task=rows["task"].where(rows["status"].notna() & ~rows["status"].isin(DECIDED)),
        **{f"lacks_{name}": rows[name].isna() for name in ("id", "task", "time")},
    )
    summaries = [(name, "distinct") for name in ("id", "task", "pending_task")] + [
        ("day", "min"),
        ("day", "max"),
    ]
    summaries += [(f"lacks_{name}", "any") for name in ("id", "task", "time")]
    pairs = pa.table(wanted.reset_index(drop=True)).group_by(["requester", "worker"]).aggregate(summaries)
    table = pd.DataFrame(pairs.to_pydict(), dtype=object)
    return _found(graph, "loading/stored_between", table, ["key", "requester", "worker"], decided=DECIDED)


def transactions_of(graph: Graph, workers: pd.Series) -> pd.DataFrame:
    wanted = workers.to_frame("worker")
    return _found(graph, "loading/stored_of_workers", wanted, ["key", "requester", "worker"])


def keys_of_loads(graph: Graph, loads: list[int], spans: pd.DataFrame | None, limit: int) -> pd.Series:
    """Keys that these loads wrote. `spans` narrows them to requesters, each with a `first_day` and `last_day`."""
    if spans is None:
        found = graph.read("loading/keys_of_loads", loads=loads, limit=limit)
    else:
        found = graph.read(
            "loading/keys_in_spans", loads=loads, limit=limit, rows=records(spans.reset_index())
        )
    return pd.Series(found[0]["keys"], dtype="str")


def answers(graph: Graph, keys: pd.Series) -> pd.DataFrame:
    return _found(graph, "loading/stored_answers", keys.to_frame("key"), ["key", "worker", "task_id"])


def answers_like(graph: Graph, rows: pd.DataFrame) -> pd.DataFrame:
    """Those of each `worker` to that `task_id`."""
    return _found(graph, "loading/stored_answers_between", rows, ["key", "worker", "task_id"])


def answers_of(graph: Graph, transactions: pd.DataFrame) -> pd.DataFrame:
    held = transactions.groupby("worker")["key"].agg(list).reset_index(name="keys")
    return _found(graph, "loading/stored_answers_of", held, ["key", "worker", "task_id"])


def existing(graph: Graph, role: str, ids: Iterable[str]) -> list[str]:
    return nodes(graph, role, pd.DataFrame({"id": list(ids)}, dtype="str"))["id"].tolist()


def nodes(graph: Graph, role: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The stored values of the columns of `rows`, for the nodes that exist."""
    found = _found(graph, "loading/stored_nodes", rows[["id"]], list(rows.columns), role)
    return found[rows.columns]


def identifiers(graph: Graph, role: str, rows: pd.DataFrame) -> pd.DataFrame:
    return _found(graph, "loading/stored_identifiers", rows[["id", "hash"]], ["id", "hash"], role)


def rating_range(graph: Graph) -> tuple[float, float] | None:
    found = graph.read("loading/rating_range")[0]
    return None if found["lowest"] is None else (found["lowest"], found["highest"])
