"""What CLnet-6 is shown: each worker's trust matrix (WTM), and each node's profile, which is its own record.

The WTM's columns sort requesters by where they stand: inside a closed group that outsiders reject, inside one that
nobody vouches for, or outside, where the anchors reach them weakly or well. So the traces say who made a worker's
record, and at the later hops who approves and rejects its fellows.

Every feature means the same in any network, so that a model trained on some can judge another. None uses ids,
times or pay.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.identities import HONEST, Labels
from trusttrace.analytics.detection.platform import Platform, approval_matrix
from trusttrace.analytics.detection.survey import Survey
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.kernels.edges import Edges, State
from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.analytics.trust import anchors
from trusttrace.analytics.trust.closure import closure_within
from trusttrace.analytics.trust.tallies import Tallies, Tally
from trusttrace.analytics.trust.traces import trace_shares
from trusttrace.options import Role

VERSION = "3"
"""Changes with any feature here or in `passes`, so that a model trained on others is known to be stale."""

HOPS = 2
PLACES = ("rejected_group", "unvouched_group", "far", "near")
GROUPS = len(PLACES) * 4
"""In each place, requesters are quiet or busy, and their trust runs in circles or doesn't."""
BUSY = 0.5
"""A busy requester has this share of the workers that the requester on a typical edge has."""
CIRCLING = 0.12
"""Trust runs in circles for the requesters of highest closure, who have this share of the edges."""
POPULAR = 100
"""Closure leaves out the workers with more approvers, whom everyone shares."""
REJECTED = 1.0
"""From this much evidence against a group, its insiders go in the WTM's first columns."""
NEAR = 0.5
"""The reach from which a requester is near the anchors."""
LARGEST_SCALE = 300_000
"""A network of more edges is shown as one of this size, beyond which size tells no more."""

OWN_RECORD, REACH, CIRCLE = "its own record", "reach from the anchors", "closed circle of approvers"
PROFILE = {
    **dict.fromkeys(
        ["pairs", "trusted", "distrusted", "rejected", "failed", "repeats", "padding"], OWN_RECORD
    ),
    **dict.fromkeys(["reach_1", "reach_2", "reach_3"], REACH),
    **dict.fromkeys(["closedness", "inside", "group_size", "closure"], CIRCLE),
    **dict.fromkeys(
        ["all_pairs", "all_rejected", "all_passing", "all_closure", "usual_worker", "usual_requester"], ""
    ),
}
"""The profile's columns, and what each is about in an analyst's words. The last describe the whole network."""


@dataclass(frozen=True, eq=False)
class Features:
    edges: Edges
    survey: Survey
    reached: dict[Role, np.ndarray]  # how well the anchors reach each node, from 0 to 1
    wtm: State  # workers x groups x channels
    profile: dict[Role, np.ndarray]

    @property
    def tallies(self) -> Tallies:
        return self.survey.platform.tallies


def surveyed(edges: Edges, tallies: Tallies, labels: Labels) -> Survey:
    """The closed groups, which take no model."""
    platform = Platform.of(edges, tallies, vouched_for=labels["requester"] == HONEST)
    return Survey.of(edges, platform, accused=labels["requester"] > HONEST)


def features_of(edges: Edges, survey: Survey) -> Features:
    platform = survey.platform
    tallies, requesters = platform.tallies, platform.tallies["requester"]
    reach = anchors.reach(edges, tallies, anchors.source(requesters, anchors.best(platform.fitness)), 3)
    closure = edges.search(partial(_closure, platform.approved, len(edges.workers)))
    circling = {
        "requester": closure,
        "worker": ratio(edges.sum("worker", "trusted", closure), tallies["worker"].trusted),
    }
    whole = {
        "all_closure": np.sqrt(_typical(closure * requesters.trusted, requesters.trusted)),
        "all_pairs": np.log(np.clip(requesters.pairs.sum(), 1, LARGEST_SCALE)).round(1),
        "all_rejected": np.sqrt(_typical(requesters.distrusted, requesters.pairs)),
        "all_passing": platform.usual_passing,
        "usual_worker": _usual_pairs(tallies["worker"]),
        "usual_requester": _usual_pairs(requesters),
    }
    profile = {}
    for role in ROLES:
        columns = (
            _own_record(tallies[role], reach[role])
            | _circle(survey, role)
            | {"closure": np.sqrt(circling[role])}
            | whole
        )
        profile[role] = np.stack(
            np.broadcast_arrays(*(columns[name] for name in PROFILE)), 1, dtype=np.float32
        )
    # Traces are shares of a requester's trust. Weighted by its degree, each of its edges counts alike.
    column = _columns(survey, reach["requester"], closure)
    wtm = trace_shares(edges, column, GROUPS, HOPS, weight=requesters.trusted)
    reached = {role: np.minimum(reach[role][:, 1:].mean(axis=1), 1) for role in ROLES}
    return Features(edges, survey, reached, wtm, profile)


def _typical(part: np.ndarray, whole: np.ndarray) -> float:
    """A figure for the whole network, rounded so that a little more data seldom moves it."""
    return float(f"{part.sum() / max(whole.sum(), 1e-9):.2g}")


def _usual_pairs(tally: Tally) -> float:
    """The log of the degree at this end of a typical edge."""
    return _typical(tally.pairs * np.log(np.maximum(tally.pairs, 1)), tally.pairs)


def _own_record(tally: Tally, reach: np.ndarray) -> dict[str, np.ndarray]:
    repeats = np.log1p(ratio(tally.trusted_decided, tally.trusted))
    rejected_repeats = np.log1p(ratio(tally.decided - tally.trusted_decided, tally.distrusted))
    return {
        "pairs": np.log(np.maximum(tally.pairs, 1)),
        "trusted": np.log1p(tally.trusted),
        "distrusted": np.log1p(tally.distrusted),
        "rejected": np.sqrt(ratio(tally.distrusted, tally.pairs)),
        "failed": np.sqrt(np.maximum(ratio(tally.decided - tally.favourable, tally.decided), 0)),
        "repeats": repeats - np.log1p(_typical(tally.trusted_decided, tally.trusted)),
        "padding": (tally.distrusted > 0) * (repeats - rejected_repeats),  # rejections buried under repeats
        **{f"reach_{step + 1}": np.log(np.minimum(reach[:, step], 4) + 0.03) for step in range(3)},
    }


def _circle(survey: Survey, role: Role) -> dict[str, np.ndarray]:
    """The most closed group that each node is in. `inside` is how far it belongs there."""
    if role == "worker":
        rows = survey.tightest("closedness", "share", "workers")
    else:
        rows = survey.insiders.join(survey.groups, on="group").sort_values(["closedness", "workers"])
        rows = rows.drop_duplicates(role, keep="last").set_index(role)[
            ["closedness", "own_account", "workers"]
        ]
    closedness, inside, workers = (
        rows.reindex(range(len(survey.platform.tallies[role].pairs))).astype(float).fillna(0).to_numpy().T
    )
    return {"closedness": closedness, "inside": inside, "group_size": np.log1p(workers)}


def _closure(degree: np.ndarray, workers: int, pairs: Decisions) -> np.ndarray:
    approvers = np.bincount(pairs.worker[pairs.favourable > 0], minlength=workers)
    shared = approval_matrix(pairs, (len(degree), workers), (approvers > 1) & (approvers <= POPULAR))
    return closure_within(shared, degree).round(6)


def _columns(survey: Survey, reach: np.ndarray, closure: np.ndarray) -> np.ndarray:
    """Each requester's column of the WTM."""
    requesters = survey.platform.tallies["requester"]
    places = [
        survey.insiders_of(survey.groups["evidence"].to_numpy() >= REJECTED),
        survey.insiders_of(survey.unvouched),
        reach[:, 1] < NEAR,
    ]
    busy = requesters.pairs >= BUSY * np.exp(_usual_pairs(requesters))
    circling = closure > np.quantile(
        closure, 1 - CIRCLING, weights=requesters.trusted + 1e-9, method="inverted_cdf"
    )
    return 4 * np.select(places, range(len(places)), len(places)) + 2 * circling + busy
