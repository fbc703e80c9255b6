"""From what the user named to batches: which files there are, and which format each one has."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest import names
from trusttrace.ingest.batch import Batch, ReadOptions
from trusttrace.ingest.formats.containers import read_grid
from trusttrace.ingest.formats.files import first_bytes
from trusttrace.ingest.formats.grid import Expected, Grid, Nested
from trusttrace.ingest.platforms.downloads import read_download
from trusttrace.ingest.platforms.label_studio import annotation_rows, is_task
from trusttrace.ingest.platforms.layouts import HEADER_NAMES, layout_of
from trusttrace.ingest.tables.archive import is_archive, read_archive
from trusttrace.ingest.tables.plain import is_edge, read_plain
from trusttrace.ingest.text import listed
from trusttrace.options import Source
from trusttrace.progress import log

_TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".results", ".edges", ".json", ".jsonl", ".ndjson", ".parquet", ".pq"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".gz", ".bz2", ".xz", ".zst", ".zip"),
)
_HIDDEN_OR_TEMPORARY = (".", "~", "_", "#")
_OUR_HEADERS = (
    b"worker,verdict,",
    b"requester,verdict,",
    b"row,problem,",
    b"change,role,id,",
    b"HITId,AssignmentId,WorkerId,Approve,Reject\n",
    b"Worker ID,UPDATE BlockStatus,BlockReason\n",
    b"ASSIGNMENT:assignment_id\tACCEPT:verdict\tACCEPT:comment\n",
    b"submission_id\n",
    b"requester,worker,transaction,task,decision,reason\n",
    b"worker,reason\n",
)
"""How the files that we write start, so that loading their folder passes them over."""


def _is_table(path: Path) -> bool:
    name = path.name.lower()
    if not name.endswith(_TABLE_SUFFIXES) or name.startswith(("readme", "license", "licence")):
        return False
    try:
        start = first_bytes(path)
    except OSError:
        return True  # reading it will say what is wrong
    packed = b"".join(start.split())
    is_verdict_json = (
        packed.startswith((b'[{"worker":', b'[{"requester":')) and b'"spam_probability":' in packed
    )
    return not (start.startswith(_OUR_HEADERS) or is_verdict_json)


def _folder_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN_OR_TEMPORARY)]
        yield from (Path(parent, name) for name in files if not name.startswith(_HIDDEN_OR_TEMPORARY))


def list_files(sources: Source | Iterable[Source]) -> list[Source]:
    """The sources in the order given, with each folder replaced by its tables in the order of their paths."""
    found: list[Source] = []
    for source in [sources] if isinstance(sources, str | Path | pd.DataFrame) else sources:
        if isinstance(source, pd.DataFrame) or str(source) == "-":
            found.append(source)
        elif not os.path.exists(path := Path(source).expanduser()) or source == "":  # noqa: PTH110
            raise InputError(f"There is no file or folder {source}.")
        elif path.is_dir():
            files = sorted(_folder_files(path))
            tables = [file for file in files if file.is_file() and _is_table(file)]
            if not tables:
                raise InputError(f"The folder {source} holds no tables to load.")
            if skipped := sorted(set(files) - set(tables)):
                log.info("Skipped in %s: %s.", source, listed(file.name for file in skipped))
            found += tables
        else:
            found.append(path)
    return found


def require_rows(grid: Grid) -> Grid:
    if not len(grid.rows):
        raise InputError(f"{grid.name} is empty{': it has a header and no rows' if grid.columns else ''}.")
    return grid


def read_batch(source: Source, options: ReadOptions | None = None) -> Batch:
    """Read and check one file or DataFrame, whatever its format."""
    options = options or ReadOptions()
    known_names = names.vocabulary(names.SYNONYMS, options.columns.values()) | HEADER_NAMES
    expected = Expected(known_names, is_edge, nested=Nested(is_task, annotation_rows))
    grid = require_rows(read_grid(source, expected, options))
    if is_archive(grid.columns):
        return read_archive(grid, options)
    if "requester" not in options.columns and (layout := layout_of(grid.columns)):
        return read_download(grid, layout, options)
    return read_plain(grid, options)
