"""The families of attack. Each draws the plan of one ring; `simulator` carries a plan out.

A family is one of the threat patterns A, B and C, alone or with a trick.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np

from trusttrace.models.simulation.timing import SCHEDULES, Schedule


@dataclass(frozen=True)
class Ring:
    """The plan of one ring. Its workers take their numbers of requesters from the network's real workers."""

    workers: int
    shills: float = 1.0  # new requesters, for each worker
    bribed: float = 0.0  # real requesters who take part, for each worker
    attack_edges: float = 0.0  # the share of a worker's requesters that are bribed
    bribed_activity: float = 0.5  # they are drawn in proportion to their activity to this power
    grey_workers: float = 0.0  # real workers who also work for the shills, for each worker
    approval: tuple[float, float] = (0.85, 0.95)
    victim_activity: float = 1.0  # as `bribed_activity`, for the honest requesters who get the junk
    fewest_requesters: int = 5
    fooled: float = 0.0  # the share of a worker's approvals that honest requesters give by mistake
    taken_over: float = 0.0  # the share of workers that are old accounts with a short real record
    praise: float = 0.0  # shills' approvals of honest workers, for each approval inside the ring
    smear: float = 0.0  # likewise their rejections
    target_activity: float = 1.0  # as `bribed_activity`, for the workers praised and smeared
    framed: float = 0.0  # established workers that many shills approve or reject unasked, for each worker
    fake_activity: float = 0.0  # shills made this many times as active as the busiest real requesters
    staged: float = 0.0  # the share of rejections that come from the ring's own shills
    skew: float = 0.0  # the spread of the shills' activity, as the sigma of a log-normal
    cell: float = 1.0  # the share of the ring's requesters within one worker's reach
    padding: bool = False  # where pairs repeat: many real rejections, buried under repeated shadow tasks
    requesters_each: int = 0  # if set, every worker has about this many requesters
    patrons: int = 0  # if set, the only shills. They build each record by approving again and again
    puppets: float = 0.0  # the share of shills' approvals that come from accounts used only once
    repeats: int = 0  # if set, the transactions of each of its pairs, whatever the platform's habit
    glowing: bool = False  # accomplices give the top rating, and not a usual one
    schedule: Schedule = "platform"  # when its own approvals come
    haste: float = 1.0  # the time that its shadow tasks and their decisions take, as a share of the usual
    fewest_framed: int = 5  # the requesters that a framed worker has at least


@dataclass(frozen=True)
class Farm:
    """The plan of a pool of raters who approve real workers, its clients."""

    raters: int
    clients: int
    each: float  # the share of the clients that one rater approves
    cover: float  # its ordinary ratings, for each arranged one
    recruited: bool  # the raters are real requesters, and not new accounts
    schedule: Schedule


def spread(rng: np.random.Generator, low: float, high: float) -> float:
    """A draw that is even on a log scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _pattern_a(rng: np.random.Generator) -> Ring:
    return Ring(
        workers=round(spread(rng, 6, 200)),
        shills=spread(rng, 0.25, 2),
        victim_activity=rng.choice([0.0, 0.5, 1.0]),
        fewest_requesters=rng.choice([1, 3, 5, 5]),
        skew=rng.choice([0.0, 0.0, 0.5, 1.0]),
        repeats=rng.choice([0, 0, 0, 0, 0, 0, 1, round(spread(rng, 2, 20))]),
        padding=rng.random() < 0.5,
        glowing=rng.random() < 0.5,
    )


def _pattern_b(rng: np.random.Generator) -> Ring:
    return replace(_pattern_a(rng), bribed_activity=rng.uniform(0, 1), **_bribes(rng, 0.1, 0.5))


def _pattern_c(rng: np.random.Generator) -> Ring:
    return replace(_pattern_b(rng), grey_workers=spread(rng, 0.2, 1.5))


def _bribes(rng: np.random.Generator, low: float, high: float) -> dict[str, Any]:
    return {"bribed": spread(rng, 0.15, 1.5), "attack_edges": rng.uniform(low, high)}


PATTERNS = {"pattern-a": _pattern_a, "pattern-b": _pattern_b, "pattern-c": _pattern_c}

TRICKS: dict[str, Callable[[np.random.Generator], dict[str, Any]]] = {
    "tiny": lambda rng: {"workers": int(rng.integers(1, 6)), "shills": spread(rng, 1, 4)},
    "huge": lambda rng: {"workers": round(spread(rng, 400, 3000)), "shills": spread(rng, 0.1, 1)},
    "dense": lambda rng: {"workers": round(spread(rng, 15, 150)), "shills": spread(rng, 0.05, 0.25)},
    "sparse": lambda rng: {"shills": spread(rng, 2.5, 6)},
    "cells": lambda rng: {"workers": round(spread(rng, 40, 300)), "cell": rng.uniform(0.1, 0.3)},
    "clique": lambda rng: {"requesters_each": round(spread(rng, 3, 30)), "shills": rng.choice([0, 0, 0.5])},
    "taken-over": lambda rng: {"taken_over": rng.uniform(0.5, 1)},
    "quiet-bribes": lambda rng: _bribes(rng, 0.3, 0.6) | {"bribed_activity": -0.5},
    "busy-bribes": lambda rng: _bribes(rng, 0.2, 0.6) | {"bribed_activity": 1.5},
    "heavy-bribes": lambda rng: _bribes(rng, 0.5, 0.9),
    "many-bribes": lambda rng: _bribes(rng, 0.1, 0.5) | {"bribed": spread(rng, 2, 20)},
    "praise": lambda rng: {"praise": spread(rng, 0.2, 5), "target_activity": rng.uniform(0, 1.2)},
    "smear": lambda rng: {"smear": spread(rng, 0.1, 1), "target_activity": rng.uniform(0, 1.2)},
    "framing": lambda rng: {"framed": spread(rng, 0.4, 3)},
    "fake-anchors": lambda rng: {"workers": round(spread(rng, 30, 300)), "fake_activity": rng.uniform(1, 2)},
    "staged": lambda rng: {"staged": min(rng.uniform(0.3, 1.2), 1), "skew": rng.uniform(0, 1.4)},
    "fooling": lambda rng: {"fooled": rng.uniform(0.03, 0.2), "approval": (0.8, 0.95)},
    "spotless": lambda rng: {"approval": (rng.choice([0.95, 1, 1]), 1.0), "padding": False},
    "patron": lambda rng: {"patrons": int(rng.integers(1, 4)), "workers": round(spread(rng, 1, 30))},
    "puppets": lambda rng: {"puppets": min(rng.uniform(0.5, 1.3), 1), "workers": round(spread(rng, 3, 40))},
}

FAMILIES = (*PATTERNS, *TRICKS)


def draw(families: Sequence[str], rng: np.random.Generator) -> Ring:
    """One ring with the tricks of all these families, on the pattern among them or else on any."""
    patterns = [name for name in families if name in PATTERNS] or [*PATTERNS, "pattern-c"]
    ring = PATTERNS[rng.choice(patterns)](rng)
    for name in families:
        if name in TRICKS:
            ring = replace(ring, **TRICKS[name](rng))
    return ring


def draw_farm(rng: np.random.Generator, requesters: int) -> Farm:
    clients = round(spread(rng, 3, 60))
    return Farm(
        raters=round(spread(rng, 8, max(requesters / 5, 20))),
        clients=clients,
        each=rng.uniform(min(4 / clients, 1), 1) ** 2 if rng.random() < 0.7 else 1,
        cover=rng.choice([0, spread(rng, 0.05, 1.5)]),
        recruited=rng.random() < 0.25,
        schedule=SCHEDULES[rng.integers(len(SCHEDULES))],
    )


def with_schedules(rings: Sequence[Ring]) -> list[Ring]:
    """The rings with each of the schedules in turn."""
    return [replace(ring, schedule=schedule) for ring, schedule in zip(rings, cycle(SCHEDULES))]
