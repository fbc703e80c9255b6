"""The training examples of the shipped model: made-up honest networks, with rings planted in them.

No real network is among them. Nobody knows which of its accounts are honest, and calling them all so would teach
the model to pass its rings.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, UNKNOWN, Labels
from trusttrace.analytics.kernels.decisions import pair_code
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import ROLES, Network
from trusttrace.analytics.trust.tallies import Tally, tally_both
from trusttrace.models.detector.features import Features, features_of, surveyed
from trusttrace.models.simulation import backgrounds
from trusttrace.models.simulation.attacks import Ring, draw_farm, spread
from trusttrace.models.simulation.simulator import JUDGED, World, plan, plant
from trusttrace.models.simulation.timing import SCHEDULES
from trusttrace.options import Role

EVEN_SHARE, TEAMS_SHARE = 0.2, 0.1
FRAMED_WEIGHT = 12
"""Blocking someone for what a ring did to them unasked is the worst mistake."""
BUSY = 50
LARGE_EVERY = 50
"""Large worlds teach little more than small ones and cost far more, so only one in this many is large."""


@dataclass(frozen=True, eq=False)
class Example:
    features: Features
    labels: Labels  # what a user would have told us
    identity: dict[Role, np.ndarray]
    weight: dict[Role, np.ndarray]
    arranged: np.ndarray  # the pairs' codes


def _background(large: bool, rng: np.random.Generator) -> Network:
    if (kind := 1 if large else rng.random()) < TEAMS_SHARE:
        network = backgrounds.of_teams(rng, round(spread(rng, 5, 80)))
    elif kind < TEAMS_SHARE + EVEN_SHARE:
        network = backgrounds.even(rng, round(spread(rng, 20, 2500)))
    else:
        network = backgrounds.generated(rng, round(spread(rng, *((1e5, 5e5) if large else (150, 50_000)))))
    if len(network.worker) > 1000 and rng.random() < 0.6:
        network = backgrounds.with_circles(network, rng, 1 + rng.poisson(len(network.worker) ** 0.5 / 40))
    if rng.random() < 0.3:
        network = backgrounds.with_neighbour(network, rng)
    if rng.random() < 0.75:
        network = backgrounds.with_newcomers(network, rng, 1 + rng.poisson(len(network.worker) ** 0.5 / 20))
    if rng.random() < 0.3:
        network = backgrounds.with_crowds(network, rng, 1 + rng.poisson(1))
    return network


def _weights(truth: pd.DataFrame, tally: Tally) -> np.ndarray:
    """Long records count most. A large world or ring outweighs a small one, but not in proportion."""
    weight = np.clip(np.maximum(tally.pairs, np.log(tally.decided + 1)) / JUDGED, 0, 1) ** 1.5
    ring = truth["ring"].to_numpy()
    inside = ring >= 0
    if inside.any():
        evened = weight[inside] * np.bincount(ring[inside], weight[inside])[ring[inside]] ** -0.4
        weight[inside] = evened * weight[inside].sum() / evened.sum()
    weight[truth["targeted"] & (truth["identity"] == GREY)] *= FRAMED_WEIGHT
    return weight / (weight.sum() + 100) ** 0.5


def _example(world: World, rng: np.random.Generator) -> Example:
    edges = LocalEdges(world.network)
    tallies = tally_both(edges)
    truths = {"worker": world.workers, "requester": world.requesters}
    identity = {role: truths[role]["identity"].to_numpy() for role in ROLES}
    labels = {role: np.full(len(identity[role]), UNKNOWN) for role in ROLES}
    if rng.random() < 0.2:
        activity = (identity["requester"] == HONEST) * tallies["requester"].pairs ** rng.uniform(0.5, 2)
        verified = np.unique(
            rng.choice(len(activity), round(spread(rng, 1, 50)), p=activity / activity.sum())
        )
        labels["requester"][verified] = HONEST
    if rng.random() < 0.2:
        workers = tallies["worker"]
        # People also call a worker spam for plain bad work, with no ring behind it.
        said = np.where(
            (workers.votes < 0.4 * workers.pairs) & (rng.random() < 0.5), SPAM, identity["worker"]
        )
        told = rng.random(len(said)) < spread(rng, 0.03, 0.6)
        labels["worker"][told] = said[told]
    weight = {role: _weights(truths[role], tallies[role]) * (labels[role] == UNKNOWN) for role in ROLES}
    # Doubt of a busy requester spreads to all its workers.
    weight["requester"] *= np.maximum(tallies["requester"].pairs / BUSY, 1) ** 0.5
    return Example(
        features_of(edges, surveyed(edges, tallies, labels)),
        labels,
        identity,
        weight,
        pair_code(world.network.requester, world.network.worker)[world.arranged],
    )


def examples(families: Sequence[str], count: int, seed: int) -> Iterator[Example]:
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        network = _background(number % LARGE_EVERY == LARGE_EVERY - 1, rng)
        share = 0 if rng.random() < 0.12 else spread(rng, 0.02, 0.35)
        rings = plan(network, families, share, rng, mixed=0.5)
        rings = [_varied(ring, "framing" in families, rng) for ring in rings]
        if rings and rng.random() < 0.15:  # one ring in many small cells
            cell = replace(rings[0], workers=int(rng.integers(2, 6)))
            rings += [cell] * min(round(spread(rng, 5, 60)), len(network.workers) // 30)
        farms = [
            draw_farm(rng, len(network.requesters))
            for _ in range(1 + rng.poisson(1) if rng.random() < 0.3 else 0)
        ]
        yield _example(plant(network, [*rings, *farms], rng), rng)


def _varied(ring: Ring, may_frame: bool, rng: np.random.Generator) -> Ring:
    """Any ring may be hasty, or frame thin records. Outsiders approve up to three quarters of some rings' junk."""
    odds = rng.uniform(0, 3) * (rng.random() < 0.5)
    return replace(
        ring,
        fooled=max(ring.fooled, odds * (1 - float(np.mean(ring.approval)))),
        framed=ring.framed or spread(rng, 0.2, 2) * (may_frame and rng.random() < 0.3),
        fewest_framed=rng.choice([2, 2, JUDGED]),
        schedule=SCHEDULES[rng.integers(len(SCHEDULES))] if rng.random() < 0.6 else "platform",
        haste=spread(rng, 0.01, 0.1) if rng.random() < 0.3 else 1,
    )
