"""Which of a download's columns are questions worth comparing between workers."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from trusttrace.ingest.names import find, folded
from trusttrace.ingest.platforms.layouts import Layout
from trusttrace.ingest.tables.answers import asked_for
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.text import listed

_REMARKS = re.compile(r"comment|feedback|remark")
_PERSONAL = re.compile(
    r"(?:your|worker|user|participant)?(?:e?mail(?:address)?|ip(?:address)?|phone|age|gender|sex|race|ethnicity|"
    r"nationality|country|city|zip(?:code)?|postcode|location|latitude|longitude|education|nativelanguage|useragent)"
)
_ADDRESS = r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(?:\.\d{1,3}){3}"
_NUMBER = r'"?[+-]?[\d.,]+"?'


def by_pattern(columns: Sequence[str], pattern: str | None) -> dict[str, str]:
    """Question -> column, for the columns whose names have this pattern."""
    found = (re.fullmatch(pattern or "$^", column, re.IGNORECASE | re.DOTALL) for column in columns)
    return {(name[1] or name[0]).strip(): name[0] for name in found if name}


def _is_free_text(answers: pd.Series) -> bool:
    if answers.str.fullmatch(_NUMBER).mean() > 0.5:
        return False
    unrepeated = (~answers.duplicated(keep=False)).mean()
    return unrepeated > 0.5 and (len(answers) >= 20 or answers.str.count(" ").mean() >= 3)


def _why_skipped(question: str, answers: pd.Series, tested: bool) -> str | None:
    if answers.empty:
        return "empty"
    if tested:
        return None
    if _PERSONAL.fullmatch(folded(question)) or answers.str.fullmatch(_ADDRESS).mean() > 0.2:
        return "personal"
    if answers.nunique() == 1:
        return "constant"
    return "free text" if _REMARKS.search(folded(question)) or _is_free_text(answers) else None


def _candidates(cells: Cells, layout: Layout, task: pd.Series) -> list[str]:
    """Columns that differ between the rows of one task, as an input never does."""
    return [
        column
        for column in cells.grid.columns
        if column not in cells.columns.values()
        and not re.fullmatch(layout.bookkeeping, column, re.IGNORECASE)
        and cells.grid.rows[column].groupby(task).nunique().max() > 1
    ]


def choose_questions(
    cells: Cells, layout: Layout, task: pd.Series, read: Callable[[str], pd.Series]
) -> dict[str, str]:
    """Question -> column. What was skipped, and why, goes into the notes."""
    columns, notes = cells.grid.columns, cells.grid.notes
    known = by_pattern(columns, layout.known)
    if layout.answer:
        named = by_pattern(columns, layout.answer)
    else:  # only an answer has a column of known answers beside it
        named = {question: column for question in known if (column := find(columns, question))}
    if cells.options.answers:
        return asked_for(cells, named)
    if not layout.answer:
        others = [column for column in _candidates(cells, layout, task) if column not in named.values()]
        if others or not named:
            loaded = "only those with a known answer" if named else "none"
            likely = f" These differ between workers on one task: {listed(others)}." if others else ""
            notes.append(
                f"This format doesn't tell answers from inputs, so {loaded} were loaded. "
                f"Name the questions with --answers COL,...{likely}"
            )
    if named and (task.nunique() < 2 or layout.shuffled):
        why = "a survey with one task" if task.nunique() < 2 else "a layout that mixes the questions up"
        notes.append(f"Skipped the answers of {why}. --answers COL,... loads them.")
        return {}
    skipped: dict[str, list[str]] = {}
    for question, column in list(named.items()):
        tested = question in known and bool(read(known[question]).count())
        if why_skipped := _why_skipped(question, read(column).loc[task.index].dropna(), tested):
            skipped.setdefault(why_skipped, []).append(question)
            del named[question]
    notes += [
        f"Skipped as {why}: {listed(names)}. --answers COL,... picks the questions."
        for why, names in skipped.items()
    ]
    return named
