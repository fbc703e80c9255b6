"""A query's text: its title, its parameters, and the values that they take.

It opens with comments: its question, more about it, and a line for each parameter.

    // Who vouches for this worker?
    // $worker: the worker's id
    // $limit = 100: the most rows

Before those may come a line that sets parameters, as Neo4j's own tools take it: `:param {worker: "w17"};`.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from trusttrace.analytics.network.bipartite import MIDDLE
from trusttrace.errors import InputError
from trusttrace.graph.analyst.guard import code_of
from trusttrace.graph.analyst.id_uses import IdUses

BUILT_IN = {"approved_above": MIDDLE}
"""Parameters that any query may use without declaring them. A transaction is an approval if its outcome is above."""

_DECLARATION = re.compile(r'\$(\w+)\s*(?:=\s*("(?:[^"\\]|\\.)*"|\[.*\]|[^:]+?))?\s*:\s*(.*)')
_PARAM_COMMAND = re.compile(r":params?\s*(.*?);?\s*$", re.MULTILINE)
_STRING_OR_KEY = re.compile(r'("(?:[^"\\]|\\.)*")|(\w+)\s*:')


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str = ""
    default: Any = None
    is_required: bool = True
    is_text: bool = False
    is_list: bool = False  # of text

    def __str__(self) -> str:
        return self.name if self.is_required else f"{self.name}={self.default}"

    def parse(self, value: Any) -> Any:
        """What a typed `value` stands for. An id is always text, so `7` finds the worker "7".

        >>> Parameter("ids", is_text=True, is_list=True).parse("7, 007"), Parameter("top").parse("7")
        (['7', '007'], 7)
        """
        if self.is_text:
            return _as_text(_as_list(value) if self.is_list and isinstance(value, str) else value)
        if not isinstance(value, str):
            return value
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            if self.default is None:
                return value
            raise InputError(
                f"The parameter {self.name} takes a value like {json.dumps(self.default)}, not {value!r}."
            ) from None

    def with_default(self, default: Any) -> "Parameter":
        is_text = self.is_text or isinstance(default, str)
        return replace(
            self, default=_as_text(default) if is_text else default, is_required=False, is_text=is_text
        )


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    return str(value) if isinstance(value, int) else value


def _as_list(typed: str) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(typed, parse_float=str), list):
            return items
    return [
        item.strip().strip("'\"") for item in typed.strip().removeprefix("[").removesuffix("]").split(",")
    ]


@dataclass(frozen=True)
class Query:
    name: str | None  # None: typed by the caller
    title: str
    description: str
    cypher: str
    parameters: dict[str, Parameter]
    saved: bool = False
    problem: str | None = None  # why its file can't be read

    @property
    def statement(self) -> str:
        """What Neo4j is sent. It keeps the lines of `cypher`, so that an error names the right one."""
        return _PARAM_COMMAND.sub("", self.cypher, 1) if self.cypher.startswith(":") else self.cypher

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for each of the query's parameters."""
        takes = ", ".join(self.parameters) or "none"
        if unknown := [name for name in given if name not in self.parameters]:
            raise InputError(f"The query has no parameter {unknown[0]}. It takes: {takes}.")
        if missing := [
            name for name, one in self.parameters.items() if one.is_required and name not in given
        ]:
            raise InputError(f"The query needs a value for each of these parameters: {', '.join(missing)}.")
        return {
            name: parameter.parse(given[name]) if name in given else parameter.default
            for name, parameter in self.parameters.items()
        }


def parse(cypher: str, name: str | None = None, saved: bool = False) -> Query:
    query = Query(name, "", "", cypher.strip(), {}, saved)
    prose, meanings, defaults = [], {}, dict(BUILT_IN)
    for line in query.statement.strip().splitlines():
        if not line.startswith("//"):
            break
        if match := _DECLARATION.fullmatch(comment := line[2:].strip()):
            key, default, meanings[match[1]] = match.groups()
            if default is not None:
                defaults[key] = Parameter(key).parse(default)
        else:
            prose.append(comment)
    defaults |= _set_parameters(query.cypher)
    used = dict.fromkeys(re.findall(r"\$ ?(\w+)", code_of(query.statement)))
    as_text = IdUses(query.statement).text_parameters()
    parameters = {}
    for key in (key for key in {**meanings, **used} if key in used):
        parameter = Parameter(
            key, meanings.get(key, ""), is_text=key in as_text, is_list=as_text.get(key, False)
        )
        parameters[key] = parameter.with_default(defaults[key]) if key in defaults else parameter
    title = prose[0] if prose else name or ""
    return replace(query, title=title, description=" ".join(prose[1:]), parameters=parameters)


def _set_parameters(cypher: str) -> dict[str, Any]:
    if not (command := _PARAM_COMMAND.match(cypher)):
        return {}
    with suppress(ValueError, RecursionError):
        quoted = _STRING_OR_KEY.sub(lambda found: found[1] or f'"{found[2]}":', command[1])
        if isinstance(values := json.loads(quoted), dict):
            return values
    raise InputError(
        'Set parameters on one line, with text in double quotes: :param {worker: "w17", top: 5};'
    )


def pasteable(cypher: str, values: Mapping[str, Any]) -> str:
    """The query with its parameters set, as Neo4j Browser, cypher-shell and `parse` take it."""
    pairs = ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return (f":param {{{pairs}}};\n" if values else "") + cypher.strip().removesuffix(";") + ";"
