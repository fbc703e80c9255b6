"""The statements under cypher/, by name, and the rows that they take as parameters.

Those that look something up for each row name their index. Neo4j keeps a plan that it made for an empty
graph, and that plan may scan everything for each row.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from neo4j.time import DateTime

CYPHER = Path(__file__).parent.parent / "cypher"
BATCH_ROWS = 10_000
BATCH_BYTES = 16 * 2**20

_DTYPES = {"string": "str", "integer": "Int64", "floating": "float64", "boolean": "boolean"}

_SAMPLES: dict[str, Any] = {
    "rows": [{}],
    "properties": [{}],
    "ids": [""],
    "unpaid": [""],
    "scale": [],
    "initial": {},
    "record": {},
    **dict.fromkeys(["run", "side", "unscreened"], ""),
}

# A label can't be a parameter without losing its index, so it comes from this fixed list.
LABELS = {"worker": "Worker", "requester": "Requester", "task": "Task"}


@cache
def statement(name: str, role: str | None = None) -> str:
    """The text of cypher/NAME.cypher, in which `:Identity` stands for the label of `role`."""
    text = (CYPHER / f"{name}.cypher").read_text(encoding="utf-8")
    return text.replace(":Identity", f":{LABELS[role]}") if role else text


def rehearsal(name: str, role: str | None = None) -> tuple[str, dict[str, Any]]:
    """A query that has Neo4j plan this statement. A plan holds only for its parameters' types, hence the samples."""
    text = statement(name, role)
    return f"EXPLAIN {text}", {each: _SAMPLES[each] for each in re.findall(r"\$(\w+)", text)}


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as Python values, with None for whatever is missing."""
    columns = [values_of(column) for _, column in frame.items()]
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def values_of(column: pd.Series) -> list[Any]:
    present = column.notna()
    if column.dtype.kind == "M":
        # Neo4j tells the offset Z from the zone named UTC, and its importer writes the first.
        column = pd.to_datetime(column, utc=True).dt.tz_convert(UTC).dt.to_pydatetime().set_axis(column.index)
    return column.astype(object).where(present, None).tolist()


def table_of(rows: list[dict[str, Any]], columns: Sequence[str] = ()) -> pd.DataFrame:
    """Property maps as a table that has at least `columns`, with Neo4j's times as pandas'."""
    table = pd.DataFrame(rows, dtype=object)
    table = pd.DataFrame({name: column_of(cells) for name, cells in table.items()}, table.index)
    return table.reindex(columns=table.columns.union(columns, sort=False))


def column_of(cells: Sequence[Any] | pd.Series) -> pd.Series:
    """Values from Neo4j, in the type that they share."""
    column = pd.Series(cells, dtype=object)
    if dtype := _DTYPES.get(pd.api.types.infer_dtype(present := column.dropna())):
        return column.astype(dtype)
    if present.size and all(isinstance(time, DateTime) for time in present):
        times = pd.to_datetime([time.to_native() for time in present], utc=True).as_unit("us")
        return pd.Series(times, present.index).reindex(column.index)
    return column


def batches(frame: pd.DataFrame, size: int = BATCH_ROWS) -> Iterator[pd.DataFrame]:
    for start in range(0, len(frame), size):
        batch = frame.iloc[start : start + size]
        if size > 1 and batch.memory_usage(deep=True).sum() > BATCH_BYTES:
            yield from batches(batch, size // 4 or 1)
        else:
            yield batch


def outer_join(left: pd.DataFrame, right: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """pandas' own fails on two empty tables whose Arrow columns have no chunks, as a filter can leave them.

    >>> import pyarrow as pa
    >>> nobody = pd.DataFrame({name: pd.array(pa.chunked_array([], pa.large_string()), "str") for name in "ab"})
    >>> len(outer_join(nobody, nobody, on=["a", "b"]))
    0
    """
    return left.merge(right, "outer" if len(left) or len(right) else "left", **options)
