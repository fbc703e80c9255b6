"""The features of a requester and a worker who have not met, as one row of numbers for each pair.

A row holds a baseline prediction, the neighbours' opinions, a profile of each side, triads where one id is
one person, and biases in the task type where there are types.

    baseline = mean + requester's bias + worker's bias + the neighbours' residual + the biases in the type
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from scipy import sparse

from trusttrace.analytics.recommend import neighbours
from trusttrace.analytics.recommend.adjacency import EDGE, Adjacency
from trusttrace.analytics.recommend.opinions import PRIOR_PAIRS, UNTYPED, Biases, Opinions
from trusttrace.analytics.recommend.triads import People, triad_features

PRIOR_PAIRS_IN_TYPE = 1.5
_TIMES = ["first_time", "last_time", "mean_time"]


class Features(NamedTuple):
    matrix: np.ndarray  # all of them, for the trees
    baseline: np.ndarray
    neighbours: np.ndarray  # of type neighbours.FEATURES


class _TypeBias(NamedTuple):
    """Sums by node and task type."""

    residual: sparse.csr_array
    weight: sparse.csr_array

    def of(self, node: np.ndarray, task_type: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shrunk mean residual in the type, and the weight behind it."""
        residual, weight = (sums[node, task_type] if len(node) else np.zeros(0) for sums in self)
        return residual / (weight + PRIOR_PAIRS_IN_TYPE), weight


class _TypeBiases(NamedTuple):
    """How each type, then each worker within it, then each requester, departs from the plain biases."""

    overall: np.ndarray
    worker: _TypeBias
    requester: _TypeBias

    @classmethod
    def fitted(cls, opinions: Opinions) -> "_TypeBiases":
        types = len(opinions.task_types) + 1
        network, work, (requesters, workers) = opinions.network, opinions.typed_work, opinions.shape
        requester, worker = network.requester[work.pair], network.worker[work.pair]
        weight = work.decided / (work.decided + 1) * 2
        reliable_weight = opinions.reliable[work.pair] * weight
        residual = work.approved / work.decided - opinions.biases.expected(requester, worker)
        overall = np.bincount(work.task_type, reliable_weight * residual, types) / (
            np.bincount(work.task_type, reliable_weight, types) + PRIOR_PAIRS
        )
        residual -= overall[work.task_type]

        def by_type(node: np.ndarray, nodes: int, weight: np.ndarray) -> _TypeBias:
            places, shape = (node, work.task_type), (nodes, types)
            return _TypeBias(*(sparse.csr_array((x, places), shape) for x in (weight * residual, weight)))

        of_worker = by_type(worker, workers, reliable_weight)
        residual -= of_worker.of(worker, work.task_type)[0]
        return cls(overall, of_worker, by_type(requester, requesters, weight))


class _BothRoles(NamedTuple):
    """What is needed besides where one id is one person. The arrays are those of `People`."""

    given: Adjacency
    as_worker: np.ndarray
    as_requester: np.ndarray
    requesters: np.ndarray  # their profiles from reliable pairs only


class PairFeatures(NamedTuple):
    """Memory is linear in the pairs. The number -1 stands for a stranger, or for no task type."""

    opinions: Opinions
    biases: Biases
    given: Adjacency
    received: Adjacency  # reliable pairs only
    requesters: np.ndarray  # their profiles
    workers: np.ndarray
    both_roles: _BothRoles | None
    types: _TypeBiases | None

    @classmethod
    def fitted(cls, opinions: Opinions) -> "PairFeatures":
        network, reliable, (requesters, workers) = opinions.network, opinions.reliable, opinions.shape
        edges = np.empty(len(reliable), EDGE)
        edges["margin"], edges["residual"] = network.direct_trust - network.threshold, opinions.residual
        edges["time"] = _time_ranks(network.last_time, reliable)
        requester, worker = network.requester[reliable], network.worker[reliable]
        reliable_edges = edges.compress(reliable)
        given = Adjacency.of(network.requester, requesters, network.worker, edges)
        received = Adjacency.of(worker, workers, requester, reliable_edges)
        biases, both_roles = opinions.biases, None
        if network.same_ids:
            reliably_given = Adjacency.of(requester, requesters, worker, reliable_edges)
            both_roles = _BothRoles(
                reliably_given,
                as_worker=np.append(network.workers.get_indexer(network.requesters), -1) % workers,
                as_requester=np.append(network.requesters.get_indexer(network.workers), -1) % requesters,
                requesters=_profiles(reliably_given, biases.requester, biases.worker, received),
            )
        return cls(
            opinions.lean(),
            biases,
            given,
            received,
            requesters=_profiles(given, biases.requester, biases.worker, received),
            workers=_profiles(received, biases.worker, biases.requester, given),
            both_roles=both_roles,
            types=_TypeBiases.fitted(opinions) if len(opinions.task_types) else None,
        )

    @property
    def people(self) -> People:
        assert self.both_roles
        given, as_worker, as_requester, _ = self.both_roles
        return People(self.given, given, self.received, as_worker, as_requester)

    def worker_bias(self, task_type: int) -> np.ndarray:
        """How much better than usual each worker does in this type, whoever asks."""
        bias = self.biases.worker[:-1]
        if task_type == UNTYPED or not self.types:
            return bias
        return bias + self.types.worker.of(np.arange(len(bias)), np.full(len(bias), task_type))[0]

    def nearest_neighbours(self, requester: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The most similar requesters, and their similarity."""
        overlap, starts = np.zeros(len(self.requesters), neighbours.OVERLAP), self.given.starts
        others = neighbours.find_neighbours(np.int64(requester), self.given, self.received, overlap)
        similarity = neighbours.similarity(overlap.take(others), starts[others + 1] - starts[others])
        nearest = np.argsort(-similarity, kind="stable")[:count]
        return others[nearest], similarity[nearest]

    def of(self, requester: np.ndarray, worker: np.ndarray, task_type: np.ndarray) -> Features:
        """It is quickest where the pairs of one requester come together."""
        requester = requester.astype(np.int64) % len(self.requesters)
        worker = worker.astype(np.int64) % len(self.workers)
        of_requester, of_worker = self.requesters.take(requester), self.workers.take(worker)
        nearby = neighbours.neighbour_features(
            requester, worker, self.given, self.received, self.requesters["mean_time"]
        )
        by_biases = self.biases.expected(requester, worker)
        baseline = by_biases + nearby["residual_by_correlation"]
        columns = [nearby, by_biases, of_requester, of_worker]
        columns += [of_requester[time] - of_worker[time] for time in _TIMES]
        if both := self.both_roles:
            columns += [
                triad_features(requester, worker, self.people),
                self.workers.take(both.as_worker[requester]),
                both.requesters.take(both.as_requester[worker]),
            ]
        if types := self.types:  # last, so that trees which learnt before there were types still fit
            task_type = task_type % len(types.overall)
            skill, worker_weight = types.worker.of(worker, task_type)
            leniency, requester_weight = types.requester.of(requester, task_type)
            baseline += types.overall[task_type] + skill + leniency
            typed = task_type < len(self.opinions.task_types)
            columns += [types.overall[task_type], skill, worker_weight, leniency, requester_weight, typed]
        plain = [structured_to_unstructured(part) if part.dtype.names else part for part in columns]
        matrix = np.column_stack([baseline, *plain]).astype(np.float32)
        return Features(matrix, baseline.astype(np.float32), nearby)


def _time_ranks(time: np.ndarray, reliable: np.ndarray) -> np.ndarray:
    """Times as the share of reliable pairs that came earlier, which no stray date can stretch."""
    known = np.sort(time[reliable & ~np.isnan(time)])
    return np.where(np.isnan(time), 0.5, np.searchsorted(known, time) / max(len(known), 1))


def _profiles(
    lists: Adjacency, bias: np.ndarray, partner_bias: np.ndarray, partners: Adjacency
) -> np.ndarray:
    """A row of named statistics for each node of one side. `partners` are the other side's lists."""
    count = np.diff(lists.starts)
    active = count > 0

    def over(reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        result = np.full(len(count), np.nan)
        result[active] = reduce.reduceat(values, lists.starts[:-1][active], dtype=float)
        return result

    def mean(values: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
        if weight is None:
            return over(np.add, values) / np.maximum(count, 1)
        total = over(np.add, weight)
        return over(np.add, values * weight) / np.where(total > 0, total, np.nan)

    margin, time = lists.edges["margin"], lists.edges["time"]
    rejected = margin < 0
    partner_size, partner_bias = np.log1p(np.diff(partners.starts))[lists.other], partner_bias[lists.other]
    columns = {
        "pairs": count,
        "bias": np.where(active, bias, 0),
        "rejections": over(np.add, rejected),
        "rejection_rate": mean(rejected),
        "mean_margin": mean(margin),
        "residual_variance": mean(lists.edges["residual"] ** 2),
        "lowest_margin": over(np.minimum, margin),
        "highest_margin": over(np.maximum, margin),
        "margin_where_approved": mean(margin, ~rejected),
        "margin_by_partner_size": mean(margin, partner_size),
        "partner_size_where_rejected": mean(partner_size, rejected),
        "partner_size_where_approved": mean(partner_size, ~rejected),
        "partner_bias_where_rejected": mean(partner_bias, rejected),
        "partner_bias_where_approved": mean(partner_bias, ~rejected),
        "first_time": over(np.minimum, time),
        "last_time": over(np.maximum, time),
        "mean_time": mean(time),
    }
    matrix = np.column_stack(list(columns.values())).astype(np.float32)
    return unstructured_to_structured(matrix, names=list(columns))
