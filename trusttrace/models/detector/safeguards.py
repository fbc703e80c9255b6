"""Limits on the model's beliefs, which hold whatever it has learnt.

Its passes can talk each other into a mistake: a ring approves some innocents unasked, so their real
requesters look bribed, and so the innocents look bought. These rules ask for evidence that can be shown.
"""

import numpy as np
from scipy.special import pdtrc

from trusttrace.models.detector.features import Inputs
from trusttrace.models.detector.model import Labels
from trusttrace.models.detector.passes import GREY, HONEST, SPAM, Beliefs, with_labels

SUSPECTED = 0.1
UNPROVEN = 0.4
"""The most chance of spam for a worker whose record accomplices did not make. The rest goes to grey."""
OWN_REQUESTERS = 4
SMALL_PART, POOR, GOOD = 1 / 3, 0.6, 0.7
BY_CHANCE = 0.05
"""A requester's approvals of suspects are put down to chance if they are at least this likely."""


def safeguarded(inputs: Inputs, believed: Beliefs, labels: Labels) -> Beliefs:
    workers, requesters = (believed[role].astype(float) for role in ("worker", "requester"))
    edges, tally = inputs.edges, inputs.tallies["worker"]

    # Collusion is made of approvals, and a requester alone with its crowd may be any newcomer.
    shared = tally.pairs > 1
    witnesses = (labels["worker"] > HONEST) | (shared & (workers[:, HONEST] <= 1 - SUSPECTED))
    implicated = edges.sum("requester", "trusted", witnesses.astype(float)) > 0
    tied = edges.sum("worker", "trusted", (implicated | (labels["requester"] > HONEST)).astype(float)) > 0
    workers[~(tied | (shared & (tally.trusted > 0)))] = requesters[~implicated] = np.eye(3)[HONEST]

    told = with_labels(requesters, labels["requester"])
    stands = _stands_alone(inputs, with_labels(workers, labels["worker"]), told, labels["requester"])
    doubt = np.maximum(workers[:, SPAM] - UNPROVEN, 0) * (stands | _slight(inputs, told))
    workers[:, GREY] += doubt
    workers[:, SPAM] = np.where(doubt > 0, UNPROVEN, workers[:, SPAM])

    # With no spam worker left among those it approves, a requester took no bribe.
    spam = with_labels(workers, labels["worker"])[:, SPAM] > UNPROVEN
    cleared = edges.sum("requester", "trusted", spam.astype(float)) == 0
    requesters[cleared, HONEST] += requesters[cleared, GREY]
    requesters[cleared, GREY] = 0
    return {"worker": workers, "requester": requesters}


def _slight(inputs: Inputs, requesters: np.ndarray) -> np.ndarray:
    """Workers with a single approval, a few suspect ones among many, or too few to make a good record."""
    workers = inputs.tallies["worker"]
    suspect = requesters[:, HONEST] < 0.5
    accomplices = inputs.edges.sum("worker", "trusted", suspect.astype(float))
    established = (accomplices > 0) & (workers.pairs - accomplices >= OWN_REQUESTERS)
    slight = (accomplices < SMALL_PART * workers.pairs) | (workers.favourable < POOR * workers.decided)
    single = (workers.trusted < 2) & (workers.trusted_decided < 2)
    # Bribed requesters hand out real work too, so one or two of them can be anyone's luck.
    favourable, decided = (
        inputs.edges.sum("worker", name, ~suspect * 1.0) for name in ("favourable", "decided")
    )
    unlucky = (accomplices > 0) & (workers.trusted <= 2) & (favourable > POOR * decided)
    return single | unlucky | (established & slight)


def _stands_alone(
    inputs: Inputs, workers: np.ndarray, requesters: np.ndarray, requester_labels: np.ndarray
) -> np.ndarray:
    """Workers with a good record from requesters who approve no more suspects than their size explains."""
    edges, degree = inputs.edges, inputs.tallies["requester"].trusted
    suspects = edges.sum("requester", "trusted", (workers[:, SPAM] > UNPROVEN).astype(float))
    real = (requesters[:, SPAM] < 0.5) & (requester_labels <= HONEST)
    expected = degree * suspects[real].sum() / max(degree[real].sum(), 1)
    # The worker in question is one of the suspects, and is no evidence against itself.
    usual = (suspects < 2) | (pdtrc(np.maximum(suspects - 2, 0), expected) >= BY_CHANCE)
    approvals = edges.sum("worker", "trusted", (real & usual & (degree > 1)).astype(float))
    rejections = edges.sum("worker", "distrusted", real.astype(float))
    return (approvals >= OWN_REQUESTERS) & (approvals >= GOOD * (approvals + rejections))
