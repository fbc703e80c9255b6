"""The paths along which trust is traced, and the sums over them that every trust measure is made from.

A k-hop path runs from a requester to a worker over 2k + 1 edges, and never turns straight back. It is
trustworthy if all its edges are trust edges, and untrustworthy if only the last is a distrust edge. The sums
come exactly from `path_sums`, or as estimates from `walks`.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018,
definitions 4.4 and 4.5. A path here may come back to a node by another edge, which keeps the exact sums cheap.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import Network, Transactions
from trusttrace.errors import InputError

MAX_HOPS = 3


class PathSums(NamedTuple):
    """Direct trust, summed along one requester's paths. The last axis of each array is the hop, from 0."""

    positive: np.ndarray  # over the trustworthy paths to the worker
    penalty: np.ndarray  # over the untrustworthy ones, whose last edge counts 1 - direct trust
    lead_in: np.ndarray  # over the untrustworthy ones, without their last edges
    total: np.ndarray  # over the trustworthy paths to any worker

    def of(self, worker: int) -> "PathSums":
        """One worker's sums, where the first axis is the worker."""
        return PathSums(self.positive[worker], self.penalty[worker], self.lead_in[worker], self.total)


def check_hops(hops: int, least: int = 0) -> None:
    if not least <= hops <= MAX_HOPS:
        raise InputError(
            f"The number of hops must be from {least} to {MAX_HOPS}, the limit; {hops} was given."
        )


def worked_example() -> Network:
    """The network of the thesis's example (5.1.2.4), reconstructed from its text. Our doctests use it.

    Requester 0 (r1) reaches worker 5 (wt) by two trustworthy 1-hop paths and one untrustworthy one.

    >>> network = worked_example()
    >>> network.requesters[0], network.workers[5]
    ('r1', 'wt')
    """
    trusts = {"r1": ["w1", "w2", "w3"], "r2": ["w1", "w4", "wt"], "r3": ["w2"], "r4": ["w3", "w5", "wt"]}
    rows = [(requester, worker, 1.0) for requester, workers in trusts.items() for worker in workers]
    frame = pd.DataFrame([*rows, ("r3", "wt", 0.5)], columns=["requester", "worker", "outcome"])
    return Transactions.from_frame(frame, threshold=0.9).network()
