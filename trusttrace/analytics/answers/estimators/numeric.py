"""The default estimator for quantities: the model of ETA² (Zhang et al.), made safe for real crowds.

    answer = truth + bias + noise,    noise ~ Student t,    log precision = task + worker + worker in domain

It is fitted by EM. The E step takes each truth as a weighted mean, and the M step refits the biases and the
parts of the precision, which are random effects. An answer counts toward a worker's precision only as far
as it did not itself set the truth (1 - its leverage). Without that the estimate collapses onto one worker.

>>> votes = Votes.of(task=np.zeros(4, int), worker=np.arange(4), label=np.arange(4))
>>> estimate_quantities(votes, np.array([9.0, 10, 11, 500]), known=np.array([np.nan])).truth.round().tolist()
[10.0]
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, stdtr, stdtrit

from trusttrace.analytics.answers.encoding.grouped import combined, group_size, quantiles, total
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.answers.estimators.random_effects import RandomEffects
from trusttrace.analytics.answers.estimators.scales import Scales, scales_of

ROUNDS = 40
COVERAGE = 0.9
TAILS = (3.0, 5.0, 10.0, 30.0)  # degrees of freedom to choose from
FIRST_TAILS, NO_TAILS = 5.0, 1e3
LOG_PRECISION_PER_REPUTATION = 0.4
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
    inlier = ~scales.outlier
    fit = _Fit(votes.where(inlier), scales.score[inlier], scales)
    for round_ in range(ROUNDS):
        fit.e_step()
        if round_ % 10 == 9:
            fit.choose_tails()
        fit.m_step()
    fit.e_step()

    lowest, highest = (
        end[scales.pool] for end in quantiles(scales.pool[votes.task], value, scales.pool.max() + 1, 0, 1)
    )
    score, (error, freedom) = fit.near_the_median(), fit.uncertainty()
    reach = error * stdtrit(freedom, (1 + COVERAGE) / 2)
    truth = np.clip(scales.value(score), lowest, highest)
    low, high = np.minimum(scales.value(score - reach), truth), np.maximum(scales.value(score + reach), truth)
    confidence = 2 * stdtr(freedom, 0.5 / error) - 1
    loss = np.full(len(value), WORST_LOSS)
    loss[inlier] = np.minimum(fit.loss(), WORST_LOSS)
    given = ~np.isnan(known)
    truth, low, high = (np.where(given, known, each) for each in (truth, low, high))
    return Quantities(
        truth, low, high, np.where(given, 1, np.where(np.isnan(truth), np.nan, confidence)), loss
    )


class _Term(NamedTuple):
    """One part of a sum of random effects."""

    group: np.ndarray  # by vote
    effects: RandomEffects  # by group


class _Fit:
    """Works on scores, where a known answer is 0. `tails` are the t distribution's degrees of freedom."""

    def __init__(self, votes: Votes, score: np.ndarray, scales: Scales) -> None:
        self.votes, self.score, task = votes, score, votes.task
        self.unknown = votes.known < 0
        self.censored = scales.censored[task]
        rater, in_pool = votes.raters.of_vote, combined(votes.worker, scales.pool[task]).number

        def effects(by: np.ndarray, spread: float) -> _Term:
            return _Term(by, RandomEffects(by.max(initial=0) + 1, spread))

        # The log precision is the task's ease plus the worker's expertise.
        self.ease = [effects(scales.pool[task], 0.5), _Term(task, RandomEffects(votes.tasks, 0.7))]
        self.worker_bias = effects(votes.worker, 0.2)
        self.expertise, self.biases = [effects(votes.worker, 0.7)], [self.worker_bias]
        if rater.max(initial=0) >= len(np.unique(votes.worker)):
            self.expertise.append(effects(rater, 0.5))
        if in_pool.max(initial=0) >= len(np.unique(votes.worker)):
            self.biases.append(effects(in_pool, 0.1))
        self.reputation = LOG_PRECISION_PER_REPUTATION * votes.reputation[votes.worker]
        # At an end of the scale workers agree by default, which is neither skill nor a sign of heavy tails.
        self.expertise_share = np.where(self.censored, 0.5, 1)
        self.tails = np.where(self.censored, NO_TAILS, FIRST_TAILS)
        # Student's t as a mixture of normals: an answer far out gets a small weight.
        self.tail_weight = (self.tails + 1) / (self.tails + score**2)
        # Equal answers were rounded, or cut off at an end. Taken as exact, they would earn endless precision.
        self.rounding_variance = (group_size(task, votes.label) > 1) * np.where(
            self.censored, CUT_OFF, ROUNDING
        ) ** 2

    def e_step(self) -> None:
        """The truths, given the weights."""
        task, size = self.votes.task, self.votes.tasks
        skill = self.expertise_share * (self.reputation + _summed(self.expertise))
        self.precision = np.exp(_summed(self.ease) + skill)
        self.weight = self.votes.weight * self.precision * self.tail_weight
        self.unbiased = self.score - _summed(self.biases)
        mass = total(task, self.weight, size)
        self.variance = self.unknown / np.where(mass > 0, mass, np.inf)
        self.truth = total(task, self.weight * self.unbiased, size) * self.variance
        self.residual = self.unbiased - self.truth[task]
        self.leverage = self.weight * self.variance[task]
        self.bias_variance = sum(effects.uncertainty[by] for by, effects in self.biases)
        left = np.maximum(1 - self.leverage, 0)
        # The degrees of freedom left in each residual, once the truth and the bias have taken theirs.
        self.freedom = left / (1 + self.weight * left * self.bias_variance)

    def m_step(self) -> None:
        """The weights, given the truths."""
        squared_z = self.precision * (self.residual**2 + self.rounding_variance * self.freedom)
        self.tail_weight = (self.tails + 1) / (self.tails + squared_z + (1 - self.freedom) / self.tail_weight)
        # A precision is right when the squared residuals add up to their degrees of freedom.
        due = self.votes.weight * self.freedom / 2
        observed = self.votes.weight * self.tail_weight * squared_z / 2
        of_task = due * self.tails / (self.tails + 3)
        # A gap between two answers tells of their task, but not which of the two workers is to blame.
        for parts, information in ((self.ease, of_task), (self.expertise, of_task * self.freedom)):
            for by, effects in parts:
                before, size = effects.value.copy(), len(effects.value)
                effects.step(total(by, due - observed, size), total(by, information, size), 0.5)
                observed = observed * np.exp(effects.value - before)[by]
        for by, effects in self.biases:
            size = len(effects.value)
            curve = total(by, self.weight * np.maximum(1 - self.leverage, 0), size)
            effects.step(total(by, self.weight * self.residual, size), curve, 0.4)
        self._level_biases()

    def _level_biases(self) -> None:
        """Move all biases together, which only their prior and the known answers resist.

        One by one they would take hundreds of rounds to get there, as each is held by the others.
        """
        by, effects = self.worker_bias
        seen = total(by, self.freedom, len(effects.value)) > 1e-9
        on_known = self.weight * ~self.unknown[self.votes.task]
        slope = on_known @ (self.score - _summed(self.biases)) - effects.value[seen].sum() / effects.variance
        effects.value[seen] += slope / (on_known.sum() + max(seen.sum(), 1) / effects.variance)

    def choose_tails(self) -> None:
        rows = np.flatnonzero(~self.censored & (self.freedom > 0.2))
        rows = rows[:: 1 + len(rows) // SAMPLED_VOTES]
        if len(rows) < 100:  # too few to tell
            return
        squares = (self.precision * self.residual**2)[rows] / self.freedom[rows]
        scale = 2.0 ** np.arange(-2, 2, 0.25)[:, None]

        def fit(tails: float) -> float:
            logs = -(tails + 1) / 2 * np.log1p(squares / (scale * tails)) - np.log(scale * tails) / 2
            return logs.mean(1).max() + gammaln((tails + 1) / 2) - gammaln(tails / 2)

        self.tails = np.where(self.censored, NO_TAILS, max(TAILS, key=fit))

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
        held = self.unknown & (total(task, self.censored, size) == 0) & ~np.isnan(low)
        return np.where(held, np.clip(self.truth, low - step / 2, high + step / 2), self.truth)

    def uncertainty(self) -> tuple[np.ndarray, np.ndarray]:
        """Each truth's standard error, and its degrees of freedom."""
        task, size = self.votes.task, self.votes.tasks
        expertise_variance = sum(effects.uncertainty[by] for by, effects in self.expertise)
        inflation = (self.tails + 3) / (self.tails + 1) * np.exp(
            expertise_variance / 2
        ) + self.weight * self.bias_variance
        variance = self.variance * total(task, self.leverage * inflation, size)
        scale_variance = total(
            task, self.leverage * sum(effects.uncertainty[by] for by, effects in self.ease), size
        )
        return np.sqrt(np.where(variance > 0, variance, 1)), 2 / np.clip(scale_variance, 1e-3, 1)

    def loss(self) -> np.ndarray:
        """Bias is left out, as the estimator removes it."""
        ease = np.exp(_summed(self.ease))
        return ease * (self.residual**2 + (1 - self.freedom) / (self.precision * self.tail_weight))


def _summed(parts: list[_Term]) -> np.ndarray:
    return sum((effects.value[by] for by, effects in parts), np.zeros(1))
