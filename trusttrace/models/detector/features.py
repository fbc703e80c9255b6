"""What CLnet-6 is shown of a node: a worker trust matrix (WTM), and a profile of it and its neighbours.

Every input means the same in any network, so that a model trained on some can judge another. None uses ids,
times, pay or labels.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.locality import Locality, locality
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges, State
from trusttrace.analytics.network.bipartite import ROLES, opposite
from trusttrace.analytics.trust import anchors
from trusttrace.analytics.trust.tallies import Tallies, Tally, tally_both
from trusttrace.analytics.trust.traces import group_traces
from trusttrace.options import Role

VERSION = "2"
"""Changes with any input here or in `passes`, so that a model trained on others is known to be stale."""

HOPS = 2
REACH_BANDS = (0.15, 0.5, 0.9)
ACTIVITY_BANDS = (0.15, 1.0)  # of the requester on a typical edge
GROUPS = [
    f"reach_{reach}_{size}"
    for reach in ("none", "low", "fair", "high")
    for size in ("quiet", "usual", "busy")
]
LARGEST_SCALE = 300_000
"""A network of more edges is shown as one of this size, beyond which size tells no more."""

# The profile, in order: a node's own columns, means of its neighbours' columns, and the network's.
OWN = (
    *(
        "pairs",
        "rejected",
        "any_rejected",
        "reach_2",
        "reach_3",
        "volume_2",
        "volume_3",
        "overlap",
        "kinship",
    ),
    *("single", "repeats", "pairs_squared", "reach_1", "volume_1", "failed", "padding", "warmth"),
    *("trusted", "distrusted"),
)
OF_APPROVERS = OWN[:13]
OF_REJECTERS = OWN[:7]
SECOND_HAND = 10
"""How many of its neighbours' own means over trust edges a node is shown, with three over the rest."""


@dataclass(frozen=True, eq=False)
class Inputs:
    edges: Edges
    tallies: Tallies
    standing: np.ndarray
    reached: dict[Role, np.ndarray]  # how well the anchors reach each node, from 0 to 1
    wtm: State  # workers x groups x channels
    profile: dict[Role, State]


def _own(tally: Tally, reach: np.ndarray, local: Locality, role: Role) -> np.ndarray:
    pairs = np.log(np.maximum(tally.pairs, 1))
    repeats = np.log1p(ratio(tally.trusted_decided, tally.trusted))
    unrelated = np.zeros(len(pairs))
    columns = {
        "pairs": pairs,
        "pairs_squared": pairs**2 / 8,
        "single": tally.trusted <= 1,
        "trusted": np.log1p(tally.trusted),
        "distrusted": np.log1p(tally.distrusted),
        "rejected": np.sqrt(ratio(tally.distrusted, tally.pairs)),
        "any_rejected": tally.distrusted > 0,
        "failed": np.sqrt(np.maximum(ratio(tally.decided - tally.favourable, tally.decided), 0)),
        "repeats": repeats - np.log1p(_typical(tally.trusted_decided, tally.trusted)),
        "padding": (tally.distrusted > 0)
        * (repeats - np.log1p(ratio(tally.decided - tally.trusted_decided, tally.distrusted))),
        "warmth": ratio(tally.trust - tally.trusted * _typical(tally.trust, tally.trusted), tally.trusted),
        "overlap": local.overlap if role == "worker" else unrelated,
        "kinship": local.kinship if role == "worker" else unrelated,
    }
    scale = np.log(np.clip(tally.trusted.sum(), 1, LARGEST_SCALE)).round(1)
    for step in range(3):
        columns[f"reach_{step + 1}"] = np.log(np.minimum(reach[:, step], 4) + 0.03)
        columns[f"volume_{step + 1}"] = np.minimum(local.volume[role][:, step] - scale, 0.5)
    return np.stack([columns[name] for name in OWN], axis=1, dtype=np.float32)


def _typical(part: np.ndarray, whole: np.ndarray) -> float:
    """A figure for the whole network, rounded so that a little more data seldom moves it."""
    return float(f"{part.sum() / max(whole.sum(), 1e-9):.2g}")


def _usual_pairs(tally: Tally) -> float:
    """The log of the degree at this end of a typical edge."""
    return _typical(tally.pairs * np.log(np.maximum(tally.pairs, 1)), tally.pairs)


def mean_over(block: Block, weight: np.ndarray, far: np.ndarray) -> np.ndarray:
    return block.product(weight, far) / np.maximum(block.sum(weight), 1e-9).astype(np.float32)[:, None]


def _first_hand(block: Block, far: np.ndarray) -> tuple[np.ndarray]:
    approvers = mean_over(block, block.trusted, far)[:, : len(OF_APPROVERS)]
    return (np.hstack([approvers, mean_over(block, block.distrusted, far)[:, : len(OF_REJECTERS)]]),)


def _profile(
    network: np.ndarray,
    block: Block,
    own: np.ndarray,
    first: np.ndarray,
    far: np.ndarray,
    far_first: np.ndarray,
) -> tuple[np.ndarray]:
    second = mean_over(block, block.trusted, far_first)
    rejecters = len(OF_APPROVERS) + np.array(
        [OF_REJECTERS.index(n) for n in ("pairs", "reach_3", "volume_3")]
    )
    weighted = mean_over(block, block.favourable, far)[:, : len(OF_REJECTERS)]
    extremes = [
        block.reduce(np.maximum, np.where(block.trusted, far[block.other, OWN.index(name)], least), least)
        for name, least in (("pairs", 0), ("reach_2", -4))
    ]
    parts = [own, first, second[:, :SECOND_HAND], second[:, rejecters], weighted, np.column_stack(extremes)]
    return (np.hstack([*parts, np.tile(network, (len(own), 1))], dtype=np.float32),)


def _shares(positive: np.ndarray, penalty: np.ndarray) -> tuple[np.ndarray]:
    """Each group's share of a worker's traces at each hop. The traces themselves are too heavy-tailed."""
    whole = np.maximum((positive + penalty).sum(axis=2, keepdims=True), 1e-30)
    shares = np.sqrt(np.concatenate([positive / whole, penalty / whole], axis=1))
    return (shares.transpose(0, 2, 1).astype(np.float16),)


def _reach(
    edges: Edges, tallies: Tallies, standing: np.ndarray, verified: np.ndarray
) -> dict[Role, np.ndarray]:
    requesters = tallies["requester"]
    start = anchors.source(requesters, anchors.best(standing))
    if requesters.trusted[verified].any():
        # A short verified list may sit in one corner of the network, and the rest is not suspect for that.
        start = (start + anchors.source(requesters, verified)) / 2
    return anchors.reach(edges, tallies, start, 3)


def _groups(requesters: Tally, reach: dict[Role, np.ndarray]) -> np.ndarray:
    activity = np.digitize(requesters.pairs / np.exp(_usual_pairs(requesters)), ACTIVITY_BANDS)
    return np.digitize(reach["requester"][:, 1], REACH_BANDS) * (len(ACTIVITY_BANDS) + 1) + activity


def requester_groups(edges: Edges, verified: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each requester's column of the WTM, and the columns' names."""
    tallies = tally_both(edges)
    reach = _reach(edges, tallies, anchors.anchor_fitness(edges, tallies["requester"]), verified)
    return _groups(tallies["requester"], reach), GROUPS


def _wtm(edges: Edges, requesters: Tally, group: np.ndarray) -> State:
    # Traces are shares of a requester's trust. Weighted by its degree, each of its edges counts alike.
    traces = group_traces(edges, group, len(GROUPS), HOPS, weight=requesters.trusted)
    return edges.map_rows("worker", _shares, [traces.positive, traces.penalty], keep=True)[0]


def model_inputs(edges: Edges, tallies: Tallies, verified: np.ndarray) -> Inputs:
    requesters = tallies["requester"]
    standing = anchors.anchor_fitness(edges, requesters)
    reach = _reach(edges, tallies, standing, verified)
    wtm = _wtm(edges, requesters, _groups(requesters, reach))
    local = locality(edges, tallies)
    own = {role: _own(tallies[role], reach[role], local, role) for role in ROLES}
    first = {role: edges.run(role, _first_hand, other=[own[opposite(role)]], keep=True)[0] for role in ROLES}
    network = np.array(
        [
            np.log(np.clip(requesters.pairs.sum(), 1, LARGEST_SCALE)).round(1),
            np.sqrt(_typical(requesters.distrusted, requesters.pairs)),
            *(_usual_pairs(tallies[role]) for role in ROLES),
        ]
    )
    profile = {}
    for role in ROLES:
        far = [own[opposite(role)], first[opposite(role)]]
        profile[role] = edges.run(role, partial(_profile, network), [own[role], first[role]], far, keep=True)[
            0
        ]
    reached = {role: np.minimum(reach[role][:, 1:].mean(axis=1), 1) for role in ROLES}
    return Inputs(edges, tallies, standing, reached, wtm, profile)


def profile_topics() -> list[str]:
    """What each column of a worker's profile is about, in an analyst's words."""

    def topic(name: str, whose: str) -> str:
        if name.startswith("reach"):
            return "reach from the anchors"
        if name.startswith(("volume", "overlap")):
            return "closed circle of approvers"
        return "distance of its rejecters" if name == "kinship" else whose

    return [
        *(topic(name, "its own record") for name in OWN),
        *(topic(name, "size and leniency of its approvers") for name in OF_APPROVERS),
        *["standing of its rejecters"] * len(OF_REJECTERS),
        *(topic(name, "records of its approvers' other workers") for name in OF_APPROVERS[:SECOND_HAND]),
        *["records of its approvers' other workers"] * 3,
        *(topic(name, "size and leniency of its approvers") for name in (*OF_REJECTERS, "pairs", "reach_2")),
        *[""] * 4,
    ]
