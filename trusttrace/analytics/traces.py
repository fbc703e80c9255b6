"""Trust traces and worker trust matrices (WTMs), exactly and for all workers at once.

    trace(r, w) at hop k = (positive - penalty) / total

Positive sums direct trust over the trustworthy paths of 2k + 1 edges from r to w, and penalty over the untrustworthy
ones, whose last edge counts `1 - dt`. Total sums it over all trustworthy k-hop paths from r. Paths never turn
straight back. A WTM has a row for each hop and a column for each group of requesters: the group's mean trace.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .edges import Edges, State
from .lanes import LANES
from .pair_trust import share
from .path_sums import Arrivals, requester_totals, walk

__all__ = ["Traces", "group_traces", "requester_totals"]


@dataclass(frozen=True)
class Traces:
    """Two float32 arrays of workers x hops (from 0) x groups, both at least 0, kept where they were computed."""

    positive: State
    penalty: State


def _single(hop: int, arrivals: Arrivals) -> tuple[np.ndarray, np.ndarray]:
    return arrivals.positive.astype(np.float32), arrivals.penalty.astype(np.float32)


def _matrices(hops: int, groups: int, *tiles: np.ndarray) -> tuple[np.ndarray]:
    return (np.hstack(tiles).reshape(len(tiles[0]), hops + 1, -1)[:, :, :groups],)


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
    totals = requester_totals(edges, hops) if totals is None else totals
    members = np.flatnonzero(group >= 0)
    weights = 1 / np.bincount(group[members])[group[members]] if weight is None else weight[members]
    tiles: list[State] = []
    for hop in range(hops + 1):
        start = share(weights, totals[members, hop])
        for first in range(0, groups, LANES):
            source = np.zeros((len(group), LANES))
            inside = group[members] // LANES == first // LANES
            source[members[inside], group[members[inside]] - first] = start[inside]
            tiles += walk(edges, "requester", source, hop, _single, every_hop=False)[0]
    join = partial(_matrices, hops, groups)
    (positive,) = edges.map_rows("worker", join, tiles[::2], keep=True)
    del tiles[::2]
    (penalty,) = edges.map_rows("worker", join, tiles, keep=True)
    return Traces(positive, penalty)
