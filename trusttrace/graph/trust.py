"""Trust along paths and the similarity of requesters, worked out by Neo4j itself."""

from typing import Any

import neo4j
import numpy as np
import pandas as pd

from trusttrace.analytics.trust.pheromone import PathSums
from trusttrace.errors import DatabaseError
from trusttrace.graph.connection import Graph, Record, has_code
from trusttrace.graph.statements import statement
from trusttrace.ids import not_in_graph
from trusttrace.options import Role

TIMEOUT_SECONDS = 120
_TOO_LARGE = ("TransactionTimedOut", "OutOfMemory")


def _limited(graph: Graph, names: list[str], **parameters: Any) -> list[Record]:
    query = neo4j.Query("".join(map(statement, names)), timeout=TIMEOUT_SECONDS)
    try:
        return graph.run(query, parameters)  # type: ignore[arg-type]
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


def path_sums(graph: Graph, requester: str, worker: str, hops: int) -> PathSums:
    queries = (
        ["trust/paths/start", *["trust/paths/extend"] * 2 * hop, "trust/paths/finish"]
        for hop in range(hops + 1)
    )
    rows = [_limited(graph, names, requester=requester, worker=worker)[0] for names in queries]
    return PathSums(*(np.array([row[name] for row in rows], float) for name in PathSums._fields))


def shortest_paths(graph: Graph, requester: str, worker: str, hops: int) -> list[Record]:
    """Each has `ids`, the direct trust `values` between them, and whether it is `trustworthy`."""
    return _limited(graph, ["trust/paths/shortest"], requester=requester, worker=worker, hops=hops)


def similarities(graph: Graph, requester: str, kind: str, flat: float) -> pd.Series:
    """By id, for everyone who shares a worker. Negative values are still among them."""
    relationship = "TRUSTS" if kind == "trust" else "DISTRUSTS"
    found = _limited(graph, ["trust/similar/explicit"], requester=requester, type=relationship, flat=flat)[0]
    return pd.Series(found["values"], pd.Index(found["ids"], dtype="str"), float)
