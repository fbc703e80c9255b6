"""The trust score and the group finding beside NetworKit, igraph and scikit-network, on equal threads.

    python -m benchmarks.trust.peers DATA [--graphs epinions 10000000] [--threads 1 2] [--only score groups]

Each side starts from its own ready-built form of the graph, and the best of a few runs counts.
"""

import argparse
import random
import time
from pathlib import Path

import igraph
import networkit
import numpy as np
import pandas as pd
import sknetwork
from scipy import sparse

from benchmarks import networks
from benchmarks.commands.tables import markdown
from benchmarks.generated import generated
from trusttrace.analytics.detection.louvain import communities
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.anchors import choose_anchors
from trusttrace.analytics.trust.credibility import credibility
from trusttrace.analytics.trust.tallies import tally_both

TOLERANCE = 1e-3
"""PageRank stops once a step changes it by this in all, as the trust score is published to three decimals."""
REPEAT_SECONDS = 1.0
"""A method is run at least twice, and until it has taken this long in all."""


class Graphs:
    """One weighted two-sided graph in each library's form, with the requesters numbered before the workers."""

    def __init__(self, network, weight):
        kept, requesters = weight > 0, len(network.requesters)
        weight, requester, worker = weight[kept].astype(float), network.requester[kept], network.worker[kept]
        self.matrix = sparse.csr_array((weight, (requester, worker)), (requesters, len(network.workers)))
        self.sknetwork = sparse.csr_matrix(sparse.block_array([[None, self.matrix], [self.matrix.T, None]]))
        ends, nodes = np.array([requester, requesters + worker], np.uint64), sum(self.matrix.shape)
        self.weights = None if np.ptp(weight) == 0 else weight.tolist()
        self.igraph = igraph.Graph(nodes, ends.T.astype(int))
        self.networkit = networkit.GraphFromCoo((weight, tuple(ends)), nodes, weighted=bool(self.weights))


def timed(run):
    """The least seconds and CPU seconds, and the last result."""
    times = []
    while len(times) < 2 or sum(wall for wall, _ in times) < REPEAT_SECONDS:
        wall, cpu = time.perf_counter(), time.process_time()
        result = run()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return dict(zip(["Seconds", "CPU seconds"], np.min(times, axis=0), strict=True)), result


def score(network, threads):
    """Ours is the credibility of requesters, which is the part of the score that flows over the graph."""
    edges, graphs = LocalEdges(network, threads), Graphs(network, network.trusted)
    tallies = tally_both(edges)
    anchors = choose_anchors(edges, tallies["requester"])
    everyone, no_spam = np.ones(len(network.requesters), bool), np.zeros(len(network.workers), bool)

    def in_networkit():
        ranking = networkit.centrality.PageRank(graphs.networkit, tol=TOLERANCE)
        ranking.norm = networkit.centrality.Norm.L1_NORM
        return ranking.run()

    methods = {
        "trusttrace": lambda: credibility(edges, tallies, anchors, anchors, everyone, no_spam),
        "NetworKit, plain PageRank": in_networkit,
    }
    if threads == 1:
        ranking = sknetwork.ranking.PageRank(n_iter=1000, tol=TOLERANCE)
        methods |= {
            "scikit-network, personalised": lambda: ranking.fit(graphs.sknetwork, dict.fromkeys(anchors, 1)),
            "igraph, personalised, to its fixed tolerance": lambda: graphs.igraph.personalized_pagerank(
                reset_vertices=anchors.tolist()
            ),
        }
    return {name: timed(run)[0] for name, run in methods.items()}


def modularity(approvals, of_workers):
    """Barber's, with each requester in the community that suits it best, so that all are judged by workers alone."""
    community = np.unique(of_workers, return_inverse=True)[1]
    ties = (
        approvals @ sparse.csr_array((np.ones(len(community)), (np.arange(len(community)), community)))
    ).tocoo()
    given, received, whole = approvals.sum(axis=1), ties.sum(axis=0), approvals.sum()
    best = np.zeros(len(given))
    np.maximum.at(best, ties.row, ties.data - given[ties.row] * received[ties.col] / whole)
    return best.sum() / whole


def groups(network, threads):
    graphs = Graphs(network, network.favourable)
    approvals, workers = graphs.matrix.astype(np.float32), slice(len(network.requesters), None)
    igraph.set_random_number_generator(random.Random(0))

    def in_networkit(method, **options):
        return lambda: method(graphs.networkit, **options).run().getPartition().getVector()[workers]

    methods = {
        "trusttrace": lambda: list(communities(approvals))[-1],
        "trusttrace, at resolution 1 throughout": lambda: list(communities(approvals, [1] * 4))[-1],
        "NetworKit, Louvain": in_networkit(networkit.community.PLM),
        "NetworKit, Louvain with maxIter=1": in_networkit(networkit.community.PLM, maxIter=1),
        "NetworKit, label propagation": in_networkit(networkit.community.PLP),
    }
    if threads == 1:
        louvain = sknetwork.clustering.Louvain(return_probs=False, return_aggregate=False)
        methods |= {
            "scikit-network, Louvain": lambda: louvain.fit(sparse.csr_matrix(approvals)).labels_col_,
            "igraph, Leiden": lambda: graphs.igraph.community_leiden(
                "modularity", graphs.weights, n_iterations=1
            ).membership[workers],
        }
    figures = {}
    for name, run in methods.items():
        times, found = timed(run)
        figures[name] = times | {"Modularity": f"{modularity(graphs.matrix, found):.3f}"}
    return figures


def main():
    parts = {"score": score, "groups": groups}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--graphs", nargs="+", default=["epinions", "1000000"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for graph in options.graphs:
        network = (
            generated(int(graph)).network() if graph.isdigit() else networks.network(options.data, graph)
        )
        for part in options.only:
            tables = {}
            for threads in options.threads:
                networkit.setNumberOfThreads(threads)
                table = pd.DataFrame.from_dict(parts[part](network, threads), orient="index")
                tables[str(threads)] = table.assign(
                    **{"Times ours": table["Seconds"] / table["Seconds"].iloc[0]}
                )
            print(
                f"\n{part} on {graph}\n\n{markdown(pd.concat(tables, names=['Threads', 'Method']))}",
                flush=True,
            )


if __name__ == "__main__":
    main()
