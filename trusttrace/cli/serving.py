"""Asking the graph and showing it to others: query, serve and report."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, opened
from trusttrace.errors import InputError
from trusttrace.progress import log

app = typer.Typer()


def _parameters(pairs: list[str]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--param takes NAME=VALUE, such as worker=w17, not {malformed[0]!r}.")
    return {
        name.strip().removeprefix("$"): value for name, _, value in (pair.partition("=") for pair in pairs)
    }


@app.command()
def query(
    ctx: typer.Context,
    text: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME|CYPHER", help="A query's name, Cypher, or - to read Cypher from standard input."
        ),
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="K=V", help="A parameter. Repeat for more.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this long.")] = 30,
    limit: Annotated[
        int, typer.Option("--limit", "--max-rows", metavar="ROWS", help="The most rows.")
    ] = 10_000,
    listing: Annotated[bool, typer.Option("--list", help="List the queries that run by name.")] = False,
    showing: Annotated[bool, typer.Option("--show", help="Print the Cypher, for Neo4j's own tools.")] = False,
    save: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save the Cypher to run by this name.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="With --save, replace a saved query.")] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Run a read-only query, from the library or typed."""
    from trusttrace.cli.output import show
    from trusttrace.jobs import query as job

    context = opened(ctx)
    if listing or text is None:
        show(job.queries(context), format, out)
        return
    text = sys.stdin.read() if text == "-" else text
    parameters = _parameters(param or [])
    if save:
        job.save_query(context, save, text, replace)
    elif showing:
        typer.echo(job.query_text(context, text, parameters))
    else:
        show(job.query(context, text, parameters, timeout=timeout, limit=limit), format, out)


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

    server = Server(opened(ctx, patient=False), host, port, allow_host or [])
    with suppress(KeyboardInterrupt):
        server.serve_until_stopped(lambda link: typer.echo(f"Open the console: {link}"))


@app.command()
def report(
    ctx: typer.Context,
    ring: Annotated[str | None, typer.Option(metavar="ID", help="Report on this ring.")] = None,
    run: Annotated[str | None, typer.Option(metavar="ID", help="Report on this run, not the last.")] = None,
    out: Out = None,
) -> None:
    """Write one self-contained HTML file on the last run, or on a ring."""
    from trusttrace.cli.output import destination
    from trusttrace.jobs.report import compose

    name, html = compose(opened(ctx), ring, run)
    with destination(out or name) as stream:
        stream.write(html)
    log.info("Wrote %s.", out or name)
