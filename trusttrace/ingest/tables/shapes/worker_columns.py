"""A row for each task, and a column for each worker."""

import re

from trusttrace.errors import InputError
from trusttrace.ingest import names
from trusttrace.ingest.batch import Batch
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.tables.shapes.shape import (
    Question,
    Shape,
    alike_columns,
    claim,
    find_task,
    free_columns,
    read_tasks,
    row_names,
)
from trusttrace.ingest.text import listed
from trusttrace.ingest.values.numbers import are_numbers

_NUMBERED_WORKER = re.compile(
    r"(?P<before>.*?)(?<![a-z])(?P<worker>(?:annotator|annot|ann|rater|coder|worker|judge|labell?er|reviewer|"
    r"expert|evaluator|turker)(?:[ _.#-]*(?P<number>\d+)|[ _.-][a-z]|(?-i:(?<=[a-z])[A-Z])))(?![a-z0-9])(?P<after>.*)",
    re.IGNORECASE | re.DOTALL,
)
_NO_WORKER = re.compile(
    r"majority|consensus|final|adjudicat|agree|average|mean$|median|total|predict|gold|truth|comment|notes?$"
)


def numbered_workers(cells: Cells) -> list[Question]:
    """Columns such as `rater1`, `Annotator_B_tone`, or `worker1` holding ids beside `label1`."""
    free = free_columns(cells)
    found = [parts for column in free if (parts := _NUMBERED_WORKER.fullmatch(column))]
    asked = {parts[0]: (parts["before"] + parts["after"]).strip(" _.-:") for parts in found}
    if len({names.folded(parts["worker"]) for parts in found}) < 2:
        return []
    ids = {parts["worker"]: parts[0] for parts in found if names.folded(asked[parts[0]]) in ("id", "name")}
    answers = [(parts["worker"], parts[0]) for parts in found if parts[0] not in ids.values()]
    for parts in found:
        beside = (names.find(free, f"{name}{parts['number']}") for name in names.SYNONYMS["answer"])
        if not asked[parts[0]] and parts["number"] and (column := next(filter(None, beside), None)):
            ids[parts["worker"]], asked[column] = parts[0], ""
            answers[answers.index((parts["worker"], parts[0]))] = parts["worker"], column
    several = len({names.folded(asked[column]) for _, column in answers}) > 1
    questions = []
    for worker, column in answers:
        question: Question = {"value": claim(cells, f"answer {column}", column), "worker": worker}
        if worker in ids:
            cells.columns[worker] = ids[worker]
            question["worker"] = cells.ids(worker)
            cells.require(worker, cells.text(worker)[cells.text(f"answer {column}").notna()])
        questions.append(question | ({"question": asked[column] or "answer"} if several else {}))
    return questions


def named_workers(cells: Cells, columns: list[str]) -> list[Question]:
    return [{"value": claim(cells, f"answer {column}", column), "worker": column} for column in columns]


def _likeness_to_ids(cells: Cells, column: str) -> tuple[bool, bool]:
    is_text = not are_numbers(cells.column_text(cells.grid.rows[column][:20]).dropna()).all()
    return names.folded(column).endswith("id"), is_text


def row_for_each_task(batch: Batch, cells: Cells, questions: list[Question]) -> Shape:
    read = [column for name, column in cells.columns.items() if name.startswith("answer ")]
    cells.columns.pop("answer", None)
    if not cells.options.annotators:
        batch.notes.append(
            f"Each of these columns is read as one worker's answers: {listed(read)}. "
            "--annotators COL,... picks them."
        )
    batch.picking = "as given" if cells.options.annotators else "by content"
    if "task" not in cells.columns and not find_task(cells, one_row_each=True):
        rest = [column for column in free_columns(cells) if cells.grid.rows[column].is_unique]
        if not rest:
            batch.notes.append("There is no task column, so each task is named by its row.")
            return Shape("a column for each worker", {"task": row_names(cells)}, questions)
        cells.columns["task"] = max(rest, key=lambda column: _likeness_to_ids(cells, column))
    return Shape("a column for each worker", {"task": read_tasks(cells)}, questions)


def likely_workers(cells: Cells, words_only: bool) -> list[str]:
    """The columns that share their labels, but for those that sum the others up."""
    columns = [name for name in free_columns(cells) if not _NO_WORKER.search(names.folded(name))]
    if words_only:
        tops = {name: cells.column_text(cells.grid.rows[name][:20]).dropna() for name in columns}
        columns = [
            name
            for name, top in tops.items()
            if not (are_numbers(top) | top.str.fullmatch("(?i)true|false")).all()
        ]
    return alike_columns(cells, columns)


def picked_workers(cells: Cells) -> list[str]:
    """The columns of `--annotators`."""
    wanted = cells.options.annotators
    if not (picked := [column for name in wanted for column in names.select(free_columns(cells), name)]):
        raise InputError(
            f"--annotators: {cells.grid.name} has no column {listed(wanted)}. "
            f"Its columns are {listed(cells.grid.columns, 40)}."
        )
    return list(dict.fromkeys(picked))
