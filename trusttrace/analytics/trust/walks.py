"""Path sums from one requester, estimated by random walks that never turn straight back.

A walk picks evenly among a node's other trust edges, and counts for the product of the choices that it had, which
is the inverse of its chance. So the sums are unbiased. The last edge is not drawn: every edge of the requester
where the walk stands is counted. The trace and SOT are ratios of two such sums. Their standard error comes from
splitting the walks into n batches, by the delta method:

    stderr = sd(part - ratio * whole) / (sqrt(n) * mean whole)

For a worker that few walks reach, that spread is itself too small. A ranking has many such workers,
so its errors also count what one more arrival would add.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, 4.2.2 and
5.2.1.1. The weights and the standard error are ours.

>>> from trusttrace.analytics.trust.paths import worked_example
>>> walked = Walker(worked_example()).sums(requester=0, worker=5, hops=1, walks=100_000)
>>> trace = (walked.sums.positive - walked.sums.penalty) / walked.sums.total
>>> bool(abs(trace[1] - 3.5 / 12) < 3 * walked.stderr[1] < 0.01)
True
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.network.bipartite import Network
from trusttrace.analytics.trust.paths import PathSums
from trusttrace.analytics.trust.sot import pheromone_by_hop, total_pheromone
from trusttrace.errors import InputError

MAX_WALKS = 5_000_000
PAIR_BATCHES, RANKING_BATCHES = 4096, 64
"""More batches give a steadier standard error, and take memory for each worker."""
WORKERS_AT_ONCE = 16_384


class WalkedSums(NamedTuple):
    sums: PathSums
    stderr: np.ndarray  # of each hop's trace
    arrivals: np.ndarray  # how many walks reached the worker at each hop


class _Stop(NamedTuple):
    """Where the walks stand after one hop, summed by batch. The matrices are nodes x batches."""

    walks: sparse.csr_array  # by requester: how many stand there
    paths: sparse.csr_array  # the paths that those count for
    trust: sparse.csr_array  # the direct trust along those paths
    returning: sparse.csr_array  # by worker: how many walks have just come from it
    returning_trust: sparse.csr_array  # what they would add to its positive sum by turning back
    total: np.ndarray  # by batch
    one_arrival: float  # the paths that one walk counts for, taking the walk behind a typical path


def check_walks(walks: int, seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if not 2 <= walks <= MAX_WALKS:
        raise InputError(f"The number of walks must be from 2 to {MAX_WALKS:,}; {walks:,} was given.")


def ratio_error(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """The standard error of `sum(parts) / sum(wholes)`, where the last axis holds independent draws."""
    estimate = ratio(parts.sum(axis=-1, keepdims=True), wholes.sum(axis=-1, keepdims=True))
    spread = (parts - estimate * wholes).std(axis=-1, ddof=1)
    return ratio(spread / np.sqrt(parts.shape[-1]), wholes.mean(axis=-1))


class Walker:
    """Walks over one network. Requesters and workers are given by number."""

    def __init__(self, network: Network) -> None:
        self._shape = requesters, _ = len(network.requesters), len(network.workers)
        trust = np.flatnonzero(network.trusted)
        self._values = network.direct_trust[trust]
        requester, worker = network.requester[trust], network.worker[trust]
        # Each side lists its nodes' edges by number, so that a walk knows the one it came along.
        by_requester = sparse.csr_array((np.arange(len(trust)), (requester, worker)), shape=self._shape)
        self._sides = [(by_requester, worker), (by_requester.tocsc(), requester)]
        self._degree = np.diff(by_requester.indptr)
        self._strength = np.bincount(requester, self._values, requesters)
        self._network = network

    def sums(self, requester: int, worker: int, hops: int, walks: int, seed: int = 0) -> WalkedSums:
        """The sums over the paths to one worker."""
        stops = list(self._stops(requester, hops, walks, seed, PAIR_BATCHES))
        sums, arrivals = self._last_edges(stops, range(worker, worker + 1))
        batches = sums.of(0)
        stderr = ratio_error((batches.positive - batches.penalty).T, batches.total.T)
        stderr[0] = 0  # no edge is drawn at hop 0
        return WalkedSums(PathSums(*(each.sum(axis=0) / walks for each in batches)), stderr, arrivals[0])

    def strengths(
        self, requester: int, hops: int, walks: int, seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every worker's SOT, and its standard error."""
        stops = list(self._stops(requester, hops, walks, seed, RANKING_BATCHES))
        sot, stderr = np.zeros((2, workers := self._shape[1]))
        for first in range(0, workers, WORKERS_AT_ONCE):
            chosen = range(workers)[first : first + WORKERS_AT_ONCE]
            sums, _ = self._last_edges(stops, chosen)
            parts, wholes = pheromone_by_hop(sums).sum(axis=-1), total_pheromone(sums.total)[:, hops]
            sot[chosen], stderr[chosen] = ratio(parts.sum(axis=1), wholes.sum()), ratio_error(parts, wholes)
        one_more = np.array(max(stop.one_arrival for stop in stops))
        return sot, np.hypot(stderr, ratio(one_more, wholes.sum()))

    def _stops(self, requester: int, hops: int, walks: int, seed: int, batches: int) -> Iterator[_Stop]:
        rng, batches = np.random.default_rng(seed), min(batches, walks)
        requesters, workers = self._shape
        batch, node = np.arange(walks) % batches, np.full(walks, requester)
        before, came_by = np.zeros(walks, int), np.full(walks, -1)
        paths, gathered, last = np.ones(walks), np.zeros(walks), np.zeros(walks)
        for step in range(2 * hops + 1):
            back = int(step > 0)
            if step % 2 == 0:
                onward, one = self._degree[node] - back, np.ones(len(node))
                total = np.where(onward > 0, onward * gathered + self._strength[node] - last, 0)
                here, behind = (node, batch), (before, batch)
                yield _Stop(
                    walks=sparse.csr_array((one, here), (requesters, batches)),
                    paths=sparse.csr_array((paths, here), (requesters, batches)),
                    trust=sparse.csr_array((paths * gathered, here), (requesters, batches)),
                    returning=sparse.csr_array((back * one, behind), (workers, batches)),
                    returning_trust=sparse.csr_array((paths * (gathered + last), behind), (workers, batches)),
                    total=np.bincount(batch, paths * total, batches),
                    one_arrival=back * float(paths @ paths) / max(paths.sum(), 1),
                )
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
            batch, before, node, came_by, last = batch[on], node[on], far[edge], edge, self._values[edge]
            paths, gathered = paths[on] * choices, gathered[on] + last

    def _last_edges(self, stops: list[_Stop], workers: range) -> tuple[PathSums, np.ndarray]:
        """The sums as workers x batches x hops, and how many walks arrived as workers x hops."""
        network, rows = self._network, slice(workers.start, workers.stop)
        pairs = np.flatnonzero((network.worker >= workers.start) & (network.worker < workers.stop))
        ends = network.worker[pairs] - workers.start, network.requester[pairs]
        trusted, value = network.trusted[pairs], network.direct_trust[pairs]
        trusts, trust, distrusts, distrust = (
            sparse.csr_array((values, ends), (len(workers), self._shape[0]), float)
            for values in (trusted, trusted * value, ~trusted, ~trusted * (1 - value))
        )
        positive, penalty, lead_in = np.zeros((3, len(workers), len(stops[0].total), len(stops)))
        arrivals = np.zeros((len(workers), len(stops)), int)
        for hop, stop in enumerate(stops):
            trusting = (trusts @ stop.walks - stop.returning[rows]).toarray()
            summed = trusts @ stop.trust + trust @ stop.paths - stop.returning_trust[rows]
            # Where every walk had come from the worker, the subtraction leaves only rounding.
            positive[..., hop] = summed.toarray() * (trusting > 0)
            lead_in[..., hop] = (distrusts @ stop.trust).toarray()
            penalty[..., hop] = lead_in[..., hop] + (distrust @ stop.paths).toarray()
            arrivals[:, hop] = trusting.sum(axis=1) + distrusts @ stop.walks.sum(axis=1)
        return PathSums(positive, penalty, lead_in, np.column_stack([stop.total for stop in stops])), arrivals
