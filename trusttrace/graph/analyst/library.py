"""Queries that run by name: the shipped library, and those that users save in their workspace.

A file opens with comments: its question, more about it, and a line for each parameter.

    // Who vouches for this worker?
    // $worker: the worker's id
    // $limit = 100: the most rows
"""

import difflib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trusttrace.analytics.network.bipartite import MIDDLE
from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph.analyst.guard import code_of
from trusttrace.graph.statements import CYPHER

SHIPPED = CYPHER / "library"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")

_DECLARATION = re.compile(r'\$(\w+)\s*(?:=\s*("(?:[^"\\]|\\.)*"|\[.*\]|[^:]+?))?\s*:\s*(.*)')
_TEXT_PROPERTY = r"\b(?:id|key|task|task_type|batch|project|question|value|hash|ring)"


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    default: Any  # None: the caller must give it
    is_text: bool

    def __str__(self) -> str:
        return self.name if self.default is None else f"{self.name}={self.default}"

    def parse(self, value: Any) -> Any:
        """What a typed `value` stands for. An id is always text, so `7` finds the worker "7"."""
        if not isinstance(value, str):
            return str(value) if self.is_text and isinstance(value, int) else value
        if self.is_text:
            return value
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            if self.default is None:
                return value
            raise InputError(
                f"The parameter {self.name} takes a value like {json.dumps(self.default)}, not {value!r}."
            ) from None


BUILT_IN = {
    "approved_above": Parameter("approved_above", "an outcome above this is an approval", MIDDLE, False)
}
"""Parameters that any query may use without declaring them."""


@dataclass(frozen=True)
class Query:
    name: str | None  # None: typed by the caller
    title: str
    description: str
    cypher: str
    parameters: dict[str, Parameter]
    saved: bool = False

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each of the query's parameters."""
        takes = ", ".join(self.parameters) or "none"
        if unknown := [name for name in given if name not in self.parameters]:
            raise InputError(f"The query has no parameter {unknown[0]}. It takes: {takes}.")
        values = {
            name: parameter.parse(given[name]) if name in given else parameter.default
            for name, parameter in self.parameters.items()
        }
        if missing := [name for name, value in values.items() if value is None and name not in given]:
            raise InputError(f"The query needs a value for each of these parameters: {', '.join(missing)}.")
        return values


def parse(cypher: str, name: str | None = None, saved: bool = False) -> Query:
    prose, declared = [], {}
    for line in cypher.strip().splitlines():
        if not line.startswith("//"):
            break
        if match := _DECLARATION.fullmatch(comment := line[2:].strip()):
            declared[match[1]] = match[2], match[3]
        else:
            prose.append(comment)
    code = code_of(cypher)
    used = dict.fromkeys(re.findall(r"\$ ?(\w+)", code))
    as_text = set(re.findall(rf"{_TEXT_PROPERTY}\s*(?::|=|<>)\s*\$(\w+)", code))
    as_text |= set(re.findall(rf"\$(\w+)\s*(?:=|<>)\s*\w+\.{_TEXT_PROPERTY}\b", code))
    as_text |= set(re.findall(r"\b(?:(?:STARTS|ENDS)\s+WITH|CONTAINS)\s*\$(\w+)", code, re.IGNORECASE))
    parameters = {}
    for key in [*(key for key in declared if key in used), *(key for key in used if key not in declared)]:
        typed, meaning = declared.get(key, (None, ""))
        default = Parameter(key, "", None, False).parse(typed)
        is_text = key in as_text or isinstance(default, str)
        parameters[key] = Parameter(key, meaning, default, is_text)
    parameters |= {key: one for key, one in BUILT_IN.items() if key in used and key not in declared}
    title = prose[0] if prose else name or ""
    return Query(name, title, " ".join(prose[1:]), cypher.strip(), parameters, saved)


def _files(folder: Path) -> dict[str, Path]:
    return {
        path.stem.lower(): path for path in [*sorted(folder.glob("*.cypher")), *sorted(SHIPPED.iterdir())]
    }


def _read(path: Path) -> Query:
    try:
        return parse(path.read_text("utf-8-sig"), path.stem, saved=path.parent != SHIPPED)
    except (InputError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}") from error


def named(folder: Path) -> list[Query]:
    """The queries saved in `folder`, then the shipped ones."""
    return [_read(path) for path in _files(folder).values()]


def find(text: str, folder: Path) -> Query:
    """The query called `text` if that is a single word, and otherwise `text` itself as Cypher."""
    name = text.strip().removesuffix(".cypher")
    if not NAME.fullmatch(name):
        return parse(text)
    files = _files(folder)
    if path := files.get(name.lower()) or files.get(name.lower().replace("_", "-")):
        return _read(path)
    near = "".join(f" Did you mean {other}?" for other in difflib.get_close_matches(name, files, 1))
    raise NotFoundError(f"No query is called {name}.{near} `trusttrace query --list` shows them all.")


def save(name: str, cypher: str, folder: Path, replace: bool) -> Query:
    if not NAME.fullmatch(name):
        raise InputError("A query's name is up to 64 letters, digits, hyphens and underscores.")
    path = _files(folder).get(name.lower(), folder / f"{name}.cypher")
    if path.parent == SHIPPED:
        raise InputError(f"The library already has a query called {name}. Choose another name.")
    if path.exists() and not replace:
        raise InputError(f"You already have a query called {name}. Choose another name, or replace it.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(cypher.strip() + "\n", "utf-8")
    return _read(path)


def pasteable(cypher: str, values: Mapping[str, Any]) -> str:
    """The query with its parameters set, as Neo4j Browser and cypher-shell take it."""
    pairs = ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return (f":param {{{pairs}}};\n" if values else "") + cypher.strip().removesuffix(";") + ";"


def with_defaults(cypher: str, values: Mapping[str, Any]) -> str:
    """The query with these values declared as its defaults."""
    return "".join(f"// ${key} = {json.dumps(value)}:\n" for key, value in values.items()) + cypher
