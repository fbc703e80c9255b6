"""All the evidence of coordination in a network. `verdicts` says how much of it makes a verdict."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.coordination.lockstep import Lockstep, lockstep
from trusttrace.analytics.detection.coordination.neighbours import Neighbours, nearest_neighbours
from trusttrace.analytics.detection.coordination.self_dealing import SelfDealers, self_dealers, self_dealing
from trusttrace.analytics.detection.coordination.sketches import sketch, structural_hashes
from trusttrace.analytics.detection.coordination.throwaway import throwaway_chance
from trusttrace.analytics.detection.coordination.timing import Timing, timing
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.options import Role


class Coordination(NamedTuple):
    neighbours: dict[Role, Neighbours]
    lockstep: dict[Role, Lockstep]
    timing: dict[Role, Timing]
    throwaway: np.ndarray  # each requester's chance
    self_dealers: dict[Role, SelfDealers]


def find_coordination(edges: Edges, identifiers: pd.DataFrame | None = None) -> Coordination:
    hashes = structural_hashes(edges)
    neighbours = {role: nearest_neighbours(sketch(edges, role, hashes)) for role in ROLES}
    timings, dealing = timing(edges, neighbours), self_dealing(edges, identifiers)
    return Coordination(
        neighbours,
        {role: lockstep(edges, role, neighbours[role]) for role in ROLES},
        timings,
        throwaway_chance(edges, timings["requester"]),
        {role: self_dealers(edges, role, dealing) for role in ROLES},
    )
