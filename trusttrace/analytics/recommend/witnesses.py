"""What a worker's requesters say of it, each weighed by how it stands to the requester who asks.

A witness s stands to the asker r by the workers that both have judged: how many there are, how far their
residuals run together, and how often they differ. Where one id is one person, s also stands to r by what
each thinks of the other. Long lists are sampled evenly, so the cost of a pair has a bound, even at a hub.
"""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled

MOST_OWN = 300  # of the asker's workers
MOST_SHARED = 200  # of the requesters of each of those
MOST_WITNESSES = 1000  # of the requesters of the worker asked about

BY_TASTE = 12
BY_ACQUAINTANCE = 18
LIKE_MINDED, LIKE_MINDED_APPROVING, TASTE = 0, 1, 3
"""Columns of `testimony` that mean something by themselves."""


class Lists(NamedTuple):
    """Each node's pairs: those of node i are from `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    other: np.ndarray
    values: np.ndarray  # direct trust less the threshold, residual, time

    @classmethod
    def of(cls, node: np.ndarray, nodes: int, other: np.ndarray, values: np.ndarray) -> "Lists":
        order = np.argsort(node, kind="stable")
        starts = np.append(0, np.bincount(node, minlength=nodes).cumsum())
        return cls(starts, other[order].astype(np.int32), values[order].astype(np.float32))


@compiled
def _sample(starts, node, most):  # type: ignore[no-untyped-def]
    return range(starts[node], starts[node + 1], 1 + max(starts[node + 1] - starts[node] - 1, 0) // most)


@compiled
def compare(asker, own, received, standing):  # type: ignore[no-untyped-def]
    """Fill in how each requester stands to the asker, and return those who share a worker with it.

    Columns: shared workers; summed products and squares of residuals; disagreements; shared rarity.
    """
    found = []
    for mine in _sample(own.starts, asker, MOST_OWN):
        worker = own.other[mine]
        rarity = 1 / np.sqrt(1.0 + received.starts[worker + 1] - received.starts[worker])
        for theirs in _sample(received.starts, worker, MOST_SHARED):
            other = received.other[theirs]
            if other == asker:
                continue
            if standing[other, 0] == 0:
                found.append(other)
            x, y = own.values[mine, 1], received.values[theirs, 1]
            standing[other, 0] += 1
            standing[other, 1] += x * y
            standing[other, 2] += (x * x + y * y) / 2
            standing[other, 3] += (own.values[mine, 0] < 0) != (received.values[theirs, 0] < 0)
            standing[other, 4] += rarity
    return np.array(found, np.int32)


@compiled
def kinship(standing, other, own):  # type: ignore[no-untyped-def]
    """A weight for one requester or many: high if much of its work is shared, and seldom judged otherwise."""
    accord = np.maximum(1 - 2 * standing[other, 3] / standing[other, 0], 0)
    return (standing[other, 4] * accord) ** 2 / (own.starts[other + 1] - own.starts[other])


@compiled
def testimony(askers, workers, own, received, active):  # type: ignore[no-untyped-def]
    """A row for each pair. Pairs of one asker should come together. `active` is each asker's usual time.

    Columns: 0-1 like-minded witnesses, and how many approve; 2-3 weight and mean residual by correlation;
    4-6 weight, mean margin and residual by kinship; 7-8 discord among approvers and among rejecters;
    9 the closest kin's margin; 10-11 weight and mean margin by nearness in time.
    """
    rows = np.zeros((len(askers), BY_TASTE), np.float32)
    standing = np.zeros((len(own.starts) - 1, 5), np.float32)
    found = np.zeros(0, np.int32)
    for i, asker in enumerate(askers):
        if i == 0 or asker != askers[i - 1]:
            for other in found:
                standing[other] = 0
            found = compare(asker, own, received, standing)
        row, closest, timely = rows[i], 0.0, 0.0
        for edge in _sample(received.starts, workers[i], MOST_WITNESSES):
            other, margin, residual = received.other[edge], received.values[edge, 0], received.values[edge, 1]
            nearness = 1 / (0.01 + abs(received.values[edge, 2] - active[asker])) ** 2
            timely += nearness
            row[11] += nearness * margin
            shared = standing[other, 0]
            if shared == 0:
                continue
            correlation = standing[other, 1] / (standing[other, 2] + 0.1)
            kin = kinship(standing, other, own)
            if standing[other, 3] < shared / 4:
                row[0] += 1
                row[1] += margin >= 0
            row[2] += correlation**2
            row[3] += correlation * abs(correlation) * residual
            row[4] += kin
            row[5] += kin * margin
            row[6] += kin * residual
            row[7 + (margin < 0)] += standing[other, 3] / (shared + 1)
            if kin > closest:
                closest, row[9] = kin, margin
        row[3] /= row[2] + 0.5
        row[5] = row[5] / row[4] if row[4] > 0 else np.nan
        row[6] /= row[4] + 0.01
        row[10] = timely
        row[11] = row[11] / timely if timely > 0 else np.nan
    return rows


@compiled
def acquaintance(askers, workers, own, given, received, as_worker, as_requester):  # type: ignore[no-untyped-def]
    """For the same pairs, where one id is one person: the third people between them, and the return rating.

    The asker's tie to a third person runs either way and has either sign, and so does the worker's.
    """
    rows = np.zeros((len(askers), BY_ACQUAINTANCE), np.float32)
    ties = np.zeros((len(as_worker), 2), np.float32)  # by requester: the asker's view of it, its of the asker
    marked = [0]
    for i, asker in enumerate(askers):
        if i == 0 or asker != askers[i - 1]:
            for person in marked:
                ties[person] = 0
            marked.clear()
            for way, lists, node in ((0, own, np.int64(asker)), (1, received, np.int64(as_worker[asker]))):
                for edge in range(lists.starts[node], lists.starts[node + 1]):
                    person = lists.other[edge] if way else as_requester[lists.other[edge]]
                    ties[person, way] = lists.values[edge, 0] + 1e-6  # so that zero means no tie
                    marked.append(np.int64(person))
            ties[-1] = 0
        row, worker = rows[i], np.int64(workers[i])
        itself = np.int64(as_requester[worker])
        for side, lists, node in ((0, received, worker), (1, given, itself)):
            for edge in _sample(lists.starts, node, MOST_WITNESSES):
                person = as_requester[lists.other[edge]] if side else lists.other[edge]
                for way in range(2):
                    if ties[person, way] != 0:
                        row[
                            8 * side + 4 * way + 2 * (ties[person, way] < 0) + (lists.values[edge, 0] < 0)
                        ] += 1
        row[16] = row[17] = np.nan
        first, end = given.starts[itself], given.starts[itself + 1]
        edge = first + np.searchsorted(given.other[first:end], as_worker[asker])
        if edge < end and given.other[edge] == as_worker[asker]:
            row[16], row[17] = given.values[edge, 0], given.values[edge, 1]
    return rows
