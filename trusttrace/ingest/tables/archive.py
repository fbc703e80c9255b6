"""The table that `export transactions` writes: all of a graph's facts, and how to read them back.

A row is a transaction. Its answers are JSON in `answers`, and what is known of its two parties is in
`worker.NAME` and `requester.NAME`. Answers and accounts with no transaction get rows with no key.
The user's own columns name their type unless it is text, as in `joined:time`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.export.writing import iso_times
from trusttrace.ingest.batch import (
    ANSWER_COLUMNS,
    HASHED_IDENTIFIER_COLUMNS,
    TIME,
    TRANSACTION_COLUMNS,
    Batch,
    ReadOptions,
    full_table,
)
from trusttrace.ingest.formats.grid import Grid
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.tables.own_columns import property_name
from trusttrace.ingest.tables.scale import off_scale, parse_scale, scale_text
from trusttrace.ingest.text import as_text
from trusttrace.ingest.values.statuses import outcomes_of

_ROLES = ("requester", "worker")
_ALWAYS = ("key", "requester", "worker", "same_ids")
_CONVENTIONS = ("scale", "same_ids", "trust_threshold", "salt_check")
_ANSWER_FIELDS = [name for name in ANSWER_COLUMNS if name != "worker"]
_JSON_COLUMNS = ("answers", "requester.identifiers", "worker.identifiers")
_TYPES = {
    "boolean": ":boolean",
    "integer": ":number",
    "floating": ":number",
    "mixed-integer-float": ":number",
}


def _with_types(own: pd.DataFrame, prefix: str = "") -> pd.DataFrame:
    columns = {}
    for name in sorted(own.columns[own.count() > 0]):
        kind = ":time" if own[name].dtype.kind == "M" else _TYPES.get(pd.api.types.infer_dtype(own[name]), "")
        columns[prefix + name + kind] = own[name] if kind else as_text(own[name])
    return pd.DataFrame(columns, own.index)


def _json_lists(records: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """For each group, its records as a JSON list, less their missing fields."""
    lists: dict[Any, list[dict[str, Any]]] = {}
    for group, record in zip(groups.tolist(), records.to_dict("records"), strict=True):
        lists.setdefault(group, []).append({name: value for name, value in record.items() if pd.notna(value)})
    return pd.Series(
        {group: json.dumps(items, ensure_ascii=False) for group, items in lists.items()}, dtype="str"
    )


def _add_answers(table: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    fields = answers[_ANSWER_FIELDS].assign(time=iso_times(answers["time"]))
    held = answers["transaction"].map(table.set_index("key")["worker"]) == answers["worker"]
    lists = _json_lists(fields[held].drop(columns="transaction"), answers["transaction"][held])
    loose = pd.DataFrame({"answers": _json_lists(fields[~held], answers.index[~held].to_series())})
    table = table.assign(answers=lists.reindex(table["key"]).array)
    return pd.concat([table, loose.assign(worker=answers["worker"][~held])], ignore_index=True)


def _add_accounts(
    table: pd.DataFrame, role: str, accounts: pd.DataFrame, identifiers: pd.DataFrame
) -> pd.DataFrame:
    idle = accounts.index.difference(table[role].dropna().unique())
    table = pd.concat([table, pd.DataFrame({role: idle})], ignore_index=True) if len(idle) else table
    if len(accounts.columns):
        table = table.join(_with_types(accounts, f"{role}."), on=role)
    if len(own := identifiers[identifiers["role"] == role].sort_values(["kind", "hash"])):
        lists = _json_lists(own[["kind", "hash"]], own["id"])
        table[f"{role}.identifiers"] = table[role].drop_duplicates().map(lists)  # on each account's first row
    return table


def archive_table(
    transactions: pd.DataFrame,
    answers: pd.DataFrame,
    accounts: Mapping[str, pd.DataFrame],
    identifiers: pd.DataFrame,
    conventions: Mapping[str, Any],
) -> pd.DataFrame:
    """`transactions` has every stored property, and `accounts` has every account of a role, by id."""
    ours = transactions.reindex(columns=list(TRANSACTION_COLUMNS)).astype(TRANSACTION_COLUMNS)
    table = ours.join(_with_types(transactions.drop(columns=[*TRANSACTION_COLUMNS, "load"], errors="ignore")))
    if len(answers):
        table = _add_answers(table, answers)
    for role in _ROLES:
        table = _add_accounts(table, role, accounts[role], identifiers)
    settings = {name: conventions.get(name) for name in _CONVENTIONS}
    settings["scale"] = settings["scale"] and scale_text(settings["scale"])
    settings["salt_check"] = settings["salt_check"] if len(identifiers) else None
    table = table.assign(**settings)
    return table[[name for name in table if name in (*_ALWAYS, "status") or table[name].count()]]


def is_archive(columns: Sequence[str]) -> bool:
    return {column.lower() for column in columns}.issuperset(_ALWAYS)


def _read_conventions(cells: Cells) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in _CONVENTIONS:
        values = (cells.numbers(name) if name == "trust_threshold" else cells.text(name)).dropna().unique()
        if len(values) > 1:
            raise InputError(
                f"{cells.grid.name} has more than one {name}. It can't mix the rows of two graphs."
            )
        if len(values):
            found[name] = values.tolist()[0]
    if "scale" in found:
        found["scale"] = list(parse_scale(found["scale"]))
    if "same_ids" in found:
        found["same_ids"] = found["same_ids"].lower() == "true"
    return found


def _read_own(cells: Cells, columns: Sequence[str], prefix: str = "") -> pd.DataFrame:
    own = {}
    for column in columns:
        name, _, kind = column.removeprefix(prefix).partition(":")
        if kind == "boolean":
            values = cells.text(column).str.lower().map({"true": True, "false": False}).astype("boolean")
        elif kind == "number":
            values = cells.numbers(column)
            if ((values.dropna() % 1 == 0) & (values.dropna().abs() < 2**53)).all():
                values = values.astype("Int64")
        else:
            values = cells.times(column) if kind == "time" else cells.text(column)
        own[property_name(name)] = values
    return pd.DataFrame(own, cells.index)


def _read_lists(cells: Cells, column: str, fields: Mapping[str, str], needed: Sequence[str]) -> pd.DataFrame:
    """The records of a column of JSON lists, each indexed by its row."""
    lists, rows, records = cells.text(column).dropna(), [], []
    for row, text in zip(lists.index, lists.tolist(), strict=True):
        try:
            items = [{name: item.get(name) for name in fields} for item in json.loads(text)]
        except (ValueError, TypeError, AttributeError, RecursionError):
            items = [{}]
        records += items
        rows += [row] * len(items)
    table = pd.DataFrame(records, pd.Index(rows, dtype="int64"), list(fields), dtype=object)
    for name, dtype in fields.items():
        if dtype == TIME:
            table[name] = pd.to_datetime(as_text(table[name]), utc=True, format="ISO8601", errors="coerce")
        else:
            table[name] = (
                as_text(table[name]) if dtype == "str" else pd.to_numeric(table[name], errors="coerce")
            )
    broken = table.index[table[list(needed)].isna().any(axis=1)].unique()
    cells.complain(lists.loc[broken], f"the {column} {{}} are not as `export transactions` wrote them")
    return table.astype(fields)


def _read_transactions(cells: Cells, scale: Sequence[float] | None) -> pd.DataFrame:
    readers = {"str": cells.ids, "float64": cells.numbers, TIME: cells.times}
    special = {"status": cells.statuses, "task_type": cells.text}
    facts = {name: special.get(name, readers[dtype])(name) for name, dtype in TRANSACTION_COLUMNS.items()}
    facts["outcome"] = outcomes_of(facts["status"])
    is_work = facts["key"].notna() | facts["status"].notna() | facts["rating"].notna()
    for name in ("key", *_ROLES):
        cells.require(name, facts[name][is_work])
    cells.require("status or rating", facts["status"][is_work & facts["rating"].isna()])
    cells.require("worker", facts["worker"][cells.text("answers").notna() & ~is_work])
    if scale:
        cells.complain(*off_scale(facts["rating"], (scale[0], scale[1])))
    return full_table(TRANSACTION_COLUMNS, facts, cells.index)


def read_archive(grid: Grid, options: ReadOptions) -> Batch:
    cells = Cells(grid, {column.lower(): column for column in grid.columns}, options)
    conventions = _read_conventions(cells)
    rows = _read_transactions(cells, options.scale or conventions.get("scale"))
    own = [
        name for name in cells.columns if name not in (*TRANSACTION_COLUMNS, *_CONVENTIONS, *_JSON_COLUMNS)
    ]
    kept = _read_own(cells, [name for name in own if not name.startswith(("requester.", "worker."))])
    accounts = {
        role: _read_own(cells, [name for name in own if name.startswith(f"{role}.")], f"{role}.")
        for role in _ROLES
    }
    answers = _read_lists(cells, "answers", ANSWER_COLUMNS, ["key", "task_id", "task", "value"])
    links = {
        role: _read_lists(cells, f"{role}.identifiers", HASHED_IDENTIFIER_COLUMNS, ["kind", "hash"])
        for role in _ROLES
    }
    bad_rows = cells.bad_rows()
    rows = rows.drop(bad_rows.index)

    batch = Batch(
        grid.name, f"trusttrace export ({grid.container})", cells.columns, bad_rows=bad_rows, notes=grid.notes
    )
    batch.conventions, batch.transactions = conventions, rows[rows["key"].notna()]
    batch.kept = kept.loc[batch.transactions.index]
    answers = answers[answers.index.isin(rows.index)]
    holders = rows.loc[answers.index, ["worker", "key"]].reset_index(drop=True)
    answers = answers.reset_index(drop=True)
    batch.answers = answers.assign(
        worker=holders["worker"], transaction=holders["key"].fillna(answers["transaction"])
    )
    for role in _ROLES:
        ids = rows[role] if len(accounts[role].columns) else rows[role][rows["key"].isna()]
        batch.accounts[role] = accounts[role].loc[ids.index].groupby(ids.rename("id")).last()
        links[role] = links[role].assign(role=role, id=rows[role].reindex(links[role].index)).dropna()
    batch.hashed_identifiers = pd.concat(links.values(), ignore_index=True).astype(HASHED_IDENTIFIER_COLUMNS)
    return batch
