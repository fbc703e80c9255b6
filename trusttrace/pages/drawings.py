"""Subgraphs as the nodes and edges that get drawn, by cytoscape.js in the console and as SVG in a report."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

Row = Mapping[str, Any]
Drawing = dict[str, Any]

MOST_NODES = 150
WIDTH, HEIGHT = 760, 460
_MOST_EDGES = 1500
_ROW_HEIGHT = 44


def _node(kind: str, name: str, verdict: str | None) -> dict[str, Any]:
    # The same account has the same id in every drawing, so that an expansion finds what is drawn already.
    return {"id": f"{kind}:{name}", "kind": kind, "name": name, "verdict": verdict}


def _edge(source: Row, target: Row, row: Row) -> dict[str, Any]:
    counts = f"{row['direct_trust']:.2f} over {row['decided']}" if row.get("decided") else row["type"]
    ends = {"source": source["id"], "target": target["id"], "type": row["type"]}
    return {"id": repr(list(ends.values())), **ends, "caption": counts}


def _drawing(nodes: Iterable[Row], edges: Iterable[Row]) -> Drawing:
    return {
        "nodes": list({node["id"]: node for node in nodes}.values()),
        "edges": list({edge["id"]: edge for edge in edges}.values()),
    }


def of_pairs(rows: Sequence[Row]) -> Drawing:
    """From rows of a requester, a worker, their verdicts and their edge."""
    ends = [
        [_node(role, row[role], row[f"{role}_verdict"]) for role in ("requester", "worker")] for row in rows
    ]
    edges = (_edge(requester, worker, row) for (requester, worker), row in zip(ends, rows, strict=True))
    return _drawing((node for pair in ends for node in pair), edges)


def of_subgraph(nodes: Sequence[Row], edges: Sequence[Row], most: int = MOST_NODES) -> Drawing:
    """From a query's result, cut to what can be read. `more` says whether it was."""
    drawn = {
        node["id"]: _node(node["kind"], node["name"], node["verdict"])
        if node["kind"] in ("worker", "requester")
        else node
        for node in nodes[:most]
    }
    inside = [edge for edge in edges if edge["source"] in drawn and edge["target"] in drawn]
    links = (_edge(drawn[edge["source"]], drawn[edge["target"]], edge) for edge in inside[:_MOST_EDGES])
    return _drawing(drawn.values(), links) | {"more": len(nodes) > most or len(inside) > _MOST_EDGES}


def of_paths(paths: Sequence[Sequence[Row]]) -> Drawing:
    """Paths between two accounts, from left to right. An account stands where its longest path has it."""
    longest = max(len(path) for path in paths) // 2
    columns: list[list[Row]] = [[] for _ in range(longest + 1)]
    placed, edges = set(), []
    for path in sorted(paths, key=len, reverse=True):
        nodes = [_node(role_of(node), node["id"], node.get("verdict")) for node in path[::2]]
        for place, node in enumerate(nodes):
            if node["id"] not in placed:
                placed.add(node["id"])
                columns[place].append(node)
        for pair, edge in zip(pairwise(nodes), path[1::2], strict=True):
            requester, worker = sorted(pair, key=lambda node: node["kind"])
            edges.append(_edge(requester, worker, edge))
    return _drawing(_in_columns(columns), edges)


def of_ring(rows: Sequence[Row]) -> Drawing:
    """The ring's own requesters on the left, its workers in the middle, and outsiders on the right."""
    drawing = of_pairs(rows)
    inside = {row["requester"] for row in rows if row["inside"]}
    columns: list[list[Row]] = [[], [], []]
    for node in sorted(drawing["nodes"], key=lambda node: (node["verdict"] != "spam", node["name"])):
        columns[1 if node["kind"] == "worker" else 0 if node["name"] in inside else 2].append(node)
    # An outsider stands level with the workers that it deals with, so that few lines cross.
    level = {node["name"]: place for place, node in enumerate(columns[1])}
    columns[2].sort(
        key=lambda node: fmean(level[row["worker"]] for row in rows if row["requester"] == node["name"])
    )
    return drawing | {"nodes": _in_columns([column for column in columns if column])}


def role_of(node: Row) -> str:
    return "worker" if "Worker" in node["labels"] else "requester"


def _in_columns(columns: Sequence[Sequence[Row]]) -> list[Row]:
    placed: list[Row] = []
    for place, column in enumerate(columns):
        x = WIDTH * (0.14 + 0.72 * place / max(len(columns) - 1, 1))
        gap = min(HEIGHT / len(column), _ROW_HEIGHT)
        side = "left" if place == 0 else "right"
        for row, node in enumerate(column):
            placed.append(
                {**node, "x": x, "y": HEIGHT / 2 + gap * (row - (len(column) - 1) / 2), "side": side}
            )
    return placed
