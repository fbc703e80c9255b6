"""The graph's facts as arrays and tables."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import union_categoricals

from trusttrace.analytics.network.bipartite import MIDDLE, OPTIONAL, ROLES, Transactions, sorted_ids
from trusttrace.analytics.outcomes import REVERSED
from trusttrace.analytics.times import from_ticks
from trusttrace.graph.cache import transactions as cached
from trusttrace.graph.cache.columns import Columns
from trusttrace.graph.connection import Graph, Record
from trusttrace.graph.schema import Conventions, conventions
from trusttrace.graph.screening import verdicts as stored_verdicts
from trusttrace.graph.statements import column_of
from trusttrace.options import Role
from trusttrace.progress import advance

ROWS_A_QUERY = 100_000

ANSWER_FIELDS = ["key", "worker", "task_id", "value", "time", "seconds", "transaction"]
TASK_FIELDS = ["task_id", "project", "task", "question", "known", "text", "domain", "inputs"]


class Listing(NamedTuple):
    """One side's nodes, in the order of their ids."""

    ids: pd.Index
    nodes: np.ndarray  # Neo4j's internal ids, which hold while nobody deletes
    transactions: np.ndarray

    @classmethod
    def of(cls, found: Record) -> "Listing":
        ids, order = sorted_ids(pd.Index(found["ids"], dtype="str"))
        return cls(ids, *(np.array(found[name], np.int64)[order] for name in ("nodes", "sizes")))


def listing(graph: Graph, role: Role) -> Listing:
    return Listing.of(graph.read("facts/nodes", role)[0])


def node_runs(nodes: ArrayLike, sizes: ArrayLike) -> Iterator[list[int]]:
    """The nodes in runs that hold about as many relationships as one query should return."""
    share = np.cumsum(sizes) // ROWS_A_QUERY
    for part in np.split(np.asarray(nodes, np.int64), np.flatnonzero(np.diff(share)) + 1):
        yield part.tolist()


def wanted_columns(stored: Conventions) -> dict[str, bool]:
    """Which of the optional columns to ask for: reading one that no transaction has takes time too."""
    has = set(stored.properties)
    return {
        "time": "time" in has,
        "reward": "reward" in has,
        "seconds": "seconds" in has,
        "refunded": "status" in has,
        "rating": "rating" in has,
        "sketch": "sketch" in has,
        "delay": {"time", "decided_at"} <= has,
    }


def decoded(
    found: Record, wanted: dict[str, bool], requester_nodes: pd.Index, worker_nodes: pd.Index
) -> dict[str, Any]:
    """One query's lists as columns of Transactions, with each end numbered by its place in the given nodes."""
    columns = {
        name: index.get_indexer(np.array(found[name], np.int64)).astype(np.int32)
        for name, index in (("requester", requester_nodes), ("worker", worker_nodes))
    }
    columns["load"] = np.array(found["load"], np.int32)
    for name in ("outcome", "time", "reward"):
        columns[name] = np.array(found[name]) if found[name] else np.full(len(found["worker"]), np.nan)
    return columns | {name: np.array(found[name], float) for name in OPTIONAL if wanted[name]}


def transactions(graph: Graph, task_types: bool = False, durations: bool = False) -> Transactions:
    """Only a screen needs the `durations` of the work and of its decision, and with them the refunds."""
    return as_transactions(transaction_columns(graph), conventions(graph), task_types, durations)


def transaction_columns(graph: Graph) -> Columns:
    return cached.read(graph, partial(exported_columns, graph))


def as_transactions(found: Columns, stored: Conventions, task_types: bool, durations: bool) -> Transactions:
    ids, rows = found
    absent = np.broadcast_to(np.nan, len(rows))
    names = [*ROLES, "outcome", "time", "reward", "load", *(rows.filter(OPTIONAL) if durations else ())]
    columns = {name: rows[name].to_numpy() if name in rows else absent for name in names}
    types = pd.Categorical(rows.get("task_type", pd.Series(None, rows.index, "str"))) if task_types else None
    return Transactions(
        ids["requester"], ids["worker"], stored.threshold, bool(stored.same_ids), **columns, task_type=types
    )


def exported_columns(graph: Graph) -> Columns:
    stored = conventions(graph)
    found = graph.read("facts/nodes", "requester")[0]
    requesters, workers = Listing.of(found), listing(graph, "worker")
    requester_nodes, worker_nodes = pd.Index(requesters.nodes), pd.Index(workers.nodes)
    wanted, task_types = wanted_columns(stored), "task_type" in stored.properties

    def read(nodes: list[int]) -> dict[str, Any]:
        part = graph.read(
            "facts/transactions", None, nodes=nodes, task_types=task_types, wanted=wanted, refunds=REVERSED
        )[0]
        columns = decoded(part, wanted, requester_nodes, worker_nodes)
        if task_types:
            columns["task_type"] = pd.Categorical(pd.Series(part["task_type"], dtype="str").replace("", None))
        # A load under way may have added workers since they were listed.
        return {name: values[columns["worker"] >= 0] for name, values in columns.items()}

    for index in (requester_nodes, worker_nodes):
        index.get_indexer(index[:1])  # pandas builds its hash table at first use, and not safely in threads
    parts, done, total = [], 0, sum(found["sizes"])
    with ThreadPoolExecutor(2) as pool:  # Neo4j reads one share while we decode another
        for part in pool.map(read, node_runs(found["nodes"], found["sizes"])):
            parts.append(part)
            advance(done := done + len(part["worker"]), total)
    rows = {
        name: (union_categoricals if name == "task_type" else np.concatenate)([part[name] for part in parts])
        for name in parts[0]
    }
    return Columns.of({"requester": requesters.ids, "worker": workers.ids}, pd.DataFrame(rows, copy=False))


def transaction_facts(graph: Graph) -> pd.DataFrame:
    """Every transaction with all its properties, in the order of the keys."""
    found = graph.read("facts/nodes", "requester")[0]

    def read(nodes: list[int]) -> pd.DataFrame:
        part = graph.read("facts/transaction_facts", nodes=nodes)[0]
        columns = {name: pd.Series(part[name], dtype="str") for name in ("requester", "worker")}
        for name, column in zip(part["names"], part["columns"], strict=True):
            columns[name] = (
                column_of(column["cells"]) if "cells" in column else from_ticks(column["microseconds"])
            )
        return pd.DataFrame(columns)

    with ThreadPoolExecutor(3) as pool:  # so that Neo4j has two shares to read while we decode another
        table = pd.concat(pool.map(read, node_runs(found["nodes"], found["sizes"])), ignore_index=True)
    return table.sort_values("key", ignore_index=True) if len(table) else table.assign(key=table["worker"])


def answers(graph: Graph) -> pd.DataFrame:
    """Every answer with its task, in the order of the keys."""
    found = graph.read("facts/answering_workers")[0]
    types = dict.fromkeys(ANSWER_FIELDS, "str") | {"time": "Int64", "seconds": "float64"}
    given = pd.concat(
        pd.DataFrame(graph.read("facts/answers", nodes=nodes)[0]["answers"], columns=ANSWER_FIELDS).astype(
            types
        )
        for nodes in node_runs(found["nodes"], found["sizes"])
    )
    given["time"] = from_ticks(given["time"]).array
    return given.merge(tasks(graph), on="task_id").sort_values("key", ignore_index=True)


def tasks(graph: Graph) -> pd.DataFrame:
    return pd.DataFrame(graph.read("facts/tasks"), columns=TASK_FIELDS, dtype="str")


def identifiers(graph: Graph) -> pd.DataFrame:
    return pd.DataFrame(graph.read("facts/identifiers"), columns=["role", "id", "kind", "hash"], dtype="str")


def verdicts(graph: Graph, role: Role = "worker") -> pd.DataFrame:
    """Everyone's stored row, by id: the verdict table, then credibility, early warning and the run."""
    return stored_verdicts.unpack(stored_verdicts.read_packed(graph, role), role)


def labels(graph: Graph, role: Role = "worker") -> pd.Series:
    found = pd.DataFrame(graph.read("facts/labels", role), columns=["id", "label"], dtype="str")
    return found.set_index("id")["label"].rename_axis(role)


def verified(graph: Graph) -> list[str]:
    return [row["id"] for row in graph.read("facts/verified")]


def counts(graph: Graph) -> dict[str, int]:
    """How many requesters, workers, transactions and answers there are."""
    return graph.read("facts/counts")[0]


class Outcomes(NamedTuple):
    """How many transactions ended each way, and the newest time that is not in the future."""

    approved: int
    rejected: int
    undecided: int
    newest_transaction: datetime | None


def outcomes(graph: Graph) -> Outcomes:
    found = graph.read("facts/outcomes", approved_above=MIDDLE)[0]
    newest = found.pop("newest_transaction")
    return Outcomes(**found, newest_transaction=newest.to_native() if newest else None)


class Revision(NamedTuple):
    """The marks of the last commits to some parts of the graph. It is cheap to read."""

    runs: str
    facts: str
    reviews: str
    erasures: str


def revision(graph: Graph) -> Revision:
    tally = graph.read("schema/tally")[0]["tally"]
    return Revision(*(tally.get(part, "") for part in Revision._fields))
