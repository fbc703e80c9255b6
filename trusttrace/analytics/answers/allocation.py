"""Who should answer which task (ETA², algorithm 1).

A worker of expertise u is accurate with probability p = Φ(0.1·u) - Φ(-0.1·u), and a task is served if any
of its workers is. Pairs are given out greedily by p · (1 - p_task) / duration, within each worker's capacity.
"""

import heapq

import numpy as np
from scipy.special import erf

from trusttrace.analytics.kernels.compiled import compiled

TOLERANCE = 0.1
# Workers within about this ratio of each other count as equals, and share the work at random.
EQUAL_WITHIN = 0.02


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
    # For each place in a domain's ranking: where its run of equals starts, and how long the run is.
    first, end = (
        np.array([np.searchsorted(-row, -row, side) for row in level]) for side in ("left", "right")
    )
    barred = np.sort(np.append([] if answered is None else answered, len(domain) * workers)).astype(np.int64)
    pairs = _greedy(
        order, first, end - first, accuracy(np.exp(level * EQUAL_WITHIN)), domain, duration.astype(float),
        capacity * (1 + 1e-9), np.full(len(domain), workers) if wanted is None else wanted,
        wanted is not None, barred, rng.permutation(len(domain)), rng.integers(2**31, size=len(domain)),
    )  # fmt: skip
    return np.divmod(np.sort(np.array(pairs[1:], np.int64)), max(workers, 1))


@compiled
def _greedy(
    order: np.ndarray,
    first: np.ndarray,
    equals: np.ndarray,
    accurate: np.ndarray,
    domain: np.ndarray,
    duration: np.ndarray,
    left: np.ndarray,
    wanted: np.ndarray,
    cover_first: bool,
    barred: np.ndarray,
    lot: np.ndarray,
    offset: np.ndarray,
) -> list[int]:
    """A task's worth only falls, so the heap may hold old values: each is checked when it reaches the top."""
    tasks, workers = len(domain), len(left)
    place, given, unserved = np.zeros(tasks, np.int64), np.zeros(tasks, np.int64), np.ones(tasks)
    heap = [(0, -np.inf, lot[task], task) for task in range(tasks)]
    heapq.heapify(heap)
    pairs = [-1]
    while heap:
        turn, claimed, _, task = heapq.heappop(heap)
        row, worker = domain[task], -1
        while place[task] < workers and given[task] < wanted[task]:
            start = first[row, place[task]]
            candidate = order[row, start + (place[task] + offset[task]) % equals[row, start]]
            pair = task * workers + candidate
            if left[candidate] >= duration[task] and barred[np.searchsorted(barred, pair)] != pair:
                worker = candidate
                break
            place[task] += 1
        if worker < 0:
            continue
        chance = accurate[row, place[task]]
        worth = chance * unserved[task] / duration[task]
        if worth >= -claimed:
            pairs.append(task * workers + worker)
            left[worker] -= duration[task]
            place[task] += 1
            given[task] += 1
            unserved[task] *= 1 - chance
            turn, worth = int(cover_first), chance * unserved[task] / duration[task]
        heapq.heappush(heap, (turn, -worth, lot[task], task))
    return pairs
