"""Rows with a column for each question, as one row for each answer."""

from collections.abc import Mapping, Sequence

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ANSWER_COLUMNS, Facts, empty_table, full_table
from trusttrace.ingest.names import find
from trusttrace.ingest.tables import keys
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.text import listed


def asked_for(cells: Cells, named: Mapping[str, str]) -> dict[str, str]:
    """Question -> column for `--answers`, which takes a question with or without its column's prefix."""
    grid, question_in = cells.grid, {column: question for question, column in named.items()}
    columns = {
        name: named.get(find(list(named), name) or "") or find(grid.columns, name)
        for name in cells.options.answers
    }
    missing = [name for name, column in columns.items() if not column]
    if len(missing) == len(columns):
        raise InputError(
            f"--answers: {grid.name} has no column {listed(missing)}. "
            f"It has {listed(named or grid.columns, 40)}."
        )
    if missing:
        grid.notes.append(f"--answers: this file has no column {listed(missing)}.")
    return {question_in.get(column, column): column for column in columns.values() if column}


def answer_table(
    facts: Facts, questions: Sequence[Facts], rows: pd.Index, platform: str | None = None
) -> pd.DataFrame:
    """Each of `questions` adds its `value`, and maybe `question` and `known`, to the facts of the rows."""
    if not questions:
        return empty_table(ANSWER_COLUMNS)
    answers = pd.concat(
        [full_table(ANSWER_COLUMNS, {**facts, **own}, rows) for own in questions], ignore_index=True
    )
    answers = answers[answers["value"].notna()]
    # A platform's task ids are unique across its projects, whose numbers may come from a file's name.
    scope = answers["project"].mask(answers["value"].notna(), platform) if platform else answers["project"]
    question = answers["question"].str.lower() if platform else answers["question"]
    answers["task_id"] = keys.task_ids(scope, answers["task"], question)
    if answers["transaction"].count():  # a transaction listed twice has not answered twice
        answers = answers.drop_duplicates(["transaction", "task_id", "value"], keep="last")
    return answers.assign(key=keys.answer_keys(answers)).reset_index(drop=True)
