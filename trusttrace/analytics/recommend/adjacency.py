"""Adjacency lists of requester-worker pairs, in a form that compiled loops can walk."""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled


def float_fields(*names: str) -> np.dtype:
    """The type of a row of named numbers. Compiled loops and boosted trees can share an array of them."""
    return np.dtype([(name, np.float32) for name in names])


EDGE = float_fields(
    "margin",  # direct trust less the threshold: negative for a rejection
    "residual",  # direct trust less what the biases predict
    "time",  # from 0 (the oldest pair) to 1 (the newest)
)


class Adjacency(NamedTuple):
    """Node i has the entries from `starts[i]` up to `starts[i + 1]`."""

    starts: np.ndarray
    other: np.ndarray  # the node at the far end
    edges: np.ndarray  # of type EDGE

    @classmethod
    def of(cls, node: np.ndarray, nodes: int, other: np.ndarray, edges: np.ndarray) -> "Adjacency":
        order = np.argsort(node, kind="stable")
        starts = np.append(0, np.bincount(node, minlength=nodes).cumsum())
        return cls(starts, other[order].astype(np.int32), edges.take(order))


@compiled
def sample(lists: Adjacency, node: int, most: int) -> range:
    """The places of a node's entries, evenly thinned to `most`, so that a hub costs no more than that."""
    first, end = lists.starts[node], lists.starts[node + 1]
    return range(first, end, 1 + max(end - first - 1, 0) // most)
