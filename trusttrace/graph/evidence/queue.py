"""The accounts that wait for a person, by what is at stake."""

from dataclasses import dataclass
from typing import Literal, get_args

from trusttrace.graph.connection import Graph, Record
from trusttrace.graph.evidence.panel import Panel, read_panel
from trusttrace.options import Role
from trusttrace.options.evidence import SUSPECT, Verdict


@dataclass(frozen=True)
class Filters:
    role: Role = "worker"
    verdict: Verdict | Literal["suspects", "warned", "any"] = "suspects"
    state: Literal["open", "decided", "any"] = "open"
    ring: str = ""
    search: str = ""


def queue(graph: Graph, filters: Filters, top: int, skip: int = 0) -> Panel[Record]:
    groups = {"suspects": SUSPECT, "warned": (), "any": get_args(Verdict)}
    return read_panel(
        graph,
        "evidence/accounts/queue",
        filters.role,
        verdicts=list(groups.get(filters.verdict, [filters.verdict])),
        early_warning=filters.verdict == "warned",
        decided={"open": [False], "decided": [True], "any": [False, True]}[filters.state],
        ring=filters.ring,
        search=filters.search,
        skip=skip,
        top=top,
    )
