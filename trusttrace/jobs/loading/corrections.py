"""Mending mistakes: taking back a load, correcting the scale, and erasing a person."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph.loading import erasure
from trusttrace.graph.loading import loads as stored_loads
from trusttrace.graph.loading.changes import Changes
from trusttrace.graph.loading.undo import undo as take_back
from trusttrace.graph.schema import conventions
from trusttrace.graph.screening import verdicts
from trusttrace.graph.statements import table_of
from trusttrace.ids import as_ids, not_in_graph, some
from trusttrace.ingest.tables.scale import parse_scale, scale_text
from trusttrace.jobs.session.context import Context
from trusttrace.progress import log

_COUNTS = ["new", "updated", "known", "answers"]
_STALE = "The verdicts stay as they are until the next `trusttrace screen`."


def loads(context: Context) -> pd.DataFrame:
    """Every load that stands, oldest first."""
    columns = ["id", "finished", *_COUNTS, "files"]
    done = [load for load in stored_loads.listed(context.graph) if load["outcome"] == "done"]
    return (
        table_of(done, columns)[columns]
        .astype(dict.fromkeys(_COUNTS, "Int64"))
        .set_index("id")
        .rename_axis("load")
    )


def undo(context: Context) -> pd.DataFrame:
    """Take back the latest load, and return its record."""
    with context.writing() as graph:
        if (latest := loads(context).tail(1)).empty:
            raise InputError("There is no load to take back.")
        take_back(graph, int(latest.index[0]))
    log.info("Took back load %d. %s", latest.index[0], _STALE)
    return latest


def rescale(context: Context, scale: str | Sequence[float]) -> None:
    """Read the stored ratings on another scale. It counts as a load, so it can be taken back."""
    low, high = parse_scale(scale)
    with context.writing() as graph:
        if not (before := conventions(graph)).scale:
            raise InputError("The graph holds no ratings.")
        found = graph.read("loading/rating_range")[0]
        if found["lowest"] is not None and not low <= found["lowest"] <= found["highest"] <= high:
            raise InputError(
                f"The stored ratings run from {found['lowest']:g} to {found['highest']:g}, "
                f"which is off the scale {scale_text((low, high))}."
            )
        record: dict[str, object] = {"files": [f"(rescale {scale_text((low, high))})"]}
        if changes := Changes(before, replace(before, scale=[low, high]), record=record):
            stored_loads.write(graph, changes)
    log.info("Ratings are read on the scale %s. %s", scale_text((low, high)), _STALE)


def forget(context: Context, workers: Iterable[object]) -> None:
    """Erase these workers for good, with their work, answers, identifiers, reviews and history."""
    ids = list(dict.fromkeys(as_ids(workers)))
    with context.writing() as graph:
        roles: list = ["worker", "requester"] if conventions(graph).same_ids else ["worker"]
        known = {id for role in roles for id in verdicts.read_packed(graph, role, ids).index}
        known |= set(erasure.Forgotten(graph).among(ids))
        if unknown := [id for id in ids if id not in known]:
            raise not_in_graph("worker", unknown, "Nobody was erased.")
        erasure.forget(graph, ids)
    log.info(
        "Erased %s. Later loads leave them out. Earlier backups and your own files still hold them.",
        some(ids),
    )
