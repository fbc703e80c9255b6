"""Communities in the graph of approvals, from fine to coarse, by the Louvain method.

Each node in turn joins the community that raises modularity most, and then each community becomes one node of a
smaller graph. Modularity is Barber's, for two-sided graphs: a node gains, by joining a community,

    approvals between them - resolution * (its given * their received + its received * their given) / all approvals

Sources: Blondel, Guillaume, Lambiotte and Lefebvre, "Fast unfolding of communities in large networks" (2008), and
Barber, "Modularity and community detection in bipartite networks" (2007).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from trusttrace.analytics.kernels.compiled import compiled

RESOLUTIONS = (6, 2, 1, 1)
"""One for each level. A high one first keeps a small ring from being swallowed before it is whole."""
MOST_SWEEPS = 8
SETTLED = 0.01
"""A level is done once a sweep moves fewer than this share of the nodes."""

# Side by side, since a move reads all three of a community. `tie` is its approvals with the node that is moving.
_COMMUNITY = np.dtype([("tie", float), ("given", float), ("received", float)])


class _Lists(NamedTuple):
    """CSR arrays. They are unsigned, which spares numba a test for a negative index at every step."""

    starts: np.ndarray
    other: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, graph: sparse.csr_array) -> "_Lists":
        starts, other = (
            part.astype(np.int32, copy=False).view(np.uint32) for part in (graph.indptr, graph.indices)
        )
        return cls(starts, other, graph.data)


def communities(
    approvals: sparse.csr_array, resolutions: Sequence[float] = RESOLUTIONS
) -> Iterator[np.ndarray]:
    """Each worker's community at each level. `approvals` is requesters x workers.

    Nodes are visited in an order that follows from the graph, so renaming the ids changes nothing.

    >>> two_teams = sparse.csr_array(np.kron(np.eye(2), np.ones((2, 3))))
    >>> *_, coarsest = communities(two_teams)
    >>> coarsest.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    (requesters, workers), exact = approvals.shape, approvals.astype(float)
    given = np.append(exact @ np.ones(workers), np.zeros(workers))
    received = np.append(np.zeros(requesters), exact.T @ np.ones(requesters))
    starts = np.pad(approvals.indptr, (0, workers), "edge")
    graph = sparse.csr_array((approvals.data, requesters + approvals.indices, starts), (len(given),) * 2)
    joined = _ranks(exact)  # at first each node is a community of its own
    of_workers, whole = joined[requesters:], given.sum()
    for resolution in resolutions if whole else ():
        given, received = np.bincount(joined, given), np.bincount(joined, received)
        # Transposing sorts each node's edges, whose order breaks ties.
        back = _contracted(graph, joined).T.tocsr()
        graph = back.T.tocsr()
        community = _moved(_Lists.of(graph), _Lists.of(back), given, received, resolution / whole)
        remains = np.bincount(community, minlength=len(given)) > 0
        joined = (remains.cumsum(dtype=np.uint32) - 1)[community]
        if not remains.all():
            yield (of_workers := joined[of_workers].astype(np.int32))


def _ranks(approvals: sparse.csr_array) -> np.ndarray:
    """Requesters and then workers, numbered by their approvals, then by their neighbours', and so on outward."""
    keys = [np.ones(sum(approvals.shape))]
    for step in range(5):
        # The last steps only break ties, so they scramble the keys, where rounding would lose small differences.
        passed = np.rint(8 * np.sqrt(keys[-1])) if step < 3 else np.rint(sum(keys)) ** 2 % 1021
        of_requesters, of_workers = np.split(passed, [approvals.shape[0]])
        keys.append(np.append(approvals @ of_workers, approvals.T @ of_requesters))
    table = pa.record_batch({str(step): key for step, key in enumerate(keys[1:])})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    rank = np.empty(len(order), np.uint32)
    rank[order] = np.arange(len(rank))
    return rank


def _contracted(graph: sparse.csr_array, community: np.ndarray) -> sparse.csr_array:
    """A node for each community, with the approvals between them."""
    members = sparse.csr_array(
        (np.ones(len(community), bool), community, np.arange(len(community) + 1))
    ).T.tocsr()
    starts, other, weight = _summed_edges(_Lists.of(graph), _Lists.of(members), community)
    return sparse.csr_array((weight, other, starts), (members.shape[0],) * 2)


@compiled
def _summed_edges(graph: _Lists, members: _Lists, community: np.ndarray) -> tuple[np.ndarray, ...]:
    starts, far = np.zeros(len(members.starts), np.int32), np.empty(len(graph.other), np.int32)
    weight, place, count = np.empty_like(graph.weight), np.full(len(starts), -1, np.int32), 0
    for own in range(len(starts) - 1):
        for member in range(members.starts[own], members.starts[own + 1]):
            node = members.other[member]
            for edge in range(graph.starts[node], graph.starts[node + 1]):
                other = community[graph.other[edge]]
                if place[other] >= starts[own]:
                    weight[place[other]] += graph.weight[edge]
                elif other != own:
                    place[other], far[count], weight[count] = count, other, graph.weight[edge]
                    count += 1
        starts[own + 1] = count
    return starts, far[:count], weight[:count]


@compiled
def _moved(out: _Lists, back: _Lists, given: np.ndarray, received: np.ndarray, scale: float) -> np.ndarray:
    """Each node's community. `out` lists the approvals that it gave, and `back` those that it received."""
    nodes = len(given)
    community, waiting = np.arange(nodes, dtype=np.uint32), np.ones(nodes, np.bool_)
    totals, near = np.zeros(nodes, _COMMUNITY), np.empty(nodes + 1, np.uint32)
    for node in range(nodes):
        totals[node]["given"], totals[node]["received"] = given[node], received[node]

    def note_ties(lists: _Lists, node: int, count: int) -> int:
        for edge in range(lists.starts[node], lists.starts[node + 1]):
            near[count] = option = community[lists.other[edge]]
            count += totals[option]["tie"] == 0
            totals[option]["tie"] += lists.weight[edge]
        return count

    def wake(lists: _Lists, node: int) -> None:
        for edge in range(lists.starts[node], lists.starts[node + 1]):
            waiting[lists.other[edge]] = True

    def gain(node: int, option: int) -> float:
        theirs = totals[option]
        return theirs["tie"] - scale * (given[node] * theirs["received"] + received[node] * theirs["given"])

    for _ in range(MOST_SWEEPS):
        moves = 0
        for node in range(nodes):
            if not waiting[node]:
                continue
            waiting[node], own = False, community[node]
            count = note_ties(back, node, note_ties(out, node, 0))
            totals[own]["given"] -= given[node]
            totals[own]["received"] -= received[node]
            best, most = own, gain(node, own)
            for i in range(count):
                option = near[i]
                if gain(node, option) > most:
                    best, most = option, gain(node, option)
                totals[option]["tie"] = 0
            totals[best]["given"] += given[node]
            totals[best]["received"] += received[node]
            if best != own:
                community[node], moves = best, moves + 1
                wake(out, node)
                wake(back, node)
        if moves <= SETTLED * nodes:
            break
    return community
