"""Lockstep: the chance that an account is one of many that one hand runs, from the partners that it chose.

    log odds = likeness + leniency - repeat business + company

likeness         log odds ratio of its mean similarity to its neighbours, against the platform's habit
leniency         how far its ratings lie above those of the typical account. A campaign praises; a faction
                 also objects. It is 0 where everyone approves everything
repeat business  log of its transactions for each partner. A team goes back to its clients; a vote is cast once
company          the mean, over its partners, of the log odds that their other accounts are in lockstep

The last term makes this mean-field belief propagation on the bipartite graph, as in FraudEagle (Akoglu, Chandy
and Faloutsos, 2013). It tells the hundreds who share a campaign's targets from a few friends who share a taste.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.coordination.neighbours import (
    FEWEST_SHARED,
    GROUP,
    NEIGHBOURS,
    Neighbours,
)
from trusttrace.analytics.detection.coordination.sketches import SKETCH_SIZE
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.options import Role

PRIOR = 0.05
HABIT_QUANTILE = 1 / 3
"""The platform's habit is read below the median, since half of its accounts may be Sybils."""
CHANCE_SIMILARITY = 0.03
"""Similarities this near to 0 or to 1 are not told apart."""
LENIENCY_WEIGHT = 5.0
REPEAT_WEIGHT = 2.0
BENEFIT_OF_DOUBT = 0.3
"""Taken off everyone's log odds, so that suspicion dies out among accounts that show no evidence themselves."""
ENOUGH_COMPANY = 0.4
ROUNDS = 6


class Lockstep(NamedTuple):
    """Arrays have an entry for each account of one role."""

    log_odds: np.ndarray
    similarity: np.ndarray  # the mean over NEIGHBOURS, a missing one counting 0
    closeness: np.ndarray  # the similarity to the GROUP-th nearest
    habit: float  # the platform's usual similarity
    company: np.ndarray  # the share of its partners' other accounts that are in lockstep
    repeats: np.ndarray  # its approvals for each partner

    @property
    def chance(self) -> np.ndarray:
        """Praise alone can raise the odds, so even a chance of a half needs ENOUGH_COMPANY or half similarity."""
        return np.minimum(
            expit(self.log_odds), np.maximum(0.5 * self.company / ENOUGH_COMPANY, self.similarity)
        )


def lockstep(edges: Edges, role: Role, neighbours: Neighbours) -> Lockstep:
    pairs, trusted, outcomes, squares, approvals = map(np.asarray, edges.run(role, _sums))
    similarity = np.bincount(neighbours.account, neighbours.similarity, len(pairs)) / NEIGHBOURS
    closeness = np.bincount(
        neighbours.account, neighbours.similarity * (neighbours.rank == GROUP - 1), len(pairs)
    )
    comparable = trusted >= FEWEST_SHARED
    repeats = np.maximum(ratio(approvals, trusted), 1)
    if not len(neighbours.account):
        return Lockstep(
            np.full(len(pairs), logit(PRIOR)), similarity, closeness, 0.0, np.zeros(len(pairs)), repeats
        )
    habit = max(  # by account or by approval, whichever is more lenient
        float(np.quantile(similarity[comparable], HABIT_QUANTILE, weights=weights, method="inverted_cdf"))
        for weights in (None, np.minimum(trusted[comparable], SKETCH_SIZE))
    )
    likeness = np.maximum(_log_odds(similarity) - _log_odds(habit), -1)

    mean = ratio(outcomes, pairs)
    spread = np.sqrt(max(squares.sum() / pairs.sum() - (outcomes.sum() / pairs.sum()) ** 2, 1e-6))
    leniency = (mean - np.median(mean[pairs >= FEWEST_SHARED])) / spread * pairs / (pairs + 2)
    leniency = leniency.clip(-1, 1 if role == "requester" else 0)  # being praised is not the worker's doing
    own = likeness + LENIENCY_WEIGHT * leniency - REPEAT_WEIGHT * np.log(repeats)
    log_odds = own = own + logit(PRIOR) - BENEFIT_OF_DOUBT

    popularity = edges.sum(opposite(role), "trusted")
    for _ in range(ROUNDS):
        chance = expit(log_odds)
        suspects = edges.sum(opposite(role), "trusted", chance)
        evidence, company = map(np.asarray, edges.run(role, _company, [chance], [suspects, popularity]))
        log_odds = own + evidence / (pairs + 1)
    return Lockstep(log_odds, similarity, closeness, habit, ratio(company, pairs), repeats)


def _log_odds(similarity: np.ndarray | float) -> np.ndarray:
    """
    >>> _log_odds(np.array([0, 0.5, 1])).round(1)
    array([-3.5,  0. ,  3.5])
    """
    return logit(CHANCE_SIMILARITY + similarity * (1 - 2 * CHANCE_SIMILARITY))


def _sums(block: Block) -> tuple[np.ndarray, ...]:
    trust, trusted = block.direct_trust, block.trusted
    return block.degree, *map(block.sum, (trusted, trust, trust**2, trusted * block.favourable))


def _company(
    block: Block, chance: np.ndarray, suspects: np.ndarray, popularity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The account itself counts at its partners with the prior, so that it is no evidence against itself."""
    others = suspects[block.other] - block.spread(chance) + PRIOR
    share = np.where(block.trusted, others / np.maximum(popularity[block.other], 1), PRIOR)
    return block.sum(logit(share) - logit(PRIOR)), block.sum(share * block.trusted)
