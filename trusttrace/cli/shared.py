"""What the commands share. Like every module here, it imports nothing heavy until a command runs."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from trusttrace.errors import InputError

if TYPE_CHECKING:
    from trusttrace.jobs.context import Context


class OutputFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class RoleName(StrEnum):
    worker = "worker"
    requester = "requester"


def _writable(path: Path | None) -> Path | None:
    """Fail before the work, not after it."""
    if path and not path.resolve().parent.is_dir():
        raise InputError(f"Can't write {path}: the folder {path.parent} does not exist.")
    return path


Format = Annotated[
    OutputFormat | None,
    typer.Option("--format", help="Default: a table, or with --out what the file's name says, else CSV."),
]
Out = Annotated[
    Path | None,
    typer.Option("--out", help="Write the result to this file.", dir_okay=False, callback=_writable),
]
Role = Annotated[RoleName, typer.Option("--role", help="Which side of the network.")]


def opened(ctx: typer.Context, **options: Any) -> "Context":
    """The context for the global options. `options` are those of `Context`."""
    from trusttrace.jobs.context import Context

    context = Context(**ctx.find_root().obj | options)
    ctx.call_on_close(context.close)
    return context


def listed(text: str | None) -> list[str]:
    """The items of an option such as `--keep country,city`."""
    return [item.strip() for item in (text or "").split(",") if item.strip()]
