"""`export transactions`, `export graph` and `export decisions`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from trusttrace.api import Engine
from trusttrace.cli.commands import Call, command
from trusttrace.cli.shared import Format, Out
from trusttrace.errors import InputError
from trusttrace.progress import log

export_app = typer.Typer()


@command(export_app.command(), Engine.export_transactions)
def transactions(call: Call, format: Format = None, out: Out = None) -> None:
    """It is CSV by default."""
    from trusttrace.cli.output import show

    show(call(), format or (None if out else "csv"), out)


@command(export_app.command(), Engine.export_graph)
def graph(call: Call, out: Out = None) -> None:
    from trusttrace.cli.output import destination
    from trusttrace.export.graphml import write_graphml

    nodes, edges = call()
    with destination(out) as file:
        write_graphml(nodes, edges, file)
    log.info("Wrote %s nodes and %s edges.", f"{len(nodes):,}", f"{len(edges):,}")


def _beside(out: Path | None, ending: str) -> Path | None:
    is_file = out and str(out) != "-" and (out.is_file() or not out.exists())
    return out.with_name(f"{out.stem}-{ending}.csv") if out and is_file else None


def _file_option(ending: str) -> Any:
    return typer.Option(metavar="FILE", dir_okay=False, help=f"Default: beside --out, as NAME-{ending}.csv.")


@command(export_app.command(), Engine.export_decisions)
def decisions(
    call: Call,
    suggestions: Annotated[Path | None, _file_option("suggestions")] = None,
    block_list: Annotated[Path | None, _file_option("blocks")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """With no --out and no --format, it shows the suggestions."""
    from trusttrace.cli.output import chosen_format, destination, show
    from trusttrace.export.uploads import write_upload

    block_list, reviewed = block_list or _beside(out, "blocks"), call.options["reviewed"]
    # The reviewed file is usually the last run's suggestions, with a person's notes in it.
    suggestions = suggestions or (None if reviewed else _beside(out, "suggestions"))
    named = (out, block_list, suggestions, reviewed, call.options["known"])
    files = [Path(path).resolve() for path in named if path]
    if len(set(files)) < len(files):
        raise InputError(
            "--out, --block-list, --suggestions, --reviewed and --known must be different files."
        )
    made = call()
    if block_list:
        show(made.blocks, None, block_list)
        log.info("The block list is in %s.", block_list)
    elif len(made.blocks):
        log.info("--block-list FILE writes the block list.")
    if suggestions:
        show(made.suggestions, None, suggestions)
        log.info("The suggestions are in %s.", suggestions)
    if not (out or format):
        show(made.suggestions)
        log.info("--out FILE writes the decisions, for the platform.")
    elif chosen_format(format, out) == "csv":
        with destination(out) as file:
            write_upload(made.upload, made.layout, file)
    else:
        show(made.upload, format, out)
