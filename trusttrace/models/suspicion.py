"""What each method believes of every node: arrays of nodes x (honest, grey, spam)."""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.edges import Edges
from trusttrace.analytics.network import Role
from trusttrace.analytics.tallies import Tallies
from trusttrace.analytics.wtv import admitted, worker_trust_vectors
from trusttrace.models import attribution
from trusttrace.models.inputs import ROLES, Inputs
from trusttrace.models.model import Labels, Model, before_last_pass
from trusttrace.models.passes import GREY, HONEST, SPAM, Beliefs

FEWEST_REQUESTERS = 3
"""With fewer there are no others to compare a requester with, so the graph says nothing of collusion."""
ONE_APPROVAL = 0.4
"""The most chance of spam that a single approval can give: it is no record, and anyone may get it unasked."""
WORTH_EXPLAINING = 0.1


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


def _open_to_doubt(inputs: Inputs, beliefs: np.ndarray, labels: Labels) -> dict[Role, np.ndarray]:
    """Collusion is made of approvals, and a requester alone with its crowd may be any newcomer."""
    edges, workers = inputs.edges, inputs.tallies["worker"]
    shared = workers.pairs > 1
    confirmed = labels["worker"] > HONEST
    witnesses = confirmed | (shared & (beliefs[:, HONEST] <= 1 - WORTH_EXPLAINING))
    implicated = edges.sum("requester", "trusted", witnesses.astype(float)) > 0
    tied = edges.sum("worker", "trusted", (implicated | (labels["requester"] > HONEST)).astype(float)) > 0
    return {"worker": (shared & (workers.trusted > 0)) | tied, "requester": implicated}


def by_model(model: Model, inputs: Inputs, labels: Labels) -> Suspicion:
    judging = before_last_pass(model, inputs, labels)
    states = judging.states("worker")
    judging.advance("worker", model.stages[-1])
    suspicion = none(inputs.edges)
    for role, open_to_doubt in _open_to_doubt(inputs, judging.beliefs["worker"], labels).items():
        suspicion.beliefs[role][open_to_doubt] = judging.beliefs[role][open_to_doubt]
    beliefs = suspicion.beliefs["worker"]
    doubt = np.maximum(beliefs[:, SPAM] - ONE_APPROVAL, 0) * (inputs.tallies["worker"].trusted_decided < 2)
    beliefs[:, SPAM] -= doubt
    beliefs[:, GREY] += doubt
    suspected = suspicion.beliefs["worker"][:, HONEST] <= 1 - WORTH_EXPLAINING
    suspicion.inputs[suspected] = attribution.pack(attribution.effects(model, inputs, states, suspected))
    return suspicion


def by_crowddefense(edges: Edges, tallies: Tallies, anchors: np.ndarray) -> Suspicion:
    """The thesis's rule: a worker is admitted only if all three of its trust values reach the mean."""
    suspicion = none(edges)
    refused = ~admitted(worker_trust_vectors(edges, anchors)) & (tallies["worker"].pairs > 0)
    suspicion.beliefs["worker"][refused] = np.eye(3)[SPAM]
    return suspicion
