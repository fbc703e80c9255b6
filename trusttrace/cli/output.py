"""Results as a table, CSV or JSON, on standard output or in a file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from trusttrace.cli.messages import printable
from trusttrace.export.tables import as_json, destination, file_format, plain, write_table

_WIDEST_PADDING = 60


def show(frame: pd.DataFrame, format: str | None = None, out: Path | None = None) -> None:
    """A named index becomes the first column."""
    if (format := chosen_format(format, out)) != "table":
        write_table(frame, out, format)
        return
    with destination(out) as stream:
        stream.write(table(frame.reset_index(drop=not any(frame.index.names))))


def show_record(record: Mapping[str, Any], format: str | None = None, out: Path | None = None) -> None:
    """One object in JSON, one row in CSV, and a line for each field in a table."""
    if (format := chosen_format(format, out)) == "csv":
        show(pd.DataFrame([record]), format, out)
        return
    width = max(map(len, record))
    lines = (f"{name:<{width}}  {_cell(value)}".rstrip() + "\n" for name, value in record.items())
    with destination(out) as stream:
        stream.write(as_json(record) if format == "json" else "".join(lines))


def chosen_format(format: str | None, out: Path | None) -> str:
    return format or (file_format(out) if out else "table")


def table(frame: pd.DataFrame) -> str:
    columns = []
    for name, column in frame.items():
        cells = [printable(str(name)), *map(_cell, column.tolist())]
        pad = str.rjust if column.dtype.kind in "iuf" else str.ljust
        width = min(max(map(len, cells)), _WIDEST_PADDING)
        columns.append([pad(cell, width) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _cell(value: Any) -> str:
    value = plain(value)
    if isinstance(value, float):
        return f"{value:.2f}" if 100 <= abs(value) < 1e12 else f"{value:.4g}"
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False) if value else None
    return "" if value is None else printable(str(value))
