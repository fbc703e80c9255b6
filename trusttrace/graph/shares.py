"""The graph's transactions in shares, each with all those of a run of workers, for machines to read apart."""

from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.network import Role
from trusttrace.graph.connection import Address, Graph
from trusttrace.graph.exports import ROWS_A_QUERY


class Listing(NamedTuple):
    """One side's nodes, in the order of their ids."""

    ids: pd.Index
    nodes: np.ndarray  # Neo4j's internal ids, which hold while we are the one writer
    transactions: np.ndarray


def listing(graph: Graph, role: Role) -> Listing:
    found = graph.read("exports/nodes", role)[0]
    ids, order = pd.Index(found["ids"], dtype="str").sort_values(return_indexer=True)
    return Listing(ids, *(np.array(found[name], np.int64)[order] for name in ("nodes", "sizes")))


@dataclass(frozen=True, eq=False)
class Neo4jShare:
    address: Address
    workers: np.ndarray  # internal ids
    transactions: np.ndarray  # how many each has
    times: bool
    rewards: bool

    def read(self, requester_nodes: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of Transactions. Workers are numbered from 0 within the share."""
        numbering = {"requester": pd.Index(requester_nodes), "worker": pd.Index(self.workers)}
        queries = np.flatnonzero(np.diff(np.cumsum(self.transactions) // ROWS_A_QUERY)) + 1
        parts = []
        with closing(Graph(self.address)) as graph:
            for nodes in np.split(self.workers, queries):
                wanted = {"nodes": nodes.tolist(), "times": self.times, "rewards": self.rewards}
                found = graph.read("shares/transactions", None, **wanted)[0]
                part = {
                    name: index.get_indexer(np.array(found[name], np.int64)).astype(np.int32)
                    for name, index in numbering.items()
                }
                for name in ("outcome", "time", "reward"):
                    part[name] = (
                        np.array(found[name]) if found[name] else np.full(len(part["worker"]), np.nan)
                    )
                parts.append(part)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
