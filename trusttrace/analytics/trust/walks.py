"""Path sums from one requester by random walks that never turn straight back.

A walk picks evenly among a node's other trust edges, and counts for the product of the choices that it had, which is
the inverse of its chance. So positive, penalty and total are unbiased. The last edge is not drawn: every edge of the
requester where the walk stands is counted. The trace is the ratio of two such means, with the standard error

    stderr = sd(positive - penalty - trace * total) / (sqrt(walks) * mean total)
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.trust.pheromone import PathSums
from trusttrace.errors import InputError

WALKS = 200_000
MAX_WALKS = 5_000_000


class WalkedSums(NamedTuple):
    sums: PathSums
    stderr: np.ndarray  # of each hop's trace
    arrivals: np.ndarray  # how many walks reached the worker at each hop


def check_walks(walks: int, seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if not 2 <= walks <= MAX_WALKS:
        raise InputError(f"The number of walks must be from 2 to {MAX_WALKS:,}; {walks:,} was given.")


def ratio_error(parts: np.ndarray, wholes: np.ndarray) -> float:
    """The standard error of `sum(parts) / sum(wholes)`, by the delta method."""
    if not wholes.any():
        return 0.0
    residuals = parts - wholes * (parts.sum() / wholes.sum())
    return float(residuals.std(ddof=1) / np.sqrt(len(parts)) / wholes.mean())


class Walker:
    def __init__(self, network: Network) -> None:
        self._network = network
        trust = np.flatnonzero(network.trusted)
        self._values = network.direct_trust[trust]
        ends = network.requester[trust], network.worker[trust]
        shape = len(network.requesters), len(network.workers)
        # Each side lists its nodes' edges by number, so that a walk knows the one it came along.
        by_requester = sparse.csr_array((np.arange(len(trust)), ends), shape=shape)
        self._sides = [(by_requester, ends[1]), (by_requester.tocsc(), ends[0])]
        self._degree = np.diff(by_requester.indptr)
        self._strength = np.bincount(ends[0], self._values, shape[0])

    def sums(self, requester: int, worker: int, hops: int, walks: int = WALKS, seed: int = 0) -> WalkedSums:
        rng, network = np.random.default_rng(seed), self._network
        verdict = np.full(len(network.requesters), np.nan)
        verdict[network.requester[network.worker == worker]] = network.direct_trust[network.worker == worker]

        alive, node, before = np.arange(walks), np.full(walks, requester), np.full(walks, -1)
        weight, gathered, last = np.ones(walks), np.zeros(walks), np.zeros(walks)
        came_by = np.full(walks, -1)
        rows = []
        for step in range(2 * hops + 1):
            back = int(step > 0)
            if step % 2 == 0:
                value = np.where(before == worker, np.nan, verdict[node])
                trusts, distrusts = value >= network.threshold, value < network.threshold
                onward = self._degree[node] - back
                each = np.zeros((4, walks))
                each[:, alive] = weight * np.array(
                    [
                        np.where(trusts, gathered + value, 0),
                        np.where(distrusts, gathered + 1 - value, 0),
                        np.where(distrusts, gathered, 0),
                        np.where(onward > 0, onward * gathered + self._strength[node] - last, 0),
                    ]
                )
                error = ratio_error(each[0] - each[1], each[3]) if step else 0.0
                rows.append((*each.mean(axis=1), error, np.sum(trusts | distrusts)))
            if step == 2 * hops:
                break
            side, far = self._sides[step % 2]
            first, choices = side.indptr[node], side.indptr[node + 1] - side.indptr[node] - back
            on = np.flatnonzero(choices > 0)
            first, choices = first[on], choices[on]
            edge = side.data[first + rng.integers(choices)]
            # The row's last edge was left out of the draw, and stands in for the way back.
            turning = edge == came_by[on]
            edge[turning] = side.data[(first + choices)[turning]]
            alive, before, node, came_by, last = alive[on], node[on], far[edge], edge, self._values[edge]
            weight, gathered = weight[on] * choices, gathered[on] + last
        positive, penalty, approach, total, stderr, arrivals = np.array(rows).T
        return WalkedSums(PathSums(positive, penalty, approach, total), stderr, arrivals)
