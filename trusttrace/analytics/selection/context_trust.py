"""TaTrust and RaTrust: a worker's record, discounted by its distance from the coming task.

    evidence(d) = (1 + decided at distance d) ** (1 / (1 + d)) - 1
    trust       = sum of evidence(d) * approval rate at d  /  (sum of evidence(d) + 5)

The root is the thesis's (Ye 2018, chapter 3). It keeps bulk from making up for distance: 10,000 unrelated
approvals are worth 9 of the right kind. The thesis's own equations fall as a good record grows, so the rest
is a mean shrunk toward zero.

Two workers have 15 approvals each, one at distance 0 and one at distance 3:

>>> worker = np.repeat([0, 1], 15)
>>> trust_at_distance(worker, 2, 3 * worker, outcome=np.ones(30), weight=np.ones(30)).round(2).tolist()
[0.75, 0.17]
"""

import numpy as np

from trusttrace.analytics.selection.task_distance import UNRELATED

PRIOR_REJECTIONS = 5.0
"""The prior count: every record is taken to start with this many rejections."""
DECIMALS = 6


def trust_at_distance(
    worker: np.ndarray, workers: int, distance: np.ndarray, outcome: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """For each worker, from one entry for each decided transaction."""
    bands = UNRELATED + 1
    cell = worker.astype(np.intp) * bands + distance
    approved, decided = (
        np.bincount(cell, values, workers * bands).reshape(workers, bands)
        for values in (weight * outcome, weight)
    )
    evidence = (1 + decided) ** (1 / np.arange(1, bands + 1)) - 1
    earned = evidence * approved / np.where(decided > 0, decided, 1)
    return (earned.sum(axis=1) / (evidence.sum(axis=1) + PRIOR_REJECTIONS)).round(DECIMALS)
