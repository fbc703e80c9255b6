"""The options for reading a file, from the text that a command line gives or from Python values."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ReadOptions


def read_options(**given: Any) -> ReadOptions:
    given = {name: value for name, value in given.items() if value is not None}
    return ReadOptions(**given | {name: _FORMS[name](given[name]) for name in given.keys() & _FORMS})


def _names(given: str | Iterable[str]) -> list[str]:
    """From `a,b`, or a list."""
    return (
        [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else list(given)
    )


def _mapping(given: str | Mapping[str, str]) -> dict[str, str]:
    """From `a=x,b=y`, or a dict."""
    if not isinstance(given, str):
        return dict(given)
    pairs = [item.partition("=") for item in re.split(r",(?=[^,]*=)", given) if item.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError(f"{given!r} is not a list such as worker=annotator,status=result.")
    return {name.strip(): value.strip() for name, _, value in pairs}


_FORMS: dict[str, Callable[[Any], Any]] = {
    "columns": _mapping,
    "statuses": _mapping,
    "answers": _names,
    "keep": _names,
    "link": _names,
    "requester": str,
}
