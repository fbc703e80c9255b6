"""A result table as CSV, JSON or Parquet, on standard output or in a file."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from trusttrace.workspace import replacing


def write_table(frame: pd.DataFrame, out: str | Path | None, format: str | None = None) -> None:
    """In the `format` given, or else the one that the file's name says. A named index becomes the first column."""
    path = None if out is None else Path(out)
    frame = frame.reset_index(drop=not any(frame.index.names))
    if path and (format or file_format(path)) == "parquet":
        with replacing(path) as scratch:
            frame.to_parquet(scratch, index=False)
        return
    with destination(path) as stream:
        if (format or file_format(path)) == "json":
            stream.write(as_json(frame.to_dict("records")))
        else:
            from trusttrace.export.writing import write_csv  # slow to import, and a lookup has no need

            write_csv(frame, stream, "\t" if path and path.suffix.lower() == ".tsv" else ",")


def file_format(out: Path | None) -> str:
    return {".json": "json", ".parquet": "parquet"}.get(out.suffix.lower() if out else "", "csv")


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


def plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if pd.api.types.is_list_like(value):
        return [plain(item) for item in value]
    if pd.isna(value) or value in (float("inf"), float("-inf")):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else value


def as_json(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False, indent=2, default=str) + "\n"
