"""Users' ids: taking one or many, and naming them in a message."""

import hashlib
from collections.abc import Iterable, Sequence

from trusttrace.errors import NotFoundError

MOST_IDS = 10_000
"""The most ids in one lookup."""


def as_ids(ids: object) -> list[str]:
    """One id, or any nesting of lists of them, as text."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        return [str(ids)]
    return [id for given in ids for id in as_ids(given)]


def some(ids: Sequence[str], shown: int = 10) -> str:
    """The first few ids, for a message."""
    more = f" and {len(ids) - shown:,} more" if len(ids) > shown else ""
    return ", ".join(map(repr, ids[:shown])) + more


def not_in_graph(role: str, ids: object, advice: str = "") -> NotFoundError:
    """The error to raise for one or more unknown workers or requesters."""
    return NotFoundError(f"The graph has no {role} {some(as_ids(ids))}. {advice}".strip())


def mail_id(address: str) -> str:
    """What a worker who is named by an e-mail address is read as. A load salts it before it is stored."""
    return f"mail-{hashlib.sha256(address.lower().encode()).hexdigest()[:24]}"
