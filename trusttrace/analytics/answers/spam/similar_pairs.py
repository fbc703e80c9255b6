"""Pairs of workers who give nearly the same answers, found without comparing every pair.

A task's votes are put in an order that brings similar workers together, and each vote is compared only with
its neighbours in that order. So the cost is linear in the votes, however many workers share a task.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import combined, group_size, ranges, starts_of
from trusttrace.analytics.answers.encoding.votes import Votes
from trusttrace.analytics.kernels.compiled import compiled

NEIGHBOURS = 12  # looked at on each side, among a task's answers
PARTNERS = 6  # kept for each worker
FEWEST_SHARED = 6
LEAST_AGREEMENT = 0.8


@dataclass(frozen=True)
class Pairs:
    first: np.ndarray  # by pair
    second: np.ndarray
    pair: np.ndarray  # by shared task
    first_vote: np.ndarray
    second_vote: np.ndarray


class _Ordered(NamedTuple):
    task: np.ndarray
    worker: np.ndarray
    label: np.ndarray
    rarity: np.ndarray  # how few of the task's workers gave this label, as a logarithm


def similar_pairs(votes: Votes) -> Pairs:
    """`votes` has at most one vote for each worker and task."""
    by_worker, worker_starts = (
        np.argsort(votes.worker, kind="stable"),
        starts_of(votes.worker, votes.workers),
    )
    rarity = np.log(np.bincount(votes.task)[votes.task] / group_size(votes.task, votes.label))
    order = _min_hash_order(votes, rarity)
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    ordered = _Ordered(votes.task[order], votes.worker[order], votes.label[order], rarity[order])
    partner = _best_partners(ordered, worker_starts, position[by_worker])
    one, other = np.flatnonzero(partner >= 0) // PARTNERS, partner[partner >= 0]
    # The worker with fewer answers comes first, as its answers are the ones walked through.
    count = np.diff(worker_starts)
    swap = (count[one] > count[other]) | ((count[one] == count[other]) & (one > other))
    first, second = np.where(swap, other, one), np.where(swap, one, other)
    distinct = combined(first, second).example
    first, second = first[distinct], second[distinct]

    pair, place = ranges(worker_starts[first], worker_starts[first + 1])
    first_vote = by_worker[place]
    keys = votes.task * votes.workers + votes.worker
    wanted = votes.task[first_vote] * votes.workers + second[pair]
    second_vote = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    shared = keys[second_vote] == wanted
    return Pairs(first, second, pair[shared], first_vote[shared], second_vote[shared])


def _min_hash_order(votes: Votes, rarity: np.ndarray) -> np.ndarray:
    """An order of each task's votes that keeps similar workers close, by a weighted min-hash."""
    if np.bincount(votes.task).max(initial=0) <= NEIGHBOURS + 1:
        return np.arange(len(votes.task))
    option = combined(votes.task, votes.label).number
    draw = np.random.default_rng(0).exponential(size=option.max() + 1)[option] / (rarity + 1e-3)
    fingerprint = np.full(votes.workers, np.inf)
    np.minimum.at(fingerprint, votes.worker, draw)
    crowded = np.bincount(votes.task)[votes.task] > NEIGHBOURS + 1
    rank = np.argsort(np.argsort(fingerprint, kind="stable"))
    return np.argsort(option * votes.workers + rank[votes.worker] * crowded, kind="stable")


@compiled
def _best_partners(votes: _Ordered, worker_starts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each worker, the neighbours who most share its answers, above all the rare ones."""
    task, worker, label, rarity = votes
    workers = len(worker_starts) - 1
    partner = np.full((workers, PARTNERS), -1)
    shared, same, score = np.zeros(workers), np.zeros(workers), np.zeros(workers)
    met = np.empty(workers, np.int64)
    for one in range(workers):
        count = 0
        for position in positions[worker_starts[one] : worker_starts[one + 1]]:
            for near in range(max(position - NEIGHBOURS, 0), min(position + NEIGHBOURS + 1, len(task))):
                if task[near] == task[position] and near != position:
                    other = worker[near]
                    if shared[other] == 0:
                        met[count] = other
                        count += 1
                    shared[other] += 1
                    if label[near] == label[position]:
                        same[other] += 1
                        score[other] += 0.1 + rarity[position]
        for other in met[:count]:
            if shared[other] < FEWEST_SHARED or same[other] < LEAST_AGREEMENT * shared[other]:
                score[other] = 0
        for place in range(PARTNERS):
            best = 0.0
            for other in met[:count]:
                if score[other] > best:
                    best, partner[one, place] = score[other], other
            if best > 0:
                score[partner[one, place]] = 0
        for other in met[:count]:
            shared[other] = same[other] = score[other] = 0
    return partner
