"""Copying the whole graph into a new store. Unlike the old one, it holds nothing of what was deleted.

Neo4j leaves deleted text in its files and logs, and its own `database copy` is not in the Community edition.
So every node and relationship is read over Bolt, and written as CSV for the bulk importer.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from neo4j.spatial import CartesianPoint, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from trusttrace.errors import DatabaseError
from trusttrace.graph import schema
from trusttrace.graph.connection import Graph
from trusttrace.graph.server.importer import LIST_SEPARATOR, Importer
from trusttrace.progress import advance, step

_ROWS_IN_MEMORY = 100_000
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def _double(number: float) -> tuple[str, str]:
    return "double", _NOT_FINITE.get(text := repr(number), text)


def _moment(value: DateTime) -> tuple[str, str]:
    # The driver gives the offset Z and the zone named UTC as the same thing. Loads store the first.
    zone = getattr(value.tzinfo, "zone", None) or "UTC"
    text = value.iso_format() + (f"[{zone}]" if zone != "UTC" else "")
    return "datetime" if value.tzinfo else "localdatetime", text


def _point(point: CartesianPoint | WGS84Point) -> tuple[str, str]:
    coordinates = ", ".join(f"{axis}: {value!r}" for axis, value in zip("xyz", point, strict=False))
    return "point", f"{{{coordinates}, srid: {point.srid}}}"


def _list(items: list[Any]) -> tuple[str, str]:
    typed = [_typed(item) for item in items]
    if any(LIST_SEPARATOR in text for _, text in typed):
        raise DatabaseError("The graph can't be copied, as a list in it holds the control character U+001F.")
    return f"{typed[0][0] if typed else 'string'}[]", LIST_SEPARATOR.join(text for _, text in typed)


_FORMS: dict[type, Callable[[Any], tuple[str, str]]] = {
    str: lambda text: ("string", text),
    bool: lambda flag: ("boolean", str(flag).lower()),
    int: lambda number: ("long", str(number)),
    float: _double,
    list: _list,
    bytes: lambda data: ("byte[]", LIST_SEPARATOR.join(map(str, memoryview(data).cast("b")))),
    dict: lambda moment: ("datetime", moment["datetime"]),  # no property is a map, so the query made it
    DateTime: _moment,
    Date: lambda date: ("date", date.iso_format()),
    Time: lambda time: ("time" if time.tzinfo else "localtime", time.iso_format()),
    Duration: lambda duration: ("duration", duration.iso_format()),
    CartesianPoint: _point,
    WGS84Point: _point,
}


def _typed(value: Any) -> tuple[str, str]:
    """The importer's name for a value's type, and the value as it reads it."""
    return _FORMS[type(value)](value)


class _Files:
    """A file for each set of properties and their types, so that no cell is ever missing."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer
        self._paths: dict[tuple[str, ...], Path] = {}
        self._waiting: defaultdict[tuple[str, ...], list[list[str]]] = defaultdict(list)

    def add(self, structure: Mapping[str, object], properties: Mapping[str, Any]) -> None:
        header, row = list(structure), list(map(str, structure.values()))
        for name in sorted(properties):
            if (value := properties[name]) is not None:
                kind, text = _typed(value)
                header.append(f"{name}:{kind}")
                row.append(text)
        self._waiting[tuple(header)].append(row)

    def flush(self) -> None:
        for header, rows in self._waiting.items():
            if is_new := header not in self._paths:
                self._paths[header] = self._importer.new_file("nodes" if ":ID" in header else "relationships")
            with self._paths[header].open("a", encoding="utf-8", newline="") as file:
                if is_new:
                    csv.writer(file, lineterminator="\n").writerow(header)
                csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
            texts = list(map("".join, rows))
            self._importer.expect(max(map(len, texts)), any("\n" in text or "\r" in text for text in texts))
        self._waiting.clear()


def size(graph: Graph) -> int:
    """Nodes and relationships together."""
    return sum(graph.read("loading/copy/size")[0].values())


def copy_into(home: Path, graph: Graph, library: Path) -> int:
    """Build the store of a scratch home, and return its size. Nobody may write to the graph meanwhile."""
    importer = Importer(home)
    files, total, done = _Files(importer), size(graph), 0

    def add(structure: Mapping[str, object], properties: Mapping[str, Any]) -> None:
        nonlocal done
        files.add(structure, properties)
        if (done := done + 1) % _ROWS_IN_MEMORY == 0:
            files.flush()
            advance(done, total)

    with step("Copying the graph"):
        marker = {"missing_schema": json.dumps(schema.statements_made(graph))}
        for node, labels, properties in graph.stream("loading/copy/nodes"):
            if "TrustTrace" in labels and properties["id"] == "graph":
                properties |= marker
            add({":ID": node} | ({":LABEL": LIST_SEPARATOR.join(labels)} if labels else {}), properties)
        for (edges,) in graph.stream("loading/copy/relationships"):
            for start, end, kind, properties in edges:
                add({":START_ID": start, ":END_ID": end, ":TYPE": kind}, properties)
        files.flush()
    with step("Importing"):
        importer.run(library, "integer", "copy the graph")
    return done
