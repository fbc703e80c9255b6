"""JSON and JSON Lines as records, and records as a table of text."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest import limits
from trusttrace.ingest.text import cell_text

_CHUNK = 2**20
_ROWS_AT_ONCE = 50_000
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1
_LONGEST_ESCAPE = len("\\u0000")

Numbered = Iterator[tuple[int, Any]]


def _check_limits(path: Path, name: str) -> None:
    """Refuse deep nesting and endless strings before the parser spends stack and memory on them."""
    depth, in_string, unbroken, carried = 0, False, 0, b""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            plain = (carried + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
            carried = b"\\" if plain.endswith(b"\\") else b""
            unbroken = (
                0 if b'"' in plain else unbroken + len(plain) - (_LONGEST_ESCAPE - 1) * plain.count(b"\\")
            )
            if in_string and unbroken > limits.CELL_BYTES:
                raise limits.cell_too_large(name)
            if len(marks := np.frombuffer(plain.translate(None, _NOT_STRUCTURE), np.uint8)):
                inside = np.logical_xor.accumulate(marks == ord('"')) ^ in_string
                depths = depth + np.cumsum(_STEPS[marks] * ~inside)
                if depths.max() > limits.JSON_DEPTH:
                    raise InputError(
                        f"{name} is JSON nested over {limits.JSON_DEPTH} deep, which is the limit."
                    )
                depth, in_string = depths[-1], inside[-1]


_DECODER = json.JSONDecoder(parse_int=str)  # a long id keeps all its digits


def _parsed(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{name} is not valid JSON: {error.msg} (line {line}, column {error.colno})."
        ) from None


def _is_json_lines(path: Path) -> bool:
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(filter(str.strip, file), 2))
    return (
        len(lines) == 2
        and lines[0].rstrip().endswith(("}", "]"))
        and lines[1].lstrip().startswith(("{", "["))
    )


def _records_within(document: Any) -> list[Any]:
    """The records of a document, however warehouses and pandas wrap them."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if "annotations" in document and "data" in document:  # a single Label Studio task
        return [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    values = list(document.values())
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [list(document), *map(list, zip(*values, strict=True))]
    if values and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if all(key.isdigit() for key in values[0]):
            return [{name: column[row] for name, column in document.items()} for row in values[0]]
        return values
    return [document]


def read_records(path: Path, name: str) -> Numbered:
    """Each record with its number: its line in JSON Lines, and else its place in the list."""
    _check_limits(path, name)
    with path.open(encoding="utf-8-sig") as file:
        if _is_json_lines(path):
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield number, _parsed(line.rstrip(), name, number)
        else:
            yield from enumerate(_records_within(_parsed(file.read().strip() or "[]", name)), 1)


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"worker": {"id": 7}}` becomes `{"worker.id": 7}`."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(flattened(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


def table_of(records: Iterable[tuple[int, dict[str, Any]]], name: str) -> pd.DataFrame:
    parts, records = [], iter(records)
    while part := dict(islice(records, _ROWS_AT_ONCE)):
        if wrong := [number for number, record in part.items() if not isinstance(record, dict)]:
            raise InputError(f"{name}, row {wrong[0]}: this is not an object like the others.")
        rows = [flattened(record) for record in part.values()]
        names = dict.fromkeys(key for row in rows for key in row)
        columns = {key: [cell_text(row[key]) if key in row else None for row in rows] for key in names}
        parts.append(pd.DataFrame(columns, list(part), dtype="str"))
    return pd.concat(parts).astype("str") if parts else pd.DataFrame()
