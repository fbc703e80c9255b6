"""Chains of edges between accounts. A path is a list of its nodes and edges in turn."""

from typing import Any, TypedDict

from trusttrace.graph.connection import Graph
from trusttrace.graph.evidence.panel import Panel, read_panel
from trusttrace.graph.screening import runs
from trusttrace.graph.statements import statement
from trusttrace.options import Role


class AnchorPath(TypedDict):
    path: list[dict[str, Any]]
    strength: float


def from_anchors(graph: Graph, worker: str, top: int) -> Panel[AnchorPath]:
    run, _ = runs.last_published(graph)
    return read_panel(graph, "evidence/paths/from_anchors", run=run, id=worker, top=top)


def query_between(
    start: tuple[Role, str], end: tuple[Role, str], distrust: bool, top: int
) -> tuple[str, dict[str, Any]]:
    """The Cypher and its parameters. Between two hubs it can be slow, so the caller runs it with a deadline."""
    ends = dict(zip(("from_role", "from_id", "to_role", "to_id"), (*start, *end), strict=True))
    return statement("evidence/paths/between"), ends | {"distrust": distrust, "top": top}
