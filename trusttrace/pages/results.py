"""Which cells of a query's result name an account, a ring or a run, and so can link to its page."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_NAMED_FOR_A_KIND = re.compile(r"(?:^|[_.])(worker|requester|ring)(?:_ids?|s)?$")
_WITH_A_PAGE = ("worker", "requester", "ring", "run")

Known = Mapping[Any, Container[str]]  # the ids of each role


class Link(NamedTuple):
    kind: str
    id: str


def linked(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], kinds: Mapping[str, str | None], known: Known
) -> list[list[Any]]:
    """The rows, with a `Link` for each id. A column's kind is told by the query, its name, or else its values.

    >>> linked(["who", "note"], [[["a"], "b"]], {}, {"worker": {"a"}})
    [[[Link(kind='worker', id='a')], 'b']]
    """
    choices = [_kinds(column, [row[at] for row in rows], kinds, known) for at, column in enumerate(columns)]
    linked_rows = []
    for row in rows:
        role = dict(zip(columns, row, strict=True)).get("role")
        linked_rows.append(
            [_linked(value, own, role, known) for value, own in zip(row, choices, strict=True)]
        )
    return linked_rows


def links(value: Any) -> Iterator[Link]:
    if isinstance(value, Link):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from links(item)


def _kinds(column: str, values: list[Any], told: Mapping[str, str | None], known: Known) -> list[str]:
    """What the column's text may be the ids of, the likeliest first."""
    if column in told:
        return [kind for kind in _WITH_A_PAGE if kind == told[column]]
    if named := _NAMED_FOR_A_KIND.search(column.lower()):
        return [named[1]]
    texts = [text for value in values for text in (value if isinstance(value, list) else [value])]
    texts = [text for text in texts if isinstance(text, str)]
    if not all(any(text in ids for ids in known.values()) for text in texts):
        return []
    return sorted(known, key=lambda role: -sum(text in known[role] for text in texts))


def _linked(value: Any, kinds: list[str], role: Any, known: Known) -> Any:
    if type(value) is list:  # and not a path
        return [_linked(item, kinds, role, known) for item in value]
    if isinstance(value, str):
        for kind in sorted(kinds, key=lambda kind: kind != role):
            if kind not in known or value in known[kind]:
                return Link(kind, value)
    return value
