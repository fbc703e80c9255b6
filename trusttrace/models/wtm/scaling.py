"""CLnet-6's first layer: WTMs as numbers that a network can learn from, shaped workers x groups x channels.

The thesis scales all traces by one range (5.2.2.3):

    (trace + mean - min) / (max + mean - min)

But traces are heavy-tailed, so that leaves nearly every worker with the same matrix. By default each hop's positive
part and penalty give two channels: their logarithm, and the group's share of what the worker gets at that hop.
"""

from collections.abc import Callable

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.trust.bands import BANDS
from trusttrace.analytics.trust.wtm import TrustMatrices

Rows = slice | np.ndarray

FAINT = 0.02
"""Below this share of an average worker's trace, the logarithm levels off."""
LOG_SPAN, SHARE_SPAN = 3, 2
"""These bring both kinds of channel to about 0..2."""


def scaler(
    matrices: TrustMatrices, graph_workers: int, published: bool = False
) -> Callable[[Rows], np.ndarray]:
    """A function that gives these rows of `matrices`, scaled. All of a large graph's would fill the memory.

    >>> import pandas as pd
    >>> from trusttrace.analytics.trust.wtm import Layout
    >>> traces = np.array([[[0.0, 0.5]], [[-0.25, 0.75]]], np.float32)
    >>> two = TrustMatrices(Layout(hops=0, random_groups=2), pd.Index(["a", "b"]), traces)
    >>> scaler(two, 2, published=True)(slice(None))[..., 0]
    array([[0.4, 0.8],
           [0.2, 1. ]], dtype=float32)
    """
    if published:
        traces = np.subtract(*matrices.parts().transpose(2, 0, 3, 1))
        shift = traces.mean() - traces.min()
        span = traces.max() + shift
        return lambda rows: ratio(traces[rows] + shift, span)

    def scaled(rows: Rows) -> np.ndarray:
        # A group's positive traces add up to 1 over the workers, so this keeps a cell's size as the graph grows.
        parts = matrices.parts(rows) * np.float32(graph_workers)
        # Each ranking's bands share out all the requesters once.
        rankings = parts.reshape(*parts.shape[:3], -1, matrices.layout.random_groups or BANDS)
        shares = ratio(rankings, rankings.sum(axis=(2, 4), keepdims=True)).reshape(parts.shape)
        channels = np.concatenate([np.log1p(parts / FAINT) / LOG_SPAN, np.sqrt(shares) * SHARE_SPAN], axis=2)
        return np.ascontiguousarray(channels.reshape(len(parts), -1, parts.shape[3]).swapaxes(1, 2))

    return scaled
