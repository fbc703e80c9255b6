"""TaTrust and RaTrust: a worker's record, discounted by its distance from the coming task.

    evidence(d) = (1 + decided at distance d) ** (1 / (1 + d)) - 1
    trust       = sum of evidence(d) * approval rate at d  /  (sum of evidence(d) + 5)

The root is the thesis's, and keeps bulk from making up for distance: 10,000 unrelated approvals are worth
9 of the right kind. Its own equations fall as a good record grows, so the rest is a mean shrunk toward zero.
"""

import numpy as np

from trusttrace.analytics.selection.task_distance import UNRELATED

DOUBT = 5.0
"""Every record starts with this many phantom rejections."""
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
    return (earned.sum(axis=1) / (evidence.sum(axis=1) + DOUBT)).round(DECIMALS)
