"""Explicit similarity of two requesters, over the workers that both trust or, apart, that both distrust.

    similarity(r, s) = max(correlation, 0) * sigmoid(overlap / r's mean overlap)

The correlation is Pearson's, of direct trust less each requester's mean over all its workers. Where either doesn't
deviate it is undefined, and agreement stands in: 1 - mean |difference|. Overlap is Jaccard's, and its mean is over
the requesters that share a worker with r, so similarity is not symmetric.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, eq. 6.1-6.7.

In the thesis's example r1 agrees fully with the three others, and overlaps most with r3, who trusts fewest:

>>> from trusttrace.analytics.trust.paths import worked_example
>>> others, values = Similarity(worked_example()).nearest(0)
>>> others.tolist(), values.round(3).tolist()
([2, 1, 3], [0.796, 0.694, 0.694])
"""

from concurrent.futures import ThreadPoolExecutor
from threading import local
from typing import NamedTuple

import numpy as np
from scipy import sparse

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.network.bipartite import Network
from trusttrace.machine import thread_count
from trusttrace.options.trust import EdgeKind
from trusttrace.progress import advance

NEAREST = 20
HUB_SAMPLE = 1000
"""When all requesters are compared, a worker proposes at most this many of its requesters as candidates."""
FLAT = 1e-12
"""Summed squared deviations below this count as none."""
DECIMALS = 9
NOBODY = -1
REQUESTERS_A_CHUNK = 2000

# What is summed for each candidate, over the shared workers. x and y are the two sides' deviations.
_SUMS = np.dtype([(name, float) for name in ("shared", "xy", "xx", "yy", "difference", "overlap")])


class Neighbours(NamedTuple):
    others: np.ndarray  # requesters' numbers
    values: np.ndarray  # the similarity to each


class _Lists(NamedTuple):
    """Node i has the edges from `starts[i]` up to `starts[i + 1]`. Unsigned indices are quicker in numba."""

    starts: np.ndarray
    other: np.ndarray
    trust: np.ndarray
    deviation: np.ndarray  # from the requester's mean


class _Edges(NamedTuple):
    by_requester: _Lists
    by_worker: _Lists
    at_hubs: _Lists  # by requester
    hub_sample: int


class _Scratch(NamedTuple):
    """One thread's. `place` and `own_edge` are NOBODY between requesters."""

    candidates: np.ndarray
    sums: np.ndarray  # for each candidate
    place: np.ndarray  # each requester's among the candidates
    own_edge: np.ndarray  # to each hub


@compiled
def _compare(requester: int, edges: _Edges, scratch: _Scratch) -> int:
    """Fill in the candidates and their sums, and count them. Overlaps come as multiples of their mean."""
    own, by_worker, at_hubs, most = edges
    candidates, sums, place, own_edge = scratch

    def add(candidate: int, ours: float, x: float, theirs: float, y: float) -> None:
        row = sums[np.uint32(candidate)]
        row["shared"] += 1
        row["xy"] += x * y
        row["xx"] += x * x
        row["yy"] += y * y
        row["difference"] += abs(ours - theirs)

    def with_candidate(other: int, count: int) -> int:
        if place[other] != NOBODY:
            return count
        place[other], candidates[count], row = count, other, sums[count]
        row["shared"] = row["xy"] = row["xx"] = row["yy"] = row["difference"] = 0
        return count + 1

    start, end, count, sampled = own.starts[requester], own.starts[requester + 1], 0, False
    for edge in range(start, end):
        worker, ours, x = own.other[edge], own.trust[edge], own.deviation[edge]
        first, last = by_worker.starts[worker], by_worker.starts[worker + 1]
        size = np.int64(last - first)
        if size > most:
            own_edge[worker], sampled = edge, True
            for draw in range(most):
                other = by_worker.other[first + (draw * size // most + requester) % size]
                if other != requester:
                    count = with_candidate(other, count)
        else:
            for theirs in range(first, last):
                other = by_worker.other[theirs]
                if other != requester:
                    count = with_candidate(other, count)
                    add(place[other], ours, x, by_worker.trust[theirs], by_worker.deviation[theirs])

    total = 0.0
    for i in range(count):
        other, row = candidates[i], sums[i]
        place[other] = NOBODY
        # Only the choice of candidates is sampled: each one's shared hubs are all counted.
        if sampled:
            for theirs in range(at_hubs.starts[other], at_hubs.starts[other + 1]):
                mine = own_edge[at_hubs.other[theirs]]
                if mine != NOBODY:
                    add(
                        i,
                        own.trust[mine],
                        own.deviation[mine],
                        at_hubs.trust[theirs],
                        at_hubs.deviation[theirs],
                    )
        either = (end - start) + (own.starts[other + 1] - own.starts[other]) - row["shared"]
        row["overlap"] = row["shared"] / either
        total += row["overlap"]
    for i in range(count):
        sums[i]["overlap"] *= count / total
    for worker in own.other[start:end]:
        own_edge[worker] = NOBODY
    return count


@compiled
def _similarity(sums: np.void) -> float:
    if min(sums["xx"], sums["yy"]) < FLAT:
        alike = 1 - sums["difference"] / sums["shared"]
    else:
        alike = sums["xy"] / np.sqrt(sums["xx"] * sums["yy"])
    return np.round(alike / (1 + np.exp(-sums["overlap"])), DECIMALS)


@compiled
def _explicit(requester: int, edges: _Edges, scratch: _Scratch) -> np.ndarray:
    return np.array([_similarity(scratch.sums[i]) for i in range(_compare(requester, edges, scratch))])


@compiled
def _keep_nearest(first: int, edges: _Edges, scratch: _Scratch, nearest: Neighbours) -> None:
    """Fill in a row of `nearest` for each requester from `first` on, by an insertion sort."""
    for row in range(len(nearest.others)):
        others, values, least_overlap = nearest.others[row], nearest.values[row], 0.0
        for i in range(_compare(first + row, edges, scratch)):
            if scratch.sums[i]["overlap"] < least_overlap:
                continue
            other, value, rank = scratch.candidates[i], _similarity(scratch.sums[i]), len(others)
            while rank > 0 and (value, -other) > (values[rank - 1], -others[rank - 1]):
                if rank < len(others):
                    others[rank], values[rank] = others[rank - 1], values[rank - 1]
                rank -= 1
            if rank < len(others):
                others[rank], values[rank] = other, value
                # Similarity is at most the sigmoid of the overlap, which rules out most candidates at a glance.
                last = values[-1] - 10.0**-DECIMALS
                if last > 0:
                    least_overlap = np.log(last / (1 - last))


class Similarity:
    """Compares requesters, given by number. Threads may share one. `hub_sample` trades candidates for time."""

    def __init__(self, network: Network, kind: EdgeKind = "trust", hub_sample: int | None = None) -> None:
        self._shape = requesters, workers = len(network.requesters), len(network.workers)
        hub_sample, trust = hub_sample or requesters, network.direct_trust
        degree = np.bincount(network.requester, minlength=requesters)
        mean = np.bincount(network.requester, trust, requesters) / np.maximum(degree, 1)
        deviation = trust - mean[network.requester]

        def numbered(pairs: np.ndarray) -> sparse.csr_array:
            ends = network.requester[pairs], network.worker[pairs]
            return sparse.csr_array((np.flatnonzero(pairs), ends), shape=self._shape)

        def lists(pairs: sparse.csr_array | sparse.csc_array) -> _Lists:
            starts, other = pairs.indptr.astype(np.uint32), pairs.indices.astype(np.uint32)
            return _Lists(starts, other, trust[pairs.data], deviation[pairs.data])

        chosen = network.trusted == (kind == "trust")
        hub = np.bincount(network.worker[chosen], minlength=workers) > hub_sample
        edges, at_hubs = numbered(chosen), numbered(chosen & hub[network.worker])
        self._edges = _Edges(lists(edges), lists(edges.tocsc()), lists(at_hubs), hub_sample)
        self._thread = local()

    def _scratch(self) -> _Scratch:
        if not hasattr(self._thread, "scratch"):
            requesters, workers = self._shape
            self._thread.scratch = _Scratch(
                candidates=np.empty(requesters, np.int32),
                sums=np.empty(requesters, _SUMS),
                place=np.full(requesters, NOBODY, np.int32),
                own_edge=np.full(workers, NOBODY, np.int32),
            )
        return self._thread.scratch

    def explicit(self, requester: int) -> Neighbours:
        """Everyone whose similarity to `requester` is positive, in no order."""
        values = _explicit(int(requester), self._edges, scratch := self._scratch())
        positive = np.flatnonzero(values > 0)
        return Neighbours(scratch.candidates[positive], values[positive])

    def nearest(self, requester: int, count: int = NEAREST) -> Neighbours:
        """The most similar, first to last. Ties go by id."""
        _keep_nearest(int(requester), self._edges, self._scratch(), row := _blank(1, count))
        return Neighbours(*(column[row.others != NOBODY] for column in row))

    def all_nearest(self, count: int = NEAREST) -> Neighbours:
        """Requesters x `count`: each one's `nearest`, filled up with NOBODY."""
        nearest = _blank(requesters := self._shape[0], count)

        def fill(first: int) -> int:
            rows = Neighbours(*(column[first : first + REQUESTERS_A_CHUNK] for column in nearest))
            _keep_nearest(first, self._edges, self._scratch(), rows)
            return first + len(rows.others)

        with ThreadPoolExecutor(thread_count()) as pool:
            for done in pool.map(fill, range(0, requesters, REQUESTERS_A_CHUNK)):
                advance(done, requesters)
        return nearest


def _blank(rows: int, count: int) -> Neighbours:
    return Neighbours(np.full((rows, count), NOBODY, np.int32), np.zeros((rows, count)))
