"""Implicit similarity: how strongly chains of similar requesters lead from one to another.

    implicit(r, s) = (sum, over the paths from r that end at s, of the product of their explicit similarities)
                     / (number of paths from r)

A path takes 1 to `hops` steps, each to one of a requester's nearest, and visits nobody twice. It is a frequency, so
a requester's values add up to at most 1.

Source: Ye, "Trust Management in Crowdsourcing Environments", PhD thesis, Macquarie University, 2018, eq. 6.8
and 6.9. The walks are its TSNE algorithm (6.2.1).

Ann and Cy share no worker, but both are like Bo. There are two paths from Ann:

>>> nearest = {"ann": {"bo": 0.8}, "bo": {"ann": 0.8, "cy": 0.5}}
>>> implicit_by_paths(nearest.get, "ann")
{'bo': 0.4, 'cy': 0.2}
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import TypeVar

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.similarity.explicit import NOBODY, Neighbours
from trusttrace.analytics.trust.walks import ratio_error

Node = TypeVar("Node", bound=Hashable)
Nearest = Callable[[Node], Mapping[Node, float]]
"""A requester's nearest, with their explicit similarities."""


def implicit_by_paths(nearest: Nearest[Node], requester: Node, hops: int = 2) -> dict[Node, float]:
    """Exactly, by listing the paths."""
    steps = cache(nearest)
    sums: dict[Node, float] = defaultdict(float)
    paths, count = [([requester], 1.0)], 0
    for _ in range(hops):
        paths = [
            ([*path, other], product * similarity)
            for path, product in paths
            for other, similarity in steps(path[-1]).items()
            if other not in path
        ]
        count += len(paths)
        for path, product in paths:
            sums[path[-1]] += product
    return {other: total / count for other, total in sums.items()}


def implicit_by_walks(
    nearest: Nearest[Node], requester: Node, hops: int, walks: int, seed: int = 0
) -> dict[Node, tuple[float, float]]:
    """Estimates with their standard errors, by walks that favour the more similar (the thesis's TSNE).

    Each walk counts for the inverse of its chance, so the sum and the number of paths are both unbiased.
    """
    steps, rng = cache(nearest), np.random.default_rng(seed)
    visits: dict[Node, list[tuple[np.ndarray, float]]] = defaultdict(list)
    paths = np.zeros(walks)
    # Walks that have gone the same way so far take their next step together.
    groups = [([requester], np.arange(walks), 1.0, 1.0)]
    while groups:
        path, walkers, product, weight = groups.pop()
        options = {other: value for other, value in steps(path[-1]).items() if other not in path}
        if not options:
            continue
        chances = np.array(list(options.values())) / sum(options.values())
        chosen = rng.choice(len(options), len(walkers), p=chances)
        for number, (other, similarity) in enumerate(options.items()):
            going, their_weight = walkers[chosen == number], weight / chances[number]
            if len(going):
                paths[going] += their_weight
                visits[other].append((going, their_weight * product * similarity))
                if len(path) < hops:
                    groups.append(([*path, other], going, product * similarity, their_weight))
    estimates = {}
    for other, arrivals in visits.items():
        products = np.zeros(walks)
        for going, value in arrivals:
            products[going] += value
        estimates[other] = (products.sum() / paths.sum(), float(ratio_error(products, paths)))
    return estimates


@compiled
def implicit_of_nearest(nearest: Neighbours) -> np.ndarray:
    """Over two steps, from every requester to each of its own in `Similarity.all_nearest`."""
    others, values = nearest
    implicit, rank_of = values.copy(), np.full(len(others), NOBODY, np.int32)
    for requester, row in enumerate(others):
        own = row[row != NOBODY]
        rank_of[own], paths = np.arange(len(own)), len(own)
        for step, between in enumerate(own):
            for onward, end in enumerate(others[between]):
                if end != NOBODY and end != requester:
                    paths += 1
                    if rank_of[end] != NOBODY:
                        implicit[requester, rank_of[end]] += values[requester, step] * values[between, onward]
        implicit[requester] /= max(paths, 1)
        rank_of[own] = NOBODY
    return implicit
