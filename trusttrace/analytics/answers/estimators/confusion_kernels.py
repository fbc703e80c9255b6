"""The compiled loops of confusion.py, which has the formulas. Each works on one block of tasks."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import starts_of
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.kernels.compiled import compiled

URN = 30.0
"""The Dirichlet concentration of a task's own label shares around the usual ones."""
CELLS_A_BLOCK = 12_000
CACHE_BYTES = 2**20


class Block(NamedTuple):
    """A run of tasks and their votes, few enough to stay in the processor's cache."""

    starts: np.ndarray  # by task, and one more: its first vote
    checked: np.ndarray  # by task: whether it counts toward the matrices
    known: np.ndarray  # by task
    truth: np.ndarray  # by task and class: a view of the posterior
    rater: np.ndarray  # by vote
    label: np.ndarray
    weight: np.ndarray


class Parameters(NamedTuple):
    matrices: np.ndarray  # by rater, label and truth, so that a vote's likelihoods lie together in memory
    totals: np.ndarray  # by rater and truth: the counts behind the matrix, with the prior's
    base_rate: np.ndarray


def blocks_of(votes: Votes, truth: np.ndarray) -> Iterator[Block]:
    starts = starts_of(votes.task, votes.tasks)
    firsts = np.unique(votes.task[:: CELLS_A_BLOCK // truth.shape[1]])
    for first, end in pairwise([*firsts, votes.tasks]):
        tasks, rows = slice(first, end), slice(starts[first], starts[end])
        yield Block(
            starts=starts[first : end + 1] - starts[first],
            checked=votes.checked[tasks],
            known=votes.known[tasks],
            truth=truth[tasks],
            rater=votes.raters.of_vote[rows],
            label=votes.label[rows],
            weight=votes.weight[rows],
        )


def prefetch(table: np.ndarray, rows: np.ndarray) -> None:
    """Bring these rows into the processor's cache, if the table is too large to stay there.

    A loop that does nothing else waits for many rows at once, where the real work would wait for each in turn.
    """
    if table.nbytes > CACHE_BYTES:
        _read_ends(table.reshape(len(table), -1), rows)


@compiled
def _read_ends(table: np.ndarray, rows: np.ndarray) -> float:
    read = 0.0
    for row in rows:
        read += table[row, 0] + table[row, -1]
    return read


@compiled
def add_counts(block: Block, counts: np.ndarray, class_counts: np.ndarray) -> None:
    """Add the block's votes to the counts, by rater, label and truth. The posterior shares out each vote."""
    truth = block.truth
    for task in range(len(truth)):
        if not block.checked[task]:
            continue
        for k in range(truth.shape[1]):
            class_counts[k] += truth[task, k]
        for vote in range(block.starts[task], block.starts[task + 1]):
            rater, label, weight = block.rater[vote], block.label[vote], block.weight[vote]
            for k in range(truth.shape[1]):
                counts[rater, label, k] += weight * truth[task, k]


@compiled
def likelihoods(block: Block, parameters: Parameters) -> np.ndarray:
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
                likelihood[vote, k] = max(
                    (np.float64(matrices[rater, label, k]) * seen - own) / (seen - own), 1e-6
                )
    return likelihood


@compiled
def update_posterior(block: Block, likelihood: np.ndarray, parameters: Parameters) -> None:
    """Update the posterior of each task that has no known answer."""
    matrices, _, base_rate = parameters
    classes, labels, weights, raters = len(base_rate), block.label, block.weight, block.rater
    odds, earlier = np.empty(classes), np.zeros(classes)
    boost = np.zeros((classes, classes))  # by label and truth: 1 / (URN · share)
    for task in range(len(block.known)):
        if block.known[task] >= 0:
            continue
        first, end = block.starts[task], block.starts[task + 1]
        for k in range(classes):
            odds[k], earlier[k] = base_rate[k], 0
        for vote in range(first, end):
            label, weight, mass = labels[vote], weights[vote], 0.0
            repeats = earlier[label]
            earlier[label] += weight
            if not repeats and vote < end - 1:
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
def others_posterior(block: Block, likelihood: np.ndarray, base_rate: np.ndarray) -> np.ndarray:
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
