"""Other ways to find spam workers. Each gets the benefit of the truth: its best cut-off or blocks."""

import heapq

import numba
import numpy as np
from scipy import sparse

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.anchors import choose_anchors
from trusttrace.analytics.trust.tallies import tally
from trusttrace.analytics.trust.wtv import admitted, worker_trust_vectors
from trusttrace.models.detector.passes import SPAM, UNKNOWN
from trusttrace.models.training.measures import at_best_cut, measure
from trusttrace.models.training.published import published_beliefs

FRAUDAR_BLOCKS = 5
PUBLISHED_LABELS = 900
"""As many as the thesis trains on, or half of the judged workers if that is fewer."""


def adjacency(network, keep):
    """Symmetric, with the workers numbered first."""
    workers, nodes = len(network.workers), len(network.workers) + len(network.requesters)
    ends = (network.worker[keep], network.requester[keep] + workers)
    half = sparse.csr_array((np.ones(keep.sum()), ends), shape=(nodes, nodes))
    return (half + half.T).tocsr()


def sybilrank(network, anchors):
    """Cao et al., 2012: log n steps of trust from the seeds, over degree. Odd steps end on workers."""
    graph, workers = adjacency(network, network.trusted), len(network.workers)
    degree, trust = graph.sum(axis=1), np.zeros(graph.shape[0])
    trust[workers + anchors] = 1
    for _ in range(int(np.log2(len(trust))) | 1):
        trust = graph @ ratio(trust, degree)
    return -ratio(trust, degree)[:workers]


def rev2(network, rounds=20):
    """Kumar et al., 2018, with no behaviour priors: each worker's badness, and its raters' unfairness."""
    requester, worker, rating = network.requester, network.worker, 2 * network.direct_trust - 1
    given, received = np.bincount(requester), np.bincount(worker, minlength=len(network.workers))
    reliability, fairness, goodness = np.ones(len(rating)), np.ones(len(given)), np.ones(len(received))
    for _ in range(rounds):
        goodness = (np.bincount(worker, reliability * rating, len(received)) + goodness.mean()) / (
            received + 1
        )
        reliability = (fairness[requester] + 1 - np.abs(rating - goodness[worker]) / 2) / 2
        fairness = (np.bincount(requester, reliability) + fairness.mean()) / (given + 1)
    return -goodness, -ratio(np.bincount(worker, fairness[requester], len(received)), received)


@numba.njit(cache=True)
def _densest(indptr, other, weight):
    """Peel off the lightest node again and again, and keep the densest graph on the way."""
    count = len(indptr) - 1
    load, heap = np.zeros(count), [(0.0, 0)][:0]
    for node in range(count):
        load[node] = weight[indptr[node] : indptr[node + 1]].sum()
        heap.append((load[node], node))
    heapq.heapify(heap)
    gone, total, best, best_at, peeled = np.full(count, -1), load.sum() / 2, 0.0, 0, 0
    while peeled < count:
        node = heapq.heappop(heap)[1]
        if gone[node] >= 0:
            continue
        if total / (count - peeled) > best:
            best, best_at = total / (count - peeled), peeled
        gone[node], peeled, total = peeled, peeled + 1, total - load[node]
        for edge in range(indptr[node], indptr[node + 1]):
            neighbour = np.int64(other[edge])
            if gone[neighbour] < 0:
                load[neighbour] -= weight[edge]
                heapq.heappush(heap, (load[neighbour], neighbour))
    return gone >= best_at


def fraudar(network):
    """Hooi et al., 2016: the workers of the densest blocks, with edges to popular workers weighed down."""
    keep, workers = network.trusted.copy(), len(network.workers)
    for _ in range(FRAUDAR_BLOCKS):
        graph = adjacency(network, keep)
        degree = np.diff(graph.indptr)
        worker = np.minimum(np.repeat(np.arange(len(degree)), degree), graph.indices)
        block = _densest(graph.indptr, graph.indices, 1 / np.log(degree[worker] + 5))
        keep &= ~(block[network.worker] & block[workers + network.requester])
        yield block[:workers]


def baseline_scores(world, judged, published):
    """Each baseline's spam F on the judged workers. CLnet-6 as published is slow, and needs labels."""
    network, identity = world.network, world.workers["identity"].to_numpy()
    edges, spam = LocalEdges(network), identity[judged] == SPAM
    anchors, workers = choose_anchors(edges, tally(edges, "requester")), tally(edges, "worker")

    def best(*rankings):
        return max(at_best_cut(spam, ranking[judged])[1].f for ranking in rankings)

    blocks = sorted(
        (block[judged] for block in fraudar(network)), key=lambda b: -(b & spam).sum() / (b.sum() + 1)
    )
    scores = {
        "approval rate": best(-ratio(workers.favourable, workers.decided)),
        "CrowdDefense": measure(spam, ~admitted(worker_trust_vectors(edges, anchors))[judged]).f,
        "SybilRank": best(sybilrank(network, anchors)),
        "Fraudar": max(measure(spam, union).f for union in np.logical_or.accumulate(blocks)),
        "REV2": best(*rev2(network)),
    }
    if published:
        scores["CLnet-6 published"] = published_f(edges, identity, judged)
    return scores


def published_f(edges, identity, judged):
    taught = np.random.default_rng(0).permutation(np.flatnonzero(judged))[
        : min(judged.sum() // 2, PUBLISHED_LABELS)
    ]
    labels = np.full(len(identity), UNKNOWN)
    labels[taught] = identity[taught]
    rest = judged & (labels == UNKNOWN)
    return measure(identity[rest] == SPAM, published_beliefs(edges, labels).argmax(axis=1)[rest] == SPAM).f
