"""Lookups, and the server."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from trusttrace.api import Engine
from trusttrace.cli.commands import Call, command, show_lookup, show_result
from trusttrace.cli.shared import Format, Out, opened

app = typer.Typer()

command(app.command(), Engine.score)(show_lookup)
command(app.command(), Engine.verdicts)(show_result)


@command(app.command(), Engine.status)
def status(call: Call, format: Format = None, out: Out = None) -> None:
    from trusttrace.cli.output import show_record
    from trusttrace.jobs.serving.status import require_fresh

    show_record(record := call(max_age=None), format, out)  # the counts show even if the graph is too old
    if (max_age := call.options["max_age"]) is not None:
        require_fresh(record, max_age)


@app.command()
def serve(
    ctx: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name that clients use. Repeat for more.")
    ] = None,
) -> None:
    """Serve the analyst's console and the HTTP API."""
    from trusttrace.web.server import Server

    # A request needs Python's lock several times, and would wait 5 ms for it while rows are being renewed.
    sys.setswitchinterval(0.0005)
    server = Server(opened(ctx, patient=False), host, port, allow_host or [])
    with suppress(KeyboardInterrupt):
        server.serve_until_stopped(lambda link: typer.echo(f"Open the console: {link}"))
