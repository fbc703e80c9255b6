"""A few named numbers about every worker and requester, on scales that a neural network takes as they are."""

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.trust import anchors
from trusttrace.analytics.trust.bands import NICHE
from trusttrace.analytics.trust.closure import closure
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.options import Role


def node_features(edges: Edges) -> dict[Role, pd.DataFrame]:
    """The same columns for both sides. None uses a label or a verdict. A worker's closure is its approvers' mean."""
    tallies = tally_both(edges)
    start = anchors.source(tallies["requester"], anchors.choose_anchors(edges, tallies["requester"]))
    reach, closed = anchors.reach(edges, tallies, start, rounds=2), {"requester": closure(edges, NICHE)}
    closed["worker"] = ratio(edges.sum("worker", "trusted", closed["requester"]), tallies["worker"].trusted)
    return {
        role: pd.DataFrame(
            {
                "log_trust_edges": np.log1p(tally.trusted),
                "log_distrust_edges": np.log1p(tally.distrusted),
                "log_decided": np.log1p(tally.decided),
                "approval_rate": ratio(tally.favourable, tally.decided),
                "log_reach": np.log1p(reach[role][:, -1]),
                "root_closure": np.sqrt(closed[role]),
            },
            edges.ids(role),
        )
        for role, tally in tallies.items()
    }
