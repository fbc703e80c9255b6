"""Credibility: how much a requester's decisions count, from 0 to 1.

    credibility = trust that reaches the requester from the anchors, at most 1, x breadth x agreement

Trust does not pass through an accomplice, and approving confirmed spam costs credibility. The flow from anchors is
that of SybilRank (Cao, Sirivianos, Yang and Pregueiro, 2012).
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
ECHO = 0.9
"""Breadth is 1 - ECHO / workers: what reaches a requester through a worker can't vouch for that worker."""
LEAST_REACH = 0.36
"""The least reach of a requester who deals with BUSY workers and rejects some."""
BUSY = 10


class Credibility(NamedTuple):
    credibility: np.ndarray
    agreement: np.ndarray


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
    verified: np.ndarray,
    innocent: np.ndarray,
    confirmed_spam: np.ndarray,
) -> Credibility:
    """`verified` numbers those of the anchors that a person chose. The masks are of requesters, and of workers."""
    requesters = tallies["requester"]
    reached = reach(edges, tallies, source(requesters, anchors), ROUNDS, innocent)
    trust = np.minimum(reached["requester"].mean(axis=1) / FULL_REACH, 1)
    trust *= 1 - ECHO / np.maximum(requesters.pairs, 1)
    # The anchors may all sit in one part of a platform, and the other parts are no less real.
    trust = np.maximum(trust, LEAST_REACH * ((requesters.pairs >= BUSY) & (requesters.distrusted > 0)))
    trust[anchors] = 1
    trust *= innocent
    weight, votes = edges.sum("worker", None, trust), edges.sum("worker", vote, trust)
    agreement = edges.run("requester", _agreement, [trust], [weight, votes])[0]
    # Coarse steps keep most scores the same from one night to the next.
    earned = np.round(np.sqrt(np.clip(trust * agreement, 0, 1)), 1) ** 2
    earned[verified] = 1
    if confirmed_spam.any():
        vouched = edges.sum("requester", "trusted", confirmed_spam.astype(float))
        earned *= 1 - np.sqrt(ratio(vouched, requesters.trusted + 1))
    return Credibility(earned, agreement)
