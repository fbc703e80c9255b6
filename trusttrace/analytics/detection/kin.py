"""How often closed groups of one shape turn out to be rings, learnt from the user's own graph.

A farm can split into many small cells, so that outsiders see too little of any one. But the cells look alike, and
together they are rejected as one ring would be. So each shape gets the share of rings that best explains its groups:

    share = argmax  sum over the shape's judged groups of  log(share * Bayes factor + 1 - share)

This is empirical Bayes, fitted by expectation-maximisation.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import Groups
from trusttrace.analytics.detection.outsiders import Judgement

TIGHT = 0.75
"""Looser groups are too varied to speak for each other."""
CAPTIVE = 0.9
"""A group's insiders are captive if it has this share of their dealings."""
PRESUMED_HONEST = 10
"""Each shape starts with this many honest groups, so a few rings say nothing of their look-alikes."""
ROUNDS = 30


class Kin(NamedTuple):
    """For each group, or 0 if it is loose or unjudged."""

    kin: np.ndarray  # the judged groups of its shape
    kin_rings: np.ndarray  # the share of rings among them


def kin_of(groups: Groups, judgement: Judgement) -> Kin:
    """Groups of one shape have about as many workers, with as many insiders each, who are captive or are not."""
    workers = groups.of_members(np.ones(len(groups.group)))
    inside = groups.by_group(groups.insider * groups.tie_pairs)
    dealings = groups.by_group(
        groups.insider * groups.platform.tallies["requester"].pairs[groups.tie_requester]
    )
    sizes = np.rint(np.log(np.maximum([workers, ratio(inside, workers)], 1)))
    shape = np.unique([*sizes, inside >= CAPTIVE * dealings], axis=1, return_inverse=True)[1]
    judged = (groups.closedness >= TIGHT) & (judgement.outsiders > 0)
    share = ring_shares(shape, judged, judgement.evidence)
    return Kin(np.bincount(shape, judged)[shape] * judged, share[shape] * judged)


def ring_shares(shape: np.ndarray, judged: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """For each shape. Here forty groups of one shape are each rejected a little, and so is one of another:

    >>> ring_shares(np.repeat([0, 1], [40, 1]), np.ones(41), np.full(41, 2.0)).round(1)
    array([0.8, 0. ])
    """
    count = np.bincount(shape, judged)
    share = np.full(len(count), 0.5)
    for _ in range(ROUNDS):
        share = np.bincount(shape, judged * expit(logit(share)[shape] + evidence)) / (count + PRESUMED_HONEST)
    return share
