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

from dataclasses import dataclass
from functools import partial

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.edges import Edges, State
from trusttrace.analytics.kernels.lanes import LANES
from trusttrace.analytics.trust.path_sums import Arrivals, Paths


@dataclass(frozen=True)
class Traces:
    """Two float32 arrays of workers x hops (from 0) x groups, both at least 0, kept where they were computed."""

    positive: State
    penalty: State


def _fill(first: int, hop: int, arrivals: Arrivals, positive: np.ndarray, penalty: np.ndarray) -> None:
    for whole, sums in ((positive, arrivals.positive), (penalty, arrivals.penalty)):
        cells = whole[:, hop, first : first + LANES]
        # As one item a row: numpy would otherwise start a new loop for every eight numbers.
        row = f"V{cells.itemsize * cells.shape[1]}"
        cells.view(row)[:] = sums.astype(np.float32)[:, : cells.shape[1]].view(row)


def group_traces(
    edges: Edges,
    group: np.ndarray,
    groups: int,
    hops: int = 2,
    weight: np.ndarray | None = None,
    totals: np.ndarray | None = None,
) -> Traces:
    """Every worker's traces from each group. `group` numbers each requester's group, or is -1 for none.

    A cell is the group's mean or, given a `weight` for each requester, its weighted sum. Pass `totals` if
    `requester_totals` has been called already.
    """
    paths = Paths(edges)
    totals = paths.totals(hops) if totals is None else totals
    members = np.flatnonzero(group >= 0)
    weights = 1 / np.bincount(group[members])[group[members]] if weight is None else weight[members]
    matrices = tuple(edges.blank("worker", (hops + 1, groups), np.float32) for _ in range(2))
    for first in range(0, groups, LANES):
        inside = group[members] // LANES == first // LANES
        rows, source = members[inside], np.zeros((len(group), LANES))
        for hop in range(hops + 1):
            source[rows, group[rows] - first] = ratio(weights[inside], totals[rows, hop])
            matrices = paths.walk("requester", source, [hop], partial(_fill, first), matrices)
    return Traces(*matrices)


def requester_totals(edges: Edges, hops: int) -> np.ndarray:
    """Requesters x hops: the direct trust summed over all trustworthy paths from each, or 0."""
    return Paths(edges).totals(hops)
