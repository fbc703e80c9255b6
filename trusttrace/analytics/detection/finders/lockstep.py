"""Lockstep: requesters who chose the same workers, beyond the platform's own crowds, and who favour them.

    log odds = likeness + leniency + restraint - repeat business + company

likeness         log odds ratio of its mean similarity to its neighbours, against the platform's habit
leniency         how far its ratings lie above those of the typical requester. It is 0 where everyone approves
restraint        log Bayes factor that the look-alikes among its workers' requesters withhold the rejections that
                 the other requesters give. A sale or a shared list draws a crowd too, but one that rates as anyone does
repeat business  log of its transactions for each worker. A team goes back to its workers; a vote is cast once
company          the mean, over its workers, of the log odds that their other requesters are in lockstep

The last term makes this mean-field belief propagation on the bipartite graph, as in FraudEagle (Akoglu, Chandy
and Faloutsos, 2013). It tells the hundreds who share a campaign's targets from a few friends who share a taste.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.findings import Findings, Support, no_rows, rows_where
from trusttrace.analytics.detection.neighbours import FEWEST_SHARED, SKETCH_SIZE
from trusttrace.analytics.detection.rulings import Part
from trusttrace.analytics.detection.ties import tied_together
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.decisions import Decisions, pair_code
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.tallies import Tallies, vote

PRIOR = 0.05
HABIT_QUANTILE = 1 / 3
"""The platform's habit is read below the median, since half of its accounts may be Sybils."""
WITHHELD = np.array([0.02, 0.1, 0.2])
"""Hired raters reject at some such share of the rate of other raters."""
ROUNDS = 6


class Lockstep(Findings):
    kind, role = "lockstep", "requester"

    def find(self) -> pd.DataFrame:
        edges, tallies, groups = self.scene.edges, self.scene.platform.tallies, self.scene.survey.groups
        tally, similarity = tallies["requester"], self.scene.neighbours.similarity.mean(axis=1, dtype=float)
        if not similarity.any():
            return no_rows("similarity", "company")
        comparable = tally.pairs >= FEWEST_SHARED
        habit = max(  # by account or by pair, whichever is more lenient
            float(np.quantile(similarity[comparable], HABIT_QUANTILE, weights=weights, method="inverted_cdf"))
            for weights in (None, np.minimum(tally.pairs[comparable], SKETCH_SIZE))
        )
        likeness = np.maximum(_log_odds(similarity) - _log_odds(habit), -1)
        restraint = _restraint(edges, tallies, expit(2 * likeness - 3) * (similarity > 0)).clip(-12, 1)
        repeats = np.log(np.maximum(ratio(tally.trusted_decided, tally.trusted), 1))
        # Everyone gets the benefit of some doubt, so that suspicion dies out among those who show nothing themselves.
        log_odds = own = logit(PRIOR) - 0.3 + likeness + 4 * _leniency(edges) + restraint - 2 * repeats
        for _ in range(ROUNDS):
            self._suspects = edges.sum("worker", "trusted", expit(log_odds))
            far = [self._suspects, tallies["worker"].trusted]
            evidence, company = edges.run("requester", _company, [expit(log_odds)], far)
            log_odds, company = own + evidence / (tally.pairs + 1), ratio(company, tally.pairs)
        # Praise alone can raise the odds, so even odds take neighbours, and much company or half similarity.
        most = np.maximum(1.25 * company, similarity).clip(1e-6, np.where(similarity > 0, 0.99, 0.19))
        # A few requesters whose workers outsiders treat normally are a team.
        teams = (groups["closedness"] >= 0.75) & (groups["insiders"] <= 20) & ~self.scene.survey.unvouched
        in_team = self.scene.survey.insiders_of(teams.to_numpy(), own_accounts=True)
        return rows_where(
            tally.trusted > 0,
            strength=np.minimum(log_odds, logit(most)),
            supports=np.where(
                in_team, Support.DOUBT, Support.GREY
            ),  # it may be a crowd that follows one list
            similarity=similarity,
            company=company,
        )

    def concerns(self, row: np.ndarray, pairs: Decisions) -> np.ndarray:
        return (pairs.favourable > 0) & (self._suspects[pairs.worker] >= FEWEST_SHARED)

    def circles(self, rows: pd.DataFrame) -> np.ndarray:
        similarity, nearest = (each[rows["account"]] for each in self.scene.neighbours)
        other = pd.Index(rows["account"]).get_indexer(nearest.ravel()).reshape(nearest.shape)
        tied = np.nonzero((other >= 0) & (similarity > 0))
        return tied_together(tied[0], other[tied], similarity[tied].astype(float), len(rows))

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        account, edges = rows["account"].to_numpy(), self.scene.edges
        row, pairs = edges.pairs_of("requester", account)
        nearest = self.scene.neighbours.requester[account[row], 0]
        _, theirs = edges.pairs_of("requester", np.unique(nearest))
        shared = np.bincount(row, np.isin(pair_code(nearest, pairs.worker), theirs.code), len(account))
        return (
            "It is in lockstep with other requesters: one of them also deals with ", shared, " of its ",
            (np.bincount(row), "worker"), ".",
        )  # fmt: skip

    def summary(self, rows: pd.DataFrame) -> str:
        return "chose much the same rare workers as each other."


def _log_odds(similarity: np.ndarray | float) -> np.ndarray:
    """Similarities very near to 0 or to 1 are not told apart.

    >>> _log_odds(np.array([0, 0.5, 1])).round(1)
    array([-3.5,  0. ,  3.5])
    """
    return logit(0.03 + 0.94 * similarity)


def _leniency(edges: Edges) -> np.ndarray:
    """In standard deviations of a rating, up to one."""
    pairs, outcomes, squares = edges.run("requester", _moments)
    mean = ratio(outcomes, pairs)
    spread = np.sqrt(max(squares.sum() / pairs.sum() - (outcomes.sum() / pairs.sum()) ** 2, 1e-6))
    return ((mean - np.median(mean[pairs >= FEWEST_SHARED])) / spread * pairs / (pairs + 2)).clip(-1, 1)


def _moments(block: Block) -> tuple[np.ndarray, ...]:
    return block.degree, block.sum(block.direct_trust), block.sum(block.direct_trust**2)


def _restraint(edges: Edges, tallies: Tallies, alike: np.ndarray) -> np.ndarray:
    """`alike` is how far each requester is one of the look-alikes. Their rejections are a Poisson count."""
    workers, crowd = tallies["worker"], edges.sum("worker", None, alike)
    rejections, given = workers.pairs - workers.votes, crowd - edges.sum("worker", vote, alike)
    usual = rejections.sum() / workers.pairs.sum()
    expected = crowd * (rejections - given + 5 * usual) / (workers.pairs - crowd + 5)
    # No hub, and no long list of workers, outweighs everything else.
    by_worker = np.column_stack([given, expected]) * (200 / np.maximum(crowd, 200))[:, None]
    given, expected = edges.sum("requester", None, by_worker).T * (
        5 / np.maximum(tallies["requester"].pairs, 5)
    )
    factors = given * np.log(WITHHELD[:, None]) + expected * (1 - WITHHELD[:, None])
    return logsumexp(factors, axis=0, b=1 / len(WITHHELD)).round(9)


def _company(
    block: Block, chance: np.ndarray, suspects: np.ndarray, popularity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The account itself counts at its workers with the prior, so that it is no evidence against itself."""
    others = suspects[block.other] - block.spread(chance) + PRIOR
    share = np.where(block.trusted, others / np.maximum(popularity[block.other], 1), PRIOR)
    return block.sum(logit(share) - logit(PRIOR)), block.sum(share * block.trusted)
