"""The statements under cypher/, by name, and the rows that they take as parameters."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from neo4j.time import DateTime

CYPHER = Path(__file__).parent.parent / "cypher"
BATCH_ROWS = 10_000

# A label can't be a parameter without losing its index, so it comes from this fixed list.
LABELS = {"worker": "Worker", "requester": "Requester", "task": "Task"}


@cache
def statement(name: str, role: str | None = None) -> str:
    """The text of cypher/NAME.cypher, in which `:Identity` stands for the label of `role`."""
    text = (CYPHER / f"{name}.cypher").read_text(encoding="utf-8")
    return text.replace(":Identity", f":{LABELS[role]}") if role else text


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as Python values, with None for whatever is missing."""
    columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def table_of(rows: list[dict[str, Any]], columns: Sequence[str] = ()) -> pd.DataFrame:
    """Property maps as a table that has at least `columns`, with Neo4j's times as pandas'."""
    table = pd.DataFrame(rows)
    for name in table.columns[table.dtypes == "object"]:
        if isinstance(next(iter(table[name].dropna()), None), DateTime):
            native = [time.to_native() if isinstance(time, DateTime) else None for time in table[name]]
            table[name] = pd.to_datetime(native, utc=True).as_unit("us")
    return table.reindex(columns=table.columns.union(columns, sort=False))


def batches(frame: pd.DataFrame, size: int = BATCH_ROWS) -> Iterator[pd.DataFrame]:
    for start in range(0, len(frame), size):
        yield frame.iloc[start : start + size]
