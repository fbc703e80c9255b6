"""Honest networks to plant rings in: made-up marketplaces of every shape.

They hold the honest shapes that look most like rings: close communities, private teams, fan clubs, new
requesters who bring their own crowd, and parts with no tie to the rest.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from trusttrace.analytics.network.bipartite import APPROVAL_THRESHOLD, Network
from trusttrace.models.simulation.attacks import spread
from trusttrace.models.simulation.pairs import (
    counted_pairs,
    fresh_ids,
    network_of,
    pairs_of,
    side_by_side,
)

YEAR = 365 * 86_400


def generated(rng: np.random.Generator, pairs: int) -> Network:
    """A marketplace of about this many pairs, whose shape, quality and habits are all drawn at random."""
    workers = max(round(pairs / spread(rng, 2.5, 30)), 12)
    requesters = int(np.clip(workers * spread(rng, 0.004, 2), 4, pairs / 2))
    activity = rng.lognormal(
        0, rng.choice([rng.uniform(0, 1), rng.uniform(1, 2.3)], p=[0.3, 0.7]), requesters
    )
    activity[0] += activity.sum() * rng.choice([0, 0, 0, rng.uniform(0, 0.3)])
    demand = rng.lognormal(0, rng.uniform(0, 2), workers)
    worker = rng.choice(workers, pairs, p=demand / demand.sum())
    requester = _choose_requesters(rng, worker, workers, activity)

    # Rejections follow bad workers and harsh requesters, and in some markets the busy are the harsh.
    bad = rng.random(workers) < rng.choice([0.0, rng.uniform(0, 0.1), rng.uniform(0.1, 0.35)])
    skill = rng.normal(rng.uniform(1.3, 4.5), rng.uniform(0.2, 1.5), workers) - bad * rng.uniform(2.5, 6)
    harshness = rng.normal(0, rng.uniform(0, 1.5), requesters)
    harshness += rng.uniform(-0.1, 0.5) * np.log(activity / np.average(activity, weights=activity))
    chance = 1 / (1 + np.exp(harshness[requester] - skill[worker]))
    if rng.random() < 0.1:
        chance[:] = rng.uniform(0.75, 0.97)  # rejections by pure luck, as a ring's seem to be
    decided = np.ones(pairs, int)
    if rng.random() < 0.55:
        batch = rng.lognormal(np.log(spread(rng, 1, 150)), rng.uniform(0, 1), requesters)
        loyalty = chance if rng.random() < 0.5 else 1
        decided += rng.poisson(loyalty * batch[requester] * rng.lognormal(0, rng.uniform(0, 1.2), pairs))
    table = counted_pairs(requester, worker, rng.binomial(decided, chance), decided)
    if rng.random() < 0.4:
        joined = rng.random(requesters)[requester]
        table["first_time"] = table["last_time"] = YEAR * rng.uniform(joined, 1)
    threshold = rng.choice([APPROVAL_THRESHOLD, rng.uniform(0.5, 0.9)])
    return network_of(table, fresh_ids(requesters, rng), fresh_ids(workers, rng), threshold)


def even(rng: np.random.Generator, workers: int) -> Network:
    """A marketplace with no hubs and no communities, as where a platform hands out the work itself."""
    each = round(spread(rng, 2, 15))
    requesters = max(round(workers * spread(rng, 0.03, 1)), each + 2)
    worker = np.repeat(np.arange(workers), each + rng.integers(0, rng.integers(1, 7), workers))
    bad = rng.random(workers) < rng.choice([0, 0.1])
    chance = np.where(bad, 0.3, min(rng.uniform(0.8, 1.04), 1))[worker]
    decided = rng.integers(1, 1 + rng.choice([1, 1, 3, 8, 30]), len(worker))
    requester = rng.integers(requesters, size=len(worker))
    table = counted_pairs(requester, worker, rng.binomial(decided, chance), decided)
    return network_of(table, fresh_ids(requesters, rng), fresh_ids(workers, rng), APPROVAL_THRESHOLD)


def _choose_requesters(
    rng: np.random.Generator, worker: np.ndarray, workers: int, activity: np.ndarray
) -> np.ndarray:
    """Each pair's requester, from anywhere or from the worker's own community, at two scales."""
    requester = rng.choice(len(activity), len(worker), p=activity / activity.sum())
    for most in (12, max(len(activity) / 4, 2)):
        if rng.random() < 0.4:
            continue
        sizes = rng.lognormal(0, 1, round(spread(rng, max(most / 10, 2), most)))
        home = rng.choice(len(sizes), len(activity), p=sizes / sizes.sum())
        order = np.argsort(home, kind="stable")
        reach = np.cumsum(activity[order])
        mass = np.bincount(home, activity, len(sizes))
        community = home[rng.choice(len(activity), workers, p=activity / activity.sum())][worker]
        point = np.cumsum(mass)[community] - rng.random(len(worker)) * mass[community]
        local = order[np.minimum(np.searchsorted(reach, point), len(order) - 1)]
        loyalty = rng.uniform(0.3, 1.0) ** 0.5 if most == 12 else rng.uniform(0.1, 0.7)
        requester = np.where(rng.random(len(worker)) < loyalty, local, requester)
    return requester


def with_newcomers(network: Network, rng: np.random.Generator, groups: int) -> Network:
    """Add honest groups of new accounts. Outsiders who try their workers like them as much as any other."""
    tables = [pairs_of(network)]
    requesters, workers = len(network.requesters), len(network.workers)
    good = np.flatnonzero(np.bincount(network.worker, network.trusted)[network.worker] >= 1)
    if not len(good):
        return network
    for _ in range(groups):
        kind = rng.choice(["crowd", "team", "fans"])
        if kind == "crowd":
            hirers, hired, each = int(rng.integers(1, 4)), round(spread(rng, 10, 500)), 1.2
        elif kind == "team":
            hirers, hired, each = int(rng.integers(2, 12)), round(spread(rng, 5, 80)), rng.uniform(1.5, 4)
        else:
            hirers, hired = round(spread(rng, 3, 40)), int(rng.integers(1, 4))
            each = hirers / hired
        size, outside = round(hired * each), rng.poisson(hired * each * rng.choice([0, 0.05, 0.3, 0.6]))
        effort, activity = rng.lognormal(0, 0.8, hired), rng.lognormal(0, 0.8, hirers)
        table = tables[0].iloc[rng.choice(good, size + 2 * outside)].copy()
        # The first rows stay in the group. Half of the rest keep a real worker, and half a real requester.
        own_requester = requesters + rng.choice(hirers, size + outside, p=activity / activity.sum())
        own_worker = workers + rng.choice(hired, size + outside, p=effort / effort.sum())
        table["requester"] = np.concatenate([own_requester, table["requester"].to_numpy()[size + outside :]])
        kept = table["worker"].to_numpy()[size : size + outside]
        table["worker"] = np.concatenate([own_worker[:size], kept, own_worker[size:]])
        if kind == "fans" or (kind == "crowd" and rng.random() < 0.3):
            table.iloc[:size, 2:] = tables[0].iloc[rng.choice(np.flatnonzero(network.trusted), size), 2:]
        tables.append(table)
        requesters, workers = requesters + hirers, workers + hired
    return _grown(network, tables, requesters, workers, rng)


def with_circles(network: Network, rng: np.random.Generator, circles: int) -> Network:
    """Add honest circles: niches and bands of friends, who are kinder to each other than outsiders are.

    Unlike a ring, a circle has stars and hangers-on, and outsiders treat its work about as they treat any.
    """
    real = pairs_of(network)
    liked, disliked = np.flatnonzero(network.trusted), np.flatnonzero(~network.trusted)
    if not (len(liked) and len(disliked)):
        return network
    tables, requesters, workers = [real], len(network.requesters), len(network.workers)

    def copies(count: int, approval: float) -> pd.DataFrame:
        approved = rng.binomial(count, approval)
        return real.iloc[np.append(rng.choice(liked, approved), rng.choice(disliked, count - approved))]

    def members(first: int, count: int, sigma: float) -> Callable[[int], np.ndarray]:
        share = rng.lognormal(0, sigma, count)
        return lambda size: first + rng.choice(count, size, p=share / share.sum())

    for _ in range(circles):
        size = round(spread(rng, 60, max(len(real) / (2 + circles), 61)))
        hired = max(round(size / spread(rng, 2, min(size**0.4, 30))), 8)
        hirers = max(round(hired * spread(rng, 0.3, 2)), 8)
        hirer = members(requesters, hirers, rng.uniform(0.9, 1.8))
        hire = members(workers, hired, rng.uniform(0.9, 1.7))
        inside = copies(size, 1 - 0.12 * rng.random() ** 3).assign(requester=hirer(size), worker=hire(size))
        outward = copies(round(size * spread(rng, 0.1, 2)), rng.uniform(network.trusted.mean(), 1))
        inward = copies(
            round(size * spread(rng, 0.02, 0.4)), expit(logit(network.trusted.mean()) + rng.normal(-0.2, 0.4))
        )
        tables += [
            inside,
            outward.assign(requester=hirer(len(outward))),
            inward.assign(worker=hire(len(inward))),
        ]
        # Its busier requesters also bring in workers whom nobody else knows.
        strangers = round(hired * spread(rng, 0.1, 3))
        brought = workers + hired + np.arange(strangers)
        tables.append(copies(strangers, 0.95).assign(requester=hirer(strangers), worker=brought))
        requesters, workers = requesters + hirers, workers + hired + strangers
    return _grown(network, tables, requesters, workers, rng)


def _grown(
    network: Network, tables: list[pd.DataFrame], requesters: int, workers: int, rng: np.random.Generator
) -> Network:
    return network_of(
        pd.concat(tables),
        network.requesters.append(fresh_ids(requesters - len(network.requesters), rng)),
        network.workers.append(fresh_ids(workers - len(network.workers), rng)),
        network.threshold,
        network.same_ids,
    )


def with_neighbour(network: Network, rng: np.random.Generator) -> Network:
    """Add a second, smaller marketplace, with no tie to the first or with a few."""
    size = max(min(round(len(network.worker) * spread(rng, 0.02, 1)), 20_000), 100)
    other = even(rng, size // 6) if rng.random() < 0.2 else generated(rng, size)
    if other.trusted.mean() > 0.99:
        return network  # an island that approves everything is what a ring is
    both = side_by_side(network, replace(other, threshold=network.threshold))
    ties = round(len(other.worker) * rng.choice([0, spread(rng, 0.001, 0.05)]))
    pairs = pairs_of(both)
    theirs = np.asarray(both.workers.str.startswith("other:"))[both.worker]
    visits = pairs.iloc[rng.choice(np.flatnonzero(theirs), ties)].copy()
    visits["requester"] = rng.choice(both.requester[~theirs], ties)
    return network_of(
        pd.concat([pairs, visits]), both.requesters, both.workers, both.threshold, both.same_ids
    )
