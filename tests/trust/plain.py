"""Slow, obvious versions of the trust measures, and small networks to try them on."""

from collections import defaultdict
from itertools import pairwise, permutations

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from trusttrace.analytics.network.bipartite import Transactions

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


def explicit(rows, threshold, requester, kind="trust"):
    everyone = defaultdict(dict)
    for r, w, value in rows:
        everyone[r][w] = value
    chosen = {
        r: {w for w, v in mine.items() if (v >= threshold) == (kind == "trust")}
        for r, mine in everyone.items()
    }
    found = {}
    for other in everyone:
        if other != requester and (shared := sorted(chosen[requester] & chosen[other])):
            ours, theirs = (np.array([everyone[r][w] for w in shared]) for r in (requester, other))
            x = ours - np.mean(list(everyone[requester].values()))
            y = theirs - np.mean(list(everyone[other].values()))
            flat = np.allclose(x, 0) or np.allclose(y, 0)
            alike = 1 - np.abs(ours - theirs).mean() if flat else x @ y / np.sqrt((x @ x) * (y @ y))
            found[other] = alike, len(shared) / len(chosen[requester] | chosen[other])
    overlaps = [overlap for _, overlap in found.values()]
    return {
        other: alike / (1 + np.exp(-overlap / np.mean(overlaps)))
        for other, (alike, overlap) in found.items()
        if alike > 1e-9
    }


def implicit(rows, threshold, requester, hops=2, kind="trust"):
    """For graphs so small that everyone similar is among the nearest."""
    steps = {r: explicit(rows, threshold, r, kind) for r in {row[0] for row in rows}}
    sums, count = defaultdict(float), 0
    for length in range(1, hops + 1):
        for path in permutations(set(steps) - {requester}, length):
            if product := np.prod([steps[a].get(b, 0) for a, b in pairwise([requester, *path])]):
                sums[path[-1]] += product
                count += 1
    return {other: total / count for other, total in sums.items()}
