"""The one interface through which whole-graph formulas touch edges, and its version for one machine.

    result[node] = kernel(the node's edges, the node's state, the state at those edges' other ends)

Threads run the blocks here. On a cluster Dask runs the same kernels on the same rows, so a kernel must be a pure
function that can be pickled, and a row's result must not depend on which other rows share its block.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike

from trusttrace.analytics.arithmetic import ranges
from trusttrace.analytics.kernels.blocks import PAIR_COLUMNS, Block, Weight, arrange, neighbour_sum
from trusttrace.analytics.kernels.coded import Column, coded
from trusttrace.analytics.kernels.decisions import Decisions, account_of
from trusttrace.analytics.network.bipartite import ROLES, Network, opposite
from trusttrace.analytics.pieces import cut_groups, join_rows
from trusttrace.machine import thread_count
from trusttrace.options import Role


class Kept(Protocol):
    """A state from `blank` or `update`, which stays where it is computed. `np.asarray` fetches it."""

    def __array__(self) -> np.ndarray: ...


State = np.ndarray | Kept
"""A row for each node of one side."""

Arrays = tuple[np.ndarray, ...]
Kernel = Callable[..., Sequence[np.ndarray]]
Writer = Callable[..., None]
Found = TypeVar("Found")

BLOCK_SIZE = 1 << 17
"""Edges in a block, with a row counting as ROW_COST edges: a kernel's temporary arrays then stay in the cache."""
ROW_COST = 16
CHUNK_ROWS = 4096
CACHE_LINE = 64


class Edges(ABC):
    """A network's edges, wherever they are. Nodes are numbered by their place in `requesters` and `workers`."""

    def __init__(self, network: Network) -> None:
        self.requesters, self.workers = network.requesters, network.workers
        self.threshold, self.same_ids = network.threshold, network.same_ids
        self.requester_transactions = network.requester_transactions
        self.worker_transactions = network.worker_transactions

    def ids(self, role: Role) -> pd.Index:
        return self.requesters if role == "requester" else self.workers

    def transactions(self, role: Role) -> np.ndarray:
        return self.requester_transactions if role == "requester" else self.worker_transactions

    @abstractmethod
    def run(
        self, role: Role, kernel: Kernel, own: Sequence[State] = (), other: Sequence[State] = ()
    ) -> Arrays:
        """Call `kernel(block, *own, *other)` on every block of `role`'s rows, and join the arrays that it returns.

        The kernel gets its own rows of each `own`, and indexes each `other` by `block.other`.
        """

    @abstractmethod
    def map_rows(self, role: Role, function: Kernel, own: Sequence[State]) -> Arrays:
        """Call `function(*own)` on chunks of at most CHUNK_ROWS rows, and join the arrays that it returns."""

    @abstractmethod
    def around(self, workers: ArrayLike = (), requesters: ArrayLike = ()) -> Network:
        """The pairs that touch any of these numbered nodes. Every node keeps its number."""

    @abstractmethod
    def search(self, function: Callable[[Decisions], Found]) -> Found:
        """Call `function` on every pair at once, in the order of their codes. On a cluster, one machine does.

        It is for the searches that can't be cut into independent rows.
        """

    @abstractmethod
    def blank(self, role: Role, shape: tuple[int, ...], dtype: DTypeLike = float) -> State:
        """A state of zeros, with this shape for each node, to be filled by `update`."""

    @abstractmethod
    def update(
        self, role: Role, kernel: Writer, own: Sequence[State], other: Sequence[State] = ()
    ) -> tuple[State, ...]:
        """As `run`, for a kernel that writes into its own rows. Use only the returned states afterwards.

        Fresh memory costs as much as a pass over the edges, so long recurrences go this way.
        """

    def sum(self, role: Role, weight: Weight = None, other: State | None = None) -> np.ndarray:
        """For each node, the sum over its edges of `weight`, times `other` at the far end if that is given.

        `sum("worker")` counts requesters; `sum("worker", "direct_trust", credibility)` weighs their votes.
        """
        states = () if other is None else (other,)
        return self.run(role, partial(neighbour_sum, weight), other=states)[0]

    def pairs_of(self, role: Role, accounts: np.ndarray) -> tuple[np.ndarray, Decisions]:
        """All the pairs of these accounts, one account after another, and for each its position in `accounts`."""
        pairs = Decisions.of(vars(self.around(**{f"{role}s": accounts})))
        order = np.argsort(getattr(pairs, role), kind="stable")
        first, stop = (
            np.searchsorted(getattr(pairs, role)[order], accounts, side) for side in ("left", "right")
        )
        row, places = ranges(first, stop)
        return row, pairs.at(order[places])

    def pairs_at(self, codes: np.ndarray) -> Decisions:
        pairs = Decisions.of(vars(self.around(account_of(codes, "worker"))))
        return pairs.at(pairs.places(codes))


def returning_nothing(writer: Writer) -> Callable[..., tuple[np.ndarray, ...]]:
    """A kernel that writes in place, as one that `run` takes."""

    def kernel(*arguments: object) -> tuple[np.ndarray, ...]:
        writer(*arguments)
        return ()

    return kernel


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line, so that fetching a row fetches no line more than it must."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


def map_chunks(function: Kernel, own: Sequence[np.ndarray], threads: int) -> tuple[np.ndarray, ...]:
    rows = len(own[0])
    bounds = [0, *range(CHUNK_ROWS, rows, CHUNK_ROWS), rows]
    return join_rows(lambda i: function(*(s[bounds[i] : bounds[i + 1]] for s in own)), bounds, threads)


class Rows:
    """Consecutive nodes of one side, cut into blocks. Pairs must come sorted by the other end within each row."""

    def __init__(
        self,
        row: np.ndarray,
        other: np.ndarray,
        shape: tuple[int, int],
        trusted: np.ndarray,
        pairs: Mapping[str, Column],
    ) -> None:
        rows, others = shape
        indptr, split, order = arrange(row, trusted, rows)
        self.bounds = cut_groups(indptr + ROW_COST * np.arange(rows + 1), BLOCK_SIZE)
        self.blocks = []
        for start, stop in pairwise(self.bounds):
            first = indptr[start]
            places = order[first : indptr[stop]]
            self.blocks.append(
                Block(
                    indptr[start : stop + 1] - first,
                    split[start:stop] - first,
                    other[places].astype(np.int32, copy=False),
                    others,
                    pairs,
                    places,
                )
            )

    def run(
        self, kernel: Kernel, own: Sequence[np.ndarray], other: Sequence[np.ndarray], threads: int
    ) -> tuple[np.ndarray, ...]:
        other = [np.ascontiguousarray(state) for state in other]

        def compute(i: int) -> Sequence[np.ndarray]:
            rows = slice(self.bounds[i], self.bounds[i + 1])
            return kernel(self.blocks[i], *(state[rows] for state in own), *other)

        return join_rows(compute, self.bounds, threads)


class LocalEdges(Edges):
    """The edges of a network in this process's memory."""

    def __init__(self, network: Network, threads: int | None = None) -> None:
        super().__init__(network)
        self._ends = {"requester": network.requester, "worker": network.worker}
        self._columns = {name: coded(getattr(network, name)) for name in PAIR_COLUMNS}
        self._trusted = network.trusted
        self._threads = threads or thread_count()
        self._sides: dict[Role, Rows] = {}

    def _side(self, role: Role) -> Rows:
        if role not in self._sides:
            far = opposite(role)
            shape = len(self.ids(role)), len(self.ids(far))
            self._sides[role] = Rows(self._ends[role], self._ends[far], shape, self._trusted, self._columns)
        return self._sides[role]

    def run(
        self,
        role: Role,
        kernel: Kernel,
        own: Sequence[State] = (),
        other: Sequence[State] = (),
    ) -> Arrays:
        return self._side(role).run(kernel, _arrays(own), _arrays(other), self._threads)

    def map_rows(self, role: Role, function: Kernel, own: Sequence[State]) -> Arrays:
        return map_chunks(function, _arrays(own), self._threads)

    @cached_property
    def _decisions(self) -> Decisions:
        return Decisions.of({**self._ends, **self._columns})

    def search(self, function: Callable[[Decisions], Found]) -> Found:
        return function(self._decisions)

    def blank(self, role: Role, shape: tuple[int, ...], dtype: DTypeLike = float) -> State:
        return aligned_zeros((len(self.ids(role)), *shape), dtype)

    def update(
        self, role: Role, kernel: Writer, own: Sequence[State], other: Sequence[State] = ()
    ) -> tuple[State, ...]:
        self.run(role, returning_nothing(kernel), own, other)
        return tuple(own)

    def around(self, workers: ArrayLike = (), requesters: ArrayLike = ()) -> Network:
        touched = np.zeros(len(self._trusted), bool)
        for role, nodes in zip(ROLES, (workers, requesters), strict=True):
            if np.size(nodes):
                touched |= marked(nodes, len(self.ids(role)))[self._ends[role]]
        places = np.flatnonzero(touched)
        columns = {name: column[places] for name, column in {**self._ends, **self._columns}.items()}
        return network_of(self, columns)


def _arrays(states: Sequence[State]) -> list[np.ndarray]:
    return [np.asarray(state) for state in states]


def marked(nodes: ArrayLike, count: int) -> np.ndarray:
    """A mask of these nodes, given by number or as a mask."""
    chosen = np.asarray(nodes)
    mask = np.zeros(count, bool)
    mask[chosen if chosen.dtype == bool else chosen.astype(np.intp)] = True
    return mask


def network_of(edges: Edges, pairs: dict[str, np.ndarray]) -> Network:
    """The network with all the nodes of `edges` and only these pairs."""
    return Network(
        edges.requesters,
        edges.workers,
        edges.threshold,
        edges.same_ids,
        requester_transactions=edges.requester_transactions,
        worker_transactions=edges.worker_transactions,
        **pairs,
    )
