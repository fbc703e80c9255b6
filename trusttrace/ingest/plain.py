"""Plain tables: transactions, answers or both, under a header or as a bare edge list."""

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest import keys, limits, names
from trusttrace.ingest.batch import ANSWER_COLUMNS, TRANSACTION_COLUMNS, Batch, ReadOptions, full_table
from trusttrace.ingest.cells import Cells
from trusttrace.ingest.grid import Grid, Row, filled
from trusttrace.ingest.numbers import is_number
from trusttrace.ingest.own_columns import add_own_columns
from trusttrace.ingest.scale import off_scale
from trusttrace.ingest.statuses import outcomes_of, status_of
from trusttrace.ingest.text import as_text, listed, tidy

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
    return len(cells) in (3, 4) and (is_number(cells[2]) or status_of(cells[2]) is not None)


def given_requester(options: ReadOptions) -> str | None:
    if options.requester is None:
        return None
    name = tidy(pd.Series([options.requester])).iloc[0]
    if pd.isna(name) or len(name.encode()) > limits.ID_BYTES:
        raise InputError(f"--requester takes an id of 1 to {limits.ID_BYTES:,} bytes.")
    return name


def _drop_comments(grid: Grid) -> None:
    first = as_text(grid.rows.iloc[:, 0])
    if grid.has_header:  # here `#12` may be an id, so a comment is a row too short for the table
        comments = (
            first.str.startswith(("#", "```")) & grid.rows.iloc[:, -1].isna() & grid.rows.iloc[:, 1].isna()
        )
    else:
        comments = first.str.startswith(("#", "```"))
    if grid.separator and comments.any():
        grid.rows = grid.rows[~comments]
        grid.notes.append(f"Skipped {comments.sum():,} comment lines among the rows.")


def _name_edge_columns(grid: Grid) -> None:
    if grid.rows.shape[1] not in (3, 4):
        raise InputError(
            f"{grid.name} has no header and {grid.rows.shape[1]} columns. An edge list has three or four: "
            "requester, worker, rating and time."
        )
    third = tidy(grid.rows.iloc[:20, 2]).dropna()
    judgement = "rating" if third.empty or any(map(is_number, third)) else "status"
    grid.rows.columns = ["requester", "worker", judgement, "time"][: grid.rows.shape[1]]


def _match(grid: Grid, options: ReadOptions) -> dict[str, str]:
    columns = names.match(grid.name, grid.columns, names.SYNONYMS, options.columns)
    judged = "status" in columns or "rating" in columns
    if not (judged and "worker" in columns and ("requester" in columns or options.requester)):
        alone = names.match(grid.name, grid.columns, _ANSWERS_ALONE, options.columns)
        has_status = names.folded(columns.get("status", "")) == "status"
        if {"task", "worker", "answer"} <= alone.keys() and not has_status:
            if names.folded(columns.get("requester", "")).startswith("requester"):
                return {**alone, "requester": columns["requester"]}
            return {ours: theirs for ours, theirs in alone.items() if ours not in _ONLY_FOR_TRANSACTIONS}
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
    if "answer" in columns and "task" in columns:
        return columns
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
        if all(map(is_number, values)) and not all(map(status_of, values)):
            columns["rating"] = columns.pop("status")


def _judgements(cells: Cells) -> dict[str, pd.Series]:
    status, rating = cells.statuses(), cells.numbers("rating")
    present = [column for name in ("status", "rating") if (column := cells.raw(name)) is not None]
    if not cells.grid.has_header:
        cells.require(
            str(present[0].name), present[0][tidy(present[0]).isna()].mask(lambda blank: blank.notna())
        )
    elif cells.grid.separator and present and all(column.hasnans for column in present):
        cut_off = pd.concat(present, axis=1).isna().all(axis=1)
        cells.complain(present[0][cut_off], "the row ends before its status or rating")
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
        cells.answers: ("answer", "known"),
    }
    facts |= {
        name: read(name) for read, wanted in readers.items() for name in wanted if name in cells.columns
    }
    if "answer" in cells.columns:
        cells.require("task", cells.text("task")[cells.text("answer").notna()])
    return facts


def with_keys(answers: pd.DataFrame, scope: pd.Series) -> pd.DataFrame:
    """The rows that hold an answer, with their task ids and keys. Tasks are unique within `scope`."""
    answers = answers.assign(task_id=keys.task_ids(scope, answers["task"], answers["question"]))
    answers = answers[answers["value"].notna()].reset_index(drop=True)
    return answers.assign(key=keys.answer_keys(answers))


def read_plain(grid: Grid, options: ReadOptions) -> Batch:
    if grid.rows.shape[1] > 1:
        _drop_comments(grid)
    if not grid.has_header:
        _name_edge_columns(grid)
    columns = _match(grid, options)
    _numeric_status_is_rating(grid, columns, options)
    cells = Cells(grid, columns, options)
    facts = _read_facts(cells)
    has_transactions = bool(columns.keys() & {"requester", "status", "rating"})
    if has_transactions:
        named = "requester" in columns
        facts["requester"] = (
            cells.require("requester", cells.ids("requester")) if named else given_requester(options)
        )
        facts |= _judgements(cells)
        if named and options.requester:
            grid.notes.append("The file names its own requesters, so --requester was not used.")
    bad_rows = cells.bad_rows()
    good = cells.index.difference(bad_rows.index) if len(bad_rows) else cells.index
    if len(bad_rows):
        facts = {
            name: value.loc[good] if isinstance(value, pd.Series) else value for name, value in facts.items()
        }

    is_edge_list = not grid.has_header or (grid.commented_header and "rating" in columns)
    kind = "edge list" if is_edge_list else "plain table" if has_transactions else "answers"
    batch = Batch(grid.name, f"{kind} ({grid.container})", columns, bad_rows=bad_rows, notes=grid.notes)
    batch.is_edge_list = is_edge_list
    answers = (
        full_table(ANSWER_COLUMNS, {**facts, "value": facts["answer"]}, good) if "answer" in facts else None
    )
    if has_transactions:
        batch.transactions = transactions = full_table(TRANSACTION_COLUMNS, facts, good)
        add_own_columns(batch, cells, transactions[["requester", "worker"]])
        batch.anonymous = not any(transactions[name].count() for name in ("id", "task", "time"))
        others = (
            batch.kept if answers is None else pd.concat([answers[["question", "value"]], batch.kept], axis=1)
        )
        transactions["key"] = keys.transaction_keys(transactions, others, batch.anonymous)
    if answers is not None:
        if has_transactions:
            answers["transaction"] = batch.transactions["key"]
        else:
            add_own_columns(batch, cells, answers[["worker"]])
        batch.answers = with_keys(answers, answers["project"])
        if blank := len(answers) - len(batch.answers):
            batch.notes.append(f"{blank:,} rows have no answer.")
    if unused := [column for column in grid.columns if column not in batch.columns.values()]:
        batch.notes.append(f"Columns not stored: {listed(unused)}.")
    return batch
