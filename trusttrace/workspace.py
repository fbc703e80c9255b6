"""The folder that holds one graph's settings, models, logs and managed Neo4j."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from trusttrace.errors import InputError
from trusttrace.progress import log

DEFAULT_WORKSPACE = ".trusttrace"


class Workspace:
    def __init__(self, root: str | Path | None = None) -> None:
        self.root = Path(root or os.environ.get("TRUSTTRACE_WORKSPACE") or DEFAULT_WORKSPACE).resolve()
        self.settings = self.root / "trusttrace.toml"
        self.models = self.root / "models"
        self.queries = self.root / "queries"
        self.logs = self.root / "logs"
        self.neo4j = self.root / "neo4j"
        self.salt = self.root / "salt"
        self.webhook_secret = self.root / "webhook-secret"
        self.erased = self.root / "erased.json"
        self.cache = self.root / "cache"
        self.bad_rows = self.root / "bad-rows"
        self.queue = self.root / "posts.sqlite"

    def own_files(self) -> list[Path]:
        """What a backup holds beside the graph."""
        parts = [self.settings, self.salt, self.webhook_secret]
        parts += [*self.models.rglob("*"), *self.queries.rglob("*")]
        return [path for path in parts if path.is_file()]

    def create(self) -> None:
        if self.root.is_dir():
            return
        if self.root.exists():
            raise InputError(f"The workspace {self.root} is a file. Give a folder to --workspace.")
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.root / ".gitignore").write_text("*\n")
        log.info("Created the workspace %s.", self.root)


def require_folder(file: Path) -> None:
    """Fail before the work, not after it, if `file` has no folder to be written in."""
    if not file.resolve().parent.is_dir():
        raise InputError(f"Can't write {file}: the folder {file.parent} does not exist.")


def flush(path: Path) -> None:
    """Make a file's content, or the names in a folder, survive a power cut."""
    # Windows can't open a folder, some network disks can't flush one, and a server may delete a file meanwhile.
    with suppress(OSError if path.is_dir() else FileNotFoundError):
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def flush_all(folder: Path) -> None:
    for path in [*folder.rglob("*"), folder]:
        flush(path)


@contextmanager
def replacing(path: Path, mode: int = 0o666, durable: bool = True) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only once it is whole, and if `durable`, on disk."""
    path = path.resolve()
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    scratch.touch(path.stat().st_mode & mode if path.exists() else mode)
    try:
        yield scratch
        if durable:
            flush(scratch)
        scratch.replace(path)
        if durable:
            flush(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def stored_secret(path: Path) -> str:
    """The secret in a file that only its owner can read, generated at first use."""
    if not path.exists():
        with replacing(path, 0o600) as scratch:
            scratch.write_text(secrets.token_hex(24))
    return path.read_text().strip()
