"""Everything that is known of a requester and a worker who have not met, as one row of numbers."""

import numpy as np
from scipy import sparse

from trusttrace.analytics.recommend import witnesses
from trusttrace.analytics.recommend.opinions import SHRINKAGE, UNTYPED, Opinions
from trusttrace.analytics.recommend.witnesses import Lists

TYPE_SHRINKAGE = 1.5
FORMULA, TESTIMONY = 0, 1
"""The column that is a prediction by itself, and the one at which `witnesses.testimony` starts."""


class PairFeatures:
    """Memory is linear in the pairs. The number -1 stands for a stranger, or for no task type."""

    def __init__(self, opinions: Opinions) -> None:
        self.opinions = opinions
        network, heard, (requesters, workers) = opinions.network, opinions.heard, opinions.places
        margin = network.direct_trust - network.threshold
        values = np.column_stack([margin, opinions.residual, _moments(network.last_time, heard)])
        requester, worker = network.requester[heard], network.worker[heard]
        self.own = Lists.of(network.requester, requesters, network.worker, values)
        self.received = Lists.of(worker, workers, requester, values[heard])
        biases = opinions.biases
        self._requesters = _profiles(self.own, biases.requester, biases.worker, self.received)
        self._workers = _profiles(self.received, biases.worker, biases.requester, self.own)
        if network.same_ids:
            self._given = Lists.of(requester, requesters, worker, values[heard])
            self._heard_requesters = _profiles(self._given, biases.requester, biases.worker, self.received)
            self._as_worker = np.append(network.workers.get_indexer(network.requesters), -1) % workers
            self._as_requester = np.append(network.requesters.get_indexer(network.workers), -1) % requesters
        if len(opinions.task_types):
            self._tally_types()

    def _tally_types(self) -> None:
        """How each type, and each node within it, departs from the biases."""
        opinions, types = self.opinions, len(self.opinions.task_types) + 1
        network, cells = opinions.network, opinions.cells
        requester, worker, heard = (
            x[cells.pair] for x in (network.requester, network.worker, opinions.heard)
        )
        weight = cells.decided / (cells.decided + 1) * 2
        residual = cells.approved / cells.decided - opinions.expected(requester, worker)
        totals = [np.bincount(cells.task_type, heard * weight * x, types) for x in (residual, 1)]
        self._type_bias = totals[0] / (totals[1] + SHRINKAGE)
        residual -= self._type_bias[cells.task_type]

        def by_type(node: np.ndarray, nodes: int, weight: np.ndarray) -> list[sparse.csr_array]:
            places = node, cells.task_type
            return [sparse.csr_array((weight * x, places), shape=(nodes, types)) for x in (residual, 1)]

        self._worker_types = by_type(worker, opinions.places[1], heard * weight)
        residual -= _shrunk(self._worker_types, worker, cells.task_type)[0]
        self._requester_types = by_type(requester, opinions.places[0], weight)

    def merit(self, task_type: int) -> np.ndarray:
        """Each worker's bias in this type, whoever asks."""
        bias = self.opinions.biases.worker[:-1]
        if task_type == UNTYPED:
            return bias
        return bias + _shrunk(self._worker_types, np.arange(len(bias)), np.full(len(bias), task_type))[0]

    def like_minded(self, requester: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Those who share most with this requester and differ least, each with a weight."""
        standing = np.zeros((self.opinions.places[0], 5), np.float32)
        others = witnesses.compare(np.int64(requester), self.own, self.received, standing)
        kinship = witnesses.kinship(standing, others, self.own)
        nearest = np.argsort(-kinship, kind="stable")[:count]
        return others[nearest], kinship[nearest]

    def rows(self, requester: np.ndarray, worker: np.ndarray, task_type: np.ndarray) -> np.ndarray:
        """Pairs of one requester should come together."""
        opinions = self.opinions
        requester = requester.astype(np.int64) % opinions.places[0]
        worker = worker.astype(np.int64) % opinions.places[1]
        asker, asked = self._requesters[requester], self._workers[worker]
        active = np.ascontiguousarray(self._requesters[:, -1])
        testimony = witnesses.testimony(requester, worker, self.own, self.received, active)
        formula = opinions.expected(requester, worker)
        columns = [testimony, formula.copy(), asker, asked, asker[:, -3:] - asked[:, -3:]]
        formula += testimony[:, witnesses.TASTE]
        if opinions.network.same_ids:
            lists = self.own, self._given, self.received
            columns += [
                witnesses.acquaintance(requester, worker, *lists, self._as_worker, self._as_requester),
                self._workers[self._as_worker[requester]],
                self._heard_requesters[self._as_requester[worker]],
            ]
        if len(opinions.task_types):
            task_type = task_type % len(self._type_bias)
            skill, practice = _shrunk(self._worker_types, worker, task_type)
            leniency, habit = _shrunk(self._requester_types, requester, task_type)
            formula += self._type_bias[task_type] + skill + leniency
            typed = task_type < len(opinions.task_types)
            columns += [self._type_bias[task_type], skill, practice, leniency, habit, typed]
        return np.column_stack([formula, *columns]).astype(np.float32)


def _shrunk(sums: list[sparse.csr_array], node: np.ndarray, task_type: np.ndarray) -> tuple[np.ndarray, ...]:
    """The mean residual in the type, and the weight behind it."""
    total, weight = (matrix[node, task_type] if len(node) else np.zeros(0) for matrix in sums)
    return total / (weight + TYPE_SHRINKAGE), weight


def _moments(time: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """Times as the share of heard pairs that came earlier, which no stray date can stretch."""
    known = np.sort(time[heard & ~np.isnan(time)])
    return np.where(np.isnan(time), 0.5, np.searchsorted(known, time) / max(len(known), 1))


def _profiles(lists: Lists, bias: np.ndarray, other_bias: np.ndarray, others: Lists) -> np.ndarray:
    """A row for each node. The last three columns are its first, last and mean time."""
    count = np.diff(lists.starts)
    some = count > 0

    def over(reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        result = np.full(len(count), np.nan)
        result[some] = reduce.reduceat(values, lists.starts[:-1][some], dtype=float)
        return result

    def mean(values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        if among is None:
            return over(np.add, values) / np.maximum(count, 1)
        total = over(np.add, among)
        return over(np.add, values * among) / np.where(total > 0, total, np.nan)

    margin, residual, time = lists.values.T
    failed = margin < 0
    size, standing = np.log1p(np.diff(others.starts))[lists.other], other_bias[lists.other]
    columns = [
        count,
        np.where(some, bias, 0),
        over(np.add, failed),
        mean(failed),
        mean(margin),
        mean(residual**2),
    ]
    columns += [over(np.minimum, margin), over(np.maximum, margin), mean(margin, ~failed), mean(margin, size)]
    columns += [mean(values, among) for values in (size, standing) for among in (failed, ~failed)]
    columns += [over(np.minimum, time), over(np.maximum, time), mean(time)]
    return np.column_stack(columns).astype(np.float32)
