"""A row for each worker, and a column for each task or question."""

from trusttrace.ingest import limits, names
from trusttrace.ingest.batch import Batch
from trusttrace.ingest.tables.answers import attention_checks, named_columns
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.tables.shapes.shape import (
    LOOSER_TASKS,
    TEXTS,
    Question,
    Shape,
    alike_columns,
    claim,
    free_columns,
    row_names,
)

_RESPONDENTS = ("emailaddress", "email", "username")
_FORMS_OWN = ("timestamp", "id", "starttime", "completiontime", "lastmodifiedtime", "name", "totalscore")


def looks_like_form(cells: Cells) -> bool:
    """Google Forms starts with a timestamp, and Microsoft Forms with an id and two times."""
    header = [names.folded(column) for column in cells.grid.columns]
    stamped = header[0] == "timestamp" or ("timestamp" in header and not set(header).isdisjoint(_RESPONDENTS))
    # One worker's log starts with a timestamp too, and then names an item and its label.
    if "answer" in cells.columns and not set(header[1:]).isdisjoint({*LOOSER_TASKS, *TEXTS}):
        return False
    return "task" not in cells.columns and (stamped or header[1:3] == ["starttime", "completiontime"])


def row_for_each_worker(batch: Batch, cells: Cells, is_form: bool) -> Shape | None:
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
    free = [
        column for column in free_columns(cells) if names.folded(column) not in (*_FORMS_OWN, *_RESPONDENTS)
    ]
    if options.answers:
        asked = list(named_columns(batch, cells, options.answers, {}))
    else:
        asked, batch.picking = free, "by content"
    # Columns with the same labels are tasks of one question. Any other is a question of its own.
    alike = [] if is_form else alike_columns(cells, asked)
    if not (alike or is_form or options.answers):
        asked = []
    checks = attention_checks(batch, cells, {})
    if not asked and not checks:
        return None
    questions: list[Question] = []
    for name in dict.fromkeys([*asked, *checks]):
        question: Question = {
            "value": claim(cells, f"answer {name}", name),
            "task": name[: limits.ID_BYTES // 4],
        }
        question |= {} if name in alike else {"question": question["task"]}
        questions.append(question | ({"known": checks[name][1]} if name in checks else {}))
    if "worker" not in cells.columns:
        batch.notes.append("Nobody is named, so each worker is named by their row.")
        return Shape("a row for each worker", {"worker": row_names(cells)}, questions)
    workers = cells.people() if is_form else cells.ids("worker")
    return Shape("a row for each worker", {"worker": cells.require("worker", workers)}, questions)
