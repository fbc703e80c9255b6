"""History: the runs, and what each changed."""

import json

import pandas as pd

from trusttrace.errors import NotFoundError
from trusttrace.graph import reviews
from trusttrace.graph.screening import rings
from trusttrace.graph.screening import runs as stored_runs
from trusttrace.ids import not_in_graph
from trusttrace.jobs.screening.screened import report
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role

BRIEF = ["started", "outcome", "workers", "spam", "grey", "rings", "new_spam", "cleared", "message"]
_COUNTS = [
    "workers",
    "requesters",
    "spam",
    "grey",
    "distrusted",
    "honest",
    "unknown",
    "rings",
    "new_spam",
    "cleared",
    "new_distrusted",
    "new_warnings",
]
_DETAILS = [
    "finished",
    "accepted",
    "alert",
    "method",
    "model",
    *("hidden_decisions", "score_auc", "score_log_loss", "rate_auc", "rate_log_loss"),
    "anchors_verified",
    "anchors",
    "new_rings",
    "settings",
    "timings",
]


def runs(context: Context) -> pd.DataFrame:
    """Every run, newest first."""
    table = stored_runs.listed(context.graph).reindex(columns=list(dict.fromkeys(BRIEF + _COUNTS + _DETAILS)))
    for name in ("settings", "timings"):
        table[name] = table[name].map(json.loads, na_action="ignore")
    return table.astype(dict.fromkeys(_COUNTS, "Int64"))


def changes(context: Context, run: str | int | None = None) -> pd.DataFrame:
    """What one published run changed, by default the last."""
    listed = stored_runs.listed(context.graph)
    published = listed.index[listed["outcome"] == "published"].tolist()
    run = next(iter(published), "") if run is None else str(run)
    if run not in published:
        raise NotFoundError("There is no such published run. `trusttrace runs` lists them.")
    previous = next(iter(published[published.index(run) + 1 :]), None)
    standing = rings.stored(context.graph).rings
    new_rings = standing.loc[standing.index.intersection(listed.loc[run, "new_rings"])]
    return report(stored_runs.changes(context.graph, previous, run), new_rings)


def history(context: Context, id: str, role: Role = "worker") -> pd.DataFrame:
    """Every change of one identity's verdict, and every early warning and review of it, oldest first."""
    if (changed := stored_runs.history(context.graph, role, id)) is None:
        raise not_in_graph(role, id)
    columns = ["time", "run", "from", "to", "reviewer", "reason"]
    decisions = reviews.listed(context.graph, str(id), role).rename(
        columns={"decision": "to", "note": "reason"}
    )
    events = [table for table in (changed, decisions) if len(table)] or [decisions]
    return pd.concat(events).reindex(columns=columns).sort_values("time", kind="stable", ignore_index=True)
