"""Teams of n that no other team beats in both mean TaTrust and mean RaTrust.

Both objectives are sums, so the best team for a balance b is the top n by

    b * TaTrust + (1 - b) * RaTrust

and these teams are the corners of the front's convex hull. Between two corners, the balance at which they
tie either finds a new corner or proves that there is none.
"""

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


def exact_front(scores: np.ndarray, size: int) -> np.ndarray:
    """A row for each corner, by rising TaTrust: both means, and a balance whose best team it is."""
    corners = [_best_sum(scores, size, 0.0)]
    stretches = [(0.0, corners[0], 1.0, _best_sum(scores, size, 1.0), scores, size, np.zeros(2))]
    while stretches:
        low, left, high, right, pool, places, settled = stretches.pop()
        gain, loss = right[0] - left[0], left[1] - right[1]
        if gain <= TOLERANCE or loss <= TOLERANCE:
            continue
        pool, places, settled = _narrowed(pool, places, settled, low, high)
        tie = loss / (gain + loss)
        middle = settled + _best_sum(pool, places, tie)
        if blended(middle - left, tie) > TOLERANCE * size:
            rest = pool, places, settled
            stretches += [(tie, middle, high, right, *rest), (low, left, tie, middle, *rest)]
        else:
            corners.append(right)
    means = np.array(corners) / size
    gain, loss = np.diff(means[:, 0]), -np.diff(means[:, 1])
    bounds = np.concatenate([[0], loss / (gain + loss), [1]])
    return np.column_stack([means, (bounds[:-1] + bounds[1:]) / 2])


def _best_sum(scores: np.ndarray, size: int, balance: float) -> np.ndarray:
    return scores[np.argpartition(-blended(scores, balance), size - 1)[:size]].sum(axis=0)


def _narrowed(
    pool: np.ndarray, places: int, settled: np.ndarray, low: float, high: float
) -> tuple[np.ndarray, int, np.ndarray]:
    """Settle those who are in the team at every balance from `low` to `high`; drop those who never are."""
    if len(pool) < 200:  # not worth the time
        return pool, places, settled
    ends = blended(pool, low), blended(pool, high)
    worst, best = np.minimum(*ends), np.maximum(*ends)
    always = worst > np.partition(best, -places)[-places]
    never = best < np.partition(worst, -places)[-places]
    return pool[~always & ~never], places - int(always.sum()), settled + pool[always].sum(axis=0)
