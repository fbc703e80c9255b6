"""Rows together with the Cypher that gave them, so that an analyst can check and vary what a page shows."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from trusttrace.graph.analyst import library
from trusttrace.graph.connection import Graph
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
        return library.pasteable(self.cypher, self.parameters)

    @property
    def editable(self) -> str:
        return library.with_defaults(self.cypher, self.parameters)


def read_panel(graph: Graph, name: str, role: Role | None = None, /, **parameters: Any) -> Panel[Any]:
    cypher = statement(name, role)
    parameters |= {key: one.default for key, one in library.BUILT_IN.items() if f"${key}" in cypher}
    return Panel(Flattener().flatten(graph.run(cypher, parameters)), cypher, parameters)
