"""Other ways to find spam workers. Each gets the benefit of the truth: its best cut-off or blocks."""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.baselines.fraudar import dense_blocks
from trusttrace.analytics.baselines.rev2 import rev2
from trusttrace.analytics.baselines.sybilrank import sybilrank
from trusttrace.analytics.detection.identities import SPAM
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.anchors import choose_anchors
from trusttrace.analytics.trust.tallies import tally
from trusttrace.analytics.trust.wtv import admitted, worker_trust_vectors
from trusttrace.models.training.measures import at_best_cut, measure


def baseline_scores(world, judged):
    """Each baseline's spam F on the judged workers."""
    network, identity = world.network, world.workers["identity"].to_numpy()
    edges, spam = LocalEdges(network), identity[judged] == SPAM
    anchors, workers = choose_anchors(edges, tally(edges, "requester")), tally(edges, "worker")

    def best(*rankings):
        return max(at_best_cut(spam, ranking[judged])[1].f for ranking in rankings)

    blocks = sorted(
        (block.members["worker"][judged] for block in dense_blocks(network)),
        key=lambda b: -(b & spam).sum() / (b.sum() + 1),
    )
    goodness, fairness = rev2(network)
    return {
        "approval rate": best(-ratio(workers.favourable, workers.decided)),
        "CrowdDefense": measure(spam, ~admitted(worker_trust_vectors(edges, anchors))[judged]).f,
        "SybilRank": best(sybilrank(network, anchors)["worker"]),
        "Fraudar": max(measure(spam, union).f for union in np.logical_or.accumulate(blocks)),
        "REV2": best(-goodness, -ratio(edges.sum("worker", None, fairness), workers.pairs)),
    }
