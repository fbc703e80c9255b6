"""What reading one source gives: checked tables with fixed columns, whatever the format was."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

Source = str | Path | pd.DataFrame
"""A file, a folder, `-` for standard input, or a table in memory."""

TIME = "datetime64[us, UTC]"

TRANSACTION_COLUMNS = {
    "key": "str",
    "id": "str",
    "requester": "str",
    "worker": "str",
    "status": "str",  # approved, rejected, pending, returned or expired; missing for a rating
    "outcome": "float64",  # 1, 0 or missing; a rating gets its outcome once the scale is known
    "rating": "float64",
    "time": TIME,
    "decided_at": TIME,
    "task": "str",
    "task_type": "str",
    "reward": "float64",
    "batch": "str",
}

ANSWER_COLUMNS = {
    "key": "str",
    "worker": "str",
    "task_id": "str",  # joins project, task and question
    "project": "str",
    "task": "str",
    "question": "str",
    "value": "str",
    "known": "str",
    "text": "str",
    "domain": "str",
    "time": TIME,
    "seconds": "float64",
    "transaction": "str",  # the key of the transaction that holds the answer
}

IDENTIFIER_COLUMNS = {"role": "str", "id": "str", "kind": "str", "value": "str"}


def empty_table(columns: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in columns.items()})


@dataclass(frozen=True)
class ReadOptions:
    requester: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # our name -> the file's
    answers: Sequence[str] = ()
    keep: Sequence[str] = ()
    link: Sequence[str] = ()
    encoding: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False


@dataclass
class Batch:
    name: str
    format: str
    columns: dict[str, str]  # our name -> the file's
    transactions: pd.DataFrame  # TRANSACTION_COLUMNS, indexed by the row's number in the file
    answers: pd.DataFrame  # ANSWER_COLUMNS
    kept: pd.DataFrame  # the user's own columns, with the index of `transactions`
    accounts: dict[str, pd.DataFrame]  # role -> the user's own columns, indexed by id
    identifiers: pd.DataFrame  # IDENTIFIER_COLUMNS, not yet hashed
    bad_rows: pd.DataFrame  # skipped rows as the file had them, with `row` and `problem`
    is_edge_list: bool = False
    notes: list[str] = field(default_factory=list)
