"""Trust along paths and the similarity of requesters, worked out by Neo4j itself with the library's queries."""

from functools import partial
from typing import Any, NamedTuple

import neo4j
import numpy as np
import pandas as pd

from trusttrace.errors import DatabaseError
from trusttrace.graph import facts
from trusttrace.graph.connection import Graph, has_code
from trusttrace.graph.includes import expanded
from trusttrace.graph.statements import batches
from trusttrace.ids import not_in_graph
from trusttrace.options import Role
from trusttrace.options.trust import STORED_SIMILAR, EdgeKind
from trusttrace.progress import advance

TIMEOUT_SECONDS = 120
SIMILAR_VALUES = ["similarity", "implicit"]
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


class StoredSimilar(NamedTuple):
    """By Neo4j's internal ids, which hold while the caller is the writer."""

    nodes: np.ndarray  # the requesters', in the order of their ids
    edges: pd.DataFrame  # edge, requester, similar and SIMILAR_VALUES


def stored_similar(graph: Graph) -> StoredSimilar:
    nodes = facts.listing(graph, "requester").nodes
    types = dict.fromkeys(["edge", "requester", "similar"], int) | dict.fromkeys(SIMILAR_VALUES, float)
    parts = (
        pd.DataFrame(graph.read("trust/similar/stored", nodes=run)[0]).astype(types)
        for run in facts.node_runs(nodes, np.full(len(nodes), STORED_SIMILAR))
    )
    return StoredSimilar(nodes, pd.concat(parts, ignore_index=True))


def store_similar(graph: Graph, nearest: pd.DataFrame, before: StoredSimilar) -> None:
    """Make :SIMILAR equal these rows of requester, similar, similarity and implicit.

    Requesters go by their number in the order of the ids. Only what differs is written.
    """
    (nodes, stored), ends, values = before, ["requester", "similar"], SIMILAR_VALUES
    wanted = nearest.assign(requester=nodes[nearest["requester"]], similar=nodes[nearest["similar"]])
    both = wanted.merge(stored.drop_duplicates(ends), "left", ends, suffixes=("", "_stored"))
    new = both["edge"].isna()
    kept = both[~new].astype({"edge": int})
    changed = (kept[values].to_numpy() != kept[[f"{name}_stored" for name in values]].to_numpy()).any(axis=1)

    def write(name: str, batch: pd.DataFrame) -> int:
        columns = {str(column): batch[column].tolist() for column in batch}
        graph.write(f"trust/similar/{name}", None, **columns)
        return len(batch)

    # One batch is prepared while another commits. Batches that lock stored edges could deadlock, so they take turns.
    work = [
        ("delete", stored.loc[~stored["edge"].isin(kept["edge"]), ["edge"]], 1),
        ("update", kept.loc[changed, ["edge", *values]], 1),
        ("create", both.loc[new, [*ends, *values]], 2),
    ]
    done, total = 0, sum(len(rows) for _, rows, _ in work)
    for name, rows, at_once in work:
        with graph.helpers(at_once) as pool:
            for written in pool.map(partial(write, name), batches(rows)):
                advance(done := done + written, total)
