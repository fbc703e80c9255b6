"""`export transactions`, `export graph` and `export decisions`."""

from pathlib import Path
from typing import Annotated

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


@command(export_app.command(), Engine.export_decisions)
def decisions(
    call: Call,
    block_list: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Default: beside --out, as NAME-blocks.csv."),
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    from trusttrace.cli.output import chosen_format, destination, show
    from trusttrace.export.writing import write_csv

    if block_list is None and out and str(out) != "-" and (out.is_file() or not out.exists()):
        block_list = out.with_name(f"{out.stem}-blocks.csv")
    files = [Path(path).resolve() for path in (out, block_list, call.options["download"]) if path]
    if len(set(files)) < len(files):
        raise InputError("--out, --block-list and --download must be different files.")
    made = call()
    if block_list:
        show(made.blocks, None, block_list)
        log.info("The block list is in %s.", block_list)
    elif len(made.blocks):
        log.info("--block-list FILE writes the block list.")
    if chosen_format(format, out) == "csv":
        with destination(out) as file:
            write_csv(made.upload, file, "\t" if made.layout == "toloka" else ",")
    else:
        show(made.upload, format, out)
