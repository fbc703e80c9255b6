"""The change log: telling for certain what has changed in the graph, whoever changed it.

Each of our commits takes the next number from a tally. One that writes to a part of the graph also appends an entry
to the log, with the accounts concerned and a random mark, and leaves that mark in the tally for each of its parts.
A copy's cursor is the mark that it has reached. A published run empties the log, as every copy starts over from it.

Neo4j numbers its commits too. Its number less the tally's moves exactly when somebody else commits, as by editing a
transaction in Cypher.
"""

import base64
import re
import secrets
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

Part = Literal["facts", "reviews", "verdicts", "runs", "removals", "erasures"]

_ANY: tuple[Part, ...] = ("facts", "reviews", "verdicts", "runs", "erasures")
# A removal is any change of work that leaves no later `load` on a transaction to show it.
_REMOVING: tuple[Part, ...] = ("facts", "reviews", "verdicts", "removals")

# By the start of a statement's name, first match first. One that isn't listed may write to any part.
_WRITES: dict[str, tuple[Part, ...]] = {
    "loading/amend": (),
    "loading/undo/": _REMOVING,
    "loading/drop_idle": _REMOVING,
    "loading/forget/": (*_REMOVING, "erasures"),
    "loading/": ("facts",),
    "review/": ("reviews",),
    "screening/runs/end": ("runs",),
    "screening/runs/": (),
    "screening/": ("verdicts",),
    "answers/": (),
    "trust/": (),
}

# PackStream for a list of one database, with its UUID and its last commit's number, and then an empty list.
_BOOKMARK = re.compile(rb"\x91\xcc\x10(.{16})([\x00-\x7f]|\xc9.{2}|\xca.{4}|\xcb.{8})\x90", re.DOTALL)


class Stamp(NamedTuple):
    """The state of a graph. If two stamps' `of` some parts is equal, so is what those parts hold."""

    outside: str  # the database, and how many commits the tally lacks
    versions: dict[str, str]

    def of(self, *parts: Part) -> str:
        return " ".join([self.outside, *(self.versions.get(part, "") for part in parts)])


class Entry:
    """What one commit adds to the log."""

    def __init__(self) -> None:
        self._parts: set[Part] = set()
        self._ids: dict[str, set[str]] = {"worker": set(), "requester": set()}

    def note(self, name: str, role: str | None, parameters: dict[str, Any]) -> None:
        """Every change of work refreshes its pairs, and every review is settled."""
        self._parts.update(next((parts for start, parts in _WRITES.items() if name.startswith(start)), _ANY))
        if name == "loading/refresh_pairs":
            for side, ids in self._ids.items():
                ids.update(row[side] for row in parameters["rows"])
            if parameters["scale"]:
                self._parts.add("removals")
        elif name == "review/settle" and role:
            self._ids[role].update(row["id"] for row in parameters["rows"])

    def parameters(self) -> dict[str, Any]:
        mark = secrets.token_hex(8)
        entry = {"mark": mark, "parts": sorted(self._parts)} | {
            side: list(ids) for side, ids in self._ids.items()
        }
        marks = dict.fromkeys(self._parts, mark)
        return {"entries": [entry], "marks": marks} if self._parts else {"entries": [], "marks": {}}


def stamp_of(tally: dict, bookmarks: Iterable[str]) -> Stamp | None:
    """None for a bookmark of another form, since only a bookmark gives away the number of the last commit.

    >>> stamp_of({"commits": 30, "facts": "a1"}, ["FB:kcwQho/K79xYTsK2meZc5B1HQyiQ"]).of("facts")
    '868fcaefdc584ec2b699e65ce41d4743 10 a1'
    """
    match [text.partition(":") for text in bookmarks]:
        case [("FB", _, code)] if found := _BOOKMARK.fullmatch(base64.b64decode(code)):
            last = int.from_bytes(found[2][1:] or found[2])
            return Stamp(f"{found[1].hex()} {last - tally.get('commits', 0)}", tally)
    return None
