"""A block of CSR rows: a run of one side's nodes with all their edges. It is all that a kernel sees."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from trusttrace.analytics.kernels.coded import Column, coded
from trusttrace.analytics.network.bipartite import OPTIONAL_OF_PAIRS, direct_trust

PAIR_COLUMNS = ("approved", "decided", "favourable", "pay", "first_time", "last_time", *OPTIONAL_OF_PAIRS)


def _pair_column(name: str) -> property:
    return property(lambda block: block.pairs[name][block.order])


@dataclass(frozen=True, eq=False)
class Block:
    """Row `i` has the edges `indptr[i]:indptr[i + 1]`: trust edges up to `split[i]`, then distrust edges.

    Each of the two runs is sorted by the other end's id, so a sum along a row is the same wherever it is made.
    """

    indptr: np.ndarray
    split: np.ndarray
    other: np.ndarray  # each edge's other end, as a row of the other side's state. Not a node's number
    others: int  # how many rows that state has
    pairs: Mapping[str, Column]  # PAIR_COLUMNS, in any order
    order: np.ndarray  # each edge's place in `pairs`

    # One entry for each edge, as in Network. These are gathered at each use, so take one once in a kernel.
    approved = _pair_column("approved")
    decided = _pair_column("decided")
    favourable = _pair_column("favourable")
    pay = _pair_column("pay")
    first_time = _pair_column("first_time")
    last_time = _pair_column("last_time")
    seconds = _pair_column("seconds")
    delay = _pair_column("delay")
    refunded = _pair_column("refunded")
    rated = _pair_column("rated")
    rating = _pair_column("rating")
    sketch = _pair_column("sketch")

    def __len__(self) -> int:
        return len(self.split)

    @cached_property
    def _direct_trust(self) -> Column:
        return coded(direct_trust(self.approved, self.decided))

    @property
    def direct_trust(self) -> np.ndarray:
        return np.asarray(self._direct_trust)

    @cached_property
    def trusted(self) -> np.ndarray:
        return np.arange(len(self.other)) < self.spread(self.split)

    @property
    def distrusted(self) -> np.ndarray:
        return ~self.trusted

    @property
    def degree(self) -> np.ndarray:
        return np.diff(self.indptr)

    def spread(self, own: np.ndarray) -> np.ndarray:
        """Each row's value, repeated for each of its edges."""
        return np.repeat(own, self.degree, axis=0)

    def reduce(self, operation: np.ufunc, per_edge: np.ndarray, empty: float) -> np.ndarray:
        """Combine the values of each row's edges, as with `np.fmax`. A row with no edge gets `empty`."""
        result = np.full((len(self), *per_edge.shape[1:]), empty, float)
        filled = np.flatnonzero(self.degree)
        result[filled] = operation.reduceat(per_edge, self.indptr[filled], axis=0, dtype=float)
        return result

    def sum(self, per_edge: np.ndarray) -> np.ndarray:
        """The sum over each row's edges."""
        return self.reduce(np.add, per_edge, 0.0)

    def product(self, weight: np.ndarray, other: np.ndarray) -> np.ndarray:
        """For each row, the sum over its edges of `weight` times the other end's state (one or more columns)."""
        data = weight.astype(np.result_type(other.dtype, np.float32), copy=False)
        if other.dtype == np.float32 and other.ndim == 2:
            from trusttrace.analytics.kernels.products import (
                LANES,
                wide_product,  # numba is slow to import
            )

            if other.shape[1] >= LANES:
                result = np.empty((len(self), other.shape[1]), np.float32)
                data, other = np.ascontiguousarray(data), np.ascontiguousarray(other)
                wide_product(self.indptr, self.other, data, other, result)
                return result
        return sparse.csr_array((data, self.other, self.indptr), shape=(len(self), self.others)) @ other


Weight = str | Callable[[Block], np.ndarray] | None
"""A value for each edge: the name of one of a block's arrays, a function of the block, or None for ones."""


def neighbour_sum(weight: Weight, block: Block, other: np.ndarray | None = None) -> tuple[np.ndarray]:
    if weight is None:
        per_edge = np.ones(len(block.other))
    else:
        per_edge = getattr(block, weight) if isinstance(weight, str) else weight(block)
    return (block.sum(per_edge) if other is None else block.product(per_edge, other),)


def arrange(row: np.ndarray, trusted: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`indptr`, `split` and `order` for pairs whose rows are `row`. Pairs of one run keep their order."""
    count = len(row)
    # Transposing a matrix with one entry a row is a counting sort, several times as fast as argsort.
    slots = sparse.csr_array(
        (np.ones(count, bool), 2 * row + ~trusted, np.arange(count + 1, dtype=np.int32)),
        shape=(count, 2 * rows),
    ).tocsc()
    starts = slots.indptr.astype(np.int32, copy=False)
    return starts[::2].copy(), starts[1::2].copy(), slots.indices
