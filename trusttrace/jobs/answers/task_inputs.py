"""What the workers were shown, as columns to stand beside each task's truth."""

import json

import pandas as pd

from trusttrace.ingest.text import cell_text

PREFIX = "input."
"""Keeps an input's name apart from the result's own columns."""


def task_inputs(answers: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """By `task_id`, as `texts` is: a column for each input, or else the tasks' `text` if they have one."""
    if "inputs" not in answers or not answers["inputs"].count():
        return texts.to_frame("text").dropna(axis="columns", how="all")
    # Where a task's rows differ, the first in sorted order stands, whatever the order of the rows.
    given = answers[["task_id", "inputs"]].dropna().drop_duplicates().sort_values("inputs")
    given = given.drop_duplicates("task_id").set_index("task_id")["inputs"]
    rows = [{name: cell_text(value) for name, value in json.loads(text).items()} for text in given]
    return pd.DataFrame(rows, given.index, dtype="str").add_prefix(PREFIX).reindex(texts.index)
