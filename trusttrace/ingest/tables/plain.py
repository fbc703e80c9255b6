"""Plain tables: transactions, answers or both, under a header or as a bare edge list."""

import numpy as np
import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest import names
from trusttrace.ingest.batch import TRANSACTION_COLUMNS, Batch, ReadOptions, full_table
from trusttrace.ingest.formats.grid import Grid, Row, filled
from trusttrace.ingest.tables import keys
from trusttrace.ingest.tables.answers import answer_table, asked_for
from trusttrace.ingest.tables.cells import Cells, given_requester
from trusttrace.ingest.tables.own_columns import add_own_columns
from trusttrace.ingest.tables.scale import off_scale
from trusttrace.ingest.text import NOTHING, as_text, listed, tidy
from trusttrace.ingest.values.numbers import are_numbers
from trusttrace.ingest.values.statuses import outcomes_of, status_of

_ONLY_FOR_ANSWERS = ("answer", "question", "project", "known", "domain", "text")
_ONLY_FOR_TRANSACTIONS = ("id", "decided_at", "task_type", "reward", "batch")
_ANSWERS_ALONE = {
    **names.SYNONYMS,
    "requester": [],
    "status": [],
    "rating": [],
    "worker": [*names.SYNONYMS["worker"], "rater", "raterid", "coder", "coderid", "judge", "judgeid"],
    "task": [*names.SYNONYMS["task"], "question", "questionid"],
    "answer": [*names.SYNONYMS["answer"], "value", "choice", "estimate", "guess"],
}


def is_edge(row: Row) -> bool:
    cells = filled(row)
    return len(cells) in (3, 4) and (status_of(cells[2]) is not None or are_numbers(cells[2:3]).all())


def _drop_comments(grid: Grid) -> None:
    comments = as_text(grid.rows.iloc[:, 0]).str.startswith("#")
    if grid.has_header:  # here `#12` may be an id, so a comment is a line with no separator
        comments &= grid.rows.iloc[:, 1].isna()
    if grid.separator and comments.any():
        grid.rows = grid.rows[~comments]
        grid.notes.append(f"Comment lines among the rows, skipped: {comments.sum():,}.")


def _name_edge_columns(grid: Grid) -> None:
    if grid.rows.shape[1] not in (3, 4):
        raise InputError(
            f"{grid.name} has no header and {grid.rows.shape[1]} columns. An edge list has three or four: "
            "requester, worker, rating and time."
        )
    third = tidy(grid.rows.iloc[:20, 2]).dropna()
    judgement = "rating" if third.empty or are_numbers(third).any() else "status"
    grid.rows.columns = ["requester", "worker", judgement, "time"][: grid.rows.shape[1]]


def _match(grid: Grid, options: ReadOptions) -> dict[str, str]:
    columns = names.match(grid.name, grid.columns, names.SYNONYMS, options.columns)
    judged = "status" in columns or "rating" in columns
    if not (judged and "worker" in columns and ("requester" in columns or options.requester)):
        alone = names.match(grid.name, grid.columns, _ANSWERS_ALONE, options.columns)
        has_status = names.folded(columns.get("status", "")) == "status"
        if {"task", "worker"} <= alone.keys() and ("answer" in alone or options.answers) and not has_status:
            if names.folded(columns.get("requester", "")).startswith("requester"):
                return {**alone, "requester": columns["requester"]}
            return {ours: theirs for ours, theirs in alone.items() if ours not in _ONLY_FOR_TRANSACTIONS}
        if {"task", "answer"} <= alone.keys() and not (judged or "requester" in columns):
            raise names.missing_columns(
                grid.name, grid.columns, ["worker"], "Name it with --columns worker=COLUMN."
            )
    missing = [ours for ours in ("requester", "worker") if ours not in columns]
    missing = [ours for ours in missing if not (ours == "requester" and options.requester)]
    if missing or not judged:
        advice = f"Name it with --columns {(missing or ['status'])[0]}=COLUMN"
        advice += ", or give all rows to one requester with --requester." if "requester" in missing else "."
        raise names.missing_columns(
            grid.name, grid.columns, missing + ["status or rating"] * (not judged), advice
        )
    if (
        "status" in columns
        and "rating" not in options.columns
        and names.folded(columns.get("rating", "")) != "rating"
    ):
        columns.pop("rating", None)  # beside a status, a score or weight is something else
    if ("answer" in columns or options.answers) and "task" in columns:
        return columns
    if options.answers:
        raise names.missing_columns(grid.name, grid.columns, ["task"], "--answers needs one.")
    if "answer" in columns:
        grid.notes.append(f"The answers in {columns['answer']!r} were left out, as there is no task column.")
    return {ours: theirs for ours, theirs in columns.items() if ours not in _ONLY_FOR_ANSWERS}


def _numeric_status_is_rating(grid: Grid, columns: dict[str, str], options: ReadOptions) -> None:
    """A column named `outcome` or `result` may hold words, or numbers on a scale."""
    vague = (
        names.folded(columns.get("status", "")) in ("outcome", "result") and "status" not in options.columns
    )
    if vague and "rating" not in columns:
        values = tidy(grid.rows[columns["status"]]).dropna().unique()[:100]
        if are_numbers(values).all() and not all(map(status_of, values)):
            columns["rating"] = columns.pop("status")


def _judgements(cells: Cells) -> dict[str, pd.Series]:
    status, rating = cells.statuses(), cells.numbers("rating")
    if not cells.grid.has_header:
        name = "rating" if "rating" in cells.columns else "status"
        if (unjudged := status.isna() & rating.isna()).any():
            words = cells.text(name)[unjudged]
            cells.require(name, words.mask(words.str.lower().isin(NOTHING)))
    elif cells.grid.separator:
        judged = cells.grid.rows[
            [cells.columns[name] for name in ("status", "rating") if name in cells.columns]
        ]
        if len(judged.columns) and judged.iloc[:, 0].hasnans:
            cells.complain(status[judged.isna().all(axis=1)], "the row ends before its status or rating")
    outcome = outcomes_of(status)
    if "status" in cells.columns and "rating" in cells.columns:
        if both := (status.notna() & rating.notna()).sum():
            cells.grid.notes.append(
                f"{both:,} rows have a status and a rating, and only the status counts. "
                "To go by the ratings, add --columns status="
            )
        rating = rating.where(status.isna())
    if cells.options.scale:
        cells.complain(*off_scale(rating, cells.options.scale))
    undecided = status.isna() & rating.isna()
    return {
        "status": status.mask(undecided, "pending") if undecided.any() else status,
        "outcome": outcome,
        "rating": rating,
    }


def _read_facts(cells: Cells) -> dict[str, pd.Series | str | None]:
    facts: dict[str, pd.Series | str | None] = {"worker": cells.require("worker", cells.ids("worker"))}
    readers = {
        cells.ids: ("id", "task", "batch", "project", "question"),
        cells.text: ("task_type", "domain", "text"),
        cells.numbers: ("reward", "seconds"),
        cells.times: ("time", "decided_at"),
        cells.answers: ("known",),
    }
    facts |= {
        name: read(name) for read, wanted in readers.items() for name in wanted if name in cells.columns
    }
    return facts


def _read_questions(cells: Cells) -> list[dict[str, pd.Series | str]]:
    """One column of answers, or with `--answers` a column for each question."""
    if not cells.options.answers:
        questions = [{"value": cells.answers("answer")}] if "answer" in cells.columns else []
    else:
        asked = asked_for(cells, {})
        cells.columns |= {f"answer {question}": column for question, column in asked.items()}
        questions = [
            {"value": cells.answers(f"answer {question}"), "question": question} for question in asked
        ]
    if questions:
        answered = np.any([question["value"].notna() for question in questions], axis=0)
        cells.require("task", cells.text("task")[answered])
        if not answered.all():
            cells.grid.notes.append(f"Rows with no answer: {(~answered).sum():,}.")
    return questions


def _read_requesters(cells: Cells) -> dict[str, pd.Series | str | None]:
    if "requester" not in cells.columns:
        return {"requester": given_requester(cells.options)}
    if cells.options.requester:
        cells.grid.notes.append("The file names its own requesters, so --requester was not used.")
    return {"requester": cells.require("requester", cells.ids("requester"))}


def read_plain(grid: Grid, options: ReadOptions) -> Batch:
    if grid.rows.shape[1] > 1:
        _drop_comments(grid)
    if not grid.has_header:
        _name_edge_columns(grid)
    columns = _match(grid, options)
    _numeric_status_is_rating(grid, columns, options)
    cells = Cells(grid, columns, options)
    facts, questions = _read_facts(cells), _read_questions(cells)
    has_transactions = bool(columns.keys() & {"requester", "status", "rating"})
    if has_transactions:
        facts |= _read_requesters(cells) | _judgements(cells)
    bad_rows = cells.bad_rows()
    good = cells.index.difference(bad_rows.index) if len(bad_rows) else cells.index

    is_edge_list = not grid.has_header or (grid.commented_header and "rating" in columns)
    kind = "edge list" if is_edge_list else "plain table" if has_transactions else "answers"
    batch = Batch(grid.name, f"{kind} ({grid.container})", cells.columns, bad_rows=bad_rows, notes=grid.notes)
    batch.is_edge_list = is_edge_list
    if has_transactions:
        batch.transactions = rows = full_table(TRANSACTION_COLUMNS, facts, good)
        add_own_columns(batch, cells, rows[["requester", "worker"]])
        batch.anonymous = not any(
            rows[name].notna().any() for name in ("id", "task", "time") if name in columns
        )
        carried = [facts.get("question"), *(question["value"] for question in questions)]
        others = pd.concat([*carried, batch.kept], axis=1).reindex(good)
        facts["transaction"] = rows["key"] = keys.transaction_keys(rows, others, batch.anonymous)
    else:
        add_own_columns(batch, cells, full_table({"worker": "str"}, facts, good))
    batch.answers = answer_table(facts, questions, good)
    if unused := [column for column in grid.columns if column not in batch.columns.values()]:
        batch.notes.append(f"Columns not stored: {listed(unused)}.")
    return batch
