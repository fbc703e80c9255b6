"""Anchors, and the trust that flows from them over trust edges.

    reach at step 0 = 1 on the anchors, over the share of all trust edges that are theirs
    reach at step k = the mean of reach at step k - 1 over a node's trust edges

That is a random walk's chance of being at the node, for each unit of degree. It tends to 1 wherever the
network is well knit, and stays low behind a narrow cut such as the one around a ring.
"""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.analytics.trust.tallies import Tallies, Tally
from trusttrace.options import Role

MOST_ANCHORS = 30
REQUESTERS_AN_ANCHOR = 8
NEVER_REJECTS = 0.25
"""What fitness is left to a requester who approves everyone, and to one with no tenure."""


def anchor_fitness(edges: Edges, requesters: Tally) -> np.ndarray:
    """How fit each requester is to be an anchor.

    Every requester starts one walk, and fitness is the number that end here after four steps. It grows with
    activity, but a ring's shills can only share out their own few walks, however much activity they fake.
    """
    approvers = edges.sum("worker", "trusted")
    walks = np.minimum(requesters.trusted, 1)
    for _ in range(2):
        at_workers = edges.sum("worker", "trusted", ratio(walks, requesters.trusted))
        walks = edges.sum("requester", "trusted", ratio(at_workers, approvers))
    usual_rejections = requesters.pairs * (1 - requesters.votes.sum() / max(requesters.pairs.sum(), 1))
    discernment = np.minimum(ratio(requesters.pairs - requesters.votes, 0.1 * usual_rejections, 1), 1)
    fitness = (walks + 1e-6 * requesters.pairs) * (NEVER_REJECTS + (1 - NEVER_REJECTS) * discernment)
    if (requesters.tenure > 0).any():
        long = np.quantile(requesters.tenure[requesters.tenure > 0], 0.9)
        fitness *= NEVER_REJECTS + (1 - NEVER_REJECTS) * np.fmin(requesters.tenure / long, 1)
    return fitness


def best(fitness: np.ndarray) -> np.ndarray:
    """The numbers of the fittest requesters, best first."""
    count = np.clip(np.count_nonzero(fitness) // REQUESTERS_AN_ANCHOR, 1, MOST_ANCHORS)
    chosen = np.argsort(-fitness.round(9), kind="stable")[:count]
    return chosen[fitness[chosen] > 0]


def choose_anchors(edges: Edges, requesters: Tally) -> np.ndarray:
    return best(anchor_fitness(edges, requesters))


def source(requesters: Tally, anchors: np.ndarray) -> np.ndarray:
    """Reach at step 0."""
    start = np.zeros(len(requesters.pairs))
    start[anchors] = requesters.trusted.sum() / max(requesters.trusted[anchors].sum(), 1)
    return start


def reach(
    edges: Edges, tallies: Tallies, start: np.ndarray, rounds: int, passable: np.ndarray | float = 1.0
) -> dict[Role, np.ndarray]:
    """Nodes x rounds, for each side. A requester passes on only its `passable` share of what arrives."""
    steps: dict[Role, list[np.ndarray]] = {"worker": [], "requester": []}
    role: Role = "requester"
    for _ in range(2 * rounds):
        passed = start * passable if role == "requester" else start
        role = opposite(role)
        start = ratio(edges.sum(role, "trusted", passed), tallies[role].trusted)
        steps[role].append(start)
    return {side: np.column_stack(columns) for side, columns in steps.items()}
