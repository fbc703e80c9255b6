"""True labels of one question, by EM over a confusion matrix for each worker in each domain.

This is Dawid and Skene's model, in which matrix[truth, label] is how often a worker gives that label:

    M step    matrix ∝ the worker's counts + prior count · the matrix expected of it (see worker_model.py)
    E step    P(truth | votes) ∝ base rate · Π matrix[truth, label] · (1 + earlier / (URN · share))

It departs from theirs in three ways. The prior count is the one that best predicts left-out votes, so the
data decide how much of each worker's detail to believe. A vote is weighed by a matrix that leaves its own
task out, so a worker can't vouch for itself. And the last factor, a Pólya urn, allows for mistakes that
workers share: `earlier` counts the task's votes so far for the same label, and `share` is how often its
workers give that label under that truth. So a mistake is less surprising each time it is repeated.

Two workers are always right, and a third always says 0:

>>> task, worker = np.divmod(np.arange(120), 3)
>>> votes = Votes.of(task, worker, label=np.where(worker < 2, task % 2, 0))
>>> fit_confusion(votes, classes=2, rounds=15).truth[:4].argmax(1).tolist()
[0, 1, 0, 1]
"""

from dataclasses import dataclass

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import total
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.answers.estimators import calibration
from trusttrace.analytics.answers.estimators.confusion_kernels import (
    Block,
    Parameters,
    add_counts,
    blocks_of,
    likelihoods,
    others_posterior,
    prefetch,
    update_posterior,
)
from trusttrace.analytics.answers.estimators.worker_model import WorkerModel

ROUNDS = 15
PRIOR_TASKS_A_LABEL = 5
PRIOR_COUNTS = 2.0 ** np.arange(2, 12)
FIRST_PRIOR_COUNT = 1024.0
"""High, because matrices that are free from the start learn the majority vote's mistakes and keep them."""
ROUNDS_BEFORE_CHOOSING = 9
CLEARLY_BETTER = 3
"""The gain in log-likelihood that it takes to prefer a smaller prior count."""
SAMPLED_VOTES = 10_000


@dataclass(frozen=True)
class Fit:
    truth: np.ndarray  # by task and class: the posterior
    _blocks: list[Block]
    _parameters: Parameters
    _checked_votes: float
    _mistakes: float  # among them

    def confidence(self, chosen: np.ndarray) -> np.ndarray:
        """By task: the calibrated chance of the chosen class."""
        ends = np.cumsum([len(block.known) for block in self._blocks])
        base_rate = self._parameters.base_rate
        ambiguous = calibration.ambiguous_share(self._mistakes, self._checked_votes, base_rate)
        found = []
        for block, own in zip(self._blocks, np.split(chosen, ends[:-1]), strict=True):
            likelihood = likelihoods(block, self._parameters)
            found.append(
                calibration.confidence(block.starts, likelihood, block.weight, base_rate, ambiguous, own)
            )
        return np.concatenate(found)

    def without_each_vote(self) -> tuple[np.ndarray, np.ndarray]:
        """By vote: the likeliest class given only the task's other votes, and its probability."""
        label, probability = [], []
        for block in self._blocks:
            others = others_posterior(block, likelihoods(block, self._parameters), self._parameters.base_rate)
            label.append(others.argmax(1))
            probability.append(others[np.arange(len(others)), label[-1]])
        return np.concatenate(label), np.concatenate(probability)


def fit_confusion(votes: Votes, classes: int, rounds: int) -> Fit:
    """`votes` holds one question, with tasks, workers and labels numbered from 0."""
    cell = votes.task * classes + votes.label
    truth = total(cell, votes.weight, votes.tasks * classes).reshape(-1, classes) / votes.turnout[:, None]
    truth[votes.known >= 0] = np.eye(classes)[votes.known[votes.known >= 0]]
    blocks, model = list(blocks_of(votes, truth)), WorkerModel(votes, classes)
    prior_count = FIRST_PRIOR_COUNT
    for round_ in range(rounds):
        counts, parameters = _m_step(blocks, model, prior_count)
        if round_ == ROUNDS_BEFORE_CHOOSING:
            prior_count = _best_prior_count(blocks, counts, model.expected, parameters)
        _e_step(blocks, parameters)
    return Fit(truth, blocks, parameters, counts.sum(), counts.sum() - np.einsum("rkk->", counts))


def _m_step(blocks: list[Block], model: WorkerModel, prior_count: float) -> tuple[np.ndarray, Parameters]:
    """The counts by rater, truth and label under the current posterior, and the parameters that follow."""
    classes = model.expected.shape[-1]
    by_label, class_counts = np.zeros(model.expected.shape), np.full(classes, float(PRIOR_TASKS_A_LABEL))
    for block in blocks:
        prefetch(by_label.reshape(-1, classes), block.rater * classes + block.label)
        add_counts(block, by_label, class_counts)
    counts = by_label.transpose(0, 2, 1).copy()
    model.refit(counts)
    smoothed = counts + prior_count * model.expected
    totals = np.einsum("rkl->rk", smoothed).astype(np.float32)
    matrices = np.divide(smoothed.transpose(0, 2, 1), totals[:, None, :], order="C", dtype=np.float32)
    return counts, Parameters(matrices, totals, class_counts / class_counts.sum())


def _e_step(blocks: list[Block], parameters: Parameters) -> None:
    """Update the posterior of each task, in place."""
    for block in blocks:
        prefetch(parameters.matrices, block.rater)
        prefetch(parameters.totals, block.rater)
        update_posterior(block, likelihoods(block, parameters), parameters)


def _best_prior_count(
    blocks: list[Block], counts: np.ndarray, expected: np.ndarray, parameters: Parameters
) -> float:
    """The one under which a sample of votes is best predicted from the other votes on their tasks."""
    fit = np.zeros(len(PRIOR_COUNTS))
    for block in blocks[:: 1 + len(blocks) * len(blocks[0].label) // SAMPLED_VOTES]:
        others = others_posterior(block, likelihoods(block, parameters), parameters.base_rate)
        own = block.weight[:, None] * np.repeat(
            block.truth * block.checked[:, None], np.diff(block.starts), 0
        )
        same = np.maximum(counts[block.rater, :, block.label] - own, 0)
        seen = np.maximum(np.einsum("vkl->vk", counts[block.rater]) - own, 0)
        usual, weight = expected[block.rater, :, block.label], own.sum(1)
        for place, prior in enumerate(PRIOR_COUNTS):
            predicted = np.einsum("vk,vk->v", others, (same + prior * usual) / (seen + prior))
            fit[place] += weight @ np.log(predicted + 1e-12)
    return float(PRIOR_COUNTS[fit >= fit.max() - CLEARLY_BETTER].max())
