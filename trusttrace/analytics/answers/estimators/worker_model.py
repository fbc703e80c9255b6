"""What to expect of a worker's confusion matrix, before its own counts are believed cell by cell.

    expected[truth, label] ∝ exp(skill · signal[truth, label] + crowd's bias[label] + worker's bias[label])

`signal` is the crowd's: one accuracy on the diagonal, plus which labels it mixes up. A worker with skill 0
ignores the task, and one with a negative skill contradicts it. Skills and biases are random effects, so the
data decide how far workers are told apart. This is multinomial logistic regression on soft counts.

Two workers have each seen 50 tasks of either label. The first is right 45 times, and the second guesses:

>>> model = WorkerModel(Votes.of(task=np.zeros(2, int), worker=np.arange(2), label=np.arange(2)), classes=2)
>>> counts = np.array([[[45.0, 5], [5, 45]], [[25, 25], [25, 25]]])
>>> for _ in range(20):
...     model.refit(counts)
>>> model.expected[:, 0, 0].round(1).tolist()
[0.9, 0.5]
"""

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import total
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.answers.estimators.random_effects import RandomEffects
from trusttrace.analytics.kernels.compiled import compiled

PRIOR_ACCURACY = 0.75
SKILL_PER_REPUTATION = 0.2
CROWD_SPREAD = 0.3
"""The prior deviation, in log odds, of the crowd's mix-ups and of its bias."""
MOST_ANSWERS_A_WORKER = 200
"""The crowd's part counts a worker as this many answers at most, so that it isn't one busy worker's."""
ANCHOR = 0.08
"""The crowd's part also sees this share of made-up votes, whose mistakes are spread evenly.

Otherwise a rare label can come to mean "a task that splits the crowd", and take tasks that nobody gave it.
That fits the votes better however many there are, so a prior of fixed strength would not prevent it.
"""
ANCHOR_IF_OUTVOTED = 10
"""Where a class's tasks mostly get another label, each vote of that lead adds this many made-up ones."""


class WorkerModel:
    """Arrays of matrices go by rater (a worker in a domain), truth and label."""

    def __init__(self, votes: Votes, classes: int) -> None:
        self._worker, self._workers = votes.raters.worker, votes.workers
        self._bias_cell = (self._worker[:, None] * classes + np.arange(classes)).ravel()
        self._prior_skill = 1 + SKILL_PER_REPUTATION * votes.reputation
        self._skill = RandomEffects(votes.workers, spread=0.5)
        self._skill_in_domain = RandomEffects(len(self._worker), spread=0.3)
        self._worker_bias = RandomEffects(votes.workers * classes, spread=0.5)
        self._accuracy = self._prior_accuracy = np.log(PRIOR_ACCURACY * (classes - 1) / (1 - PRIOR_ACCURACY))
        self._diagonal = np.eye(classes) - 1 / classes
        self._mix_ups, self._crowd_bias = np.zeros((classes, classes)), np.zeros(classes)
        self._update_expected()

    def refit(self, counts: np.ndarray) -> None:
        """Move each part one Newton step toward these counts, and update `expected`."""
        seen = np.einsum("rkl->rk", counts)
        self._step_crowd(counts, seen)
        self._update_expected()
        self._step_skills(counts, seen)
        self._update_expected()
        self._step_worker_biases(counts, seen)
        self._update_expected()

    @property
    def _signal(self) -> np.ndarray:
        return self._accuracy * self._diagonal + self._mix_ups

    @property
    def _rater_skill(self) -> np.ndarray:
        return (self._prior_skill + self._skill.value)[self._worker] + self._skill_in_domain.value

    def _update_expected(self) -> None:
        bias = self._crowd_bias + self._worker_bias.value.reshape(self._workers, -1)[self._worker]
        self.expected = _choice_probabilities(self._rater_skill, self._signal, bias)

    def _step_crowd(self, counts: np.ndarray, seen: np.ndarray) -> None:
        answers, skill = seen.sum(1), self._rater_skill
        weight = 1 / (1 + answers / MOST_ANSWERS_A_WORKER)
        slope, curve = _residuals(counts, seen, self.expected, weight * skill, weight * skill**2)
        bias_slope, bias_curve = _residuals(counts, seen, self.expected, weight, weight)
        accuracy_step = (np.trace(slope) + self._prior_accuracy - self._accuracy) / (np.trace(curve) + 1)

        one, classes = np.ones(1), len(self._crowd_bias)
        (typical,) = _choice_probabilities(one, self._signal, self._crowd_bias[None])
        (even,) = _choice_probabilities(one, self._accuracy * self._diagonal, np.zeros((1, classes)))
        pooled = np.einsum("r,rkl->kl", weight, counts)
        outvoted_by = pooled.max(1) - np.diag(pooled)
        made_up = (ANCHOR * pooled.sum() / classes + ANCHOR_IF_OUTVOTED * outvoted_by)[:, None]
        anchor_slope, anchor_curve = made_up * (even - typical), made_up * typical * (1 - typical)

        # The three parts overlap, and each cell's move takes from the rest of its row, so none goes all the way.
        self._accuracy += 0.5 * np.clip(accuracy_step, -1, 1)
        mix_ups = _half_step(self._mix_ups, slope + anchor_slope, curve + anchor_curve)
        self._mix_ups = mix_ups - mix_ups.mean(0) - mix_ups.mean(1, keepdims=True) + mix_ups.mean()
        self._crowd_bias = _half_step(
            self._crowd_bias, (bias_slope + anchor_slope).sum(0), (bias_curve + anchor_curve).sum(0)
        )

    def _step_skills(self, counts: np.ndarray, seen: np.ndarray) -> None:
        slope, curve = _skill_terms(counts, seen, self.expected, self._signal)
        before = self._skill.value.copy()
        self._skill.step(
            total(self._worker, slope, self._workers), total(self._worker, curve, self._workers), 0.8
        )
        if len(self._worker) > self._workers:
            self._skill_in_domain.step(slope - curve * (self._skill.value - before)[self._worker], curve, 0.8)

    def _step_worker_biases(self, counts: np.ndarray, seen: np.ndarray) -> None:
        due = np.einsum("rk,rkl->rl", seen, self.expected)
        slope = np.einsum("rkl->rl", counts) - due
        curve = due - np.einsum("rk,rkl,rkl->rl", seen, self.expected, self.expected)
        slope, curve = (
            total(self._bias_cell, each.ravel(), len(self._worker_bias.value)) for each in (slope, curve)
        )
        self._worker_bias.step(slope, curve, 0.5)


def _half_step(value: np.ndarray, slope: np.ndarray, curve: np.ndarray) -> np.ndarray:
    precision = 1 / CROWD_SPREAD**2
    return value + 0.5 * np.clip((slope - precision * value) / (curve + precision), -1, 1)


def _choice_probabilities(skill: np.ndarray, signal: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """The formula at the top. This softmax is written out because SciPy's is slow on short rows."""
    odds = np.multiply.outer(skill, signal)
    odds += bias[:, None, :]
    np.exp(odds, out=odds)
    odds /= np.einsum("rkl->rk", odds)[:, :, None]
    return odds


@compiled
def _residuals(
    counts: np.ndarray,
    seen: np.ndarray,
    expected: np.ndarray,
    weight: np.ndarray,
    variance_weight: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """By truth and label, summed over the raters: the counts less the expected ones, and their variance."""
    raters, classes = seen.shape
    excess, variance = np.zeros((classes, classes)), np.zeros((classes, classes))
    for rater in range(raters):
        for truth in range(classes):
            for label in range(classes):
                chance = expected[rater, truth, label]
                due = seen[rater, truth] * chance
                excess[truth, label] += weight[rater] * (counts[rater, truth, label] - due)
                variance[truth, label] += variance_weight[rater] * due * (1 - chance)
    return excess, variance


def _skill_terms(
    counts: np.ndarray, seen: np.ndarray, expected: np.ndarray, signal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By rater: the log-likelihood's slope in the skill, and minus its second derivative."""
    mean, square = (np.einsum("rkl,kl->rk", expected, power) for power in (signal, signal**2))
    slope = np.einsum("rkl,kl->r", counts, signal) - np.einsum("rk,rk->r", seen, mean)
    return slope, np.einsum("rk,rk->r", seen, np.maximum(square - mean**2, 0))
