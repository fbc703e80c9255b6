"""What each method believes of every node: arrays of nodes x (honest, grey, spam)."""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.detection.identities import HONEST, SPAM, UNKNOWN, Beliefs, Labels
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.analytics.trust.tallies import Tallies
from trusttrace.analytics.trust.wtv import admitted, worker_trust_vectors
from trusttrace.models.detector import attribution
from trusttrace.models.detector.features import Features
from trusttrace.models.detector.model import Model, before_last_pass

FEWEST_REQUESTERS = 3
"""With fewer there are no others to compare a requester with, so the graph says nothing of collusion."""
SUSPECTED = 0.1
"""From this belief in collusion, the inputs that moved the model are worked out."""


class Suspicion(NamedTuple):
    beliefs: Beliefs
    inputs: np.ndarray  # for each worker: `attribution.pack`, or None if it is not suspected


def can_tell(tallies: Tallies) -> bool:
    return bool(
        np.count_nonzero(tallies["requester"].pairs) >= FEWEST_REQUESTERS and tallies["worker"].trusted.any()
    )


def none(edges: Edges) -> Suspicion:
    beliefs = {role: np.eye(3)[np.full(len(edges.ids(role)), HONEST)] for role in ROLES}
    return Suspicion(beliefs, np.full(len(edges.workers), None))


def by_model(model: Model, features: Features, labels: Labels) -> Suspicion:
    """Those whom a person accused are judged as if nobody had.

    Their label would come back to them through their neighbours, and outlast its own reversal.
    """
    found, accused = _judged(model, features, labels), {role: labels[role] > HONEST for role in ROLES}
    if any(marks.any() for marks in accused.values()):
        blind = _judged(
            model, features, {role: np.where(accused[role], UNKNOWN, labels[role]) for role in ROLES}
        )
        for role, marks in accused.items():
            found.beliefs[role][marks] = blind.beliefs[role][marks]
        found.inputs[accused["worker"]] = blind.inputs[accused["worker"]]
    return found


def _judged(model: Model, features: Features, labels: Labels) -> Suspicion:
    judging = before_last_pass(model, features, labels)
    states = judging.states("worker")
    judging.advance("worker", model.stages[-1])
    beliefs = judging.beliefs
    suspected = beliefs["worker"][:, HONEST] <= 1 - SUSPECTED
    moved = np.full(len(suspected), None)
    moved[suspected] = attribution.pack(attribution.effects(model, features, states, suspected))
    return Suspicion(beliefs, moved)


def by_crowddefense(edges: Edges, tallies: Tallies, anchors: np.ndarray) -> Suspicion:
    """The thesis's rule: a worker is admitted only if all three of its trust values reach the mean."""
    suspicion = none(edges)
    refused = ~admitted(worker_trust_vectors(edges, anchors)) & (tallies["worker"].pairs > 0)
    suspicion.beliefs["worker"][refused] = np.eye(3)[SPAM]
    return suspicion
