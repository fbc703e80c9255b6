"""The file lock that keeps a second writer off a managed graph, whether or not its server is up."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from trusttrace.errors import DatabaseError
from trusttrace.graph.connection import busy
from trusttrace.progress import log

FULL_DISK_BYTES = 32 * 2**20


@contextmanager
def file_lock(path: Path, wait_seconds: float) -> Iterator[None]:
    """The system frees it when its holder dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        try:
            lock.acquire(0)
        except Timeout:
            if wait_seconds:
                log.info("Waiting for another job to finish writing.")
            lock.acquire(wait_seconds)
    except Timeout:
        raise busy(wait_seconds) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def naming_a_full_disk(folder: Path) -> Iterator[None]:
    """Neo4j's own words for a full disk rarely name it."""
    try:
        yield
    except DatabaseError as error:
        if (free := shutil.disk_usage(folder).free) < FULL_DISK_BYTES:
            raise type(error)(
                f"The disk of {folder} is full ({free / 1e6:.0f} MB free). "
                f"Free some space, and run the command again. {error}"
            ) from error
        raise
