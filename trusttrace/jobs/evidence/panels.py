"""What the console and the report show of a run, an account or a ring, with the Cypher behind it."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Literal

from trusttrace.analytics.network.bipartite import opposite
from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph import schema
from trusttrace.graph.analyst import library
from trusttrace.graph.connection import Graph, Record
from trusttrace.graph.screening import runs
from trusttrace.graph.statements import statement
from trusttrace.graph.values import Flattener
from trusttrace.ids import not_in_graph
from trusttrace.jobs.evidence import explain, related
from trusttrace.jobs.evidence.query import answer
from trusttrace.jobs.session.context import Context
from trusttrace.models.detector import attribution
from trusttrace.options import Role

NEIGHBOURS = 20
_FELLOWS = 8
_RING_WORKERS = 22
_LISTED = 100
_PATHS = 12
_PATH_SECONDS = 10


@dataclass(frozen=True)
class Panel:
    rows: list[Record]
    cypher: str
    parameters: dict[str, Any]

    @property
    def pasteable(self) -> str:
        return library.pasteable(self.cypher, self.parameters)

    @property
    def editable(self) -> str:
        return library.with_defaults(self.cypher, self.parameters)


def panel(graph: Graph, name: str, role: Role | None = None, /, **parameters: Any) -> Panel:
    rows = Flattener().flatten(graph.read(name, role, **parameters))
    return Panel(rows, statement(name, role), parameters)


def run_panels(graph: Graph, run: str | None = None) -> dict[str, Any]:
    """A run, by default the last published, and what it changed. Before the first, `run` is None."""
    latest, _ = runs.last_published(graph)
    shown = {"runs": panel(graph, "console/runs", top=8), "run": None}
    if (run := run or latest) is None:
        return shown
    record = panel(graph, "console/run", run=run)
    if not record.rows:
        raise NotFoundError(f"There is no run {run!r}. `trusttrace runs` lists them.")
    before = record.rows[0]["before"]
    changes = panel(graph, "screening/runs/changes", after=int(before["id"]) if before else 0, until=int(run))
    changes.rows.sort(
        key=lambda row: (row["to"] != "spam", row["from"] != "spam", row["role"] != "worker", row["id"])
    )
    rings = ring_list(graph) if run == latest else None
    return shown | record.rows[0] | {"record": record, "changes": changes, "rings": rings, "latest": latest}


def ring_list(graph: Graph) -> Panel:
    return panel(graph, "console/rings")


def queue(
    graph: Graph,
    top: int,
    skip: int = 0,
    role: Role = "worker",
    verdict: str = "suspects",
    state: Literal["open", "decided", "any"] = "open",
    ring: str = "",
    search: str = "",
) -> Panel:
    """Accounts by what is at stake. `verdict` may also be suspects, warned or any."""
    groups = {
        "suspects": ["spam", "grey"],
        "warned": [],
        "any": ["spam", "grey", "distrusted", "honest", "unknown"],
    }
    filters = {
        "verdicts": groups.get(verdict, [verdict]),
        "early_warning": verdict == "warned",
        "decided": {"open": [False], "decided": [True], "any": [False, True]}[state],
    }
    return panel(graph, "console/queue", role, **filters, ring=ring, search=search, skip=skip, top=top)


def identity(graph: Graph, role: Role, id: str) -> Panel:
    found = panel(graph, "console/identity", role, id=id)
    if not found.rows:
        raise not_in_graph(role, id)
    return found


def identity_panels(graph: Graph, role: Role, id: str) -> dict[str, Any]:
    found = identity(graph, role, id)
    near = neighbours(graph, role, id)
    trusted = [row[opposite(role)] for row in near.rows if row["type"] == "TRUSTS"]
    fellows = panel(graph, "console/fellows", opposite(role), id=id, neighbours=trusted, top=_FELLOWS)
    conventions = schema.conventions(graph)
    shown = {
        "record": panel(graph, "console/record", role, id=id, same_ids=bool(conventions.same_ids)),
        "timeline": panel(graph, "console/timeline", role, id=id),
    }
    for name in ("partners", "shared", "verdict_history"):
        shown[name] = panel(graph, f"console/{name}", role, id=id, top=_LISTED)
    shown |= {
        "identity": found,
        "neighbours": near,
        "fellows": fellows,
        "decisions": decisions(graph, role, id),
    }
    node = found.rows[0]["node"]
    own_columns = {name: node[name] for name in conventions.columns if name in node}
    effects = attribution.unpack(node["inputs"]) if node.get("inputs") else []
    return shown | found.rows[0] | {"own_columns": own_columns, "effects": effects}


def decisions(graph: Graph, role: Role, id: str) -> Panel:
    return panel(graph, "console/decisions", role, id=id, top=_LISTED)


def neighbours(graph: Graph, role: Role, id: str, skip: int = 0) -> Panel:
    return panel(graph, "console/neighbours", role, id=id, skip=skip, top=NEIGHBOURS)


def ring_members(graph: Graph, ring: str) -> tuple[Record, Panel]:
    """A ring and its members. Its `membership` changes whenever they or their verdicts do."""
    found = graph.read("console/ring", ring=ring)
    if not found:
        raise NotFoundError(f"There is no ring {ring!r} in the last run. `trusttrace rings` lists them.")
    members = panel(graph, "console/members", ring=ring)
    listed = sorted([row["role"], row["id"], row["part"], row["verdict"]] for row in members.rows)
    return found[0]["ring"] | {"membership": hashlib.sha256(json.dumps(listed).encode()).hexdigest()}, members


def ring_panels(graph: Graph, ring: str) -> dict[str, Any]:
    found, members = ring_members(graph, ring)
    return {
        "ring": found,
        "members": members,
        "edges": panel(graph, "console/ring_edges", ring=ring, top=_RING_WORKERS),
        "record": panel(graph, "console/ring_record", ring=ring),
        "timeline": panel(graph, "console/ring_timeline", ring=ring),
        "decisions": panel(graph, "console/ring_decisions", ring=ring, top=_LISTED),
    }


def workers_of(graph: Graph, subject: str, id: str) -> list[str]:
    """A worker itself, a ring's workers, or those whom a requester trusts."""
    return [id] if subject == "worker" else graph.read(f"console/workers_of_{subject}", id=id)[0]["workers"]


def paths(context: Context, start: tuple[Role, str], end: tuple[Role, str], distrust: bool) -> Panel:
    """The shortest paths between two accounts. A row's `path` holds its nodes and edges in turn."""
    if start == end:
        raise InputError("Choose two different accounts.")
    for role, id in (start, end):
        identity(context.graph, role, id)
    ends = dict(zip(("from_role", "from_id", "to_role", "to_id"), (*start, *end), strict=True))
    parameters = ends | {"distrust": distrust, "top": _PATHS}
    cypher = statement("console/paths")
    found = answer(context, cypher, parameters, _PATH_SECONDS)
    return Panel([{"path": path} for (path,) in found.rows], cypher, parameters)


def anchor_paths(context: Context, worker: str) -> Panel:
    rows = explain.anchor_paths(context, worker).to_dict("records")
    parameters = {"run": runs.last_published(context.graph)[0], "id": worker}
    return Panel(rows, statement("evidence/anchor_paths"), parameters)


def accomplices(context: Context, role: Role, id: str) -> Panel:
    rows = related.related(context, id, role=role, top=_FELLOWS).reset_index().to_dict("records")
    parameters = {"ids": [id], "most": related.MOST_PARTNERS, "hub": related.HUB}
    return Panel(rows, statement("evidence/circle", role), parameters)
