"""Prodigy's `db-out`, as a plain table of answers. Its `_view_id` says what the annotators were asked."""

from dataclasses import replace

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.formats.grid import Grid
from trusttrace.ingest.text import tidy

_REGIONS = ".*_manual|relations"
_ANSWERS = ("accept", "user_input", "answer")  # options, typed text, or else yes or no


def fits(grid: Grid) -> bool:
    return {"_task_hash", "answer"} <= set(grid.columns)


def prepared(grid: Grid, options: ReadOptions) -> ReadOptions:
    """Mark the skipped examples in the grid, and give the options that read it."""
    answer = next(column for column in _ANSWERS if column in grid.columns)
    verdicts = tidy(grid.rows["answer"])
    grid.skipped = verdicts == "ignore" if answer == "answer" else verdicts != "accept"
    own = {"answer": answer}
    if worker := next((name for name in ("_annotator_id", "_session_id") if name in grid.columns), None):
        own["worker"] = worker
    if "_view_id" in grid.columns and "answer" not in options.columns:
        if tidy(grid.rows["_view_id"]).str.fullmatch(_REGIONS).any():
            raise InputError(
                f"{grid.name} marks regions (spans or boxes). Only answers to whole tasks are read."
            )
        own["task"] = "_task_hash"
    return replace(options, columns={**own, **options.columns})
