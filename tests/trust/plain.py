"""Slow, obvious versions of the trust measures, and small networks to try them on."""

from collections import defaultdict

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from trusttrace.analytics.network import Transactions

THESIS = [
    *[("r1", worker, 1.0) for worker in ("w1", "w2", "w3")],
    *[("r2", worker, 1.0) for worker in ("w1", "w4", "wt")],
    ("r3", "w2", 1.0),
    *[("r4", worker, 1.0) for worker in ("w3", "w5", "wt")],
    ("r3", "wt", 0.5),
]

small_graphs = st.dictionaries(
    st.tuples(st.sampled_from(["r0", "r1", "r2", "r3"]), st.sampled_from(["w0", "w1", "w2", "w3", "w4"])),
    st.sampled_from([0.0, 0.25, 0.5, 0.6, 0.75, 0.9, 1.0]),
    min_size=1,
    max_size=16,
).map(lambda pairs: [(*pair, value) for pair, value in pairs.items()])


def random_graph(seed, requesters=5, workers=6, density=0.6):
    rng = np.random.default_rng(seed)
    return [
        (f"r{r}", f"w{w}", float(rng.choice([0, 0.2, 0.4, 0.5, 0.7, 0.8, 1, 1])))
        for r in range(requesters)
        for w in range(workers)
        if rng.random() < density
    ]


def network_of(rows, threshold=0.5, same_ids=False):
    frame = pd.DataFrame(rows, columns=["requester", "worker", "outcome"])
    return Transactions.from_frame(frame, threshold, same_ids).network()


def paths(rows, threshold, requester, hop):
    """Every path of 2 * hop + 1 edges, as (worker, direct trusts), by listing them."""
    edges = [(("r", r), ("w", w), value) for r, w, value in rows]
    walks = [(None, ("r", requester), [])]
    for step in range(2 * hop + 1):
        walks = [
            (here, far, [*values, value])
            for before, here, values in walks
            for one, two, value in edges
            for near, far in [(one, two), (two, one)]
            if near == here and far != before and (value >= threshold or step == 2 * hop)
        ]
    return [(end[1], values) for _, end, values in walks]


def path_sums(rows, threshold, requester, hop):
    """Positive, penalty and pheromone by worker, then the total and the total pheromone."""
    positive, penalty, pheromone = defaultdict(float), defaultdict(float), defaultdict(float)
    all_pheromone = 0.0
    for worker, values in paths(rows, threshold, requester, hop):
        if values[-1] >= threshold:
            positive[worker] += sum(values)
            pheromone[worker] += np.mean(values)
            all_pheromone += np.mean(values)
        else:
            penalty[worker] += sum(values[:-1]) + 1 - values[-1]
            pheromone[worker] -= np.mean(values[:-1]) if hop else 1 - values[-1]
    return positive, penalty, pheromone, sum(positive.values()), all_pheromone


def sot(rows, threshold, requester, worker, hops):
    sums = [path_sums(rows, threshold, requester, hop) for hop in range(hops + 1)]
    whole = sum(row[4] for row in sums)
    return sum(row[2][worker] for row in sums) / whole if whole else 0.0
