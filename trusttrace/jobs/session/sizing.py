"""Saying beforehand that a job won't fit in memory. docs/sizing.md has the measurements behind the rates."""

from collections.abc import Mapping

from trusttrace.errors import TrustTraceError
from trusttrace.jobs.session.context import Context
from trusttrace.machine import GIB, MIB, total_memory

BASE_BYTES = 400 * MIB
SCREEN_BYTES = {"transactions": 180, "answers": 500, "workers": 700, "requesters": 700}
LOAD_BYTES_A_ROW = 450
READ_BYTES_A_BYTE = 3

_SPLIT = "Use a larger machine, or load the rows in several smaller files, one command each."


def require_room_to_screen(context: Context, counts: Mapping[str, int]) -> None:
    _require(
        context,
        sum(counts[name] * size for name, size in SCREEN_BYTES.items()),
        f"Screening {counts['transactions']:,} transactions",
        "Use a larger machine, or spread the work with `screen --cluster`.",
    )


def require_room_to_read(context: Context, file_bytes: int) -> None:
    _require(context, file_bytes * READ_BYTES_A_BYTE, f"Reading {file_bytes / GIB:.1f} GiB of files", _SPLIT)


def require_room_to_load(context: Context, rows: int) -> None:
    _require(
        context,
        rows * LOAD_BYTES_A_ROW,
        f"Loading about {rows:,} rows at once",
        _SPLIT,
    )


def _require(context: Context, job_bytes: int, job: str, advice: str) -> None:
    needed = BASE_BYTES + job_bytes + (context.server.heap_mib * MIB if context.server else 0)
    if needed > (available := total_memory()):
        raise TrustTraceError(
            f"{job} needs about {needed / GIB:.1f} GiB of memory, "
            f"and there are {available / GIB:.1f}. {advice}"
        )
