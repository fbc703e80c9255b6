"""One requester's trust in one worker, hop by hop, from the sums that each of the three routes gives.

    trace     = (positive - penalty) / total
    pheromone = positive / (2k + 1) - approach / 2k         at hop k; positive - penalty at hop 0
    SOT       = pheromone up to hop k / (total / (2k + 1) up to hop k)

A trustworthy path's pheromone is its mean direct trust, and an untrustworthy one's is minus the mean over its trust
edges. `approach` sums direct trust over the trust edges of the untrustworthy paths.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.errors import InputError

MAX_HOPS = 3


class PathSums(NamedTuple):
    """One entry for each hop from 0."""

    positive: np.ndarray
    penalty: np.ndarray
    approach: np.ndarray
    total: np.ndarray


def check_hops(hops: int, least: int = 0) -> None:
    if not least <= hops <= MAX_HOPS:
        raise InputError(
            f"The number of hops must be from {least} to {MAX_HOPS}, the limit; {hops} was given."
        )


def pheromone(hop: int, positive: np.ndarray, penalty: np.ndarray, approach: np.ndarray) -> np.ndarray:
    return positive / (2 * hop + 1) - (approach / (2 * hop) if hop else penalty)


def trust_table(sums: PathSums) -> pd.DataFrame:
    hops = pd.RangeIndex(len(sums.total), name="hop")
    laid = np.array([pheromone(k, sums.positive[k], sums.penalty[k], sums.approach[k]) for k in hops])
    return pd.DataFrame(
        {
            "trace": ratio(sums.positive - sums.penalty, sums.total),
            "positive": sums.positive,
            "penalty": sums.penalty,
            "total": sums.total,
            "pheromone": laid,
            "sot": ratio(laid.cumsum(), (sums.total / (2 * hops.to_numpy() + 1)).cumsum()),
        },
        index=hops,
    )
