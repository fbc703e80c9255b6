"""The exact sums over the paths that never turn straight back, in time linear in the edges.

The thesis estimates these sums by random walks. This recurrence counts the walks instead of listing them.
At each node, C[l] counts the walks of l trust edges that end there, and S[l] sums their direct trust. Each
sum below runs over the node's trust edges, with C' and S' taken at the far end, and K[0] = 0:

    K[l] = K[l-2] + sum dt (C'[l-1] - C[l-2])
    C[l] = C[l-2] + sum (C'[l-1] - C[l-2])                  (without the first term when l is 2)
    S[l] = S[l-2] + sum (S'[l-1] - S[l-2] - dt C[l-2]) + K[l] + K[l-2]

The terms in l - 2 take out the walks that turned back. At a hub they cancel nearly everything, so the state
is float64 and they are subtracted edge by edge, before a sum grows large.

>>> from trusttrace.analytics.kernels.edges import LocalEdges
>>> from trusttrace.analytics.trust.paths import worked_example
>>> sums = requester_sums(LocalEdges(worked_example()), requester=0, hops=1).of(5)
>>> sums.positive, sums.penalty, sums.total
(array([0., 6.]), array([0. , 2.5]), array([ 3., 12.]))
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.kernels.edges import Edges, State
from trusttrace.analytics.kernels.lanes import AHEAD, LANES, load, prefetch, store, where_above, zeros
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.analytics.trust.paths import PathSums
from trusttrace.options import Role

NOISE = 1e-14
"""If subtraction leaves less than this share of what it took away, that is rounding, and no path."""


@compiled
def _advance(indptr, split, far, value, step, remaining, other, state, carry, ends):  # type: ignore[no-untyped-def]
    """Take a block's `state` (rows x (C, S) x LANES) and `carry` (K) from `step - 2` to `step`.

    In step 1, `other` is the source, which has only C. `ends` gets the Arrivals, unless it is empty.
    """
    summed, last = other.shape[1] - 1, len(far) - 1
    for row in range(len(split)):
        old_c, old_s, old_k = zeros(), zeros(), zeros()
        if step > 1:
            old_c = load(state, (row, 0, 0))
        if step > 2:
            old_s = load(state, (row, 1, 0))
            old_k = load(carry, (row, 0, 0)) if step > 3 else old_s
        c, s, k = old_c if step > 2 else zeros(), old_s, old_k
        for edge in range(indptr[row], split[row]):
            prefetch(other, (far[min(edge + AHEAD, last)], 0, 0))
            prefetch(other, (far[min(edge + AHEAD, last)], summed, 0))
            arriving = load(other, (far[edge], 0, 0)) - old_c
            c += arriving
            k += value[edge] * arriving
            s += load(other, (far[edge], summed, 0)) - old_s - value[edge] * old_c
        c = where_above(c, NOISE * (split[row] - indptr[row]) * old_c, c)
        s = summed * s + k + old_k
        s = where_above(c, zeros(), where_above(s, zeros(), s))
        if remaining > 0:
            store(state, (row, 0, 0), c)
            store(state, (row, 1, 0), s)
        if remaining > 1 and step > 1:
            store(carry, (row, 0, 0), k)
        if len(ends):
            lead_in, closing = zeros(), zeros()
            for edge in range(split[row], indptr[row + 1]):
                prefetch(other, (far[min(edge + AHEAD, last)], 0, 0))
                prefetch(other, (far[min(edge + AHEAD, last)], summed, 0))
                lead_in += load(other, (far[edge], summed, 0))
                closing += (1 - value[edge]) * load(other, (far[edge], 0, 0))
            store(ends, (0, row, 0), s)
            store(ends, (1, row, 0), summed * lead_in + closing)
            store(ends, (2, row, 0), summed * lead_in)


class Arrivals(NamedTuple):
    """Sums of direct trust over the paths that end at each of a block's rows. Each is rows x LANES."""

    positive: np.ndarray  # the trustworthy paths
    penalty: np.ndarray  # the untrustworthy paths, whose last edge counts 1 - dt
    lead_in: np.ndarray  # the same without their last edges


Recorder = Callable[..., None]
"""`record(hop, arrivals, *results)` writes what it wants of a block's arrivals into its rows of `results`."""


def _step(step: int, remaining: int, record: Recorder | None, block: Block, *states: np.ndarray) -> None:
    state, carry, *results, other = states
    ends = np.empty((3 if record else 0, len(block), LANES))
    edges = block.indptr, block.split, block.other, block.direct_trust
    _advance(*edges, step, remaining, other, state, carry, ends)
    if record:
        record(step // 2, Arrivals(*ends), *results)


def _start(block: Block, state: np.ndarray, carry: np.ndarray, source: np.ndarray) -> None:
    """The carry is free until step 2. Step 1 reads the source from it, at half the width of the state."""
    carry[:, 0, source.shape[1] :] = 0
    carry[:, 0, : source.shape[1]] = source
    state[:, 0] = carry[:, 0]


def _record_total(hop: int, arrivals: Arrivals, totals: np.ndarray) -> None:
    totals[:, hop] = arrivals.positive[:, 0]


class Paths:
    """Walks over one network, which take turns with the same memory."""

    def __init__(self, edges: Edges) -> None:
        self._edges = edges
        self._states = {
            role: (edges.blank(role, (2, LANES)), edges.blank(role, (1, LANES)))
            for role in ("requester", "worker")
        }

    def walk(
        self, role: Role, source: np.ndarray, hops: Sequence[int], record: Recorder, results: Sequence[State]
    ) -> tuple[State, ...]:
        """Record the paths of 2k + 1 edges, for each k in `hops`, and return `results`.

        `source` has a row for each node of `role`, and weighs the paths from it in up to LANES columns.
        """
        edges, length = self._edges, 2 * max(hops) + 1
        state, other, _ = edges.update(role, _start, [*self._states[role], source])
        self._states[role] = state, other
        for step in range(1, length + 1):
            role = opposite(role)
            wanted = step % 2 == 1 and step // 2 in hops
            kernel = partial(_step, step, length - step, record if wanted else None)
            own = [*self._states[role], *(results if wanted else ())]
            other, carry, *recorded = edges.update(role, kernel, own, [other])
            self._states[role], results = (other, carry), recorded or results
        return tuple(results)

    def totals(self, hops: int) -> np.ndarray:
        """Requesters x hops: the direct trust summed over all trustworthy paths from each, or 0."""
        # A path reads the same backwards, so one walk from all workers gives every requester's total.
        everyone, totals = np.ones((len(self._edges.workers), 1)), self._edges.blank("requester", (hops + 1,))
        return np.asarray(self.walk("worker", everyone, range(hops + 1), _record_total, [totals])[0])


def _record_all(hop: int, arrivals: Arrivals, sums: np.ndarray) -> None:
    sums[:, :, hop] = np.column_stack([values[:, 0] for values in arrivals])


def requester_sums(edges: Edges, requester: int, hops: int) -> PathSums:
    """The sums over the paths from one requester, given by number, as workers x hops."""
    source = np.zeros((len(edges.requesters), 1))
    source[requester] = 1
    blank = edges.blank("worker", (len(Arrivals._fields), hops + 1))
    sums = np.asarray(Paths(edges).walk("requester", source, range(hops + 1), _record_all, [blank])[0])
    arrived = Arrivals(*sums.swapaxes(0, 1))
    return PathSums(**arrived._asdict(), total=arrived.positive.sum(axis=0))
