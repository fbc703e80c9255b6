"""CLnet-6 as the thesis has it: random groups of requesters, min-max scaling, SGD on one network's labels.

Its columns mean nothing in another network, so it must be trained afresh on each.
"""

import numpy as np
import torch

from trusttrace.analytics.detection.identities import UNKNOWN
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.traces import group_traces
from trusttrace.models.detector.clnet import CLnet6

GROUPS, HOPS = 32, 2
EPOCHS, BATCHES, RATE = 150, 20, 0.1


def published_beliefs(edges: Edges, labels: np.ndarray, seed: int = 0) -> np.ndarray:
    """Workers x (honest, grey, spam), learnt from those of the `labels` that are not UNKNOWN."""
    torch.manual_seed(seed)
    traces = group_traces(
        edges, np.random.default_rng(seed).permutation(len(edges.requesters)) % GROUPS, GROUPS, HOPS
    )
    wtm = (np.asarray(traces.positive) - np.asarray(traces.penalty)).transpose(0, 2, 1)
    shift = wtm.mean() - wtm.min()
    scaled, target = torch.from_numpy((wtm + shift) / (wtm.max() + shift)), torch.from_numpy(labels)
    network = CLnet6(wtm.shape[1:])
    optimiser, known = torch.optim.SGD(network.parameters(), RATE), torch.nonzero(target != UNKNOWN)[:, 0]
    for _ in range(EPOCHS):
        for rows in known[torch.randperm(len(known))].chunk(BATCHES):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(scaled[rows]), target[rows]).backward()
            optimiser.step()
    with torch.no_grad():
        parts = [network(part).softmax(1) for part in scaled.split(4096)]
    return torch.cat(parts).numpy()
