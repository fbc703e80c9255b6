"""The graph's transactions in shares, each with all those of a run of workers, for machines to read apart."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trusttrace.analytics.outcomes import REVERSED
from trusttrace.graph.connection import Address, Graph
from trusttrace.graph.facts import decoded, node_runs


@dataclass(frozen=True, eq=False)
class Neo4jShare:
    address: Address
    workers: np.ndarray  # internal ids
    transactions: np.ndarray  # how many each has
    wanted: dict[str, bool]  # from `wanted_columns`

    def read(self, requester_nodes: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of Transactions. Workers are numbered from 0 within the share."""
        ends = pd.Index(requester_nodes), pd.Index(self.workers)
        with closing(Graph(self.address)) as graph:
            parts = [
                decoded(
                    graph.read("facts/share", None, nodes=nodes, wanted=self.wanted, refunds=REVERSED)[0],
                    self.wanted,
                    *ends,
                )
                for nodes in node_runs(self.workers, self.transactions)
            ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
