"""Trust along paths: trust, similar, and the exports of WTMs and WTVs."""

from typing import Annotated

import typer

from trusttrace.api import Engine
from trusttrace.cli.commands import Call, command
from trusttrace.cli.shared import Format, Out, TableOut
from trusttrace.errors import InputError
from trusttrace.options.trust import HOPS

app = typer.Typer()
export_app = typer.Typer()

SHOWN = 20


@command(app.command(), Engine.trust, positional=["worker"])
def trust(
    call: Call,
    paths: Annotated[bool, typer.Option("--paths", help="List the ten shortest paths instead.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", help="With no worker, the most rows: 20 in a table, and else all."),
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    from trusttrace.cli.output import chosen_format, show

    requester, worker, hops = (call.options[name] for name in ("requester", "worker", "hops"))
    if paths and worker is None:
        raise InputError("--paths needs a worker for the paths to end at.")
    if limit is None and chosen_format(format, out) == "table":
        limit = SHOWN
    show(call.engine().trust_paths(requester, worker, hops) if paths else call(limit=limit), format, out)


@command(app.command(), Engine.similar)
def similar(
    call: Call,
    requester: Annotated[str | None, typer.Argument()] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Store every requester's nearest in the graph, as :SIMILAR.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="The most rows: 20. With --all, how many for each: 5.")
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    if everyone == (requester is not None):
        raise InputError("Give either a requester's id or --all.")
    if everyone and [call.options[name] for name in ("kind", "hops", "method")] != ["trust", HOPS, "exact"]:
        raise InputError(
            "--all takes no --kind, --hops or --method: it stores trust similarity over 2 steps."
        )
    from trusttrace.cli.output import show

    if requester is not None:
        show(call(requester=requester, limit=SHOWN if limit is None else limit), format, out)
        return
    stored = call.engine().store_similar(*[] if limit is None else [limit])
    if format or out:
        show(stored, format, out)


def _export(call: Call, format: Format = None, out: TableOut = None) -> None:
    from trusttrace.cli.output import show

    show(call(), format, out)


command(export_app.command(), Engine.export_wtm)(_export)
command(export_app.command(), Engine.export_wtv)(_export)
