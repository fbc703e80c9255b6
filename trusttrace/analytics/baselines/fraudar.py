"""Fraudar: a ring is a dense block of approvals, and approving popular workers as camouflage doesn't hide it.

    density(block) = the summed weight of its trust edges / its nodes
    weight(edge)   = 1 / log(the worker's approvers + 5)

The node with the least weight is peeled off again and again, and the densest block on the way is kept. It is at
least half as dense as the densest there is. Its edges are then taken out, and the search starts again.

Source: Hooi, Song, Beutel, Shah, Shin and Faloutsos, "FRAUDAR: Bounding Graph Fraud in the Face of Camouflage",
KDD 2016.

>>> from trusttrace.analytics.trust.paths import worked_example
>>> network = worked_example()
>>> network.requesters[next(dense_blocks(network)).members["requester"]].tolist()
['r1', 'r2', 'r4']
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.network.bipartite import Network
from trusttrace.options import Role

BLOCKS = 5


class DenseBlock(NamedTuple):
    members: dict[Role, np.ndarray]  # a mask over each side
    density: float


@compiled
def _peel(indptr, other, weight, load):  # type: ignore[no-untyped-def]
    """The densest block's mask and density. `load` is each node's summed weight, and is used up."""
    count, total = len(load), load.sum() / 2
    # A tournament tree: entry i holds the lighter of entries 2i and 2i + 1, and the nodes are the leaves.
    lightest = np.arange(-count, count)

    def replay(entry):  # type: ignore[no-untyped-def]
        left, right = lightest[2 * entry], lightest[2 * entry + 1]
        lightest[entry] = left if (load[left], left) < (load[right], right) else right

    for entry in range(count - 1, 0, -1):
        replay(entry)
    turn, best, best_turn = np.empty(count, np.int64), 0.0, 0
    for peeled in range(count):
        if total / (count - peeled) > best:
            best, best_turn = total / (count - peeled), peeled
        node = lightest[1]
        turn[node], total, load[node] = peeled, total - load[node], np.inf
        entry = node + count
        while entry := entry // 2:
            replay(entry)
        for edge in range(indptr[node], indptr[node + 1]):
            neighbour = other[edge]
            load[neighbour] -= weight[edge]
            entry = neighbour + count
            # A node that gets lighter rises only as far as it wins.
            while load[neighbour] < np.inf and (entry := entry // 2):
                replay(entry)
                if lightest[entry] != neighbour:
                    break
    return turn >= best_turn, best


def dense_blocks(network: Network, blocks: int = BLOCKS) -> Iterator[DenseBlock]:
    """The blocks in the order found. A node can be in several."""
    workers, nodes = len(network.workers), len(network.workers) + len(network.requesters)
    worker, requester = network.worker[network.trusted], network.requester[network.trusted] + workers
    for _ in range(blocks):
        if not len(worker):
            return
        weight = 1 / np.log(np.bincount(worker)[worker] + 5)
        half = sparse.csr_array((weight, (worker, requester)), (nodes, nodes))
        graph = (half + half.T).tocsr()
        inside, density = _peel(graph.indptr, graph.indices, graph.data, graph.sum(axis=1))
        yield DenseBlock({"worker": inside[:workers], "requester": inside[workers:]}, density)
        left = ~(inside[worker] & inside[requester])
        worker, requester = worker[left], requester[left]


def fraudar(network: Network) -> dict[Role, np.ndarray]:
    """Each node's suspicion: the density of the densest block that holds it, or 0."""
    suspicion: dict[Role, np.ndarray] = {
        "worker": np.zeros(len(network.workers)),
        "requester": np.zeros(len(network.requesters)),
    }
    for block in dense_blocks(network):
        suspicion = {
            role: np.maximum(suspicion[role], block.density * block.members[role]) for role in suspicion
        }
    return suspicion
