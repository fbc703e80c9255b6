"""Who should answer which task (Zhang et al.'s ETA², algorithm 1).

A worker of expertise u is accurate with probability p = Φ(0.1·u) - Φ(-0.1·u), and a task is served if any
of its workers is. Pairs are given out greedily by p · (1 - p_task) / duration, within each worker's capacity.

Each of two workers is the expert in one domain, and has time for one task:

>>> expertise, ones = np.array([[1.0, 3.0], [3.0, 1.0]]), np.ones(2)
>>> task, worker = allocate(expertise, domain=np.array([0, 1]), duration=ones, capacity=ones)
>>> task.tolist(), worker.tolist()
([0, 1], [1, 0])
"""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.special import erf

from trusttrace.analytics.kernels.compiled import compiled

TOLERANCE = 0.1
# Workers within about this ratio of each other count as equals, and share the work at random.
EQUAL_WITHIN = 0.02


class _Ranking(NamedTuple):
    """By domain and place, best worker first. Neighbours of about equal expertise form a tier."""

    worker: np.ndarray
    accuracy: np.ndarray
    tier_start: np.ndarray
    tier_size: np.ndarray


class _Tasks(NamedTuple):
    domain: np.ndarray
    duration: np.ndarray
    wanted: np.ndarray
    tie_break: np.ndarray  # random: which of two equally worthy tasks goes first
    offset: np.ndarray  # random: where in a tier the task starts to look


def accuracy(expertise: np.ndarray) -> np.ndarray:
    return erf(TOLERANCE * expertise / np.sqrt(2))


def allocate(
    expertise: np.ndarray,
    domain: np.ndarray,
    duration: np.ndarray,
    capacity: np.ndarray,
    wanted: np.ndarray | None = None,
    answered: np.ndarray | None = None,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs' tasks and workers. `expertise` is by domain and worker, and positive.

    A task gets at most `wanted` workers, and every task one before any gets two. Without `wanted` all
    capacity is used, as published. `answered` lists pairs to leave out, each as task * workers + worker.
    """
    rng, workers = np.random.default_rng(seed), len(capacity)
    level = np.round(np.log(expertise) / EQUAL_WITHIN)
    order = np.argsort(rng.random(level.shape) / 2 - level, axis=1)
    level = np.take_along_axis(level, order, axis=1)
    first, end = (
        np.array([np.searchsorted(-row, -row, side) for row in level]) for side in ("left", "right")
    )
    barred = np.sort(np.append([] if answered is None else answered, len(domain) * workers)).astype(np.int64)
    ranking = _Ranking(order, accuracy(np.exp(level * EQUAL_WITHIN)), first, end - first)
    tasks = _Tasks(
        domain=domain,
        duration=duration.astype(float),
        wanted=np.full(len(domain), workers) if wanted is None else wanted,
        tie_break=rng.permutation(len(domain)),
        offset=rng.integers(2**31, size=len(domain)),
    )
    pairs = _greedy(ranking, tasks, capacity * (1 + 1e-9), barred, cover_first=wanted is not None)
    return np.divmod(np.sort(np.array(pairs[1:], np.int64)), max(workers, 1))


@compiled
def _greedy(
    ranking: _Ranking, tasks: _Tasks, left: np.ndarray, barred: np.ndarray, cover_first: bool
) -> list[int]:
    """A task's worth only falls, so the heap may hold old values: each is checked when it reaches the top."""
    count, workers, duration = len(tasks.domain), len(left), tasks.duration
    place, given, unserved = np.zeros(count, np.int64), np.zeros(count, np.int64), np.ones(count)
    heap = [(0, -np.inf, tasks.tie_break[task], task) for task in range(count)]
    heapq.heapify(heap)
    pairs = [-1]  # a placeholder, from which numba learns the list's type
    while heap:
        turn, claimed, _, task = heapq.heappop(heap)
        domain, worker = tasks.domain[task], -1
        while place[task] < workers and given[task] < tasks.wanted[task]:
            start = ranking.tier_start[domain, place[task]]
            in_tier = (place[task] + tasks.offset[task]) % ranking.tier_size[domain, start]
            candidate = ranking.worker[domain, start + in_tier]
            pair = task * workers + candidate
            if left[candidate] >= duration[task] and barred[np.searchsorted(barred, pair)] != pair:
                worker = candidate
                break
            place[task] += 1
        if worker < 0:
            continue
        chance = ranking.accuracy[domain, place[task]]
        worth = chance * unserved[task] / duration[task]
        if worth >= -claimed:
            pairs.append(task * workers + worker)
            left[worker] -= duration[task]
            place[task] += 1
            given[task] += 1
            unserved[task] *= 1 - chance
            turn, worth = int(cover_first), chance * unserved[task] / duration[task]
        heapq.heappush(heap, (turn, -worth, tasks.tie_break[task], task))
    return pairs
