"""Trust traces and worker trust matrices (WTMs), exactly and for all workers at once.

    trace(r, w) at hop k = (positive - penalty) / total

Positive sums direct trust over the trustworthy paths of 2k + 1 edges from r to w, and penalty over the untrustworthy
ones, whose last edge counts `1 - dt`. Total sums it over all trustworthy k-hop paths from r. Paths never turn
straight back. A WTM has a row for each hop and a column for each group of requesters: the group's mean trace.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .blocks import Block
from .edges import Edges, State, opposite
from .network import Role


@dataclass(frozen=True)
class Traces:
    """Two float32 arrays of workers x hops (from 0) x groups, both at least 0, kept where they were computed."""

    positive: State
    penalty: State


def _step(second: bool, block: Block, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    trusted, value = block.trusted, block.direct_trust
    d, dv = block.sum(trusted)[:, None], block.sum(trusted * value)[:, None]
    count, total = np.ascontiguousarray(other[:, 0]), np.ascontiguousarray(other[:, 1])
    carry = -dv * own[:, 0] if second else own[:, 2]
    ac, vc = block.product(trusted, count), block.product(trusted * value, count)
    c = ac - (d - (not second)) * own[:, 0]
    c[c <= 1e-12 * ac] = 0
    s = np.maximum(block.product(trusted, total) + vc - (d - 1) * own[:, 1] + 2 * carry, 0) * (c > 0)
    penalty = block.product(~trusted, total) + block.product(~trusted * (1 - value), count)
    return np.stack([c, s, carry + vc - dv * c], axis=1), penalty


def _walk(edges: Edges, role: Role, source: np.ndarray, length: int) -> list[tuple[np.ndarray, np.ndarray]]:
    states = {side: np.zeros((len(edges.ids(side)), 3, source.shape[1])) for side in (role, opposite(role))}
    states[role][:, 0] = source
    ends = []
    for step in range(1, length + 1):
        role = opposite(role)
        states[role], penalty = edges.run(
            role, partial(_step, step == 2), [states[role]], [states[opposite(role)]]
        )
        ends.append((states[role][:, 1], penalty))
    return ends


def requester_totals(edges: Edges, hops: int) -> np.ndarray:
    """Requesters x hops: the direct trust summed over all trustworthy paths from each. Zero where there is none."""
    ends = _walk(edges, "worker", np.ones((len(edges.workers), 1)), 2 * hops + 1)
    return np.hstack([total for total, _ in ends[::2]])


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
    share = 1 / np.bincount(group[members])[group[members]] if weight is None else weight[members]
    positive, penalty = (np.zeros((len(edges.workers), hops + 1, groups), np.float32) for _ in range(2))
    for hop in range(hops + 1):
        source = np.zeros((len(group), groups))
        total = totals[members, hop]
        source[members, group[members]] = np.divide(share, total, out=np.zeros(len(total)), where=total > 0)
        positive[:, hop], penalty[:, hop] = _walk(edges, "requester", source, 2 * hop + 1)[-1]
    return Traces(positive, penalty)
