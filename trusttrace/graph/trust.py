"""Trust along paths and the similarity of requesters, worked out by Neo4j itself with the library's queries."""

from typing import Any

import neo4j
import pandas as pd

from trusttrace.errors import DatabaseError
from trusttrace.graph.connection import Graph, has_code
from trusttrace.graph.includes import expanded
from trusttrace.graph.statements import records
from trusttrace.ids import not_in_graph
from trusttrace.options import Role
from trusttrace.options.trust import EdgeKind

TIMEOUT_SECONDS = 120
_TOO_LARGE = ("TransactionTimedOut", "OutOfMemory")
_ALL_ROWS = 2**31 - 1


def _table(graph: Graph, name: str, columns: list[str], **parameters: Any) -> pd.DataFrame:
    query = neo4j.Query(expanded(name), timeout=TIMEOUT_SECONDS)
    try:
        return pd.DataFrame(graph.run(query, parameters), columns=columns)  # type: ignore[arg-type]
    except DatabaseError as error:
        if has_code(error.__cause__, _TOO_LARGE):
            raise DatabaseError(
                f"This takes Neo4j more than {TIMEOUT_SECONDS} s, or more memory than it has. "
                "Ask for fewer --hops, or use --method exact."
            ) from error
        raise


def require(graph: Graph, role: Role, id: str) -> None:
    if not graph.read("trust/paths/exists", role, id=id)[0]["found"]:
        raise not_in_graph(role, id)


def pair_trust(graph: Graph, requester: str, worker: str, hops: int) -> pd.DataFrame:
    """The table of `sot.trust_table`."""
    columns = ["hop", "trace", "positive", "penalty", "total", "pheromone", "sot"]
    found = _table(graph, "library/trust-trace", columns, requester=requester, worker=worker, hops=hops)
    return found.set_index("hop")


def strengths(graph: Graph, requester: str, hops: int) -> pd.DataFrame:
    """`sot`, by worker, for all that a path reaches."""
    found = _table(graph, "library/sot", ["worker", "sot"], requester=requester, hops=hops, top=_ALL_ROWS)
    return found.astype({"worker": "str", "sot": float}).set_index("worker")


def shortest_paths(graph: Graph, requester: str, worker: str, hops: int) -> pd.DataFrame:
    """Whether each is `trustworthy`, the ids on its `path`, and the `direct_trust` between them."""
    columns = ["trustworthy", "path", "direct_trust"]
    return _table(graph, "trust/paths/shortest", columns, requester=requester, worker=worker, hops=hops)


def similarities(graph: Graph, requester: str, hops: int, kind: EdgeKind, nearest: int) -> pd.DataFrame:
    """`similarity` and `implicit`, by requester."""
    columns = {"requester": "str", "similarity": "float64", "implicit": "float64"}
    asked = {"requester": requester, "hops": hops, "kind": kind, "nearest": nearest, "top": _ALL_ROWS}
    found = _table(graph, "library/implicit-similarity", list(columns), **asked)
    return found.astype(columns).set_index("requester")


def store_similar(graph: Graph, requesters: pd.Index, nearest: pd.DataFrame) -> None:
    """Replace these requesters' :SIMILAR with the rows of `nearest`: requester, similar, similarity, implicit."""
    each: dict[str, list[dict[str, Any]]] = {id: [] for id in requesters}
    for row in records(nearest):
        each[row.pop("requester")].append(row)
    graph.write("trust/similar/store", rows=[{"id": id, "nearest": rows} for id, rows in each.items()])
