"""The global options, and every topic's commands."""

from pathlib import Path
from typing import Annotated

import typer

from trusttrace.cli import (
    answers,
    evidence,
    exports,
    loading,
    picking,
    review,
    screening,
    serving,
    session,
    trust,
)

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False
)
export_app = typer.Typer(no_args_is_help=True, help="Write data for other tools and for the platform.")

for topic in (screening, loading, serving, evidence, review, trust, answers, picking, session):
    app.add_typer(topic.app)
for topic in (trust, exports):
    export_app.add_typer(topic.export_app)
app.add_typer(export_app, name="export")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"trusttrace {version('trusttrace')}")
        raise typer.Exit


@app.callback()
def _global_options(
    ctx: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: TRUSTTRACE_WORKSPACE, or ./.trusttrace."),
    ] = None,
    uri: Annotated[
        str | None,
        typer.Option(
            help="Your own Neo4j (or TRUSTTRACE_URI), with NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find spam workers by their place in the trust network. Start with `trusttrace demo`."""
    ctx.obj = {"workspace": workspace, "uri": uri}
