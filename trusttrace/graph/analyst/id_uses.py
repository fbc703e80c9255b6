"""Where a query's text compares something with an id, and which of its columns hold ids.

Ids are text, and Neo4j finds nothing for the number 7 or for a mistyped id, without a word. Knowing which values
are meant as ids lets us keep them text, and say when the graph has no such id.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from trusttrace.graph.analyst.guard import code_of

_KINDS = {"Worker": "worker", "Requester": "requester", "Ring": "ring", "Run": "run", "Task": "task"}
_TEXT_PROPERTIES = ["id", "key", "task", "task_type", "batch", "project", "question", "value", "hash", "ring"]

_ATOM = (
    r"(?<![\w.$])\$?\w++(?!\s*[.(\[])"  # a parameter, a variable or a number, and not part of something more
)
_OPERAND = rf"(\[[^\[\]]*\]|{_ATOM})"
_COMPARED = r"\s*(=|<>|\bIN\b)\s*"
_NODE = r"\(\s*(\w*)\s*:\s*([\w:|\s]+?)\s*"


class Operand(NamedTuple):
    name: str  # `$parameter`, or a number as it is written
    is_list: bool


class NamedId(NamedTuple):
    kind: str | None  # None: the query doesn't say what it is the id of
    id: Any


class IdUses:
    """Read off the text by patterns, so it may miss a use. What it finds changes no result but a parameter's type.

    >>> uses = IdUses("MATCH (w:Worker) WHERE w.id IN [$a, 'x'] AND w.transactions > $n RETURN w.id AS who")
    >>> uses.text_parameters(), uses.column_kinds()
    ({'a': False}, {'who': 'worker'})
    >>> [tuple(named) for named in uses.named_ids({"a": "7", "n": 3})]
    [('worker', '7'), ('worker', 'x')]
    """

    def __init__(self, cypher: str) -> None:
        self._strings: dict[str, str] = {}
        self._code = re.sub(r"\$ (\w+) ?", r"$\1", code_of(cypher, self._as_parameter))
        self._kinds = {
            variable: _kind(labels) for variable, labels in self._all(rf"{_NODE}(?:[){{]|\bWHERE\b)")
        }
        self._sources: defaultdict[str, list[Operand]] = defaultdict(list)
        for unwind, operand, variable in self._all(rf"(UNWIND\s*)?{_OPERAND}\s*\bAS\s+(\w+)"):
            self._sources[variable].append(Operand(operand, bool(unwind)))
        for variable, operand in self._all(rf"[(\[]\s*(\w+)\s+IN\s*{_OPERAND}"):
            self._sources[variable].append(Operand(operand, True))

    def text_parameters(self) -> dict[str, bool]:
        """The parameters that are compared with text, and whether each is a list of it."""
        aliases = self._all(rf"\.\s*(?:{'|'.join(_TEXT_PROPERTIES)})\s+AS\s+(\w+)")
        text = rf"\b(?:{'|'.join([*_TEXT_PROPERTIES, *aliases])})\b"
        compared = [(sign, operand) for sign, operand in self._all(rf"{text}\s*(:|=|<>|\bIN\b)\s*{_OPERAND}")]
        compared += [
            ("=", operand) for operand in self._all(rf"({_ATOM})\s*(?:=|<>|\bIN\s*\[?)\s*\w+\.{text}")
        ]
        compared += [
            ("=", operand) for operand in self._all(rf"(?:(?:STARTS|ENDS)\s+WITH|CONTAINS)\s*({_ATOM})")
        ]
        return {
            found.name[1:]: found.is_list
            for sign, operand in compared
            for found in self._operands(operand, sign.upper() == "IN")
            if found.name.startswith("$") and found.name[1:] not in self._strings
        }

    def named_ids(self, parameters: Mapping[str, Any]) -> list[NamedId]:
        """The ids that the query looks for, given its parameters."""
        compared = [
            (_kind(labels), ":", operand)
            for _, labels, operand in self._all(rf"{_NODE}\{{[^{{}}]*?\bid\s*:\s*{_OPERAND}\s*[,}}]")
        ]
        compared += [
            (self._kinds.get(variable), sign, operand)
            for variable, sign, operand in self._all(rf"(\w+)\.id{_COMPARED}{_OPERAND}(?!\s*\+)")
        ]
        values, named = {**parameters, **self._strings}, []
        for kind, sign, operand in compared:
            for found in self._operands(operand, sign.upper() == "IN"):
                value = values.get(found.name[1:]) if found.name.startswith("$") else int(found.name)
                ids = value if isinstance(value, list) else [value]
                named += [NamedId(kind, id) for id in ids if isinstance(id, str | int | float)]
        return list(dict.fromkeys(named))

    def column_kinds(self) -> dict[str, str | None]:
        """What each column holds the ids of, where the text tells. None: it is a property that is no id."""
        kinds: dict[str, str | None] = {}
        returned = re.split(r"\bRETURN\b", self._code, flags=re.IGNORECASE)[-1]
        for variable, name, alias in re.findall(
            r"(\w+)\.(\w+)\s*(?:\)?\s*AS\s+(\w+))?", returned, re.IGNORECASE
        ):
            column = alias or f"{variable}.{name}"
            if name == "id" and self._kinds.get(variable):
                kinds[column] = self._kinds[variable]
            elif name not in ("id", "anchors"):
                kinds[column] = "ring" if name == "ring" else None
        return kinds

    def _as_parameter(self, string: str) -> str:
        """Stand a parameter in for a string, so that both are followed alike. One with an escape is let be."""
        if "\\" in string:
            return "''"
        self._strings[name := f"_string{len(self._strings)}"] = string[1:-1]
        return f"${name} "

    def _all(self, pattern: str) -> list[Any]:
        return re.findall(pattern, self._code, re.IGNORECASE)

    def _operands(
        self, operand: str, is_list: bool, followed: frozenset[str] = frozenset()
    ) -> Iterator[Operand]:
        """The parameters and numbers that an operand comes from, through any variables."""
        if operand.startswith("["):
            for item in map(str.strip, operand[1:-1].split(",")):
                if re.fullmatch(r"\$?\w+", item):
                    yield from self._operands(item, False, followed)
        elif re.fullmatch(r"\$\w+|[0-9]{1,18}", operand):
            yield Operand(operand, is_list)
        elif operand not in followed:
            for source in self._sources.get(operand, ()):
                yield from self._operands(source.name, is_list or source.is_list, followed | {operand})


def _kind(labels: str) -> str | None:
    return (
        None
        if "|" in labels
        else next((_KINDS[one] for one in re.findall(r"\w+", labels) if one in _KINDS), None)
    )
