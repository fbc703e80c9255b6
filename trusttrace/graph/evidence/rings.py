"""Rings, their members, and how their work is judged."""

from typing import TypedDict

from trusttrace.analytics.detection.rings import RARE
from trusttrace.errors import NotFoundError
from trusttrace.graph.connection import Graph, Record
from trusttrace.graph.evidence.panel import Panel, read_panel
from trusttrace.options import Role


class Ring(TypedDict):
    ring: str
    kind: str
    workers: int
    shills: int
    bribed: int
    approvals: float
    pay: float | None
    shared_identifiers: int
    worker_ids: list[str]
    shill_ids: list[str]
    bribed_ids: list[str]
    open: int


class Member(TypedDict):
    role: Role
    id: str
    part: str
    verdict: str
    label: str | None


def listed(graph: Graph, ring: str | None = None) -> Panel[Ring]:
    return read_panel(graph, "evidence/rings/list", ring=ring, rare=RARE)


def one(graph: Graph, ring: str) -> Ring:
    if not (found := listed(graph, ring).rows):
        raise NotFoundError(f"There is no ring {ring!r}. `trusttrace rings` lists them.")
    return found[0]


def members(graph: Graph, ring: Ring) -> Panel[Member]:
    return read_panel(graph, "evidence/rings/members", ring=ring["ring"])


def edges(graph: Graph, ring: Ring, top: int) -> Panel[Record]:
    return read_panel(graph, "evidence/rings/edges", ring=ring["ring"], top=top)


def record(graph: Graph, ring: Ring) -> Panel[Record]:
    return read_panel(graph, "evidence/rings/record", ring=ring["ring"])


def timeline(graph: Graph, ring: Ring, hours: int) -> Panel[Record]:
    return read_panel(graph, "evidence/rings/timeline", ring=ring["ring"], hours=hours)


def decisions(graph: Graph, ring: Ring, top: int) -> Panel[Record]:
    return read_panel(graph, "evidence/rings/decisions", ring=ring["ring"], top=top)
