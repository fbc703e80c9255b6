"""A platform's download as a batch. One assignment is one transaction, however many answers it holds."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import pandas as pd

from trusttrace.ingest import names
from trusttrace.ingest.batch import TRANSACTION_COLUMNS, Batch, ReadOptions, full_table
from trusttrace.ingest.formats.grid import Grid
from trusttrace.ingest.formats.json_files import flattened
from trusttrace.ingest.platforms import label_studio
from trusttrace.ingest.platforms.layouts import Layout
from trusttrace.ingest.platforms.questions import by_pattern, choose_questions
from trusttrace.ingest.tables import keys
from trusttrace.ingest.tables.answers import answer_table
from trusttrace.ingest.tables.cells import Cells, given_requester
from trusttrace.ingest.tables.own_columns import add_own_columns
from trusttrace.ingest.text import cell_text, each_distinct, tidy
from trusttrace.ingest.values.statuses import outcomes_of

DEFAULT_REQUESTER = "me"


def _match(grid: Grid, layout: Layout, options: ReadOptions) -> dict[str, str]:
    own = {
        ours: column for ours, name in layout.columns.items() if (column := names.find(grid.columns, name))
    }
    chosen = names.match(grid.name, grid.columns, dict.fromkeys(names.SYNONYMS, ()), options.columns)
    columns = {ours: column for ours, column in own.items() if ours not in options.columns} | chosen
    if "worker" not in columns:
        advice = f"Download it again with {layout.columns['worker']}."
        raise names.missing_columns(grid.name, grid.columns, ["worker"], advice)
    return columns


def _drop_untaken(grid: Grid, columns: dict[str, str]) -> None:
    """A task that nobody has taken yet is listed with no assignment and no worker."""
    if "id" in columns and "task" in columns:
        blank = {name: tidy(grid.rows[columns[name]]).isna() for name in ("id", "worker", "task")}
        if (untaken := blank["id"] & blank["worker"] & ~blank["task"]).any():
            grid.rows = grid.rows[~untaken]
            grid.notes.append(f"Rows for tasks that nobody has taken, skipped: {untaken.sum():,}.")


def _restore_whole_ids(grid: Grid, columns: dict[str, str]) -> None:
    """A platform's numbered ids are whole, so 7.0 is what a script made of 7, and must not count again."""
    for column in {columns[name] for name in ("id", "worker", "task", "batch") if name in columns}:
        if grid.rows[column].dtype == "str" and grid.rows[column].str.endswith(".0").any():
            grid.rows[column] = grid.rows[column].str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _form_fields(cell: str) -> dict[str, str | None]:
    try:
        return {name: cell_text(value) for name, value in flattened(json.loads(cell)[0], "Answer.").items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _spread_form(grid: Grid) -> None:
    """MTurk's crowd forms may pack all of an assignment's answers into one cell of JSON."""
    if column := names.find(grid.columns, "Answer.taskAnswers"):
        fields = pd.DataFrame(
            map(_form_fields, tidy(grid.rows[column]).fillna("")), grid.rows.index, dtype="str"
        )
        if len(fields.columns):
            grid.rows = grid.rows.drop(columns=column).join(
                fields.drop(columns=grid.columns, errors="ignore")
            )


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _workers(cells: Cells) -> pd.Series:
    workers = cells.require("worker", cells.ids("worker"))
    mails = workers.str.contains("@", regex=False)
    if "worker" in cells.options.columns or not mails.any():
        return workers
    cells.grid.notes.append(
        "Workers named by e-mail are stored as mail-HASH. To store the addresses, "
        f"add --columns worker={cells.columns['worker']}"
    )
    return workers.mask(
        mails, each_distinct(workers[mails], lambda mail: f"mail-{_short_hash(mail.lower())}")
    )


def _batches(cells: Cells, layout: Layout, ids: pd.Series) -> pd.Series:
    """What the rows themselves say, or else the number in the file's name."""
    batch = cells.ids("batch")
    if "annotation" in cells.columns:
        batch = batch.fillna(
            each_distinct(cells.text("annotation"), lambda note: _found(r"BatchId:(\d+)", note))
        )
    if layout.platform == "toloka":  # an assignment's id starts with its pool's, in hexadecimal
        pools = ids.str.slice(0, 10).where(ids.str.match("[0-9a-fA-F]{10}--"))
        batch = batch.fillna(each_distinct(pools, lambda pool: str(int(pool, 16))))
    named = _found(layout.batch_in_name, Path(cells.grid.name).name) if layout.batch_in_name else None
    return batch.fillna(named) if named else batch


def _found(pattern: str, text: str) -> str | None:
    return found[1] if (found := re.search(pattern, text, re.IGNORECASE)) else None


def _tasks(cells: Cells, layout: Layout, batch: pd.Series) -> pd.Series:
    if "task" not in cells.columns and layout.platform == "prolific":
        return batch  # the study
    inputs = by_pattern(cells.grid.columns, "input:(.+)")
    if "task" in cells.columns or not inputs:
        return cells.ids("task")
    # With no task id, a task is its inputs.
    parts = [
        cells.column_answers(cells.grid.rows[inputs[name]]).fillna("")
        for name in sorted(inputs, key=str.lower)
    ]
    return "input-" + each_distinct(
        parts[0].str.cat(parts[1:], sep="\x1f") if parts[1:] else parts[0], _short_hash
    )


def _read_facts(cells: Cells, layout: Layout) -> pd.DataFrame:
    cells.dates.likely = layout.date_order  # unless the dates show that a spreadsheet has turned them round
    ids = cells.require("id", cells.ids("id")) if "id" in cells.columns else cells.ids("id")
    batch, status = _batches(cells, layout, ids), cells.statuses().fillna("pending")
    started, submitted, outcome = cells.times("started"), cells.times("time"), outcomes_of(status)
    decided_at = cells.times("approved_at").where(outcome == 1, cells.times("rejected_at"))
    seconds = cells.numbers("seconds").fillna((submitted - started).dt.total_seconds())
    group = cells.ids("project").fillna(batch)
    facts = {
        "id": ids,
        "worker": _workers(cells),
        "status": status,
        "outcome": outcome,
        "time": submitted.fillna(started),
        "decided_at": decided_at.fillna(cells.times("decided_at")).where(outcome.notna()),
        "task": _tasks(cells, layout, batch),
        "task_type": cells.text("task_type"),
        "reward": cells.numbers("reward"),
        "seconds": seconds.where(seconds >= 0),
        "batch": batch,
        "project": (f"{layout.platform}:" + group).fillna(layout.platform),
        "text": cells.text("text" if "text" in cells.columns else "task_type"),
        "domain": cells.text("domain"),
    }
    return pd.DataFrame(facts)


def _keys(facts: pd.DataFrame, platform: str) -> pd.Series:
    if facts["id"].count():
        return f"{platform}:" + facts["id"]
    if facts["time"].count():  # the tasks of one page share their time
        return f"{platform}:" + keys.hashed("h:", facts["worker"], facts["time"])
    return f"{platform}:" + keys.hashed("h:", facts["worker"], facts["task"])


def _without_json_quotes(answer: str) -> str | None:
    try:
        return json.loads(answer).strip() or None if answer[0] == answer[-1] == '"' else answer
    except ValueError:
        return answer


def _answer_values(cells: Cells, layout: Layout, column: str) -> pd.Series:
    values = cells.column_answers(cells.grid.rows[column])
    if layout.json_quoted:
        return each_distinct(values, _without_json_quotes)
    if layout.platform == "crowdflower":
        return each_distinct(values, lambda choices: "\n".join(sorted(choices.split("\n"))))
    return each_distinct(values, label_studio.csv_answer) if layout.platform == "labelstudio" else values


def _add_answers(batch: Batch, cells: Cells, layout: Layout, facts: pd.DataFrame) -> None:
    read = cache(lambda column: _answer_values(cells, layout, column).loc[facts.index])
    known = by_pattern(cells.grid.columns, layout.known)
    questions = []
    tasks = facts.drop_duplicates(["key", "task"])["task"]  # two downloads may have been joined
    for question, column in choose_questions(cells, layout, tasks, read).items():
        batch.columns[f"answer {question}"] = column
        gold = names.find(list(known), question)
        questions.append(
            {"question": question, "value": read(column), "known": read(known[gold]) if gold else None}
        )
    facts = facts[facts["task"].notna()]
    shared = {
        **dict(facts.items()),
        "transaction": facts["key"],
        "seconds": facts["seconds"] / facts["tasks"],
    }
    batch.answers = answer_table(shared, questions, facts.index, layout.platform)


def read_download(grid: Grid, layout: Layout, options: ReadOptions) -> Batch:
    columns = _match(grid, layout, options)
    _drop_untaken(grid, columns)
    _restore_whole_ids(grid, columns)
    _spread_form(grid)
    cells = Cells(grid, columns, options)
    facts = _read_facts(cells, layout)
    bad_rows = cells.bad_rows()
    facts = facts.drop(bad_rows.index)
    facts["key"] = _keys(facts, layout.platform)
    facts["tasks"] = 1 if facts["key"].is_unique else facts.groupby("key")["task"].transform("nunique")

    batch = Batch(
        grid.name, f"{layout.title} ({grid.container})", columns, bad_rows=bad_rows, notes=grid.notes
    )
    whole = {
        **dict(facts.items()),
        "requester": given_requester(options) or DEFAULT_REQUESTER,
        "platform": layout.platform,
        "task": facts["task"].where(facts["tasks"] == 1),
    }
    rows = full_table(TRANSACTION_COLUMNS, whole, facts.index)
    batch.transactions = rows if rows["key"].is_unique else rows.drop_duplicates()
    _add_answers(batch, cells, layout, facts)
    return add_own_columns(batch, cells, rows[["requester", "worker"]])
