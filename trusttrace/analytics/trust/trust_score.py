"""The trust score: the chance that an independent requester approves a worker's next piece of work.

    score = sigmoid(coefficients . features of the worker's record with independent requesters)

The coefficients are learnt from the user's own graph at every screen, with no labels. The history is cut at several
points, and the pairs that began after each cut are predicted from those before it, by logistic regression. Where there
are no times, scattered pairs are hidden instead. In a graph too small to learn from, the score is the independent
approval rate, shrunk toward the platform's.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, xlogy

from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import map_chunks
from trusttrace.analytics.logistic import logistic_regression
from trusttrace.analytics.trust.records import Clock, Record, Records, Selection

CUTS = (0.4, 0.55, 0.7, 0.85)
"""The shares of all pairs at which the history is cut."""
FOLDS = 6
"""Without times, two of this many folds are hidden, one after the other."""
MOST_PAIRS = 250_000
"""A larger graph learns from a sample of its workers."""
FEWEST_HIDDEN = 200
"""With fewer hidden decisions than this, nothing is learnt or checked."""
PRIOR_VOTES = 3.0
RATE_PRIOR = 0.9
"""Before anything is learnt, the coefficient of the shrunk rate. A record flatters a little."""
PENALTY = 50.0
"""How many decisions' worth of doubt there is in each coefficient's move from the shrunk rate."""
MOST_ALIKE = 4
"""Hidden decisions on one worker resemble each other, and tell no more than this many independent ones."""
STEP = 0.04
"""Log-odds are rounded to this, so that most scores stay the same from one night to the next."""


class ScoreCheck(NamedTuple):
    """How well hidden decisions were predicted, by the score and by the shrunk approval rate."""

    hidden_decisions: int
    score_auc: float
    score_log_loss: float
    rate_auc: float
    rate_log_loss: float


class Scores(NamedTuple):
    score: np.ndarray
    newcomer: float  # the score of a worker with no record
    check: ScoreCheck | None
    coefficients: np.ndarray


class _Examples(NamedTuple):
    """A row for each worker with hidden decisions."""

    features: np.ndarray  # of the rest of its record
    rate: np.ndarray  # its shrunk approval rate there
    votes: np.ndarray  # how many were hidden
    approved: np.ndarray  # the share of those that approve


def trust_scores(records: Records, record: Record) -> Scores:
    """`record` is the whole of `records`."""
    sample, usual = records.sample(MOST_PAIRS), records.norms.usual
    *earlier, last = folds = [_examples(sample, *fold) for fold in _folds(sample.norms.clock)]
    # The last fold is predicted by what the others taught, so the check is of decisions never seen.
    check = _checked(last, expit(last.features @ _learnt(earlier, usual)))
    coefficients = _learnt(folds, usual)
    newcomer = float(_stepped(coefficients[0]))
    return Scores(score_of(record, usual, coefficients), newcomer, check, coefficients)


def score_of(record: Record, usual: float, coefficients: np.ndarray | None) -> np.ndarray:
    """With no `coefficients`, by those that hold before anything is learnt."""

    def scores(*columns: np.ndarray) -> list[np.ndarray]:
        features = _features(Record(*columns), usual)
        return [_stepped(features @ (_prior(features, usual) if coefficients is None else coefficients))]

    return map_chunks(scores, record, threads=1)[0]


def _stepped(log_odds: np.ndarray) -> np.ndarray:
    return expit(STEP * np.rint(log_odds / STEP))


def _prior(features: np.ndarray, usual: float) -> np.ndarray:
    coefficients = np.zeros(features.shape[1])
    coefficients[:2] = logit(usual), RATE_PRIOR
    return coefficients


def _examples(records: Records, seen: Selection, hidden: Selection, now: float) -> _Examples:
    outcome = records.of(hidden)
    rows = np.flatnonzero(outcome.votes > 0)
    rest, votes = Record._make(column[rows] for column in records.of(seen, now)), outcome.votes[rows]
    rate = (rest.approvals + PRIOR_VOTES * records.norms.usual) / (rest.votes + PRIOR_VOTES)
    return _Examples(_features(rest, records.norms.usual), rate, votes, outcome.approvals[rows] / votes)


def _learnt(folds: list[_Examples], usual: float) -> np.ndarray:
    examples = _Examples(*map(np.concatenate, zip(*folds, strict=True)))
    prior = _prior(examples.features, usual)
    if (votes := examples.votes).sum() < FEWEST_HIDDEN:
        return prior
    weight = votes * np.minimum(votes, MOST_ALIKE).sum() / votes.sum()
    return logistic_regression(
        examples.features, examples.approved, np.full(len(prior), PENALTY), weight, prior
    )


def _features(record: Record, usual: float) -> np.ndarray:
    """Workers x features. The first is 1, the second is the shrunk rate, and all but the first are 0 for a newcomer."""

    def lift(approvals: np.ndarray, votes: np.ndarray, prior: float = PRIOR_VOTES) -> np.ndarray:
        """The log-odds of a shrunk rate, above the platform's."""
        return logit((approvals + prior * usual) / (votes + prior)) - logit(usual)

    shrunk = record.votes + PRIOR_VOTES
    features = {
        "constant": np.ones(len(shrunk)),
        "rate by volume": lift(record.volume_approvals, record.volume),
        "rate": lift(record.approvals, record.votes),
        "long rate": lift(record.approvals, record.votes, 5 * PRIOR_VOTES),
        "credible rate": lift(record.credible_approvals, record.credible_votes, 1),
        "recent rate": lift(record.recent_approvals, record.recent_votes, 1),
        "leniency of its requesters": 5 * (record.expected - usual * record.votes) / shrunk,
        "ratings beyond approval": 5 * (record.outcomes - record.approvals) / shrunk,
        "has a record": np.minimum(record.votes, 1),
        "length of record": np.log1p(record.votes) / 2,
        "recent activity": np.log1p(record.recent_votes) / 2,
        "time since last": 2 * np.sqrt(record.newest),
        "time since first": 2 * np.sqrt(record.oldest),
    }
    return np.column_stack(list(features.values()))


def _folds(clock: Clock) -> list[tuple[Selection, Selection, float]]:
    """For each fold: the pairs seen, the pairs hidden, and the share of all pairs that had begun by then."""
    steps = np.unique(np.abs(clock.shares[:, None] - CUTS).argmin(axis=0))
    steps = steps[(clock.shares[steps] > 0) & (clock.shares[steps] < 1)]
    if len(steps) < 2:
        return [(partial(_in_fold, fold, False), partial(_in_fold, fold, True), 1.0) for fold in range(2)]
    return [
        (partial(_begun_within, -np.inf, cut), partial(_begun_within, cut, end), now)
        for (cut, end), now in zip(pairwise([*clock.times[steps], np.inf]), clock.shares[steps], strict=True)
    ]


def _begun_within(start: float, end: float, block: Block, *_: np.ndarray) -> np.ndarray:
    time = np.nan_to_num(block.first_time, nan=-np.inf)  # undated pairs are always seen
    return (time >= start) & (time < end)


def _in_fold(fold: int, wanted: bool, block: Block, own: np.ndarray, far: np.ndarray) -> np.ndarray:
    mixed = (block.spread(own).astype(np.uint64) << np.uint64(32)) + far[block.other].astype(np.uint64)
    return (pd.util.hash_array(mixed) % FOLDS == fold) == wanted


def _checked(examples: _Examples, score: np.ndarray) -> ScoreCheck | None:
    yes, no = examples.votes * examples.approved, examples.votes * (1 - examples.approved)
    if examples.votes.sum() < FEWEST_HIDDEN or not (yes.any() and no.any()):
        return None
    figures = (measure(chance, yes, no) for chance in (score, examples.rate) for measure in (auc, log_loss))
    return ScoreCheck(round(examples.votes.sum()), *(round(figure, 4) for figure in figures))


def auc(chance: np.ndarray, yes: np.ndarray, no: np.ndarray) -> float:
    """From how many approvals and rejections met each prediction. A screen can't wait to import scikit-learn.

    >>> auc(np.array([0.2, 0.9]), yes=np.array([1, 3]), no=np.array([1, 0]))
    0.875
    """
    _, rank = np.unique(chance, return_inverse=True)
    yes, no = np.bincount(rank, yes), np.bincount(rank, no)
    return float(yes @ (no.cumsum() - no / 2) / (yes.sum() * no.sum()))


def log_loss(chance: np.ndarray, yes: np.ndarray, no: np.ndarray) -> float:
    return float(-(xlogy(yes, chance) + xlogy(no, 1 - chance)).sum() / (yes + no).sum())
