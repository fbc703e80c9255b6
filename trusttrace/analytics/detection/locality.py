"""How closed the circle around each node is, with no anchors.

Each worker gets a vector of random signs over the root of its degree, and each step replaces a node's vector
by the mean over its trust edges. After k steps

    |vector|^2 = sum over workers of P(the walk ends there)^2 / degree = 1 / (edges within its reach)

and two nodes whose walks end in the same places have like vectors. Comparing pair by pair would be quadratic
at hubs. The signs come from a hash of the worker's id, so they stay the same as the network grows.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges, State
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.analytics.trust.tallies import Tallies
from trusttrace.options import Role

DIMENSIONS = 48
ROUNDS = 3


class Locality(NamedTuple):
    volume: dict[Role, np.ndarray]  # nodes x rounds: the log of the edges within a walk's reach
    overlap: np.ndarray  # for each worker: how far its approvers approve the same other workers, as a cosine
    kinship: np.ndarray  # for each worker: how near its rejecters are to its approvers, as a cosine


def id_hashes(ids: pd.Index) -> np.ndarray:
    return pd.util.hash_array(ids.to_numpy(object), categorize=False)


def _signs(hashes: np.ndarray, degree: np.ndarray) -> tuple[np.ndarray]:
    bits = np.unpackbits(hashes.astype("<u8").view(np.uint8).reshape(-1, 8), axis=1, count=DIMENSIONS)
    size = (DIMENSIONS * np.maximum(degree, 1)) ** -0.5
    return ((2 * bits.astype(np.float32) - 1) * size.astype(np.float32)[:, None],)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def _mean(block: Block, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = block.product(block.trusted, vectors)
    mean /= np.maximum(block.split - block.indptr[:-1], 1).astype(np.float32)[:, None]
    return mean, _dot(mean, mean)


def _kinship(block: Block, own: np.ndarray, requesters: np.ndarray, square: np.ndarray) -> tuple[np.ndarray]:
    rejecters = block.product(block.distrusted * ratio(np.ones(1), np.sqrt(square[block.other])), requesters)
    return (ratio(_dot(own, rejecters), np.sqrt(_dot(own, own) * _dot(rejecters, rejecters))),)


def _overlap(edges: Edges, tallies: Tallies, requester_square: np.ndarray, square: np.ndarray) -> np.ndarray:
    """The mean cosine between two of a worker's approvers, less what they share through the worker itself."""
    degree = tallies["worker"].trusted
    step = ratio(np.ones(1), tallies["requester"].trusted)
    parts = np.column_stack([np.sqrt(requester_square), requester_square, step, step**2])
    lengths, squares, steps, squared_steps = edges.sum("worker", "trusted", parts).T
    shared = degree**2 * square - squares - ratio(steps**2 - squared_steps, degree)
    return np.clip(ratio(shared, (lengths**2 - squares) * (degree > 1)), -1, 1)


def locality(edges: Edges, tallies: Tallies) -> Locality:
    hashes = id_hashes(edges.workers)
    signs = edges.map_rows("worker", _signs, [hashes, tallies["worker"].trusted], keep=True)
    vectors: dict[Role, State] = {"worker": signs[0]}
    del signs
    squares: dict[Role, list[np.ndarray]] = {"worker": [], "requester": []}
    role: Role = "worker"
    for _ in range(2 * ROUNDS):
        role = opposite(role)
        vectors[role], square = edges.run(role, _mean, other=[vectors[opposite(role)]], keep=True)
        squares[role].append(np.asarray(square))
    far = [vectors["requester"], squares["requester"][-1]]
    return Locality(
        {side: np.log(ratio(np.ones(1), np.column_stack(each), 1)) for side, each in squares.items()},
        _overlap(edges, tallies, squares["requester"][0], squares["worker"][0]),
        edges.run("worker", _kinship, [vectors["worker"]], far)[0],
    )
