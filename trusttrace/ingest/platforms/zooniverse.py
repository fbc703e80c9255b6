"""Zooniverse's classifications. One cell of JSON holds the answers to all steps of a workflow."""

from typing import Any

import pandas as pd

from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.formats.grid import Grid
from trusttrace.ingest.names import find
from trusttrace.ingest.platforms.layout import Layout
from trusttrace.ingest.text import cell_text, listed, tidy
from trusttrace.ingest.values.choices import set_text
from trusttrace.ingest.values.literals import parsed_cell


def _option(chosen: Any) -> str | None:
    """A choice is text, or for a species survey or a dropdown an object. None for a drawn mark."""
    return cell_text(chosen.get("choice") or chosen.get("label") if isinstance(chosen, dict) else chosen)


def _answers(annotations: Any, drawn: set[str]) -> dict[str, str | None]:
    answers: dict[str, str | None] = {}
    for step in annotations if isinstance(annotations, list) else ():
        if not isinstance(step, dict) or "task" not in step:
            continue
        value = step.get("value")
        if not isinstance(value, list):
            answers[f"answer.{step['task']}"] = _option(value)
        elif any(isinstance(part, dict) and "task" in part for part in value):  # several steps on one page
            answers |= _answers(value, drawn)
        elif all(options := list(map(_option, value))):
            answers[f"answer.{step['task']}"] = set_text(filter(None, options)) if options else None
        else:
            drawn.add(str(step["task"]))
    return answers


def _spread(grid: Grid, options: ReadOptions) -> None:
    drawn: set[str] = set()
    cells = tidy(grid.rows[find(grid.columns, "annotations")]).fillna("")
    answers = pd.DataFrame([_answers(parsed_cell(cell), drawn) for cell in cells], cells.index, dtype="str")
    # Every workflow numbers its steps from T0, and a subject may be in several workflows.
    workflows = tidy(grid.rows[find(grid.columns, "workflow_id")]).str.removesuffix(".0")
    for workflow, own in answers.groupby(workflows):
        grid.rows = grid.rows.join(own.dropna(axis="columns", how="all").add_suffix(f" of {workflow}"))
    if drawn:
        grid.notes.append(f"Left out the answers to {listed(sorted(drawn))}: drawn marks aren't read.")


LAYOUT = Layout(
    "zooniverse",
    "Zooniverse",
    [["classification_id", "user_name", "workflow_id", "annotations", "subject_ids"]],
    {
        "id": "classification_id",
        "worker": "user_name",
        "task": "subject_ids",
        "time": "created_at",
        "batch": "workflow_id",
        "task_type": "workflow_name",
    },
    answer=r"answer\.(.+)",
    bookkeeping="user_.*|workflow_.*|gold_standard|expert|metadata|annotations|subject_data",
    prepare=_spread,
)
