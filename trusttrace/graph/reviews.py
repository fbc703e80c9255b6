"""People's decisions. They don't wait for the writer: each locks only the nodes that it is about."""

import secrets
from typing import Any

import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.graph.screening.verdicts import UNSCREENED
from trusttrace.graph.statements import batches, records, table_of
from trusttrace.options import Role

COLUMNS = ["id", "time", "role", "identity", "decision", "reviewer", "note", "ring", "batch", "reverses"]


def add(graph: Graph, role: Role, rows: pd.DataFrame, **review: Any) -> None:
    """Store a review for each row (id, decision, and perhaps note and reverses), and apply it."""
    rows = rows.assign(review=[secrets.token_hex(8) for _ in range(len(rows))]).sort_values("id")
    for batch in batches(rows):
        shared = {"role": role, "rows": records(batch)}
        graph.write_together(
            [
                ("review/add", shared | {"review": review}),
                ("review/settle", shared),
                ("screening/verdicts/publish", shared | {"run": None, "unscreened": UNSCREENED}),
            ]
        )


def listed(
    graph: Graph, id: str | None = None, role: Role = "worker", review: str | None = None
) -> pd.DataFrame:
    """Reviews by their id, newest first: all of them, those about one identity, or one."""
    found = (
        graph.read("review/list", review=review) if id is None else graph.read("review/about", role, id=id)
    )
    table = table_of([row["review"] for row in found], [*COLUMNS, "place"])
    table = table.sort_values(["time", "place"], ascending=False)[COLUMNS]
    table["reversed"] = table["id"].isin(table["reverses"])
    return table.set_index("id").rename_axis("review")
