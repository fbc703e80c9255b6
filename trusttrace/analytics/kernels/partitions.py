"""What one machine of a cluster holds and does: a run of one side's nodes, with all their edges.

A partition sees the other side only through its halo: the nodes there that its edges touch, in the order of
their numbers. So no machine ever needs a whole side's state.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from trusttrace.analytics.kernels.blocks import PAIR_COLUMNS, Block
from trusttrace.analytics.kernels.coded import coded
from trusttrace.analytics.kernels.edges import Kernel, Rows, Writer, returning_nothing
from trusttrace.analytics.network.bipartite import Network, direct_trust, opposite
from trusttrace.options import Role

Pairs = dict[str, np.ndarray]
"""`requester`, `worker` and PAIR_COLUMNS, with the nodes numbered as in the whole network."""

NODE_COST = 5
"""A node's state takes about as much memory as this many transactions."""


def even_bounds(transactions: np.ndarray, count: int) -> list[int]:
    """Cut nodes with these numbers of transactions into at most `count` runs of like size."""
    cost = np.cumsum(transactions + NODE_COST)
    cuts = np.unique(np.searchsorted(cost, cost[-1:] * np.arange(1, count) / count)) if len(cost) else cost
    return [0, *cuts[cuts > 0].tolist(), len(cost)]


def pairs_of(share: Network, first_worker: int) -> Pairs:
    """The pairs of a network that has all the requesters, and the workers from `first_worker` on."""
    columns = {name: getattr(share, name) for name in ("requester", *PAIR_COLUMNS)}
    return columns | {"worker": share.worker + first_worker}


def of_requesters(pairs: Pairs, start: int, stop: int) -> Pairs:
    """From pairs sorted by requester."""
    rows = slice(*np.searchsorted(pairs["requester"], [start, stop]))
    return {name: column[rows] for name, column in pairs.items()}


def joined(pieces: Sequence[Pairs]) -> Pairs:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


class Partition:
    def __init__(self, role: Role, start: int, stop: int, threshold: float, pieces: Sequence[Pairs]) -> None:
        """Within each of its nodes, the joined `pieces` must be sorted by the other end."""
        pairs = joined(pieces)
        self._role, self._start = role, start
        self._halo, other = np.unique(pairs.pop(opposite(role)), return_inverse=True)
        trusted = direct_trust(pairs["approved"], pairs["decided"]) >= threshold
        row, self._pairs = pairs.pop(role) - start, {name: coded(column) for name, column in pairs.items()}
        self._rows = Rows(row, other, (stop - start, len(self._halo)), trusted, self._pairs)

    def __sizeof__(self) -> int:
        """Dask goes by this in placing and spilling. Blocks add 10 bytes to an edge and 8 to a node."""
        columns = sum(column.nbytes for column in self._pairs.values())
        return columns + 10 * len(self._pairs["decided"]) + 8 * self._rows.bounds[-1] + self._halo.nbytes

    def halo_within(self, start: int, stop: int) -> np.ndarray:
        """Which rows it needs of the other side's partition that has the nodes from `start` to `stop`."""
        first, end = np.searchsorted(self._halo, [start, stop])
        return self._halo[first:end] - start

    def run(
        self, kernel: Kernel, own: Sequence[np.ndarray], halo: Sequence[Sequence[np.ndarray]]
    ) -> tuple[np.ndarray, ...]:
        """`halo` has, for each partition of the other side, the needed rows of each state."""
        return self._rows.run(kernel, own, [np.concatenate(parts) for parts in zip(*halo, strict=True)], 1)

    def update(
        self, kernel: Writer, own: Sequence[np.ndarray], halo: Sequence[Sequence[np.ndarray]]
    ) -> tuple[np.ndarray, ...]:
        # After a failure, a task is run again on the same inputs.
        copies = tuple(state.copy() for state in own)
        self.run(returning_nothing(kernel), copies, halo)
        return copies

    def touching(self, own: np.ndarray, far: np.ndarray) -> Pairs:
        """The pairs at the marked nodes. `own` masks this partition's rows, and `far` the whole other side."""

        def chosen(block: Block, rows: np.ndarray) -> Pairs:
            near, other = block.spread(rows), self._halo[block.other]
            wanted = own[near] | far[other]
            ends = {self._role: near[wanted] + self._start, opposite(self._role): other[wanted]}
            return ends | {name: column[block.order[wanted]] for name, column in self._pairs.items()}

        spans = (np.arange(*span, dtype=np.int32) for span in pairwise(self._rows.bounds))
        return joined(list(map(chosen, self._rows.blocks, spans)))


def halo_rows(rows: np.ndarray, states: Sequence[np.ndarray]) -> list[np.ndarray]:
    return [state.take(rows, axis=0) for state in states]
