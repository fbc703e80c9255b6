"""Every worker's trust matrix (WTM) and trust vector (WTV), for other tools."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from trusttrace.analytics.kernels.edges import Edges, LocalEdges
from trusttrace.analytics.trust.anchors import choose_anchors
from trusttrace.analytics.trust.paths import check_hops
from trusttrace.analytics.trust.tallies import tally
from trusttrace.analytics.trust.traces import group_traces
from trusttrace.analytics.trust.wtv import KINDS, admitted, worker_trust_vectors
from trusttrace.errors import InputError
from trusttrace.graph import facts
from trusttrace.ids import some
from trusttrace.jobs.screening.gathering import windowed
from trusttrace.jobs.session.context import Context
from trusttrace.models.detector.features import requester_groups
from trusttrace.progress import log, step

MOST_GROUPS = 256


def _edges(context: Context) -> Edges:
    """The network as a screen would see it, under the settings' time window."""
    with step("Reading transactions"):
        transactions = facts.transactions(context.graph)
    if not transactions.counted.any():
        raise InputError("The graph holds no decided transactions, so there is no trust to trace.")
    return LocalEdges(windowed(transactions, context.settings))


def _numbers(edges: Edges, requesters: Sequence[str]) -> np.ndarray:
    return np.flatnonzero(edges.requesters.isin(requesters))


def trust_matrices(
    edges: Edges, verified: Sequence[str], hops: int = 2, groups: int | None = None
) -> tuple[np.ndarray, list[str]]:
    """Mean traces as workers x hops x groups, and the groups' names."""
    if groups is None:
        group, names = requester_groups(edges, _numbers(edges, verified))
    else:
        group = np.random.default_rng(0).permutation(len(edges.requesters)) % groups
        names = [f"group_{number}" for number in range(groups)]
    traces = group_traces(edges, group, len(names), hops)
    return np.subtract(traces.positive, traces.penalty), list(names)


def wtm(context: Context, hops: int = 2, groups: int | None = None) -> pd.DataFrame:
    """A row for each worker and hop, and a column for each group of requesters: the group's mean trace.

    The groups are the model's bands of reach and activity or, given `groups`, that many equal random ones.
    """
    check_hops(hops)
    if groups is not None and not 1 <= groups <= MOST_GROUPS:
        raise InputError(f"The number of groups must be from 1 to {MOST_GROUPS}, not {groups}.")
    edges = _edges(context)
    with step("Tracing trust"):
        matrices, names = trust_matrices(edges, facts.verified(context.graph), hops, groups)
    rows = pd.MultiIndex.from_product([edges.workers, range(hops + 1)], names=["worker", "hop"])
    return pd.DataFrame(matrices.reshape(len(rows), -1), rows, names, copy=False)


def wtv(context: Context, hops: int = 2) -> pd.DataFrame:
    """Each worker's mean SOT from verified, active and ordinary requesters, and whether CrowdDefense admits it."""
    check_hops(hops)
    edges = _edges(context)
    verified = _numbers(edges, facts.verified(context.graph))
    with step("Tracing trust"):
        if not len(verified):
            verified = choose_anchors(edges, tally(edges, "requester"))
            log.info(
                "No requester is verified, so these stand in: %s.", some(list(edges.requesters[verified]))
            )
        vectors = worker_trust_vectors(edges, verified, hops)
    return pd.DataFrame(vectors, edges.workers.rename("worker"), KINDS).assign(admitted=admitted(vectors))
