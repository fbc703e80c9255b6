"""A block's sparse product with a wide float32 state, which is most of the work behind the model's inputs.

SciPy's product waits for each far row in turn, and fetches those of weight 0 too. This one asks for them ahead,
skips the zeros, and sums in float64.
"""

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.kernels.lanes import AHEAD, LANES, load, prefetch, store, zeros


@compiled
def wide_product(indptr, far, weight, other, result):  # type: ignore[no-untyped-def]
    """Fill `result`. `other` is C-contiguous and at least LANES wide."""
    live, ends, count = np.empty(len(far) + 1, np.int32), np.empty(len(result), np.int32), 0
    for row in range(len(result)):
        for edge in range(indptr[row], indptr[row + 1]):
            live[count] = edge
            count += weight[edge] != 0
        ends[row] = count

    # Columns go LANES at a time, and the last lot overlaps the one before it.
    width = other.shape[1]
    lots, first = -(-width // LANES), 0
    sums = np.empty((lots, LANES))
    for row in range(len(result)):
        for lot in range(lots):
            store(sums, (lot, 0), zeros())
        for place in range(first, ends[row]):
            edge, soon = live[place], far[live[min(place + AHEAD, count - 1)]]
            for lot in range(lots):
                column = min(lot * LANES, width - LANES)
                prefetch(other, (soon, column))
                store(sums, (lot, 0), load(sums, (lot, 0)) + weight[edge] * load(other, (far[edge], column)))
            prefetch(other, (soon, width - 1))
        for lot in range(lots):
            store(result, (row, min(lot * LANES, width - LANES)), load(sums, (lot, 0)))
        first = ends[row]
