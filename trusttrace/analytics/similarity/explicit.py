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

import numpy as np
from scipy import sparse

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.network.bipartite import Network
from trusttrace.machine import thread_count
from trusttrace.options.trust import EdgeKind
from trusttrace.progress import advance

Neighbours = tuple[np.ndarray, np.ndarray]
"""Requesters' numbers, and a positive value for each."""

NEAREST = 20
HUB_SAMPLE = 1000
"""When all requesters are compared, a worker proposes at most this many of its requesters as candidates."""
FLAT = 1e-12
"""Summed squared deviations below this count as none."""
DECIMALS = 9

# What is summed for each other requester, over the shared workers. X and Y are the two sides' deviations.
_SUMS = _SEEN, _SHARED, _XY, _XX, _YY, _DIFFERENCE = range(6)


@compiled
def _similarities(requester, by_requester, by_worker, at_hubs, mean, limit, sums, found, mine):  # type: ignore[no-untyped-def]
    """`sums`, `found` and `mine` are scratch space, which is left as it was given."""
    starts, workers, values = by_requester
    worker_starts, requesters, worker_values = by_worker
    hub_starts, hubs, hub_values = at_hubs

    def add(other, ours, theirs):  # type: ignore[no-untyped-def]
        x, y = ours - mean[requester], theirs - mean[other]
        sums[other, _SHARED] += 1
        sums[other, _XY] += x * y
        sums[other, _XX] += x * x
        sums[other, _YY] += y * y
        sums[other, _DIFFERENCE] += abs(ours - theirs)

    count, sampled = 0, False
    for edge in range(starts[requester], starts[requester + 1]):
        worker = workers[edge]
        first, size = worker_starts[worker], worker_starts[worker + 1] - worker_starts[worker]
        if size > limit:
            mine[worker], sampled = values[edge], True
        for draw in range(min(size, limit)):
            place = first + ((draw * size // limit + requester) % size if size > limit else draw)
            other = requesters[place]
            if other != requester and sums[other, _SEEN] == 0:
                sums[other, _SEEN], found[count] = 1, other
                count += 1
            if other != requester and size <= limit:
                add(other, values[edge], worker_values[place])

    # Only the choice of candidates is sampled: each one's shared hubs are all counted.
    result, mean_overlap = np.empty(count), 0.0
    for i in range(count):
        other = found[i]
        for edge in range(hub_starts[other], hub_starts[other + 1] if sampled else 0):
            if mine[hubs[edge]] >= 0:
                add(other, mine[hubs[edge]], hub_values[edge])
        either = starts[requester + 1] - starts[requester] + starts[other + 1] - starts[other]
        result[i] = sums[other, _SHARED] / (either - sums[other, _SHARED])
        mean_overlap += result[i] / count
    for i in range(count):
        row = sums[found[i]]
        if min(row[_XX], row[_YY]) < FLAT:
            alike = 1 - row[_DIFFERENCE] / row[_SHARED]
        else:
            alike = row[_XY] / np.sqrt(row[_XX] * row[_YY])
        result[i] = alike / (1 + np.exp(-result[i] / mean_overlap))
        for column in range(len(row)):
            row[column] = 0
    for edge in range(starts[requester], starts[requester + 1]):
        mine[workers[edge]] = -1
    return result


def _rows(matrix: sparse.csr_array | sparse.csc_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data


def strongest(neighbours: Neighbours, count: int) -> Neighbours:
    """The `count` largest, first to last. Ties go by id."""
    others, values = neighbours
    if len(values) > count:
        enough = values >= np.partition(values, -count)[-count]
        others, values = others[enough], values[enough]
    order = np.lexsort((others, -values))[:count]
    return others[order], values[order]


class Similarity:
    """Compares requesters, given by number. Threads may share one. `hub_sample` trades candidates for time."""

    def __init__(self, network: Network, kind: EdgeKind = "trust", hub_sample: int | None = None) -> None:
        self._shape = len(network.requesters), len(network.workers)
        self._limit = hub_sample or self._shape[0]
        value = network.direct_trust
        degree = np.bincount(network.requester, minlength=self._shape[0])
        self._mean = np.bincount(network.requester, value, self._shape[0]) / np.maximum(degree, 1)

        def matrix(pairs: np.ndarray) -> sparse.csr_array:
            ends = network.requester[pairs], network.worker[pairs]
            return sparse.csr_array((value[pairs], ends), shape=self._shape)

        chosen = network.trusted == (kind == "trust")
        hub = np.bincount(network.worker[chosen], minlength=self._shape[1]) > self._limit
        edges = matrix(chosen)
        self._edges = _rows(edges), _rows(edges.tocsc()), _rows(matrix(chosen & hub[network.worker]))
        self._thread = local()

    def explicit(self, requester: int) -> Neighbours:
        """Everyone whose similarity to `requester` is positive, in no order."""
        if not hasattr(self._thread, "scratch"):
            requesters, workers = self._shape
            self._thread.scratch = (
                np.zeros((requesters, len(_SUMS))),
                np.empty(requesters, int),
                np.full(workers, -1.0),
            )
        sums, found, mine = self._thread.scratch
        values = _similarities(int(requester), *self._edges, self._mean, self._limit, sums, found, mine)
        values = values.round(DECIMALS)
        positive = np.flatnonzero(values > 0)
        return found[positive], values[positive]

    def nearest(self, requester: int, count: int = NEAREST) -> Neighbours:
        return strongest(self.explicit(requester), count)

    def all_nearest(self, count: int = NEAREST) -> sparse.csr_array:
        """Requesters x requesters: each row holds its `count` nearest, the nearest first."""
        size, chunk = self._shape[0], 500
        rows: list[Neighbours] = []
        with ThreadPoolExecutor(thread_count()) as pool:
            for part in pool.map(
                lambda start: [self.nearest(r, count) for r in range(start, min(start + chunk, size))],
                range(0, size, chunk),
            ):
                rows += part
                advance(len(rows), size)
        others, values = zip((np.empty(0, int), np.empty(0)), *rows, strict=True)
        starts = np.cumsum(list(map(len, others)))
        return sparse.csr_array((np.concatenate(values), np.concatenate(others), starts), shape=(size, size))
