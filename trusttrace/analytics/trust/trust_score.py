"""The trust score: approval, one vote a requester, weighted by credibility and shrunk toward the usual.

    score       = (sum of credibility * vote + platform's rate) / (sum of credibility + 1)
    credibility = trust that reaches the requester from the anchors, at most 1, x breadth x agreement

Trust does not pass through a suspected accomplice, and approving confirmed spam costs credibility.
"""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.anchors import reach, source
from trusttrace.analytics.trust.tallies import Tallies, vote

ROUNDS = 4
FULL_REACH = 0.5
"""Reach is 1 in a network that is evenly knit. Half of that earns full credit, so that most have it."""
PRIOR_VOTES = 1.0
ECHO = 0.9
"""Breadth is 1 - ECHO / workers: what reaches a requester through a worker can't vouch for that worker."""
OWN_STANDING = 0.36
"""With no verified list, the least reach of a requester who deals with BUSY workers and rejects some."""
BUSY = 10


class Credibility(NamedTuple):
    credibility: np.ndarray
    agreement: np.ndarray


class Scores(NamedTuple):
    score: np.ndarray
    weight: np.ndarray  # the summed credibility of the worker's requesters
    approval: np.ndarray  # their weighted vote, not shrunk; NaN where the weight is 0
    outcome: np.ndarray  # likewise their direct trust, in which a harsh rating outweighs a mild one


def _agreement(block: Block, own: np.ndarray, weight: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray]:
    """One less the mean gap between a requester's vote and the other credible votes on the same worker."""
    cast, mine = vote(block), block.spread(own)
    others = np.maximum(weight[block.other] - mine, 0).round(9)
    gap = np.abs(cast - ratio(votes[block.other] - mine * cast, others))
    counted = np.minimum(others, 1)
    return (1 - block.sum(counted * gap) / (block.sum(counted) + 1),)


def credibility(
    edges: Edges,
    tallies: Tallies,
    anchors: np.ndarray,
    verified: bool,
    innocence: np.ndarray,
    confirmed_spam: np.ndarray,
) -> Credibility:
    """`innocence` is each requester's chance of being no accomplice; `confirmed_spam` marks workers."""
    requesters = tallies["requester"]
    reached = reach(edges, tallies, source(requesters, anchors), ROUNDS, innocence)
    trust = np.minimum(reached["requester"].mean(axis=1) / FULL_REACH, 1)
    trust *= 1 - ECHO / np.maximum(requesters.pairs, 1)
    if not verified:
        # Chosen anchors may all sit in one part of a platform, and the other parts are no less real.
        discerning = (requesters.pairs >= BUSY) & (requesters.distrusted > 0)
        trust = np.maximum(trust, OWN_STANDING * discerning)
    trust[anchors] = 1
    trust *= innocence
    weight, votes = edges.sum("worker", None, trust), edges.sum("worker", vote, trust)
    agreement = edges.run("requester", _agreement, [trust], [weight, votes])[0]
    # Coarse steps keep most scores the same from one night to the next.
    earned = np.round(np.sqrt(np.clip(trust * agreement, 0, 1)), 1) ** 2
    if verified:
        earned[anchors] = 1
    if confirmed_spam.any():
        vouched = edges.sum("requester", "trusted", confirmed_spam.astype(float))
        earned *= 1 - np.sqrt(ratio(vouched, requesters.trusted + 1))
    return Credibility(earned, agreement)


def trust_scores(edges: Edges, tallies: Tallies, credibility: np.ndarray) -> Scores:
    weight, votes = edges.sum("worker", None, credibility), edges.sum("worker", vote, credibility)
    platform = round(votes.sum() / weight.sum(), 2) if weight.any() else 0.5
    score = (votes + PRIOR_VOTES * platform) / (weight + PRIOR_VOTES)
    outcomes = edges.sum("worker", "direct_trust", credibility)
    return Scores(score, weight, ratio(votes, weight, np.nan), ratio(outcomes, weight, np.nan).round(9))
