"""`export transactions`, `export graph` and `export decisions`."""

from pathlib import Path
from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, opened
from trusttrace.errors import InputError
from trusttrace.progress import log

export_app = typer.Typer()


@export_app.command()
def transactions(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """Write all the facts, as CSV by default. Loading the file gives the same graph."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.export_transactions import export_transactions

    show(export_transactions(opened(ctx)), format or (None if out else "csv"), out)


@export_app.command()
def graph(ctx: typer.Context, out: Out = None) -> None:
    """Write the trust network with its verdicts as GraphML, for Gephi, Cytoscape or networkx."""
    from trusttrace.cli.output import destination
    from trusttrace.ingest.graphml import write_graphml
    from trusttrace.jobs.export_graph import export_graph

    nodes, edges = export_graph(opened(ctx))
    with destination(out) as file:
        write_graphml(nodes, edges, file)
    log.info("Wrote %s nodes and %s edges.", f"{len(nodes):,}", f"{len(edges):,}")


@export_app.command()
def decisions(
    ctx: typer.Context,
    platform: Annotated[
        str | None,
        typer.Option(
            help="mturk, toloka, prolific, crowdflower, labelstudio or plain, if the graph has several."
        ),
    ] = None,
    requester: Annotated[str | None, typer.Option(help="Only this requester's work.")] = None,
    batch: Annotated[str | None, typer.Option(help="Only this batch's work.")] = None,
    model_verdicts: Annotated[
        bool,
        typer.Option("--model-verdicts", help="Also reject and block spam that no person has confirmed."),
    ] = False,
    message: Annotated[str | None, typer.Option(help="What a rejected or blocked worker is told.")] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="A table with our reasons, not the platform's layout.")
    ] = False,
    download: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Mark the rows of this MTurk batch download, keeping its columns."),
    ] = None,
    block_list: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Default: beside --out, as NAME-blocks.csv."),
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Write which pending work to approve or reject, and whom to block, for upload to the platform."""
    from trusttrace.cli.output import chosen_format, destination, show
    from trusttrace.ingest.writing import write_csv
    from trusttrace.jobs.export_decisions import MESSAGE, export_decisions

    if block_list is None and out and str(out) != "-" and (out.is_file() or not out.exists()):
        block_list = out.with_name(f"{out.stem}-blocks.csv")
    files = [path.resolve() for path in (out, block_list, download) if path]
    if len(set(files)) < len(files):
        raise InputError("--out, --block-list and --download must be different files.")
    text = MESSAGE if message is None else message
    made = export_decisions(opened(ctx), platform, requester, batch, model_verdicts, text, plain, download)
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
