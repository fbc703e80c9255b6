"""The record of each run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import pandas as pd

from trusttrace.errors import HeldError, TrustTraceError
from trusttrace.graph.connection import Graph, Record
from trusttrace.graph.statements import table_of

FIRST = "1"
CHANGE_COLUMNS = ["role", "id", "from", "to", "reason"]


@contextmanager
def recorded(
    graph: Graph, timings: dict[str, float], begun: str | None = None, **facts: Any
) -> Iterator[tuple[str, Record]]:
    """The id of a new run or one `begun`, and a record to fill in. It is published if the block ends well."""
    run = begun or graph.read("screening/runs/next_id")[0]["id"]
    graph.write("screening/runs/begin", run=run, record=facts)
    record: Record = {}

    def end(outcome: str, message: str | None = None) -> None:
        ending = {"outcome": outcome, "message": message, "timings": json.dumps(timings)}
        graph.write("screening/runs/end", run=run, record=record | ending)

    try:
        yield run, record
    except Exception as error:
        with suppress(TrustTraceError):  # if Neo4j is gone, the next writer marks the run
            end("held" if isinstance(error, HeldError) else "failed", str(error))
        raise
    end("published")


def listed(graph: Graph) -> pd.DataFrame:
    """By id, newest first."""
    return (
        table_of([row["run"] for row in graph.read("screening/runs/list")], ["id", "outcome"])
        .set_index("id")
        .rename_axis("run")
    )


def last_published(graph: Graph) -> tuple[str | None, datetime | None]:
    found = graph.read("screening/runs/last")
    return (found[0]["id"], found[0]["finished"].to_native()) if found else (None, None)


def changes(graph: Graph, after: str | None, until: str) -> pd.DataFrame:
    """Net changes to or from spam or grey in the runs between."""
    found = graph.read("screening/runs/changes", after=int(after or 0), until=int(until))
    return pd.DataFrame(found, columns=CHANGE_COLUMNS, dtype="str")
