"""Communities in the graph of approvals, from fine to coarse, by the Louvain method.

Each node in turn joins the community that raises modularity most, and then each community becomes one node of a
smaller graph. Modularity is Barber's, for two-sided graphs: a node gains, by joining a community,

    approvals between them - resolution * (its given * their received + its received * their given) / all approvals

Sources: Blondel, Guillaume, Lambiotte and Lefebvre, "Fast unfolding of communities in large networks" (2008), and
Barber, "Modularity and community detection in bipartite networks" (2007).
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from trusttrace.analytics.kernels.compiled import compiled

RESOLUTIONS = (6, 2, 1, 1)
"""One for each level. A high one first keeps a small ring from being swallowed before it is whole."""
MOST_SWEEPS = 8
SETTLED = 0.01
"""A level is done once a sweep moves fewer than this share of the nodes."""


def communities(approvals: sparse.csr_array) -> Iterator[np.ndarray]:
    """Each worker's community at each level. `approvals` is requesters x workers.

    Nodes are visited in an order that follows from the graph, so renaming the ids changes nothing.

    >>> two_teams = sparse.csr_array(np.kron(np.eye(2), np.ones((2, 3))))
    >>> *_, coarsest = communities(two_teams)
    >>> coarsest.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    requesters, whole = approvals.shape[0], approvals.sum(dtype=float)
    node = _ranks(approvals)
    edges = approvals.tocoo()
    giver, receiver, weight, nodes = node[edges.row], node[requesters + edges.col], edges.data, len(node)
    given, received = (np.bincount(ends, weight, nodes) for ends in (giver, receiver))
    for resolution in RESOLUTIONS if whole else ():
        graph = sparse.csr_array((weight, (giver, receiver)), (nodes, nodes))
        back = graph.T.tocsr()
        sides = (graph.indptr, graph.indices, graph.data), (back.indptr, back.indices, back.data)
        found, joined = np.unique(_moved(sides, given, received, resolution / whole), return_inverse=True)
        if len(found) == nodes:
            continue
        joined, nodes, edges = joined.astype(np.int32), len(found), graph.tocoo()
        between = joined[edges.row] != joined[edges.col]
        giver, receiver, weight = joined[edges.row[between]], joined[edges.col[between]], edges.data[between]
        given, received, node = np.bincount(joined, given), np.bincount(joined, received), joined[node]
        yield node[requesters:]


def _ranks(approvals: sparse.csr_array) -> np.ndarray:
    """Requesters and then workers, numbered by their approvals, then by their neighbours', and so on outward."""
    keys = [np.ones(sum(approvals.shape))]
    for step in range(5):
        # The last steps only break ties, so they scramble the keys, where rounding would lose small differences.
        passed = np.rint(8 * np.sqrt(keys[-1])) if step < 3 else np.rint(sum(keys)) ** 2 % 1021
        of_requesters, of_workers = np.split(passed, [approvals.shape[0]])
        keys.append(np.append(approvals @ of_workers, approvals.T @ of_requesters))
    rank = np.empty(len(keys[0]), np.int32)
    rank[np.lexsort(keys[:0:-1])] = np.arange(len(rank))
    return rank


@compiled
def _moved(sides, given, received, scale):  # type: ignore[no-untyped-def]
    """Each node's community. `sides` holds the CSR arrays of the approvals given, and of those received."""
    nodes = len(given)
    community, waiting = np.arange(nodes, dtype=np.int32), np.ones(nodes, np.bool_)
    their_given, their_received = given.copy(), received.copy()
    tie, near = np.zeros(nodes), np.empty(nodes, np.int32)
    for _ in range(MOST_SWEEPS):
        moves = 0
        for node in range(nodes):
            if not waiting[node]:
                continue
            waiting[node], count, own = False, 0, community[node]
            for starts, other, weight in sides:
                for edge in range(starts[node], starts[node + 1]):
                    option = community[other[edge]]
                    if tie[option] == 0:
                        near[count], count = option, count + 1
                    tie[option] += weight[edge]
            gives, receives = given[node], received[node]
            their_given[own] -= gives
            their_received[own] -= receives
            best, most = own, tie[own] - scale * (gives * their_received[own] + receives * their_given[own])
            for option in near[:count]:
                gain = tie[option] - scale * (gives * their_received[option] + receives * their_given[option])
                tie[option] = 0
                if gain > most:
                    best, most = option, gain
            their_given[best] += gives
            their_received[best] += receives
            if best != own:
                community[node], moves = best, moves + 1
                for starts, other, _ in sides:
                    for edge in range(starts[node], starts[node + 1]):
                        waiting[other[edge]] = True
        if moves <= SETTLED * nodes:
            break
    return community
