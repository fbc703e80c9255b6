"""Sums over the paths that never turn straight back, in time linear in the edges.

At each node, C[l] counts the walks of l trust edges that end there, and S[l] sums their direct trust. A is the 0/1
trust matrix, V holds direct trust on the same edges, and d and dv are their row sums. With K[0] = -dv C[0]:

    C[l] = A C[l-1] - (d - 1) C[l-2]                          (d in place of d - 1 when l is 2)
    S[l] = A S[l-1] + V C[l-1] - (d - 1) S[l-2] + 2 K[l-2]
    K[l] = K[l-2] + V C[l-1] - dv C[l]

The terms in l - 2 take out the walks that turned back. At a hub they cancel nearly everything, so the state is
float64. One walk carries LANES sources at once.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .blocks import Block
from .compiled import compiled
from .edges import Edges, State, opposite
from .lanes import LANES, load, prefetch, store, where_above, zeros
from .network import Role

NOISE = 4e-16
"""A sum's rounding error for each of its terms. If subtraction leaves no more than that, there is no path."""
AHEAD = 24
"""How many edges ahead the kernel asks memory for the far end's state."""


@compiled
def _advance(indptr, split, far, value, step, other, own, own_carry, state, carry, ends):  # type: ignore[no-untyped-def]
    """One step for a block. States are rows x (C, S) x LANES. A source has no S, and an unwanted result no rows."""
    summed = other.shape[1] - 1
    for row in range(len(split)):
        count, total, gained, strength = zeros(), zeros(), zeros(), 0.0
        for edge in range(indptr[row], split[row]):
            soon = far[min(edge + AHEAD, len(far) - 1)]
            prefetch(other, soon, 0)
            prefetch(other, soon, summed)
            arriving = load(other, far[edge], 0)
            count += arriving
            total += load(other, far[edge], summed)
            gained += value[edge] * arriving
            strength += value[edge]
        onward = split[row] - indptr[row] - 1
        total = summed * total + gained
        c, s, k = count, total, zeros()
        if step == 2:
            k = -strength * load(own, row, 0)
            c, s = c - (onward + 1) * load(own, row, 0), s + 2 * k
        elif step > 2:
            k = load(own_carry, row, 0)
            c, s = c - onward * load(own, row, 0), s - onward * load(own, row, 1) + 2 * k
        c = where_above(c, NOISE * (onward + 64) * count, c)
        s = where_above(c, zeros(), where_above(s, zeros(), s))
        if len(state):
            store(state, row, 0, c)
            store(state, row, 1, s)
        if len(carry):
            store(carry, row, 0, k + gained - strength * c)
        if len(ends):
            approach, closing = zeros(), zeros()
            for edge in range(split[row], indptr[row + 1]):
                soon = far[min(edge + AHEAD, len(far) - 1)]
                prefetch(other, soon, 0)
                prefetch(other, soon, summed)
                approach += load(other, far[edge], summed)
                closing += (1 - value[edge]) * load(other, far[edge], 0)
            store(ends, row, 0, s)
            store(ends, row, 1, summed * approach + closing)
            store(ends, row, 2, summed * approach)


class Arrivals(NamedTuple):
    """Sums of direct trust over the paths that end at each node. Each is nodes x sources."""

    positive: np.ndarray  # the trustworthy paths
    penalty: np.ndarray  # the untrustworthy paths, whose last edge counts 1 - dt
    approach: np.ndarray  # the same without their last edges


Reader = Callable[[int, Arrivals], Sequence[np.ndarray]]
"""Given the hop and a block's arrivals, the arrays to keep."""


def _step(step: int, length: int, read: Reader | None, block: Block, *states: np.ndarray) -> list[np.ndarray]:
    """`states` are the row's own from two steps ago, if any, and then the other side's."""
    *own, other = states

    def result(parts: int, wanted: bool) -> np.ndarray:
        return np.empty((len(block) if wanted else 0, parts, LANES))

    state, carry, ends = result(2, step < length), result(1, step + 2 <= length), result(3, bool(read))
    earlier = (*own, other, other)[:2]  # the first two steps leave unread what they lack
    _advance(
        block.indptr, block.split, block.other, block.direct_trust, step, other, *earlier, state, carry, ends
    )
    onward = [state, carry][: min(length - step, 2)]
    return [*onward, *(read(step // 2, Arrivals(*ends.swapaxes(0, 1))) if read else ())]


def walk(
    edges: Edges, start: Role, source: np.ndarray, hops: int, read: Reader, every_hop: bool = True
) -> list[tuple[State, ...]]:
    """What `read` keeps of the paths of 2k + 1 edges, for each hop k up to `hops` or only for the last.

    `source` has a row for each node of `start`, and weighs the paths from it in up to LANES columns.
    """
    padded = np.zeros((len(source), 1, LANES))
    padded[:, 0, : source.shape[1]] = source
    states: dict[Role, Sequence[State]] = {start: [padded], opposite(start): []}
    length, role, kept = 2 * hops + 1, start, []
    for step in range(1, length + 1):
        far, role = role, opposite(role)
        reading = step == length or (every_hop and step % 2 == 1)
        kernel = partial(_step, step, length, read if reading else None)
        results = edges.run(role, kernel, states[role], states[far][:1], keep=True)
        onward = min(length - step, 2)
        states[role] = results[:onward]
        if reading:
            kept.append(results[onward:])
    return kept


def _positive(hop: int, arrivals: Arrivals) -> tuple[np.ndarray]:
    return (arrivals.positive[:, 0],)


def requester_totals(edges: Edges, hops: int) -> np.ndarray:
    """Requesters x hops: the direct trust summed over all trustworthy paths from each, or 0 if there is none."""
    # A path reads the same backwards, so one walk from all workers gives every requester's total.
    kept = walk(edges, "worker", np.ones((len(edges.workers), 1)), hops, _positive)
    return np.column_stack([np.asarray(total) for (total,) in kept])
