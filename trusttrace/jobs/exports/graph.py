"""The trust network with everyone's verdict, for graph tools."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from trusttrace.export.graphml import write_graphml
from trusttrace.graph import facts
from trusttrace.jobs.gating.rulebook import with_decisions
from trusttrace.jobs.serving.lookup_rows import lookup_rows
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role
from trusttrace.progress import step
from trusttrace.workspace import replacing

_ROLES: tuple[Role, Role] = ("requester", "worker")
_VERDICT_COLUMNS = [
    "verdict",
    "spam_probability",
    "trust_score",
    "approval_rate",
    "transactions",
    "ring",
    "reason",
    "decision",
    "rule",
]


def export_graph(context: Context, out: str | Path | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The nodes, and an edge for each pair with decided work. `out` gets them as GraphML."""
    with step("Reading the graph"):
        # Self-approval is no evidence, but whoever looks at the graph should see it.
        network = replace(facts.transactions(context.graph), same_ids=False).network()
        people = {
            role: with_decisions(context, lookup_rows(context, role), role).sort_index() for role in _ROLES
        }
    nodes = pd.concat(
        [
            pd.DataFrame({"id": f"{role}:" + rows.index, "label": rows.index, "role": role}, rows.index).join(
                rows[_VERDICT_COLUMNS]
            )
            for role, rows in people.items()
        ],
        ignore_index=True,
    )
    edges = pd.DataFrame(
        {
            "source": ("requester:" + network.requesters)[network.requester],
            "target": ("worker:" + network.workers)[network.worker],
            "type": np.where(network.trusted, "TRUSTS", "DISTRUSTS"),
            "approved": network.approved,
            "decided": network.decided.astype(np.int64),
            "direct_trust": network.direct_trust,
        }
    )
    if out is not None:
        with replacing(Path(out)) as scratch, scratch.open("w", encoding="utf-8") as file:
            write_graphml(nodes, edges, file)
    return nodes, edges
