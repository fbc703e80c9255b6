"""Pools: raters who turn up in suspect ratings of several workers, beyond what their activity explains."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import pdtrc

from trusttrace.analytics.detection.campaigns.ratings import Ratings
from trusttrace.analytics.detection.campaigns.windows import FEWEST
from trusttrace.analytics.detection.platform import PASSER_BY
from trusttrace.analytics.pieces import cut_groups

MOST_STEPS = 2
"""Raters are compared from the least active up, for so many steps to each of the platform's ratings, and a million."""
MOST_TIES = 8
"""For each worker. With this the search stays linear where every popular film is tied to every other."""


def pooled(ratings: Ratings, suspect: np.ndarray, elsewhere: int = 2, by_chance: float = 0.02) -> np.ndarray:
    """A mask of the ratings whose rater has at least so many of the `suspect` ones at other workers."""
    activity, rate = ratings.activity, len(suspect) / len(ratings.kind)
    # What a rater gives at one moment counts once, as a shop may show one review under each size of a product.
    acts = pd.DataFrame({"rater": ratings.requester[suspect], "time": ratings.times[ratings.tick[suspect]]})
    times = np.bincount(acts["rater"], ~acts.duplicated() | (acts["time"] < 0), len(activity))

    def is_member(rater: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (others >= elsewhere) & (pdtrc(others - 1, (activity[rater] - 1) * rate) < by_chance)

    some, ordinary = np.flatnonzero(times), activity > PASSER_BY
    ordinary[some[is_member(some, times[some] - 1)]] = False  # or one pool would hide another
    rate = min(rate, (times[ordinary].sum() + 1) / (activity[ordinary].sum() + 1))
    members = np.zeros(len(activity), bool)
    members[some] = is_member(some, times[some])
    result, rater = members[ratings.requester], ratings.requester[suspect]
    result[suspect] = is_member(rater, times[rater] - 1)
    return result


def _shared_raters(given: sparse.csr_array) -> sparse.coo_array:
    """Workers x workers, where they share four or more. Most share one, so those go a piece at a time."""
    received, pieces = given.T.tocsr(), []
    for first, stop in pairwise(cut_groups(received.indptr)):
        pieces.append(shared := received[first:stop] @ given)
        shared.data[shared.data < 4] = 0
        shared.eliminate_zeros()
        shared.sort_indices()
    return sparse.vstack(pieces, "csr").tocoo()


def given_together(ratings: Ratings, extreme: np.ndarray) -> np.ndarray:
    """Where two workers share far more extreme raters than chance would give them, the places of the ratings by
    all the raters whom they share. A film and its sequel do too, so this only says where to look. It needs no times.
    """
    at = np.flatnonzero(extreme).astype(np.int32)
    at = at[(np.bincount(ratings.worker[at]) >= FEWEST)[ratings.worker[at]]]
    degree = np.bincount(ratings.requester[at])
    steps = np.bincount(degree, degree**2).cumsum()
    at = at[
        ((degree > PASSER_BY) & (steps[degree] <= MOST_STEPS * len(extreme) + 1e6))[ratings.requester[at]]
    ]
    if not len(at):
        return at
    rater, worker = ratings.requester[at], ratings.worker[at]
    given = sparse.csr_array((np.ones(len(at), np.float32), (rater, worker)))
    shared, sizes = _shared_raters(given), np.bincount(worker)
    many = shared.row != shared.col
    one, other = shared.row[many], shared.col[many]
    expected = sizes[one] * sizes[other] * (np.bincount(rater)[rater] - 1).mean() / len(at)
    tied = pdtrc(shared.data[many] - 1, expected) < np.clip(5 / np.count_nonzero(sizes) ** 2, 1e-6, 1e-3)
    closest = pd.DataFrame({"one": one, "other": other, "lift": shared.data[many] - expected})[tied]
    one, other = (
        closest.sort_values("lift", kind="stable")
        .groupby("one")
        .tail(MOST_TIES)[["one", "other"]]
        .to_numpy(int)
        .T
    )
    ties = sparse.csr_array((np.ones(len(one), np.float32), (one, other)), shared.shape)
    _, at = ratings.of(np.union1d(one, other))
    if not len(at):
        return at
    rater, worker = ratings.requester[at], ratings.worker[at]
    rated = sparse.csr_array(
        (np.ones(len(at), np.float32), (rater, worker)), (len(ratings.activity), len(sizes))
    )
    return at[(rated @ ties)[rater, worker] > 0]
