"""Rows with a column for each question, as one row for each answer."""

from collections.abc import Sequence

import pandas as pd

from trusttrace.ingest.batch import ANSWER_COLUMNS, Facts, empty_table, full_table
from trusttrace.ingest.tables import keys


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
