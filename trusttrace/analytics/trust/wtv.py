"""Strength of trust (SOT), worker trust vectors (WTVs), and the CrowdDefense rule.

    SOT(r, w) = pheromone of all paths from r to w / pheromone of all trustworthy paths from r
    WTV(w)    = mean SOT from the verified, from the active and from the ordinary requesters

CrowdDefense admits a worker whose three values are all at or above the mean over all workers.
"""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust.path_sums import Arrivals, Paths
from trusttrace.analytics.trust.pheromone import pheromone

KINDS = ("verified", "active", "ordinary")
ACTIVE_SHARE = 0.1
"""The busiest tenth of the unverified requesters are the active ones."""


def requester_kinds(edges: Edges, verified: np.ndarray) -> np.ndarray:
    """Each requester's place in KINDS, or -1 if it has decided nothing. Activity is the number of workers."""
    activity = edges.sum("requester")
    kind = np.where(activity > 0, 2, -1)
    kind[verified] = 0
    rest = np.flatnonzero(kind == 2)
    busiest = rest[np.argsort(-activity[rest], kind="stable")]
    kind[busiest[: int(np.ceil(ACTIVE_SHARE * len(rest)))]] = 1
    return kind


def _add_pheromone(hop: int, arrivals: Arrivals, vectors: np.ndarray) -> None:
    vectors += pheromone(hop, *arrivals)[:, : len(KINDS)]


def worker_trust_vectors(edges: Edges, verified: np.ndarray, hops: int = 2) -> np.ndarray:
    """Workers x KINDS. `verified` numbers the verified requesters. A kind with no requester gives zeros."""
    kind, paths = requester_kinds(edges, verified), Paths(edges)
    whole = paths.totals(hops) @ (1 / (2 * np.arange(hops + 1) + 1))
    members = np.flatnonzero(kind >= 0)
    source = np.zeros((len(kind), len(KINDS)))
    source[members, kind[members]] = ratio(1 / np.bincount(kind[members])[kind[members]], whole[members])
    vectors = edges.blank("worker", (len(KINDS),))
    return np.asarray(paths.walk("requester", source, range(hops + 1), _add_pheromone, [vectors])[0])


def admitted(vectors: np.ndarray) -> np.ndarray:
    """Whom CrowdDefense admits."""
    mean = vectors.mean(axis=0) if len(vectors) else 0.0
    return (vectors >= mean - 1e-9 * np.abs(mean)).all(axis=1)  # equals must not lose to rounding
