"""Teams of n that no other team beats in both mean TaTrust and mean RaTrust.

Both objectives are sums, so the best team for a balance b is the top n by

    b * TaTrust + (1 - b) * RaTrust

and these teams are the corners of the front's convex hull. Between two corners, the balance at which they
tie either finds a new corner or proves that there is none.

The problem is the thesis's (Ye 2018, chapter 3), which searches with NSGA-II instead.

>>> scores = np.array([[0.9, 0.1], [0.6, 0.6], [0.1, 0.9], [0.3, 0.3]])
>>> exact_front(scores, size=2)[:, :2].tolist()
[[0.35, 0.75], [0.75, 0.35]]
"""

from typing import NamedTuple

import numpy as np

EDGE = 1e-9
"""Balances stay this far from 0 and 1, so that a tie in one objective is settled by the other."""
TOLERANCE = 1e-11


def blended(scores: np.ndarray, balance: float) -> np.ndarray:
    balance = min(max(balance, EDGE), 1 - EDGE)
    return scores @ np.array([balance, 1 - balance])


def best_team(scores: np.ndarray, size: int, balance: float) -> np.ndarray:
    """Rows of `scores` (workers x 2), best first. Ties go to the earlier row."""
    return np.argsort(-blended(scores, balance), kind="stable")[:size]


class _Pool(NamedTuple):
    """What is left to choose within a range of balances."""

    scores: np.ndarray  # of the workers who may or may not be in the team
    places: int
    settled: np.ndarray  # the summed scores of those who are in it throughout


def exact_front(scores: np.ndarray, size: int) -> np.ndarray:
    """A row for each corner, by rising TaTrust: both means, and a balance whose best team it is."""
    corners = [_best_sum(scores, size, 0.0)]
    # Each range runs between two balances, whose best teams have the summed scores `left` and `right`.
    ranges = [(0.0, corners[0], 1.0, _best_sum(scores, size, 1.0), _Pool(scores, size, np.zeros(2)))]
    while ranges:
        low, left, high, right, pool = ranges.pop()
        gain, loss = (right - left) * (1, -1)  # in TaTrust, and in RaTrust
        if gain <= TOLERANCE or loss <= TOLERANCE:
            continue
        pool = _narrowed(pool, low, high)
        tie = loss / (gain + loss)
        middle = pool.settled + _best_sum(pool.scores, pool.places, tie)
        if blended(middle - left, tie) > TOLERANCE * size:
            ranges += [(tie, middle, high, right, pool), (low, left, tie, middle, pool)]
        else:
            corners.append(right)
    means = np.array(corners) / size
    gain, loss = (np.diff(means, axis=0) * (1, -1)).T
    bounds = np.concatenate([[0], loss / (gain + loss), [1]])
    return np.column_stack([means, (bounds[:-1] + bounds[1:]) / 2])


def _best_sum(scores: np.ndarray, size: int, balance: float) -> np.ndarray:
    return scores[np.argpartition(-blended(scores, balance), size - 1)[:size]].sum(axis=0)


def _narrowed(pool: _Pool, low: float, high: float) -> _Pool:
    """Settle those who are in the team at every balance from `low` to `high`; drop those who never are."""
    scores, places, settled = pool
    if len(scores) < 200:  # not worth the time
        return pool
    ends = blended(scores, low), blended(scores, high)
    worst, best = np.minimum(*ends), np.maximum(*ends)
    always = worst > np.partition(best, -places)[-places]
    never = best < np.partition(worst, -places)[-places]
    return _Pool(scores[~always & ~never], places - int(always.sum()), settled + scores[always].sum(axis=0))
