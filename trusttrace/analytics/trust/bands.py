"""The groups of requesters that make the columns of a worker trust matrix (WTM).

The thesis groups requesters at random (5.2.1.2), which dilutes a ring's few accomplices among thousands. Here they are
ranked in several ways, with no labels, and each ranking is cut into bands. Band 1 is the end at which a ring's
requesters tend to stand, and the bands there are narrow. A requester is in one band of every ranking.

    activity    few workers
    reach       little trust from the anchors
    closure     high closure among the workers with up to 150 approvers
    broad       high closure among those with up to 1,000, for larger rings
    circle      its fellow approvers have high closure, are alike in activity and never reject, and it has low reach
    clique      it and its fellow approvers have high closure, they are alike in activity, and it never rejects

Ranks count edges, not requesters, so a band holds a set share of all decided pairs in any network.

>>> rank = edge_rank(np.array([5.0, 1.0, 9.0]), pairs=np.array([2, 2, 6]))
>>> rank, np.digitize(rank, EVEN) + 1
(array([0.3, 0.1, 0.7]), array([3, 1, 6]))
"""

from collections.abc import Iterator, Sequence

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust import anchors
from trusttrace.analytics.trust.closure import closure
from trusttrace.analytics.trust.tallies import tally_both

RANKINGS = ("activity", "reach", "closure", "broad", "circle", "clique")
BANDS = 8
EVEN = np.arange(1, BANDS) / BANDS
NARROW_FIRST = np.array([0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.6])
NICHE, BROAD = 150, 1000


def band_names(rankings: Sequence[str] = RANKINGS) -> list[str]:
    return [f"{ranking}_{band}" for ranking in rankings for band in range(1, BANDS + 1)]


def edge_rank(values: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each requester, the share of all pairs whose requester has a lower value. Equals count half."""
    # In single precision, values that differ only by the order of a sum are equal.
    _, place = np.unique(values.astype(np.float32), return_inverse=True)
    held = np.bincount(place, pairs)
    return ratio(held.cumsum() - held / 2, held.sum())[place]


def requester_bands(edges: Edges) -> Iterator[np.ndarray]:
    """For each of RANKINGS in turn, every requester's band from 0, or -1 if it has decided nothing."""
    tallies = tally_both(edges)
    own, pairs = tallies["requester"], tallies["requester"].pairs

    def bands(*measures: np.ndarray, cuts: np.ndarray = NARROW_FIRST) -> np.ndarray:
        """By the product of the ranks, so that to come first takes being low in all the measures."""
        ranks = np.prod([edge_rank(measure, pairs) for measure in measures], axis=0)
        return np.where(pairs > 0, np.digitize(edge_rank(ranks, pairs), cuts), -1)

    def of_fellows(values: np.ndarray) -> np.ndarray:
        """The mean over the approvers of the workers that each requester trusts."""
        at_workers = ratio(edges.sum("worker", "trusted", values), tallies["worker"].trusted)
        return ratio(edges.sum("requester", "trusted", at_workers), own.trusted)

    yield bands(own.trusted, cuts=EVEN)
    start = anchors.source(own, anchors.choose_anchors(edges, own))
    reach = anchors.reach(edges, tallies, start, rounds=2)["requester"][:, -1]
    yield bands(reach)
    niche = closure(edges, NICHE)
    yield bands(-niche)
    yield bands(-closure(edges, BROAD))
    activity = np.log(np.maximum(own.trusted, 1))
    variety = (of_fellows(activity**2) - of_fellows(activity) ** 2).round(9)
    yield bands(-of_fellows(niche), variety, of_fellows((own.distrusted > 0).astype(float)), reach)
    yield bands(-niche, -of_fellows(niche), variety, ratio(own.distrusted, pairs))
