"""The files of one load. In a folder, one that is known, bad or still growing is left out."""

import hashlib
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from trusttrace.errors import InputError
from trusttrace.ingest.batch import Batch, ReadOptions
from trusttrace.ingest.sources import list_files, read_batch
from trusttrace.options import Source

SETTLE_SECONDS = 1.0
"""A file must stay unchanged for this long."""

RECENT_SECONDS = 3600
"""One that changed more recently than this must not be open for writing either."""

_GROWING = "it is still being written"


@dataclass
class Arrival:
    batch: Batch
    in_folder: bool = False
    digest: str | None = None  # of the file, and of the options that it was read with


class BadArrivalError(InputError):
    """A file that reads well but doesn't fit the graph, or the other files."""

    def __init__(self, arrival: Arrival, message: str) -> None:
        super().__init__(message)
        self.arrival = arrival


@contextmanager
def blaming(arrival: Arrival) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise BadArrivalError(arrival, str(error)) from error


def is_folder(source: Source) -> bool:
    return isinstance(source, str | Path) and source != "" and Path(source).expanduser().is_dir()


def read_arrivals(
    sources: Iterable[Source], options: ReadOptions, known: Collection[str], workspace: Path
) -> tuple[list[Arrival], dict[str, str]]:
    """What was read, and why each other file was left out. `known` holds the digests of loaded files."""
    arrivals: list[Arrival] = []
    left_out: dict[str, str] = {}
    for source in sources:
        if not is_folder(source):
            (file,) = list_files(source)
            digest = _digest(file, options) if isinstance(file, Path) and file.is_file() else None
            arrivals.append(Arrival(read_batch(file, options), digest=digest))
            continue
        files = [
            file
            for file in _tables(source, allow_none=bool(known))
            if workspace not in file.resolve().parents
        ]
        stamps = _settled(files)
        for file in files:
            try:
                if file not in stamps:
                    raise InputError(_GROWING)
                if (digest := _digest(file, options)) not in known:
                    batch = read_batch(file, options)
                    if _stamp(file) != stamps[file]:
                        raise InputError(_GROWING)
                    arrivals.append(Arrival(batch, in_folder=True, digest=digest))
            except (InputError, OSError) as error:
                left_out[str(file)] = str(error)
    return arrivals, left_out


def _tables(folder: Source, allow_none: bool) -> list[Path]:
    try:
        return [file for file in list_files(folder) if isinstance(file, Path)]
    except InputError:
        if allow_none:  # yesterday's files may have been moved away
            return []
        raise


def _digest(file: Path, options: ReadOptions) -> str:
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    # Another choice of what to take from a file makes it new. How to read it, once known, does not.
    digest.update(
        repr((options.requester, list(options.answers), list(options.keep), list(options.link))).encode()
    )
    return digest.hexdigest()[:32]


def _stamp(file: Path) -> tuple[float, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_mtime, status.st_size
    return None


def _settled(files: list[Path]) -> dict[Path, tuple[float, int]]:
    """The time and size of each file that nobody is writing."""
    stamps = {file: stamp for file in files if (stamp := _stamp(file))}
    age = time.time() - max((changed for changed, _ in stamps.values()), default=0)
    time.sleep(min(max(SETTLE_SECONDS - age, 0), SETTLE_SECONDS))
    being_written = _open_for_writing() if age < RECENT_SECONDS else set()
    return {
        file: stamp
        for file, stamp in stamps.items()
        if _stamp(file) == stamp and str(file.resolve()) not in being_written
    }


def _open_for_writing() -> set[str]:
    """As far as this user may see. Only Linux tells how a file was opened."""
    processes = psutil.process_iter(["open_files"])
    opened = (file for process in processes for file in process.info["open_files"] or ())
    return {file.path for file in opened if getattr(file, "mode", "r") != "r"}
