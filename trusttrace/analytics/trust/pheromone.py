"""Trust pheromone: the trust that one path carries from a requester to a worker.

    trustworthy path:     + the mean direct trust of its edges
    untrustworthy path:   - the mean direct trust of its trust edges

So a rejection counts for as much as the requester can rely on those who passed the word along. A lone distrust
edge has no trust edges, and the thesis leaves it undefined. Here it carries -(1 - direct trust).

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, eq. 4.1.
"""

from collections.abc import Sequence
from statistics import fmean

import numpy as np


def path_pheromone(direct_trust: Sequence[float], trustworthy: bool) -> float:
    """The pheromone of one path, given the direct trust of each edge in turn.

    >>> path_pheromone([1.0, 0.5, 0.75], trustworthy=True)
    0.75
    >>> path_pheromone([1.0, 0.5, 0.0], trustworthy=False)
    -0.75
    """
    *lead_in, last = direct_trust
    if trustworthy:
        return fmean(direct_trust)
    return -fmean(lead_in) if lead_in else last - 1


def summed_pheromone(hop: int, positive: np.ndarray, penalty: np.ndarray, lead_in: np.ndarray) -> np.ndarray:
    """The pheromone of all the paths of one hop, from their `PathSums`. They all have 2 * hop + 1 edges.

    >>> summed_pheromone(1, positive=np.array([6.0]), penalty=np.array([2.5]), lead_in=np.array([2.0]))
    array([1.])
    """
    return positive / (2 * hop + 1) - (lead_in / (2 * hop) if hop else penalty)
