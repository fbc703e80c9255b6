"""Throwaway raters: accounts that rate once or for a day, far from everyone else's view, and never come back.

    log odds = logit(PRIOR) + LIFE_WEIGHT * (brevity - the platform's median) + DEVIATION_WEIGHT * deviation
    brevity  = log((days since it appeared + GRACE_DAYS) / (days from its first to its last rating + 1))

Deviation is the mean gap between its ratings and its workers' mean ratings. Most such raters are honest, so
this orders the review queue and gives no verdict.
"""

import numpy as np
from scipy.special import expit, logit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.coordination.timing import Timing
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.recency import DAY

PRIOR = 0.05
LIFE_WEIGHT = 0.3
DEVIATION_WEIGHT = 1.0
GRACE_DAYS = 30
"""A newcomer has not had the time to come back."""


def throwaway_chance(edges: Edges, timing: Timing) -> np.ndarray:
    """For each requester, and 0 without dates."""
    dated = ~np.isnan(timing.first)
    if not dated.any():
        return np.zeros(len(dated))
    age, life = (np.nanmax(timing.last) - timing.first) / DAY, (timing.last - timing.first) / DAY
    brevity = np.log((age + GRACE_DAYS) / (life + 1))
    (deviation,) = edges.run("requester", _deviation, other=edges.run("worker", _mean_rating))
    evidence = LIFE_WEIGHT * (brevity - np.nanmedian(brevity)) + DEVIATION_WEIGHT * np.asarray(deviation)
    return np.where(dated, expit(logit(PRIOR) + evidence), 0)


def _mean_rating(block: Block) -> tuple[np.ndarray]:
    return (ratio(block.sum(block.direct_trust), block.degree),)


def _deviation(block: Block, mean: np.ndarray) -> tuple[np.ndarray]:
    return (ratio(block.sum(np.abs(block.direct_trust - mean[block.other])), block.degree),)
