"""HoloScope (Liu, Hooi and Faloutsos, 2017), as a peer that sees times and ratings. This is our own, shorter version.

    score(A) = sum of edges from A * suspicion of their worker / (|A| + sum of the workers' suspicion)
    suspicion(worker) = 32 ** (involvement + burst + deviation - 3)

Involvement is A's share of the worker's ratings, burst its share of those on the worker's busiest days, and deviation
the gap between its ratings and the others'. Each start, from a singular vector, is shaved down to its best score.
Unlike the original, it shaves a twentieth at a time, takes bursts by the week, and doesn't weigh sudden drops.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import svds

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.network.recency import DAY

BASE, STARTS, BLOCKS, SHAVED = 32, 10, 5, 0.05


def in_bursts(network):
    """Pairs in a week that has twice the ratings of the worker's mean active week, and half those of its peak."""
    weeks = pd.DataFrame({"worker": network.worker, "week": network.first_time // (7 * DAY), "one": 1})
    count = weeks.groupby(["worker", "week"])["one"].transform("size")
    mean = weeks.groupby("worker")["one"].transform("size") / weeks.groupby("worker")["week"].transform(
        "nunique"
    )
    return ((count >= 2 * mean) & (2 * count >= count.groupby(network.worker).transform("max"))).to_numpy(
        float
    )


def holoscope(network):
    """Each requester's suspicion: its ratings of the blocks' workers, each weighed by that worker's suspicion."""
    shape, trust = (len(network.requesters), len(network.workers)), network.direct_trust
    dated, graded = not np.isnan(network.first_time).all(), trust.std() > 0
    values = np.ones(len(trust)), in_bursts(network), trust
    rated, bursts, ratings = (
        sparse.csr_array((each, (network.requester, network.worker)), shape) for each in values
    )
    totals = [each.sum(axis=0) for each in (rated, bursts, ratings)]

    def suspicion(block):
        inside, in_burst, given = (each[block].sum(axis=0) for each in (rated, bursts, ratings))
        outside = totals[0] - inside
        gap = np.abs(ratio(given, inside) - ratio(totals[2] - given, outside))
        gap *= ratio(np.minimum(inside, outside), np.maximum(inside, outside))
        power = ratio(inside, totals[0]) - 1 + dated * (ratio(in_burst, totals[1]) - 1)
        return (inside > 0) * float(BASE) ** (power + graded * (gap / max(gap.max(), 1e-9) - 1))

    def shaved(block):
        while len(block):
            workers = suspicion(block)
            own = rated[block] @ workers
            yield own.sum() / (len(block) + workers.sum()), block
            block = block[np.argsort(own)[int(SHAVED * len(block)) + 1 :]]

    scores, left = np.zeros(shape[0]), np.ones(shape[0])
    for _ in range(BLOCKS):
        weighted = sparse.diags_array(left) @ rated @ sparse.diags_array(1 / np.log(totals[0] + 5))
        vectors = np.abs(svds(weighted, STARTS, random_state=0)[0].T)
        starts = (np.flatnonzero(vector > shape[0] ** -0.5) for vector in vectors)
        _, block = max((found for start in starts for found in shaved(start)), key=lambda found: found[0])
        scores, left[block] = np.maximum(scores, rated @ suspicion(block)), 0
    return scores
