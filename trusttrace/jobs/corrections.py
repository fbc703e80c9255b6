"""Mending mistakes: taking back a load, correcting the scale, and erasing a person."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph import erasure, verdicts
from trusttrace.graph import loads as stored_loads
from trusttrace.graph.changes import Changes
from trusttrace.graph.schema import conventions
from trusttrace.graph.statements import table_of
from trusttrace.graph.undo import undo as take_back
from trusttrace.ingest.scale import parse_scale, scale_text
from trusttrace.jobs.context import Context
from trusttrace.jobs.score import as_ids, some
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
        found = graph.read("load/rating_range")[0]
        if found["lowest"] is not None and not low <= found["lowest"] <= found["highest"] <= high:
            raise InputError(
                f"The stored ratings run from {found['lowest']:g} to {found['highest']:g}, "
                f"which is off the scale {scale_text((low, high))}."
            )
        record: dict[str, object] = {"files": [f"(rescale {scale_text((low, high))})"]}
        if changes := Changes(before, replace(before, scale=[low, high]), record=record):
            stored_loads.write(graph, changes)
    log.info("Ratings are read on the scale %s. %s", scale_text((low, high)), _STALE)


def forget(context: Context, *workers: str | Iterable[str]) -> None:
    """Erase these workers for good, with their work, answers, identifiers, reviews and history."""
    ids = list(dict.fromkeys(id for given in workers for id in as_ids(given)))
    with context.writing() as graph:
        roles: list = ["worker", "requester"] if conventions(graph).same_ids else ["worker"]
        known = {id for role in roles for id in verdicts.read_packed(graph, role, ids).index}
        known |= set(erasure.Forgotten(graph).among(ids))
        if unknown := [id for id in ids if id not in known]:
            raise NotFoundError(f"The graph has no worker {some(unknown)}. Nobody was erased.")
        erasure.forget(graph, ids)
    log.info(
        "Erased %s. Later loads leave them out. Earlier backups and your own files still hold them.",
        some(ids),
    )
