"""A cell that holds JSON, or Python's spelling of the same (`{'on': True}`)."""

import ast
import json
import warnings
from typing import Any

_LONGEST_PYTHON = 100_000  # Python's parser needs hundreds of bytes for each letter


def parsed_cell(cell: str) -> list[Any] | dict[Any, Any] | None:
    """The list or object in a cell. None if it holds anything else."""
    if not cell.startswith(("[", "{")):
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # of backslashes in the user's text
            value = ast.literal_eval(cell) if len(cell) <= _LONGEST_PYTHON else None
        value = sorted(value) if isinstance(value, set) else value
        return json.loads(json.dumps(value)) if isinstance(value, list | dict) else None
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
