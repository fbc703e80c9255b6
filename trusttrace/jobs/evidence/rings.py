"""The rings that the last screen found."""

import pandas as pd

from trusttrace.analytics.detection.rings import RARE
from trusttrace.errors import NotFoundError
from trusttrace.graph.screening import runs
from trusttrace.jobs.session.context import Context
from trusttrace.progress import log

MEMBERS = ["worker_ids", "shill_ids", "bribed_ids"]
COLUMNS = ["ring", "kind", "workers", "shills", "bribed", "approvals", "pay", "shared_identifiers", *MEMBERS]


def ring_table(context: Context, ring: str | None) -> pd.DataFrame:
    found = context.graph.read("evidence/rings", ring=ring, rare=RARE)
    return pd.DataFrame(found, columns=COLUMNS).set_index("ring")


def rings(context: Context, ring: str | None = None) -> pd.DataFrame:
    """Every ring or the one named, by the pay and the approvals involved, with its members' ids."""
    table = ring_table(context, ring)
    if table.empty and ring is not None:
        raise NotFoundError(f"There is no ring {ring!r}. `trusttrace rings` lists them.")
    if table.empty:
        screened = runs.last_published(context.graph)[0] is not None
        log.info(
            "The last screen found no rings." if screened else "Run `trusttrace screen` to look for rings."
        )
    return table
