"""Telling for certain whether a part of the graph has changed, whoever changed it.

Neo4j numbers its commits. Each of ours adds one to a tally in the graph, and gives the parts that it writes to
a new random version. So Neo4j's number less the tally moves exactly when somebody else commits, as by editing a
transaction in Cypher.
"""

import base64
import re
import secrets
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

Part = Literal["facts", "reviews", "verdicts", "erasures"]

# By the start of a statement's name, first match first. One that isn't listed may write to any part.
_WRITES: dict[str, tuple[Part, ...]] = {
    "loading/amend": (),
    "loading/undo/": get_args(Part),
    "loading/forget/": get_args(Part),
    "loading/drop_idle": get_args(Part),
    "loading/": ("facts",),
    "review/": ("reviews",),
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


def new_versions(statements: Iterable[str]) -> dict[Part, str]:
    """For the parts that these statements may write to."""
    written = (
        next((parts for start, parts in _WRITES.items() if name.startswith(start)), get_args(Part))
        for name in statements
    )
    return {part: secrets.token_hex(8) for parts in written for part in parts}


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
