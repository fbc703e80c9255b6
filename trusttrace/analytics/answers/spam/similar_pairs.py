"""Pairs of workers who give nearly the same answers, found without comparing every pair.

A task's votes are put in an order that brings similar workers together, and each vote is compared only with
its neighbours in that order. So the cost is linear in the votes, however many workers share a task.
"""

from dataclasses import dataclass

import numpy as np

from trusttrace.analytics.answers.encoding.grouped import (
    combined,
    group_size,
    ranges,
    rows_by_group,
    starts_of,
)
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


# Packed, so that reading a task's votes takes one trip to memory.
_VOTE = np.dtype([("task", np.int32), ("worker", np.int32), ("label", np.int32), ("rarity", np.float32)])
_TALLY = np.dtype([("shared", np.int32), ("same", np.int32), ("score", np.float64)])


def similar_pairs(votes: Votes) -> Pairs:
    """`votes` has at most one vote for each worker and task."""
    task_starts, worker_starts = starts_of(votes.task, votes.tasks), starts_of(votes.worker, votes.workers)
    rarity = np.log(np.diff(task_starts)[votes.task] / group_size(votes.task, votes.label))
    ordered = np.empty(len(rarity), _VOTE)
    ordered["task"], ordered["worker"], ordered["label"] = votes.task, votes.worker, votes.label
    ordered["rarity"] = rarity
    if np.diff(task_starts).max(initial=0) > NEIGHBOURS + 1:
        ordered = ordered.take(_min_hash_order(votes, rarity))
    positions = rows_by_group(ordered["worker"].astype(np.int64), worker_starts)
    partner = _best_partners(ordered, worker_starts, positions)
    one, other = np.flatnonzero(partner >= 0) // PARTNERS, partner[partner >= 0]
    # The worker with fewer answers comes first, as its answers are the ones walked through.
    count = np.diff(worker_starts)
    swap = (count[one] > count[other]) | ((count[one] == count[other]) & (one > other))
    first, second = np.where(swap, other, one), np.where(swap, one, other)
    distinct = combined(first, second).example
    first, second = first[distinct], second[distinct]

    pair, place = ranges(worker_starts[first], worker_starts[first + 1])
    first_vote = rows_by_group(votes.worker, worker_starts)[place]
    task = votes.task[first_vote]
    second_vote = _find(votes.worker, task_starts[task], task_starts[task + 1], second[pair])
    shared = second_vote >= 0
    return Pairs(first, second, pair[shared], first_vote[shared], second_vote[shared])


@compiled
def _find(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted value is within its own sorted run of the values, or -1."""
    found = np.empty(len(wanted), np.int64)
    for i in range(len(wanted)):
        place = starts[i] + np.searchsorted(values[starts[i] : ends[i]], wanted[i])
        found[i] = place if place < ends[i] and values[place] == wanted[i] else -1
    return found


def _min_hash_order(votes: Votes, rarity: np.ndarray) -> np.ndarray:
    """An order of each task's votes that keeps similar workers close, by a weighted min-hash."""
    option = combined(votes.task, votes.label).number
    draw = np.random.default_rng(0).exponential(size=option.max() + 1)[option] / (rarity + 1e-3)
    fingerprint = np.full(votes.workers, np.inf)
    np.minimum.at(fingerprint, votes.worker, draw)
    crowded = np.bincount(votes.task)[votes.task] > NEIGHBOURS + 1
    rank = np.argsort(np.argsort(fingerprint, kind="stable"))
    return np.argsort(option * votes.workers + rank[votes.worker] * crowded, kind="stable")


@compiled
def _best_partners(votes: np.ndarray, worker_starts: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each worker, the neighbours who most share its answers, above all the rare ones."""
    workers = len(worker_starts) - 1
    partner, tallies, met = (
        np.full((workers, PARTNERS), -1),
        np.zeros(workers, _TALLY),
        np.empty(workers + 1, np.int64),
    )
    for one in range(workers):
        own_positions, count = positions[worker_starts[one] : worker_starts[one + 1]], 0
        own_votes = votes[own_positions]  # fetched together, which is far quicker than one by one
        for i, position in enumerate(own_positions):
            own = own_votes[i]
            first, end = position, position + 1
            while first > max(position - NEIGHBOURS, 0) and votes[first - 1]["task"] == own["task"]:
                first -= 1
            while end < min(position + NEIGHBOURS + 1, len(votes)) and votes[end]["task"] == own["task"]:
                end += 1
            for near in range(first, end):
                if near != position:
                    other, same = votes[near]["worker"], votes[near]["label"] == own["label"]
                    tally = tallies[other]
                    met[count] = other
                    count += tally["shared"] == 0
                    tally["shared"] += 1
                    tally["same"] += same
                    tally["score"] += same * (0.1 + own["rarity"])

        best = np.zeros(PARTNERS)
        for other in met[:count]:
            tally = tallies[other]
            alike = tally["shared"] >= FEWEST_SHARED and tally["same"] >= LEAST_AGREEMENT * tally["shared"]
            if alike and tally["score"] > best.min():
                weakest = best.argmin()
                best[weakest], partner[one, weakest] = tally["score"], other
            tally["shared"], tally["same"], tally["score"] = 0, 0, 0
    return partner
