"""Other ways to find spam workers. Each gets the benefit of the truth: its best cut-off or blocks."""

import numpy as np
import torch

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.baselines.fraudar import dense_blocks
from trusttrace.analytics.baselines.rev2 import rev2
from trusttrace.analytics.baselines.sybilrank import sybilrank
from trusttrace.analytics.detection.identities import SPAM
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.anchors import choose_anchors
from trusttrace.analytics.trust.tallies import tally
from trusttrace.analytics.trust.wtm import Layout, trust_matrices
from trusttrace.analytics.trust.wtv import admitted, worker_trust_vectors
from trusttrace.api.training import EPOCHS
from trusttrace.models.detector.clnet import CLnet6
from trusttrace.models.training.measures import at_best_cut, measure
from trusttrace.models.wtm.scaling import scaler
from trusttrace.models.wtm.training import trained_weights

PUBLISHED_GROUPS = 32
PUBLISHED_LABELS = 900
"""As many as the thesis trains on, or half of the judged workers if that is fewer."""


def baseline_scores(world, judged, published):
    """Each baseline's spam F on the judged workers. CLnet-6 as published is slow, and needs labels."""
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
    scores = {
        "approval rate": best(-ratio(workers.favourable, workers.decided)),
        "CrowdDefense": measure(spam, ~admitted(worker_trust_vectors(edges, anchors))[judged]).f,
        "SybilRank": best(sybilrank(network, anchors)["worker"]),
        "Fraudar": max(measure(spam, union).f for union in np.logical_or.accumulate(blocks)),
        "REV2": best(-goodness, -ratio(edges.sum("worker", None, fairness), workers.pairs)),
    }
    if published:
        scores["CLnet-6 published"] = published_f(edges, identity, judged)
    return scores


def published_f(edges, identity, judged):
    """What `export wtm --groups 32` and `train --published` give, without the graph in between."""
    taught = np.random.default_rng(0).permutation(np.flatnonzero(judged))
    taught, rest = np.split(taught, [min(judged.sum() // 2, PUBLISHED_LABELS)])
    matrices = trust_matrices(edges, Layout(random_groups=PUBLISHED_GROUPS))
    scaled = scaler(matrices, len(identity), published=True)
    network = CLnet6.from_weights(
        trained_weights(scaled(taught), identity[taught], EPOCHS, 0, published=True)
    )
    called = network(torch.from_numpy(scaled(rest))).argmax(1) == SPAM
    return measure(identity[rest] == SPAM, called).f
