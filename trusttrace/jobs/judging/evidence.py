"""All that a screen judges by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, UNKNOWN, Labels
from trusttrace.analytics.network.bipartite import ROLES, Network
from trusttrace.analytics.network.recency import Window
from trusttrace.options import Role

IDENTITY_OF_LABEL = {"honest": HONEST, "distrusted": HONEST, "grey": GREY, "spam": SPAM}


@dataclass(frozen=True, eq=False)
class Evidence:
    network: Network
    verified: Sequence[str] = ()
    labels: Mapping[Role, pd.Series] = field(default_factory=dict)  # id -> a person's verdict
    identifiers: pd.DataFrame | None = None  # role, id, kind, hash
    answer_findings: pd.DataFrame | None = None  # from `find_answer_spam`
    decline: pd.DataFrame | None = None  # from `early_warning`
    decided_rings: pd.DataFrame | None = None  # their members: ring, decision, role, id, part
    window: Window | None = None  # that the network was summed under
    texts: pd.DataFrame | None = None  # from `written_work`


def numbered(evidence: Evidence) -> tuple[Labels, np.ndarray]:
    """Every node's label as an identity or UNKNOWN, and the numbers of the verified requesters."""
    network, labels = evidence.network, {}
    for role, ids in zip(ROLES, (network.workers, network.requesters), strict=True):
        given = evidence.labels.get(role, pd.Series()).map(IDENTITY_OF_LABEL).astype(float)
        labels[role], has_one = np.full(len(ids), UNKNOWN), ids.isin(given.dropna().index)
        labels[role][has_one] = given[ids[has_one]]
    verified = np.flatnonzero(network.requesters.isin(evidence.verified) & (labels["requester"] <= HONEST))
    labels["requester"][verified] = HONEST
    return labels, verified
