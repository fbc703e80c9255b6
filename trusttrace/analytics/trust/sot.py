"""Strength of trust (SOT): the share of a requester's trust, direct and passed on, that reaches a worker.

    SOT(r, w) = pheromone of all paths from r to w / pheromone of all trustworthy paths from r

Both count the paths up to the hop limit. SOT is negative where distrust outweighs trust.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, eq. 4.2.

>>> from trusttrace.analytics.kernels.edges import LocalEdges
>>> from trusttrace.analytics.trust.path_sums import requester_sums
>>> from trusttrace.analytics.trust.paths import worked_example
>>> sums = requester_sums(LocalEdges(worked_example()), requester=0, hops=1)
>>> strength_of_trust(sums)[:, -1].round(3)
array([0.143, 0.143, 0.143, 0.143, 0.143, 0.143])
>>> trust_table(sums.of(5)).round(4)  # doctest: +NORMALIZE_WHITESPACE
      trace  positive  penalty  total  pheromone     sot
hop
0    0.0000       0.0      0.0    3.0        0.0  0.0000
1    0.2917       6.0      2.5   12.0        1.0  0.1429
"""

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.trust.paths import PathSums
from trusttrace.analytics.trust.pheromone import summed_pheromone


def pheromone_by_hop(sums: PathSums) -> np.ndarray:
    each = (
        summed_pheromone(hop, sums.positive[..., hop], sums.penalty[..., hop], sums.lead_in[..., hop])
        for hop in range(sums.total.shape[-1])
    )
    return np.stack(list(each), axis=-1)


def total_pheromone(total: np.ndarray) -> np.ndarray:
    """SOT's denominator at each hop limit, from the `total` direct trust at each hop."""
    return (total / (2 * np.arange(total.shape[-1]) + 1)).cumsum(axis=-1)


def strength_of_trust(sums: PathSums) -> np.ndarray:
    """SOT at each hop limit."""
    return ratio(pheromone_by_hop(sums).cumsum(axis=-1), total_pheromone(sums.total))


def trust_table(sums: PathSums) -> pd.DataFrame:
    """Every measure of one requester's trust in one worker, by hop."""
    columns = {
        "trace": ratio(sums.positive - sums.penalty, sums.total),
        "positive": sums.positive,
        "penalty": sums.penalty,
        "total": sums.total,
        "pheromone": pheromone_by_hop(sums),
        "sot": strength_of_trust(sums),
    }
    return pd.DataFrame(columns).rename_axis("hop")
