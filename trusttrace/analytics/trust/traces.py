"""Trust traces: how much of a requester's trust at one distance ends at a worker, less the distrust.

    trace(r, w) at hop k = (positive - penalty) / total

Positive sums direct trust over the trustworthy k-hop paths from r to w, and penalty over the untrustworthy ones,
whose last edge counts 1 - direct trust. Total sums it over all trustworthy k-hop paths from r. Traces add up, so
one pass over the edges gives a whole group of requesters' traces to every worker.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, eq. 5.1-5.3.

The thesis works out (6 - 2.5) / 12 for its example. With r1 as the only group:

>>> from trusttrace.analytics.kernels.edges import LocalEdges
>>> from trusttrace.analytics.trust.paths import worked_example
>>> traces = group_traces(LocalEdges(worked_example()), np.array([0, -1, -1, -1]), groups=1, hops=1)
>>> print((traces.positive - traces.penalty)[5, 1].round(4))
[0.2917]
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges, State
from trusttrace.analytics.kernels.lanes import LANES
from trusttrace.analytics.trust.path_sums import Arrivals, Paths


@dataclass(frozen=True)
class Traces:
    """Two float32 arrays of workers x hops (from 0) x groups, both at least 0, kept where they were computed."""

    positive: State
    penalty: State


def _fill(
    place: int, first: int, hop: int, arrivals: Arrivals, positive: np.ndarray, penalty: np.ndarray
) -> None:
    for whole, sums in ((positive, arrivals.positive), (penalty, arrivals.penalty)):
        cells = whole[:, place, first : first + LANES]
        # As one item a row: numpy would otherwise start a new loop for every eight numbers.
        row = f"V{cells.itemsize * cells.shape[1]}"
        cells.view(row)[:] = sums.astype(np.float32)[:, : cells.shape[1]].view(row)


class _Tracer:
    def __init__(self, edges: Edges, group: np.ndarray, groups: int, weight: np.ndarray | None) -> None:
        self.paths, self._group, self._groups = Paths(edges), group, groups
        self._members = members = np.flatnonzero(group >= 0)
        self._weights = 1 / np.bincount(group[members])[group[members]] if weight is None else weight[members]

    def trace(self, hop: int, totals: np.ndarray, matrices: Sequence[State], place: int) -> Sequence[State]:
        """Fill this `place` of the two arrays of `Traces` with the traces at `hop`."""
        for first in range(0, self._groups, LANES):
            inside = self._group[self._members] // LANES == first // LANES
            rows, source = self._members[inside], np.zeros((len(self._group), LANES))
            source[rows, self._group[rows] - first] = ratio(self._weights[inside], totals[rows, hop])
            matrices = self.paths.walk("requester", source, [hop], partial(_fill, place, first), matrices)
        return matrices


def group_traces(
    edges: Edges, group: np.ndarray, groups: int, hops: int = 2, totals: np.ndarray | None = None
) -> Traces:
    """Every worker's mean traces from each group. `group` numbers each requester's group, or is -1 for none.

    Pass `totals` if `requester_totals` has been called already.
    """
    tracer = _Tracer(edges, group, groups, None)
    totals = tracer.paths.totals(hops) if totals is None else totals
    matrices: Sequence[State] = [edges.blank("worker", (hops + 1, groups), np.float32) for _ in range(2)]
    for hop in range(hops + 1):
        matrices = tracer.trace(hop, totals, matrices, hop)
    return Traces(*matrices)


def trace_shares(edges: Edges, group: np.ndarray, groups: int, hops: int, weight: np.ndarray) -> State:
    """The root of each group's share of a worker's weighted traces at each hop. Raw ones are too heavy-tailed.

    It is workers x groups x channels: the positive traces at each hop, and then the penalties.
    """
    tracer = _Tracer(edges, group, groups, weight)
    totals, shares = tracer.paths.totals(hops), edges.blank("worker", (groups, 2 * (hops + 1)), np.float16)
    matrices: Sequence[State] = [edges.blank("worker", (1, groups), np.float32) for _ in range(2)]
    for hop in range(hops + 1):
        matrices = tracer.trace(hop, totals, matrices, 0)
        shares, *matrices = edges.update("worker", partial(_share, hop), [shares, *matrices])
    return shares


def _share(hop: int, block: Block, shares: np.ndarray, positive: np.ndarray, penalty: np.ndarray) -> None:
    whole = np.maximum((positive + penalty).sum(axis=2), 1e-30)
    shares[:, :, hop] = np.sqrt(positive[:, 0] / whole)
    shares[:, :, hop + shares.shape[2] // 2] = np.sqrt(penalty[:, 0] / whole)


def requester_totals(edges: Edges, hops: int) -> np.ndarray:
    """Requesters x hops: the direct trust summed over all trustworthy paths from each, or 0."""
    return Paths(edges).totals(hops)
