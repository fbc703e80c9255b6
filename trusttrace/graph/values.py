"""Neo4j's values as plain Python: nodes, relationships and paths become dicts and lists."""

from collections.abc import Iterable
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from trusttrace.errors import InputError

MAX_VALUES = 20_000_000

_PACKED = ("lookup", "overruled")  # other properties over again
_TAGS = {"Spam", "Grey"}


class FlatNode(dict):
    """A node's `labels` and properties."""

    is_node = True


class FlatPath(list):
    """A path's nodes and relationships in turn. `forward` says which of these point along it."""

    def __init__(self, steps: Iterable[Any] = (), forward: Iterable[bool] = ()) -> None:
        super().__init__(steps)
        self.forward = list(forward)


class Flattener:
    """Converts the values of one result, and remembers the subgraph that they make."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._relationships: dict[str, Relationship] = {}
        self._values = 0

    def flatten(self, value: Any) -> Any:
        match value:
            case None | str() | int() | float():
                return value
            case Node():
                self._nodes[value.element_id] = value
                return FlatNode({"labels": sorted(value.labels)} | self._properties(value))
            case Relationship():
                self._relationships[value.element_id] = value
                return {"type": value.type} | self._properties(value)
            case Path():
                steps = [
                    step for pair in zip(value.relationships, value.nodes[1:], strict=True) for step in pair
                ]
                leaving = zip(value.relationships, value.nodes, strict=False)
                forward = (relationship.start_node == node for relationship, node in leaving)
                return FlatPath(self.flatten([value.start_node, *steps]), forward)
            case DateTime() | Date():
                return value.to_native()
            case Time() | Duration():
                return value.iso_format()
            case dict():
                self._count(len(value))
                return {key: self.flatten(item) for key, item in value.items()}
            case list() | tuple() | bytes():
                self._count(len(value))
                return [self.flatten(item) for item in value]
        return str(value)

    def subgraph(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The nodes seen, and the relationships between two of them."""
        nodes = [
            {
                "id": key,
                "kind": min(node.labels - _TAGS, default="node").lower(),
                "name": str(node.get("id", node.get("kind", node.get("name", "")))),
                "verdict": node.get("verdict"),
            }
            for key, node in self._nodes.items()
        ]
        edges = []
        for relationship in self._relationships.values():
            source, target = (node.element_id if node is not None else None for node in relationship.nodes)
            if source in self._nodes and target in self._nodes:
                counts = {name: relationship.get(name) for name in ("direct_trust", "decided")}
                edges.append({"source": source, "target": target, "type": relationship.type} | counts)
        return nodes, edges

    def _properties(self, entity: Node | Relationship) -> dict[str, Any]:
        return self.flatten({name: entity[name] for name in sorted(entity) if name not in _PACKED})

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise InputError(f"The result holds over {MAX_VALUES:,} values. Narrow the query.")
