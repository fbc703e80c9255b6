"""Tables of nodes and relationships, written as the bulk importer's CSV files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trusttrace.graph.server.importer import LIST_SEPARATOR, Importer

CHUNK_ROWS = 250_000
_TYPES = {"f": "double", "i": "long", "u": "long", "b": "boolean", "M": "datetime"}


class ImportTables:
    """Nodes go by numbers, which become their ids in the store. Threads may write once those are given out."""

    def __init__(self, importer: Importer) -> None:
        self._importer = importer
        self._nodes = 0

    def reserve(self, count: int) -> int:
        """The first of the numbers for this many nodes."""
        first = self._nodes
        self._nodes += count
        return first

    def nodes(self, label: str, first: int, properties: pd.DataFrame, tags: pd.Series | None = None) -> None:
        """Nodes numbered from `first`, perhaps with a second label each."""
        if len(properties):
            structure = {":ID": np.arange(first, first + len(properties))}
            more = {} if tags is None else {":LABEL": tags.astype("str")}
            self._write(self._importer.new_file("nodes", label), structure | more, properties)

    def node(self, label: str, properties: Mapping[str, Any]) -> int:
        """Write one node, and return its number."""
        present = {name: value for name, value in properties.items() if value is not None}
        self.nodes(label, number := self.reserve(1), pd.DataFrame([present]))
        return number

    def relationships(self, kind: str, start: np.ndarray, end: np.ndarray, properties: pd.DataFrame) -> None:
        if len(properties):
            # In the order of their starts, a requester's edges lie together in the store.
            order = np.argsort(start, kind="stable")
            path = self._importer.new_file("relationships", kind)
            self._write(path, {":START_ID": start, ":END_ID": end}, properties, order)

    def _write(
        self,
        path: Path,
        structure: Mapping[str, Any],
        properties: pd.DataFrame,
        order: np.ndarray | None = None,
    ) -> None:
        columns = {name: pa.array(values) for name, values in structure.items()}
        row_bytes, has_line_breaks = 0, False
        for name, column in properties.dropna(axis="columns", how="all").items():
            kind, values = _typed(column)
            columns[f"{name}:{kind}"] = values
            if pa.types.is_large_string(values.type):
                row_bytes += pc.max(pc.binary_length(values)).as_py()
                has_line_breaks |= pc.any(pc.match_substring_regex(values, "[\r\n]")).as_py()
        self._importer.expect(row_bytes, has_line_breaks)
        table = pa.table(columns).combine_chunks()
        with path.open("wb") as file:
            for start in range(0, len(table), CHUNK_ROWS):
                rows = slice(start, start + CHUNK_ROWS)
                chunk = table[rows] if order is None else table.take(order[rows])
                chunk = pa.table([_readable(values) for values in chunk.columns], chunk.column_names)
                pyarrow.csv.write_csv(chunk, file, pyarrow.csv.WriteOptions(include_header=not start))


def _typed(column: pd.Series) -> tuple[str, pa.Array]:
    """The importer's name for a column's type, and the values."""
    if column.dtype == object and isinstance(items := column.iloc[0], list):
        kind = "double[]" if items and isinstance(items[0], float) else "string[]"
        return kind, pa.array([LIST_SEPARATOR.join(map(str, items))], pa.large_string())
    kind = _TYPES.get(column.dtype.kind, "string")
    if kind == "datetime":
        return kind, pa.array(pd.to_datetime(column, utc=True).dt.tz_localize(None))
    values = pa.array(column.astype("str") if kind == "string" else column, from_pandas=True)
    return kind, values.cast(pa.large_string()) if kind == "string" else values


def _readable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Times as the importer reads them. It parses them slowly, so they go without a fraction if they can."""
    if not pa.types.is_timestamp(values.type):
        return values
    seconds = values.cast(pa.timestamp("s"), safe=False)
    text = (seconds if seconds.cast(values.type).equals(values) else values).cast(pa.string())
    return pc.binary_join_element_wise(pc.binary_replace_slice(text, 10, 11, "T"), "Z", "")
