"""Results as a table, CSV or JSON, on standard output or in a file."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from trusttrace.cli.messages import printable
from trusttrace.workspace import replacing

_WIDEST_PADDING = 60


def show(frame: pd.DataFrame, format: str | None = None, out: Path | None = None) -> None:
    """A named index becomes the first column."""
    frame = frame.reset_index(drop=not any(frame.index.names))
    with destination(out) as stream:
        match chosen_format(format, out):
            case "json":
                stream.write(_json(frame.to_dict("records")))
            case "csv":
                from trusttrace.export.writing import write_csv

                write_csv(frame, stream, "\t" if out and out.suffix.lower() == ".tsv" else ",")
            case _:
                stream.write(table(frame))


def show_record(record: Mapping[str, Any], format: str | None = None, out: Path | None = None) -> None:
    """One object in JSON, one row in CSV, and a line for each field in a table."""
    if (format := chosen_format(format, out)) == "csv":
        show(pd.DataFrame([record]), format, out)
        return
    width = max(map(len, record))
    lines = (f"{name:<{width}}  {_cell(value)}".rstrip() + "\n" for name, value in record.items())
    with destination(out) as stream:
        stream.write(_json(record) if format == "json" else "".join(lines))


def chosen_format(format: str | None, out: Path | None) -> str:
    if format or out is None:
        return format or "table"
    return "json" if out.suffix.lower() == ".json" else "csv"


@contextmanager
def destination(out: Path | None) -> Iterator[TextIO]:
    """A file appears only once it is whole, since people pay and block by it."""
    if out is None or str(out) == "-":
        yield sys.stdout
    elif out.exists() and not out.is_file():  # a pipe or a device
        with out.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with replacing(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            yield stream


def table(frame: pd.DataFrame) -> str:
    columns = []
    for name, column in frame.items():
        cells = [printable(str(name)), *map(_cell, column.tolist())]
        pad = str.rjust if column.dtype.kind in "iuf" else str.ljust
        width = min(max(map(len, cells)), _WIDEST_PADDING)
        columns.append([pad(cell, width) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _cell(value: Any) -> str:
    value = _plain(value)
    if isinstance(value, float):
        return f"{value:.2f}" if 100 <= abs(value) < 1e12 else f"{value:.4g}"
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False) if value else None
    return "" if value is None else printable(str(value))


def _plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if pd.api.types.is_list_like(value):
        return [_plain(item) for item in value]
    if pd.isna(value) or value in (float("inf"), float("-inf")):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else value


def _json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, indent=2, default=str) + "\n"
