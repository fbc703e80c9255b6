"""Erasing a person. A salted hash of their id stays, so that a later download can't bring them back."""

import hashlib
import secrets
from collections.abc import Iterable

from trusttrace.graph.connection import Graph
from trusttrace.graph.schema import conventions


def _hash(salt: str, id: str) -> str:
    return hashlib.sha256(f"{salt}:{id}".encode()).hexdigest()


def forget(graph: Graph, ids: Iterable[str]) -> None:
    tombstones = graph.read("loading/forget/tombstones")
    salt = tombstones[0]["salt"] if tombstones else secrets.token_hex(16)
    roles = ["worker", "requester"] if conventions(graph).same_ids else ["worker"]
    for id in ids:
        graph.write("loading/forget/begin", id=id, salt=salt, hash=_hash(salt, id), roles=roles)
    finish_pending(graph)


def finish_pending(graph: Graph) -> None:
    pending = [
        tombstone for tombstone in graph.read("loading/forget/tombstones") if tombstone["pending"] is not None
    ]
    for tombstone in pending:
        id, roles = tombstone["pending"], tombstone["roles"]
        for role in roles:
            graph.write("loading/forget/edges", role, id=id)
            graph.write("loading/forget/node", role, id=id)
        graph.write("loading/forget/traces", id=id, roles=roles)
    if pending:
        graph.write("loading/undo/sweep", columns=conventions(graph).columns)
    for tombstone in pending:
        graph.write("loading/forget/finish", hash=tombstone["hash"])


class Forgotten:
    """Tells which ids belong to erased people."""

    def __init__(self, graph: Graph | None) -> None:
        tombstones = graph.read("loading/forget/tombstones") if graph else []
        self._salt = tombstones[0]["salt"] if tombstones else ""
        self._hashes = {tombstone["hash"] for tombstone in tombstones}

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def among(self, ids: Iterable[str]) -> list[str]:
        return [id for id in ids if _hash(self._salt, id) in self._hashes]
