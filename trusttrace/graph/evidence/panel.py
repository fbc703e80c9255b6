"""Rows together with the Cypher that gave them, so that an analyst can check and vary what a page shows."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from trusttrace.graph.analyst import query_text
from trusttrace.graph.connection import Graph
from trusttrace.graph.schema import conventions
from trusttrace.graph.statements import statement
from trusttrace.graph.values import Flattener
from trusttrace.options import Role

Row = TypeVar("Row")

ALL_ROWS = 2**31 - 1


@dataclass(frozen=True)
class Panel(Generic[Row]):
    """The rows are the query's own, in its order: nothing is sorted, cut or summed afterwards."""

    rows: list[Row]
    cypher: str
    parameters: dict[str, Any]

    @property
    def pasteable(self) -> str:
        return query_text.pasteable(self.cypher, self.parameters)


def read_panel(graph: Graph, name: str, role: Role | None = None, /, **parameters: Any) -> Panel[Any]:
    """Run a named statement. The graph's `$same_ids` and the built-in parameters are set where it uses them."""
    cypher = statement(name, role)
    parameters |= {key: value for key, value in query_text.BUILT_IN.items() if f"${key}" in cypher}
    if "$same_ids" in cypher:
        parameters["same_ids"] = bool(conventions(graph).same_ids)
    return run_panel(graph, cypher, parameters)


def run_panel(graph: Graph, cypher: str, parameters: dict[str, Any]) -> Panel[Any]:
    return Panel(Flattener().flatten(graph.run(cypher, parameters)), cypher, parameters)
