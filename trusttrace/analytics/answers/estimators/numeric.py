"""The default estimator for quantities: ETA²'s model, made safe for real crowds.

    answer = truth + bias + noise,    noise ~ Student t,    log precision = task + worker + worker in domain

Biases and the parts of the precision are shrunk toward zero. An answer counts toward a worker's precision
only as far as it did not itself set the truth, which keeps the estimate from collapsing onto one worker.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, stdtr, stdtrit

from trusttrace.analytics.answers.estimators.scales import Scales, scales_of
from trusttrace.analytics.answers.estimators.shrinkage import Effects
from trusttrace.analytics.answers.grouped import combined, peers, quantiles, total
from trusttrace.analytics.answers.votes import Votes

ROUNDS = 40
COVERAGE = 0.9
TAILS = (3.0, 5.0, 10.0, 30.0)  # degrees of freedom to choose from
NO_TAILS = 1e3
LOG_PRECISION_PER_STANDING = 0.4
SAMPLED_VOTES = 20_000
WORST_LOSS = 25.0
ROUNDING, CUT_OFF = 0.2, 0.7  # in units


@dataclass(frozen=True)
class Quantities:
    truth: np.ndarray  # by task; NaN without votes
    low: np.ndarray
    high: np.ndarray
    confidence: np.ndarray
    loss: np.ndarray  # by vote: its squared error over the task's variance, ETA²'s term of D


def estimate_quantities(votes: Votes, value: np.ndarray, known: np.ndarray) -> Quantities:
    """`value` is by vote, and `known` by task (NaN where there is none)."""
    scales = scales_of(votes, value, known)
    tame = ~scales.wild
    fit = _Fit(votes.where(tame), scales.score[tame], scales)
    for round_ in range(ROUNDS):
        fit.locate()
        if round_ % 10 == 9:
            fit.choose_tails()
        fit.reweigh()
    fit.locate()

    lowest, highest = (
        end[scales.pool] for end in quantiles(scales.pool[votes.task], value, scales.pool.max() + 1, 0, 1)
    )
    score, (error, freedom) = fit.near_the_median(), fit.uncertainty()
    reach = error * stdtrit(freedom, (1 + COVERAGE) / 2)
    truth = np.clip(scales.value(score), lowest, highest)
    low, high = np.minimum(scales.value(score - reach), truth), np.maximum(scales.value(score + reach), truth)
    confidence = 2 * stdtr(freedom, 0.5 / error) - 1
    loss = np.full(len(value), WORST_LOSS)
    loss[tame] = np.minimum(fit.loss(), WORST_LOSS)
    given = ~np.isnan(known)
    truth, low, high = (np.where(given, known, each) for each in (truth, low, high))
    return Quantities(
        truth, low, high, np.where(given, 1, np.where(np.isnan(truth), np.nan, confidence)), loss
    )


class _Fit:
    """Works on scores, where a known answer is 0."""

    def __init__(self, votes: Votes, score: np.ndarray, scales: Scales) -> None:
        self.votes, self.score, task = votes, score, votes.task
        self.free = votes.known < 0
        self.piled = scales.piled[task]
        rater, in_pool = votes.raters[0], combined(votes.worker, scales.pool[task])[0]

        def effects(by: np.ndarray, spread: float) -> tuple[np.ndarray, Effects]:
            return by, Effects(by.max(initial=0) + 1, spread)

        self.sharpness = [effects(scales.pool[task], 0.5), (task, Effects(votes.tasks, 0.7))]
        self.expertise, self.biases = [effects(votes.worker, 0.7)], [effects(votes.worker, 0.2)]
        if rater.max(initial=0) >= len(np.unique(votes.worker)):
            self.expertise.append(effects(rater, 0.5))
        if in_pool.max(initial=0) >= len(np.unique(votes.worker)):
            self.biases.append(effects(in_pool, 0.1))
        self.standing = LOG_PRECISION_PER_STANDING * votes.standing[votes.worker]
        # At an end of the scale workers agree by default, which is neither skill nor a sign of heavy tails.
        self.trust_in_expertise = np.where(self.piled, 0.5, 1)
        self.tails = np.where(self.piled, NO_TAILS, TAILS[1])
        self.typical = (self.tails + 1) / (self.tails + score**2)
        # Equal answers were rounded, or cut off at an end. Taken as exact, they would earn endless precision.
        self.blur = (peers(task, votes.label) > 1) * np.where(self.piled, CUT_OFF, ROUNDING) ** 2

    def locate(self) -> None:
        """The truths, given the weights."""
        task, size = self.votes.task, self.votes.tasks
        skill = self.trust_in_expertise * (self.standing + _summed(self.expertise))
        self.precision = np.exp(_summed(self.sharpness) + skill)
        self.pull = self.votes.weight * self.precision * self.typical
        self.unbiased = self.score - _summed(self.biases)
        mass = total(task, self.pull, size)
        self.variance = self.free / np.where(mass > 0, mass, np.inf)
        self.truth = total(task, self.pull * self.unbiased, size) * self.variance
        self.residual = self.unbiased - self.truth[task]
        self.share = self.pull * self.variance[task]
        self.bias_doubt = sum(effects.doubt[by] for by, effects in self.biases)
        left = np.maximum(1 - self.share, 0)
        self.freedom = left / (1 + self.pull * left * self.bias_doubt)

    def reweigh(self) -> None:
        """The weights, given the truths."""
        surprise = self.precision * (self.residual**2 + self.blur * self.freedom)
        self.typical = (self.tails + 1) / (self.tails + surprise + (1 - self.freedom) / self.typical)
        weight = self.votes.weight
        seen, spent = weight * self.freedom / 2, weight * self.typical * surprise / 2
        of_task = seen * self.tails / (self.tails + 3)
        # A gap between two answers tells of their task, but not which of the two workers is to blame.
        for parts, told in ((self.sharpness, of_task), (self.expertise, of_task * self.freedom)):
            for by, effects in parts:
                before, size = effects.value.copy(), len(effects.value)
                effects.step(total(by, seen - spent, size), total(by, told, size), 0.5)
                spent = spent * np.exp(effects.value - before)[by]
        for by, effects in self.biases:
            size = len(effects.value)
            curve = total(by, self.pull * np.maximum(1 - self.share, 0), size)
            effects.step(total(by, self.pull * self.residual, size), curve, 0.4)
        self._level_biases()

    def _level_biases(self) -> None:
        """Move all biases together, which only their prior and the known answers resist.

        One by one they would take hundreds of rounds to get there, as each is held by the others.
        """
        by, effects = self.biases[0]
        seen = total(by, self.freedom, len(effects.value)) > 1e-9
        pull = self.pull * ~self.free[self.votes.task]
        slope = pull @ (self.score - _summed(self.biases)) - effects.value[seen].sum() / effects.variance
        effects.value[seen] += slope / (pull.sum() + max(seen.sum(), 1) / effects.variance)

    def choose_tails(self) -> None:
        rows = np.flatnonzero(~self.piled & (self.freedom > 0.2))
        rows = rows[:: 1 + len(rows) // SAMPLED_VOTES]
        if len(rows) < 100:  # too few to tell
            return
        squares = (self.precision * self.residual**2)[rows] / self.freedom[rows]
        scale = 2.0 ** np.arange(-2, 2, 0.25)[:, None]

        def fit(tails: float) -> float:
            logs = -(tails + 1) / 2 * np.log1p(squares / (scale * tails)) - np.log(scale * tails) / 2
            return logs.mean(1).max() + gammaln((tails + 1) / 2) - gammaln(tails / 2)

        self.tails = np.where(self.piled, NO_TAILS, max(TAILS, key=fit))

    def near_the_median(self) -> np.ndarray:
        """The truths, kept within two standard errors of the weighted median.

        With many answers what is left of the error is their skew, and a median doesn't depend on the scale.
        """
        task, size = self.votes.task, self.votes.tasks
        weight = self.votes.weight * self.precision
        reach = np.sqrt(total(task, weight**2, size)) / np.maximum(total(task, weight, size), 1e-300)
        low, high = quantiles(task, self.unbiased, size, 0.5 - reach, 0.5 + reach, weight=weight)
        # Rounded answers hold their median only to half a step.
        order = np.lexsort((self.score, task))
        gap, step = np.diff(self.score[order]), np.full(size, np.inf)
        apart = (gap > 0) & (np.diff(task) == 0)
        np.minimum.at(step, task[1:][apart], gap[apart])
        held = self.free & (total(task, self.piled, size) == 0) & ~np.isnan(low)
        return np.where(held, np.clip(self.truth, low - step / 2, high + step / 2), self.truth)

    def uncertainty(self) -> tuple[np.ndarray, np.ndarray]:
        """Each truth's standard error, and its degrees of freedom."""
        task, size = self.votes.task, self.votes.tasks
        misweighed = sum(effects.doubt[by] for by, effects in self.expertise)
        inflation = (self.tails + 3) / (self.tails + 1) * np.exp(misweighed / 2) + self.pull * self.bias_doubt
        variance = self.variance * total(task, self.share * inflation, size)
        scale_doubt = total(task, self.share * sum(effects.doubt[by] for by, effects in self.sharpness), size)
        return np.sqrt(np.where(variance > 0, variance, 1)), 2 / np.clip(scale_doubt, 1e-3, 1)

    def loss(self) -> np.ndarray:
        """Bias is left out, as the estimator removes it."""
        sharpness = np.exp(_summed(self.sharpness))
        return sharpness * (self.residual**2 + (1 - self.freedom) / (self.precision * self.typical))


def _summed(parts: list[tuple[np.ndarray, Effects]]) -> np.ndarray:
    return sum((effects.value[by] for by, effects in parts), np.zeros(1))
