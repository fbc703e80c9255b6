"""What the console and the report show of a run, an account or a ring, each part with the Cypher behind it."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from trusttrace.errors import InputError
from trusttrace.graph import schema
from trusttrace.graph.connection import Graph
from trusttrace.graph.evidence import accounts, paths, rings, runs
from trusttrace.graph.evidence.panel import Panel
from trusttrace.graph.screening.runs import last_published
from trusttrace.jobs.evidence.query import answer
from trusttrace.jobs.session.context import Context
from trusttrace.models.detector import attribution
from trusttrace.options import Role
from trusttrace.pages import charts

NEIGHBOURS = 20
LISTED = 100
_FELLOWS = 8
_RING_WORKERS = 22
_RUNS = 8
_PATHS = 12
_PATH_SECONDS = 10


def run_panels(graph: Graph, run: str | None = None) -> dict[str, Any]:
    """A run, by default the last published, and what it changed. Before the first, `run` is None."""
    latest, _ = last_published(graph)
    shown = {"runs": runs.listed(graph, _RUNS), "run": None, "latest": latest}
    if (run := run or latest) is None:
        return shown
    record = runs.one(graph, run)
    return {
        **shown,
        **record.rows[0],
        "record": record,
        "changes": runs.changes(graph, record.rows[0]),
        "rings": rings.listed(graph) if run == latest else None,
    }


def account_panels(graph: Graph, role: Role, id: str) -> dict[str, Any]:
    found = accounts.account(graph, role, id)
    node = found.rows[0]["node"]
    near = accounts.neighbours(graph, role, id, 0, NEIGHBOURS)
    return {
        **found.rows[0],
        "account": found,
        "own_columns": {name: node[name] for name in schema.conventions(graph).columns if name in node},
        "effects": attribution.unpack(node.get("inputs", "")),
        "neighbours": near,
        "fellows": accounts.fellows(graph, role, id, near, _FELLOWS),
        "record": accounts.record(graph, role, id),
        "timeline": _in_bars(partial(accounts.timeline, graph, role, id)),
        "partners": accounts.partners(graph, role, id, LISTED),
        "shared": accounts.shared_identifiers(graph, role, id),
        "verdict_history": accounts.verdict_history(graph, role, id, LISTED),
        "decisions": accounts.decisions(graph, role, id, LISTED),
    }


def membership(members: list[rings.Member]) -> str:
    """A value that changes whenever a ring's members or their verdicts do."""
    listed = sorted([row["role"], row["id"], row["part"], row["verdict"]] for row in members)
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest()


def ring_panels(graph: Graph, id: str) -> dict[str, Any]:
    ring = rings.one(graph, id)
    members = rings.members(graph, ring)
    return {
        "ring": ring,
        "members": members,
        "membership": membership(members.rows),
        "edges": rings.edges(graph, ring, _RING_WORKERS),
        "record": rings.record(graph, ring),
        "timeline": _in_bars(partial(rings.timeline, graph, ring)),
        "decisions": rings.decisions(graph, ring, LISTED),
    }


def _in_bars(timeline: Callable[[int], Panel]) -> Panel:
    """A timeline by the hour tells how long its bars must be to fit."""
    hourly = timeline(1)
    hours = charts.bar_hours(hourly.rows)
    return hourly if hours == 1 else timeline(hours)


def workers_of(graph: Graph, subject: Role | Literal["ring"], id: str) -> list[str]:
    """A worker itself, a ring's workers, or those whom a requester trusts."""
    if subject == "ring":
        return rings.one(graph, id)["worker_ids"]
    return [id] if subject == "worker" else accounts.trusted_workers(graph, id)


def paths_between(context: Context, start: tuple[Role, str], end: tuple[Role, str], distrust: bool) -> Panel:
    if start == end:
        raise InputError("Choose two different accounts.")
    for role, id in (start, end):
        accounts.account(context.graph, role, id)
    cypher, parameters = paths.query_between(start, end, distrust, _PATHS)
    found = answer(context, cypher, parameters, _PATH_SECONDS, _PATHS)
    return Panel([{"path": path} for (path,) in found.rows], cypher, parameters)
