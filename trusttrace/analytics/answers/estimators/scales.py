"""Putting every task's numbers on one footing: a centre, a unit, and logarithms where errors are factors.

    score = (answer - the task's median) / the usual deviation in tasks like it

Deviations are median absolute ones (MAD), so that a few outliers don't stretch the unit.

>>> votes = Votes.of(task=np.zeros(5, int), worker=np.arange(5), label=np.arange(5))
>>> scales = scales_of(votes, np.array([-1.0, 0, 0, 1, 1e9]), known=np.array([np.nan]))
>>> scales.centre.tolist(), scales.outlier.tolist()
([0.0], [False, False, False, False, True])
"""

from dataclasses import dataclass

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import combined, quantile, quantiles, total
from trusttrace.analytics.answers.encoding.votes import Votes

DEVIATIONS_A_MAD = 1.4826
OUTLIER_DEVIATIONS = 8
ABSURD_FACTOR = 1e4
CENSORED_SHARE = 0.25
FEWEST_TO_POOL = 20


@dataclass(frozen=True)
class Scales:
    score: np.ndarray  # by vote: units from its task's centre
    outlier: np.ndarray  # by vote: too far off to say anything about the truth
    # The rest is by task.
    logged: np.ndarray
    censored: np.ndarray  # many of the answers sit on an end of the scale
    centre: np.ndarray
    unit: np.ndarray
    pool: np.ndarray  # tasks of one question and domain

    def value(self, score: np.ndarray) -> np.ndarray:
        """Back from a score for each task to the workers' own scale."""
        value = self.centre + self.unit * score
        return np.where(self.logged, np.exp(np.clip(value, -700, 700)), value)


def scales_of(votes: Votes, value: np.ndarray, known: np.ndarray) -> Scales:
    task, size = votes.task, votes.tasks
    pool = combined(votes.question, votes.domain).number
    low, below, above, high = quantiles(task, value, size, 0.1, 0.499, 0.501, 0.9, weight=votes.weight)
    # Of two middle answers take the more usual, so that the centre is never half way to an outlier.
    asked = votes.question[task]
    usual = quantile(asked, value, votes.question.max() + 1, 0.499)[votes.question]
    middle = np.where(np.abs(below - usual) <= np.abs(above - usual), below, above)
    centre = np.where(np.isnan(known), middle, known)
    size_of_answers = quantile(asked, np.abs(value), votes.question.max() + 1, 0.499)[votes.question]
    magnitude = np.fmax(np.fmax(np.abs(centre), size_of_answers), 1)
    absurd = np.abs(value) > ABSURD_FACTOR * magnitude[task]

    censored = _censored(pool[task], value, pool.max() + 1)[pool]
    positive = (low > 0) & (centre > 0) & ~censored
    proportional = _spread_follows_size(votes, np.abs(value - centre[task]) * ~absurd, centre)
    points = np.array([low, below / 2 + above / 2, high])
    logged = positive & _errors_are_factors(votes.question, positive, points, proportional)
    impossible = logged[task] & (value <= 0)
    value = np.log(value, out=value.copy(), where=logged[task] & ~impossible)
    centre = np.log(centre, out=centre, where=logged)

    off = value - centre[task]
    unit = _unit(votes, np.abs(off) * ~(absurd | impossible), centre, logged, proportional & ~logged, pool)
    score = off / unit[task]
    own_spread = DEVIATIONS_A_MAD * quantile(task, np.abs(score), size, 0.501, weight=votes.weight)
    own_spread[votes.turnout < 2.5] = 3  # two answers can't outvote each other
    outlier = absurd | impossible | (np.abs(score) > OUTLIER_DEVIATIONS * np.maximum(own_spread, 1)[task])
    return Scales(score, outlier, logged, censored, centre, unit, pool)


def _censored(pool: np.ndarray, value: np.ndarray, pools: int) -> np.ndarray:
    count = np.bincount(pool, minlength=pools)
    ends = quantiles(pool, value, pools, 0.02, 0.98)
    most = np.maximum(*(total(pool, value == end[pool], pools) for end in ends))
    # A crowd that agrees on one value, with a few slips beside it, is no scale with a crowded end.
    return (most >= np.maximum(CENSORED_SHARE * count, FEWEST_TO_POOL)) & (most < 0.9 * count)


def _log_size(centre: np.ndarray) -> np.ndarray:
    return np.log(np.abs(centre), out=np.zeros(len(centre)), where=np.abs(centre) > 0)


def _spread_follows_size(votes: Votes, off: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """By task: whether its question's answers stray by a share of the centre, and not by a fixed amount."""
    task, log_off, questions = votes.task[off > 0], np.log(off[off > 0]), votes.question.max() + 1
    asked = votes.question[task]

    def misfit(logs: np.ndarray) -> np.ndarray:
        return total(asked, np.abs(logs - quantile(asked, logs, questions, 0.5)[asked]), questions)

    return (misfit(log_off - _log_size(centre)[task]) < 0.95 * misfit(log_off))[votes.question]


def _errors_are_factors(
    question: np.ndarray, positive: np.ndarray, points: np.ndarray, proportional: np.ndarray
) -> np.ndarray:
    """By task: whether its question's answers lie more evenly around their medians as logarithms."""

    def bowley_skew(low: np.ndarray, middle: np.ndarray, high: np.ndarray) -> np.ndarray:
        return (high + low - 2 * middle) / (high - low)

    low, _, high = points
    varied = positive & (high > low * (1 + 1e-6))
    points, questions = points[:, varied], question.max() + 1
    skew = bowley_skew(*points) + bowley_skew(*np.log(points))
    # Tasks of one size can't show a proportion, but answers several times apart speak for themselves.
    far_apart = total(question[varied], np.where((high > 4 * low)[varied], 1, -1), questions) > 0
    return (total(question[varied], skew, questions) > 0)[question] & (proportional | far_apart[question])


def _unit(
    votes: Votes,
    off: np.ndarray,
    centre: np.ndarray,
    logged: np.ndarray,
    proportional: np.ndarray,
    pool: np.ndarray,
) -> np.ndarray:
    """By task: how far answers usually stray in tasks like it."""
    family, pool = combined(votes.question, logged).number, combined(pool, logged).number
    families, task, log_off = family.max() + 1, votes.task[off > 0], np.log(off[off > 0])
    base = _log_size(centre) * proportional
    wide, near = (quantile(by[task], log_off - base[task], by.max() + 1, 0.5)[by] for by in (family, pool))
    enough = np.bincount(pool[task], minlength=pool.max() + 1)[pool] >= FEWEST_TO_POOL
    unit = DEVIATIONS_A_MAD * np.exp(base + np.where(enough, near, wide))

    # Where no two answers differ, either all agree, or each stands alone and may be as wrong as tasks differ.
    seen = ~np.isnan(centre)
    usual = quantile(family[seen], centre[seen], families, 0.5)[family]
    between = quantile(family[seen], np.abs(centre - usual)[seen], families, 0.75)[family]
    size = np.where(np.abs(centre) > 0, np.abs(centre), 1)
    agreed = total(family, votes.checked, families)[family] > 0
    return np.where(
        np.isnan(unit), np.where(agreed, 1e-12 * size, np.where(between > 0, between, size)), unit
    )
