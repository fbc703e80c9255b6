"""Commands for the managed Neo4j."""

from pathlib import Path
from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, opened

app = typer.Typer()
db_app = typer.Typer(no_args_is_help=True, help="Start, stop, back up or restore the managed Neo4j.")
app.add_typer(db_app, name="db")

Backup = Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False)]


@db_app.command()
def start(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """Start it, and print how Neo4j's own tools can reach it."""
    from trusttrace.cli.output import show_record
    from trusttrace.jobs.database import start

    show_record(start(opened(ctx)), format, out)


@db_app.command()
def stop(ctx: typer.Context) -> None:
    """Stop it, once no job is writing."""
    from trusttrace.jobs.database import stop

    stop(opened(ctx))


@db_app.command()
def backup(ctx: typer.Context, file: Backup) -> None:
    """Save the graph, labels, models, queries and settings in one file."""
    from trusttrace.jobs.backup import backup

    backup(opened(ctx), file)


@db_app.command()
def restore(
    ctx: typer.Context,
    file: Backup,
    force: Annotated[
        bool, typer.Option("--force", "--overwrite", help="Replace what the workspace holds.")
    ] = False,
) -> None:
    """Fill the workspace from a backup."""
    from trusttrace.jobs.backup import restore

    restore(opened(ctx), file, force)
