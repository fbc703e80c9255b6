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

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import starts_of, total
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.answers.estimators import calibration
from trusttrace.analytics.answers.estimators.worker_model import WorkerModel
from trusttrace.analytics.kernels.compiled import compiled

ROUNDS = 15
URN = 30.0
"""The Dirichlet concentration of a task's own label shares around the usual ones."""
PRIOR_TASKS_A_LABEL = 5
PRIOR_COUNTS = 2.0 ** np.arange(2, 12)
FIRST_PRIOR_COUNT = 1024.0
"""High, because matrices that are free from the start learn the majority vote's mistakes and keep them."""
CLEARLY_BETTER = 3
"""The gain in log-likelihood that it takes to prefer a smaller prior count."""
SAMPLED_VOTES = 10_000
CELLS_A_BLOCK = 20_000


class _Block(NamedTuple):
    """A run of tasks and their votes, few enough to stay in the processor's cache."""

    starts: np.ndarray  # by task, and one more: its first vote
    checked: np.ndarray  # by task: whether it counts toward the matrices
    known: np.ndarray  # by task
    truth: np.ndarray  # by task and class: a view of the posterior
    rater: np.ndarray  # by vote
    label: np.ndarray
    weight: np.ndarray


class _Parameters(NamedTuple):
    matrices: np.ndarray  # by rater, label and truth, so that a vote's likelihoods lie together in memory
    totals: np.ndarray  # by rater and truth: the counts behind the matrix, with the prior's
    base_rate: np.ndarray


@dataclass(frozen=True)
class Fit:
    truth: np.ndarray  # by task and class: the posterior
    _blocks: list[_Block]
    _parameters: _Parameters
    _checked_votes: float
    _mistakes: float  # among them

    def confidence(self, chosen: np.ndarray) -> np.ndarray:
        """By task: the calibrated chance of the chosen class."""
        ends = np.cumsum([len(block.known) for block in self._blocks])
        base_rate = self._parameters.base_rate
        ambiguous = calibration.ambiguous_share(self._mistakes, self._checked_votes, base_rate)
        found = []
        for block, own in zip(self._blocks, np.split(chosen, ends[:-1]), strict=True):
            likelihood = _likelihoods(block, self._parameters)
            found.append(
                calibration.confidence(block.starts, likelihood, block.weight, base_rate, ambiguous, own)
            )
        return np.concatenate(found)

    def without_each_vote(self) -> tuple[np.ndarray, np.ndarray]:
        """By vote: the likeliest class given only the task's other votes, and its probability."""
        label, probability = [], []
        for block in self._blocks:
            others = _others_posterior(
                block, _likelihoods(block, self._parameters), self._parameters.base_rate
            )
            label.append(others.argmax(1))
            probability.append(others[np.arange(len(others)), label[-1]])
        return np.concatenate(label), np.concatenate(probability)


def fit_confusion(votes: Votes, classes: int, rounds: int) -> Fit:
    """`votes` holds one question, with tasks, workers and labels numbered from 0."""
    truth = total(votes.task * classes + votes.label, votes.weight, votes.tasks * classes).reshape(
        -1, classes
    )
    truth /= votes.turnout[:, None]
    truth[votes.known >= 0] = np.eye(classes)[votes.known[votes.known >= 0]]
    blocks, model = list(_blocks(votes, truth)), WorkerModel(votes, classes)
    prior_count = FIRST_PRIOR_COUNT
    for round_ in range(rounds):
        counts, class_counts = np.zeros(model.expected.shape), np.full(classes, float(PRIOR_TASKS_A_LABEL))
        for block in blocks:
            _count(block, counts, class_counts)
        parameters = _m_step(model, counts, class_counts, prior_count)
        if round_ == 2 * rounds // 3 - 1:
            prior_count = _best_prior_count(blocks, counts, model.expected, parameters)
        for block in blocks:
            _e_step(block, _likelihoods(block, parameters), parameters)
    return Fit(truth, blocks, parameters, counts.sum(), counts.sum() - np.einsum("rkk->", counts))


def _blocks(votes: Votes, truth: np.ndarray) -> Iterator[_Block]:
    starts = starts_of(votes.task, votes.tasks)
    firsts = np.unique(votes.task[:: CELLS_A_BLOCK // truth.shape[1]])
    for first, end in pairwise([*firsts, votes.tasks]):
        tasks, rows = slice(first, end), slice(starts[first], starts[end])
        yield _Block(
            starts=starts[first : end + 1] - starts[first],
            checked=votes.checked[tasks],
            known=votes.known[tasks],
            truth=truth[tasks],
            rater=votes.raters.of_vote[rows],
            label=votes.label[rows],
            weight=votes.weight[rows],
        )


@compiled
def _count(block: _Block, counts: np.ndarray, class_counts: np.ndarray) -> None:
    """Add the block's votes to each rater's counts, shared among the classes by the posterior."""
    truth = block.truth
    for task in np.flatnonzero(block.checked):
        for k in range(truth.shape[1]):
            class_counts[k] += truth[task, k]
        for vote in range(block.starts[task], block.starts[task + 1]):
            rater, label, weight = block.rater[vote], block.label[vote], block.weight[vote]
            for k in range(truth.shape[1]):
                counts[rater, k, label] += weight * truth[task, k]


def _m_step(
    model: WorkerModel, counts: np.ndarray, class_counts: np.ndarray, prior_count: float
) -> _Parameters:
    model.refit(counts)
    smoothed = counts + prior_count * model.expected
    totals = np.einsum("rkl->rk", smoothed)
    matrices = np.divide(smoothed.transpose(0, 2, 1), totals[:, None, :], order="C")
    return _Parameters(matrices, totals, class_counts / class_counts.sum())


def _best_prior_count(
    blocks: list[_Block], counts: np.ndarray, expected: np.ndarray, parameters: _Parameters
) -> float:
    """The one under which a sample of votes is best predicted from the other votes on their tasks."""
    fit = np.zeros(len(PRIOR_COUNTS))
    for block in blocks[:: 1 + len(blocks) * len(blocks[0].label) // SAMPLED_VOTES]:
        others = _others_posterior(block, _likelihoods(block, parameters), parameters.base_rate)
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


@compiled
def _likelihoods(block: _Block, parameters: _Parameters) -> np.ndarray:
    """By vote and class: P(its label | that truth), from its rater's counts on other tasks."""
    matrices, totals, base_rate = parameters
    likelihood = np.empty((len(block.label), len(base_rate)))
    for task in range(len(block.known)):
        for vote in range(block.starts[task], block.starts[task + 1]):
            rater, label, counted = (
                block.rater[vote],
                block.label[vote],
                block.weight[vote] * block.checked[task],
            )
            for k in range(len(base_rate)):
                own, seen = counted * block.truth[task, k], totals[rater, k]
                likelihood[vote, k] = max((matrices[rater, label, k] * seen - own) / (seen - own), 1e-6)
    return likelihood


@compiled
def _e_step(block: _Block, likelihood: np.ndarray, parameters: _Parameters) -> None:
    """Update the posterior of each task that has no known answer."""
    matrices, _, base_rate = parameters
    classes, labels, weights, raters = len(base_rate), block.label, block.weight, block.rater
    odds, earlier = np.empty(classes), np.zeros(classes)
    boost = np.zeros((classes, classes))  # by label and truth: 1 / (URN · share)
    for task in np.flatnonzero(block.known < 0):
        first, end = block.starts[task], block.starts[task + 1]
        for k in range(classes):
            odds[k], earlier[k] = base_rate[k], 0
        for vote in range(first, end):
            label, weight, mass = labels[vote], weights[vote], 0.0
            repeats = earlier[label]
            earlier[label] += weight
            if not repeats:
                for k in range(classes):
                    boost[label, k] = 1e-9
                for other in range(first, end):
                    for k in range(classes):
                        boost[label, k] += matrices[raters[other], label, k]
                for k in range(classes):
                    boost[label, k] = (end - first) / (URN * boost[label, k])
            if weight == 1:
                for k in range(classes):
                    odds[k] *= likelihood[vote, k] * (1 + repeats * boost[label, k])
                    mass += odds[k]
            else:
                for k in range(classes):
                    odds[k] *= (likelihood[vote, k] * (1 + repeats * boost[label, k])) ** weight
                    mass += odds[k]
            if not 1e-30 < mass < 1e30 or vote == end - 1:
                for k in range(classes):
                    odds[k] = max(odds[k] / mass, 1e-250)
        for k in range(classes):
            block.truth[task, k] = odds[k]


@compiled
def _others_posterior(block: _Block, likelihood: np.ndarray, base_rate: np.ndarray) -> np.ndarray:
    """By vote and class: the posterior from the task's other votes, taken as independent."""
    classes = len(base_rate)
    others, odds = np.empty_like(likelihood), np.empty(classes)
    for task in range(len(block.known)):
        first, end = block.starts[task], block.starts[task + 1]
        for k in range(classes):
            odds[k] = base_rate[k] if block.known[task] < 0 else 1.0 * (k == block.known[task])
        for vote in range(first, end):
            weight, mass = block.weight[vote], 0.0
            for k in range(classes):
                others[vote, k] = likelihood[vote, k] if weight == 1 else likelihood[vote, k] ** weight
                odds[k] *= others[vote, k]
                mass += odds[k]
            if mass < 1e-30:
                for k in range(classes):
                    odds[k] = max(odds[k] / mass, 1e-250)
        for vote in range(first, end):
            mass = 0.0
            for k in range(classes):
                others[vote, k] = odds[k] / others[vote, k]
                mass += others[vote, k]
            for k in range(classes):
                others[vote, k] /= mass
    return others
