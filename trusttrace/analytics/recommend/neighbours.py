"""Features from user-based collaborative filtering: what requesters like this one think of a worker.

A *neighbour* of a requester has judged some of the same workers. Each neighbour's opinion of the worker in
question is weighed in two ways, where x and y are the two requesters' residuals on the workers they share:

    correlation = Σ x·y / (Σ (x² + y²) / 2 + 0.1)
    similarity  = (Σ 1 / √(1 + the shared worker's requesters) · max(1 - 2 · share of disagreements, 0))²
                  / the neighbour's workers

The first is the weight of CrowdRec's prediction (Ye 2018, chapter 6), shrunk. The second also works on a log
of ±1, and counts a worker whom few have judged for more than a popular one.

Requesters 0 and 1 both approve worker 0, and requester 1 approves worker 1:

>>> from trusttrace.analytics.recommend.adjacency import EDGE
>>> requester, worker = np.array([0, 1, 1]), np.array([0, 0, 1])
>>> edges = np.array([(0.5, 0.1, 0.5)] * 3, EDGE)
>>> given, received = Adjacency.of(requester, 2, worker, edges), Adjacency.of(worker, 2, requester, edges)
>>> row = neighbour_features(np.array([0]), np.array([1]), given, received, np.zeros(2, np.float32))
>>> row[["like_minded", "like_minded_approving", "margin_by_similarity"]].tolist()
[(1.0, 1.0, 0.5)]
"""

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.recommend.adjacency import Adjacency, float_fields, sample

MOST_OWN_WORKERS = 300
MOST_REQUESTERS_OF_EACH = 200
MOST_RATERS = 1000  # of the worker in question
LIKE_MINDED_DISAGREEMENT = 0.25
"""A neighbour is like-minded if it disagrees on less than this share of the shared workers."""

OVERLAP = float_fields(
    "shared",  # workers that both have judged
    "products",  # Σ x·y
    "squares",  # Σ (x² + y²) / 2
    "disagreements",  # one approves and the other rejects
    "rarity",  # Σ 1 / √(1 + the shared worker's requesters)
)

FEATURES = float_fields(
    "like_minded",  # neighbours who have judged the worker
    "like_minded_approving",
    "correlation_weight",
    "residual_by_correlation",
    "similarity_weight",
    "margin_by_similarity",
    "residual_by_similarity",
    "disagreement_with_approvers",
    "disagreement_with_rejecters",
    "margin_of_nearest",
    "time_weight",  # all who judged the worker count here, by how near in time to the requester's own work
    "margin_by_time",
)


@compiled
def find_neighbours(requester: int, given: Adjacency, received: Adjacency, overlap: np.ndarray) -> np.ndarray:
    """The requester's neighbours. Their rows of `overlap`, which must be zero, are filled in."""
    neighbours = []
    for own in sample(given, requester, MOST_OWN_WORKERS):
        worker, mine = given.other[own], given.edges[own]
        rarity = 1 / np.sqrt(1.0 + received.starts[worker + 1] - received.starts[worker])
        for place in sample(received, worker, MOST_REQUESTERS_OF_EACH):
            neighbour, theirs = received.other[place], received.edges[place]
            if neighbour == requester:
                continue
            sums = overlap[neighbour]
            if sums["shared"] == 0:
                neighbours.append(neighbour)
            x, y = mine["residual"], theirs["residual"]
            sums["shared"] += 1
            sums["products"] += x * y
            sums["squares"] += (x * x + y * y) / 2
            sums["disagreements"] += (mine["margin"] < 0) != (theirs["margin"] < 0)
            sums["rarity"] += rarity
    return np.array(neighbours, np.int32)


@compiled
def similarity(overlap: np.ndarray, workers: np.ndarray) -> np.ndarray:
    """Of one neighbour or many, given the overlap and how many workers the neighbour has judged in all."""
    agreement = np.maximum(1 - 2 * overlap["disagreements"] / overlap["shared"], 0)
    return (overlap["rarity"] * agreement) ** 2 / workers


@compiled
def neighbour_features(
    requesters: np.ndarray, workers: np.ndarray, given: Adjacency, received: Adjacency, mean_time: np.ndarray
) -> np.ndarray:
    """A row of FEATURES for each pair. It is quickest where the pairs of one requester come together."""
    rows = np.zeros(len(requesters), FEATURES)
    overlap, blank = np.zeros(len(given.starts) - 1, OVERLAP), np.zeros(1, OVERLAP)
    neighbours = np.zeros(0, np.int32)
    for i, requester in enumerate(requesters):
        if i == 0 or requester != requesters[i - 1]:
            for neighbour in neighbours:
                overlap[neighbour] = blank[0]
            neighbours = find_neighbours(requester, given, received, overlap)
        row, nearest, time_weight = rows[i], 0.0, 0.0
        for place in sample(received, workers[i], MOST_RATERS):
            rater, edge = received.other[place], received.edges[place]
            margin, residual, sums = edge["margin"], edge["residual"], overlap[rater]
            nearness = 1 / (0.01 + abs(edge["time"] - mean_time[requester])) ** 2
            time_weight += nearness
            row["margin_by_time"] += nearness * margin
            if sums["shared"] == 0:
                continue
            if sums["disagreements"] < LIKE_MINDED_DISAGREEMENT * sums["shared"]:
                row["like_minded"] += 1
                row["like_minded_approving"] += margin >= 0
            correlation = sums["products"] / (sums["squares"] + 0.1)
            row["correlation_weight"] += correlation**2
            row["residual_by_correlation"] += correlation * abs(correlation) * residual
            weight = similarity(sums, given.starts[rater + 1] - given.starts[rater])
            row["similarity_weight"] += weight
            row["margin_by_similarity"] += weight * margin
            row["residual_by_similarity"] += weight * residual
            disagreement = sums["disagreements"] / (sums["shared"] + 1)
            if margin < 0:
                row["disagreement_with_rejecters"] += disagreement
            else:
                row["disagreement_with_approvers"] += disagreement
            if weight > nearest:
                nearest, row["margin_of_nearest"] = weight, margin

        # The sums become weighted means: residuals shrunk toward zero, and margins missing without weight.
        weight = row["similarity_weight"]
        row["residual_by_correlation"] /= row["correlation_weight"] + 0.5
        row["residual_by_similarity"] /= weight + 0.01
        row["margin_by_similarity"] = row["margin_by_similarity"] / weight if weight > 0 else np.nan
        row["time_weight"] = time_weight
        row["margin_by_time"] = row["margin_by_time"] / time_weight if time_weight > 0 else np.nan
    return rows
