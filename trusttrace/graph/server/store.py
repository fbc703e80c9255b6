"""A managed server's `data` folder, changed only in ways that a power cut can't leave half done."""

import hashlib
import secrets
import shutil
from pathlib import Path

from trusttrace.workspace import flush, flush_all, replacing

GRAPH = "neo4j"
SYSTEM = "system"
"""Neo4j's own database. Ours holds only the password, so a start can make it anew."""

_HASH_ROUNDS = 1024


class Store:
    """Its server must be stopped, unless a method says otherwise."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "data"
        self._next = home / "data.next"
        self._being_made = self.folder / "being-made"
        self._wiped = self.folder / "wiped"

    def exists(self) -> bool:
        return self._next.exists() or self.has_database(GRAPH)

    def has_database(self, name: str) -> bool:
        return (self.folder / "databases" / name).exists()

    def delete_database(self, name: str) -> None:
        parts = [self.folder / "transactions" / name, self.folder / "databases" / name]
        if name == SYSTEM:
            parts.insert(0, self.folder / "dbms")  # the password to begin with
        for part in parts:
            if part.exists():
                shutil.rmtree(part)

    def set_first_password(self, password: str) -> None:
        """For a start that makes the system database. `neo4j-admin dbms set-initial-password` writes the same."""
        salt = secrets.token_bytes(32)
        digest = salt + password.encode()
        for _ in range(_HASH_ROUNDS):
            digest = hashlib.sha256(digest).digest()
        (self.folder / "dbms").mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / "dbms" / "auth.ini", 0o600) as scratch:
            scratch.write_text(f"neo4j:SHA-256,{digest.hex()},{salt.hex()},{_HASH_ROUNDS}:\n")

    def replace_with(self, other: "Store") -> None:
        """The first rename commits, and if need be a start finishes the rest."""
        self.finish_swap()
        flush_all(other.folder)
        other.folder.rename(self._next)
        flush(self._next.parent)
        self.finish_swap()

    def finish_swap(self) -> None:
        if self._next.exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            self._next.rename(self.folder)
            flush(self.folder.parent)

    def before_start(self) -> None:
        """Note the databases that this start will make. Neo4j can't recover one that it died making."""
        self.finish_swap()
        for name in self._being_made.read_text().split() if self._being_made.exists() else ():
            self.delete_database(name)
        if absent := [name for name in (SYSTEM, GRAPH) if not self.has_database(name)]:
            self.folder.mkdir(exist_ok=True)
            with replacing(self._being_made) as scratch:
                scratch.write_text(" ".join(absent))

    def after_start(self) -> None:
        """Call once the server is up, and before any client writes."""
        if self._being_made.exists():
            flush_all(self.folder)
            self._being_made.unlink()
            flush(self.folder)

    @property
    def wiped(self) -> int:
        """How many erasures had been made when this store was built. Its free space holds nothing of those."""
        return int(self._wiped.read_text()) if self._wiped.exists() else 0

    @wiped.setter
    def wiped(self, erasures: int) -> None:
        self._wiped.write_text(str(erasures))
