"""Tables of answers in the shapes that people keep them in.

    a row for each answer       task, worker, answer
    a row for each task         a column for each worker
    a row for each worker       a column for each task or question, as from Google Forms
    a file for each worker      task, answer

Each shape gives the facts that a row's answers share, and what each column of answers adds to them.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest import limits, names
from trusttrace.ingest.batch import Batch
from trusttrace.ingest.tables.answers import TYPED_MARKS, attention_checks, named_columns
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.text import each_distinct, listed, short_hash
from trusttrace.ingest.values.numbers import are_numbers
from trusttrace.numerals import read_numbers, undecorated

SYNONYMS = {
    **names.SYNONYMS,
    "requester": [],
    "status": [],
    "rating": [],
    "worker": [*names.SYNONYMS["worker"], "rater", "raterid", "coder", "coderid", "judge", "judgeid"],
    "task": [*names.SYNONYMS["task"], "question", "questionid"],
    "answer": [*names.SYNONYMS["answer"], "value", "choice", "estimate", "guess"],
}
"""The names of columns in a table that holds answers alone."""

LOOSER_ANSWERS = ("labels", "rating", "score", "vote", "class", "category", "sentiment", "cats")
"""What holds the answers if nothing else does."""

_LOOSER_TASKS = ("id", "exampleid", "imageid", "documentid", "docid", "image", "filename", "url", "stimulus")
_TEXTS = ("text", "data")
_RESPONDENTS = ("emailaddress", "email", "username")
_FORMS_OWN = ("timestamp", "id", "starttime", "completiontime", "lastmodifiedtime", "name", "totalscore")
_NUMBERED_WORKER = re.compile(
    r"(?P<before>.*?)(?<![a-z])(?P<worker>(?:annotator|annot|ann|rater|coder|worker|judge|labell?er|reviewer|"
    r"expert|evaluator|turker)(?:[ _.#-]*(?P<number>\d+)|[ _.-][a-z]|(?-i:(?<=[a-z])[A-Z])))(?![a-z0-9])(?P<after>.*)",
    re.IGNORECASE | re.DOTALL,
)
_NO_WORKER = re.compile(
    r"majority|consensus|final|adjudicat|agree|average|mean$|median|total|predict|gold|truth|comment|notes?$"
)
_SAMPLE_ROWS = 5000
_LEAST_SHARED = 0.2  # of a worker's labels, with the other workers. An input shares next to none.

Question = dict[str, pd.Series | str]


@dataclass
class Shape:
    title: str
    facts: dict[str, pd.Series | str]  # beside those that the columns give by their names
    questions: list[Question]


def _free(cells: Cells) -> list[str]:
    return [column for column in cells.grid.columns if column not in cells.columns.values()]


def _claim(cells: Cells, name: str, column: str) -> pd.Series:
    """A column's answers. The load's summary lists it under `name`."""
    cells.columns[name] = column
    return cells.answers(name)


def questions_of(batch: Batch, cells: Cells) -> list[Question]:
    """The one column of answers, or with `--answers` a column for each question; and those of `--checks`."""
    asked = named_columns(batch, cells, cells.options.answers, {})
    checks = attention_checks(batch, cells, {})
    questions: list[Question] = []
    if "answer" in cells.columns and not cells.options.answers:
        questions.append({"value": cells.answers("answer")})
    for name in dict.fromkeys([*asked, *checks]):
        known = {"known": checks[name][1]} if name in checks else {}
        questions.append({"value": _claim(cells, f"answer {name}", name), "question": name, **known})
    return questions


def _find_task(cells: Cells, one_row_each: bool) -> bool:
    """Settle for a looser name, such as `id`, if its values are distinct or repeat as the shape requires."""
    if "task" in cells.columns or "task" in cells.options.columns:
        return "task" in cells.columns
    for name in (*_LOOSER_TASKS, *_TEXTS) if one_row_each else _LOOSER_TASKS:
        column = names.find(cells.grid.columns, name)
        if column and cells.grid.rows[column].dropna().is_unique == one_row_each:
            cells.columns["task"] = column
            return True
    return False


def task_of_text(text: pd.Series) -> pd.Series:
    """A task may be named by its text, which may be too long for an id."""
    long = text.str.len() > limits.ID_BYTES // 4
    return text.mask(long, "input-" + each_distinct(text[long], short_hash))


def _tasks(cells: Cells) -> pd.Series:
    return (
        task_of_text(cells.text("task"))
        if names.folded(cells.columns["task"]) in _TEXTS
        else cells.ids("task")
    )


def _alike(cells: Cells, columns: list[str]) -> list[str]:
    """The columns that draw on the same labels as the others, or on the same range of numbers."""
    given = {column: cells.column_answers(cells.grid.rows[column][:_SAMPLE_ROWS]) for column in columns}
    given = {column: text[~text.isin(TYPED_MARKS)].dropna().str.lower() for column, text in given.items()}
    given = {column: text for column, text in given.items() if len(text)}
    used = Counter(value for text in given.values() for value in text.unique())
    numbers = {
        column: pd.Series(read_numbers(undecorated(text), ".")).dropna() for column, text in given.items()
    }
    numbers = {column: values for column, values in numbers.items() if 2 * len(values) > len(given[column])}
    spans = {column: (values.min(), values.max()) for column, values in numbers.items()}

    def is_alike(column: str) -> bool:
        if column not in numbers:
            return sum(used[value] > 1 for value in given[column].tolist()) >= _LEAST_SHARED * len(
                given[column]
            )
        middle = numbers[column].median()
        return any(low <= middle <= high for other, (low, high) in spans.items() if other != column)

    return list(filter(is_alike, given))


def _numbered_workers(cells: Cells) -> list[Question]:
    """Columns such as `rater1`, `Annotator_B_tone`, or `worker1` holding ids beside `label1`."""
    free = _free(cells)
    found = [parts for column in free if (parts := _NUMBERED_WORKER.fullmatch(column))]
    asked = {parts[0]: (parts["before"] + parts["after"]).strip(" _.-:") for parts in found}
    if len({names.folded(parts["worker"]) for parts in found}) < 2:
        return []
    ids = {parts["worker"]: parts[0] for parts in found if names.folded(asked[parts[0]]) in ("id", "name")}
    answers = [(parts["worker"], parts[0]) for parts in found if parts[0] not in ids.values()]
    for parts in found:
        beside = (names.find(free, f"{name}{parts['number']}") for name in SYNONYMS["answer"])
        if not asked[parts[0]] and parts["number"] and (column := next(filter(None, beside), None)):
            ids[parts["worker"]], asked[column] = parts[0], ""
            answers[answers.index((parts["worker"], parts[0]))] = parts["worker"], column
    several = len({names.folded(asked[column]) for _, column in answers}) > 1
    questions = []
    for worker, column in answers:
        question: Question = {"value": _claim(cells, f"answer {column}", column), "worker": worker}
        if worker in ids:
            cells.columns[worker] = ids[worker]
            question["worker"] = cells.ids(worker)
            cells.require(worker, cells.text(worker)[cells.text(f"answer {column}").notna()])
        questions.append(question | ({"question": asked[column] or "answer"} if several else {}))
    return questions


def _named_workers(cells: Cells, columns: list[str]) -> list[Question]:
    return [{"value": _claim(cells, f"answer {column}", column), "worker": column} for column in columns]


def _row_for_each_task(batch: Batch, cells: Cells, questions: list[Question]) -> Shape:
    read = [column for name, column in cells.columns.items() if name.startswith("answer ")]
    cells.columns.pop("answer", None)
    if not cells.options.annotators:
        batch.notes.append(
            f"Each of these columns is read as one worker's answers: {listed(read)}. "
            "--annotators COL,... picks them."
        )
    batch.picking = "as given" if cells.options.annotators else "by content"
    if "task" not in cells.columns and not _find_task(cells, one_row_each=True):
        rest = [column for column in _free(cells) if cells.grid.rows[column].is_unique]
        if not rest:
            batch.notes.append("There is no task column, so each task is named by its row.")
            return Shape("a column for each worker", {"task": _row_names(cells)}, questions)
        cells.columns["task"] = max(rest, key=lambda column: _likeness_to_ids(cells, column))
    return Shape("a column for each worker", {"task": _tasks(cells)}, questions)


def _likeness_to_ids(cells: Cells, column: str) -> tuple[bool, bool]:
    is_text = not are_numbers(cells.column_text(cells.grid.rows[column][:20]).dropna()).all()
    return names.folded(column).endswith("id"), is_text


def _row_names(cells: Cells) -> pd.Series:
    """Among several files, each file's rows are its own."""
    prefix = f"{cells.grid.own_name} row " if cells.grid.own_name else "row "
    return prefix + pd.Series(np.arange(1, len(cells.index) + 1), cells.index).astype("str")


def _row_for_each_worker(batch: Batch, cells: Cells, is_form: bool) -> Shape | None:
    options = cells.options
    for name in cells.columns.keys() - {"worker", "time"} - options.columns.keys() if is_form else ():
        del cells.columns[name]  # a form may ask for a Rating or a Topic
    if options.answers_only:
        cells.columns.pop("time", None)  # a form's dates are often ambiguous, and change no truth
    if "worker" not in cells.columns:
        columns = filter(None, (names.find(cells.grid.columns, name) for name in _RESPONDENTS))
        # Microsoft Forms calls everybody `anonymous`.
        if column := next((column for column in columns if cells.grid.rows[column].nunique() > 1), None):
            cells.columns["worker"] = column
    free = [column for column in _free(cells) if names.folded(column) not in (*_FORMS_OWN, *_RESPONDENTS)]
    if options.answers:
        asked = list(named_columns(batch, cells, options.answers, {}))
    else:
        asked, batch.picking = free, "by content"
    # Columns with the same labels are tasks of one question. Any other is a question of its own.
    alike = [] if is_form else _alike(cells, asked)
    if not (alike or is_form or options.answers):
        asked = []
    checks = attention_checks(batch, cells, {})
    if not asked and not checks:
        return None
    questions: list[Question] = []
    for name in dict.fromkeys([*asked, *checks]):
        question: Question = {
            "value": _claim(cells, f"answer {name}", name),
            "task": name[: limits.ID_BYTES // 4],
        }
        question |= {} if name in alike else {"question": question["task"]}
        questions.append(question | ({"known": checks[name][1]} if name in checks else {}))
    if "worker" not in cells.columns:
        batch.notes.append("Nobody is named, so each worker is named by their row.")
        return Shape("a row for each worker", {"worker": _row_names(cells)}, questions)
    workers = cells.people() if is_form else cells.ids("worker")
    return Shape("a row for each worker", {"worker": cells.require("worker", workers)}, questions)


def _with_workers(batch: Batch, cells: Cells, has_answers: bool) -> Shape | None:
    if has_answers and _find_task(cells, one_row_each=False):
        workers = cells.require("worker", cells.ids("worker"))
        return Shape("answers", {"worker": workers, "task": cells.ids("task")}, questions_of(batch, cells))
    if "task" in cells.columns or _repeats(cells, ["worker"]) or not _wants_answers(cells):
        return None
    is_form = _is_form(cells)
    return _row_for_each_worker(batch, cells, is_form) if is_form or "answer" not in cells.columns else None


def _wants_answers(cells: Cells) -> bool:
    """A survey's answers are stored only on request."""
    return cells.options.answers_only or bool(cells.options.answers or cells.options.checks)


def _is_form(cells: Cells) -> bool:
    """Google Forms starts with a timestamp, and Microsoft Forms with an id and two times."""
    header = [names.folded(column) for column in cells.grid.columns]
    stamped = header[0] == "timestamp" or ("timestamp" in header and not set(header).isdisjoint(_RESPONDENTS))
    return "task" not in cells.columns and (stamped or header[1:3] == ["starttime", "completiontime"])


def find_shape(batch: Batch, cells: Cells) -> Shape | None:
    """None if the table has no known shape."""
    options = cells.options
    has_answers = "answer" in cells.columns or bool(options.answers or options.checks)
    if options.annotators:
        cells.columns.pop("worker", None)
        picked = [column for name in options.annotators for column in names.select(_free(cells), name)]
        if not picked:
            raise InputError(
                f"--annotators: {batch.name} has no column {listed(options.annotators)}. "
                f"Its columns are {listed(cells.grid.columns, 40)}."
            )
        return _row_for_each_task(batch, cells, _named_workers(cells, list(dict.fromkeys(picked))))
    if "worker" in cells.columns:
        return _with_workers(batch, cells, has_answers)
    if not options.answers and (questions := _numbered_workers(cells)):
        return _row_for_each_task(batch, cells, questions)
    if _is_form(cells) and _wants_answers(cells) and not _is_log_of_one_worker(cells):
        return _row_for_each_worker(batch, cells, is_form=True)
    has_tasks, worker = _find_task(cells, one_row_each=True), cells.grid.own_name
    # If tasks repeat, the file is several workers', and their column has a name that we don't know.
    if worker and has_answers and has_tasks and not _repeats(cells, ["project", "task", "question"]):
        batch.notes.append(
            f"There is no worker column, so the file's name stands for the worker: {worker!r}."
        )
        batch.is_one_workers = True
        return Shape(
            "one worker's answers", {"worker": worker, "task": _tasks(cells)}, questions_of(batch, cells)
        )
    if not (has_tasks or options.answers_only):
        return None
    if options.answers:
        columns = list(named_columns(batch, cells, options.answers, {}))
    else:
        columns = _alike(cells, [name for name in _free(cells) if not _NO_WORKER.search(names.folded(name))])
    return _row_for_each_task(batch, cells, _named_workers(cells, columns)) if len(columns) > 1 else None


def _is_log_of_one_worker(cells: Cells) -> bool:
    """It starts with a timestamp as a form does, and then names an item and its label."""
    items = any(names.find(cells.grid.columns[1:], name) for name in (*_LOOSER_TASKS, *_TEXTS))
    return "answer" in cells.columns and items


def _repeats(cells: Cells, ours: list[str]) -> bool:
    """Whether rows are often equal in these columns. A few may be: people send a form twice."""
    repeated = cells.grid.rows[[cells.columns[name] for name in ours if name in cells.columns]].duplicated()
    return bool(repeated.mean() > 0.2)
