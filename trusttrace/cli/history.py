"""Commands about earlier runs."""

from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, Role, RoleName, opened

app = typer.Typer()
runs_app = typer.Typer(invoke_without_command=True)
app.add_typer(runs_app, name="runs")

Run = Annotated[str | None, typer.Argument(metavar="[RUN]", help="Default: the latest.")]


@runs_app.callback()
def runs(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """List the runs. CSV and JSON add their settings, anchors and timings."""
    if ctx.invoked_subcommand is None:
        from trusttrace.cli.output import chosen_format, show
        from trusttrace.jobs.runs import BRIEF, runs

        table = runs(opened(ctx))
        show(table[BRIEF] if chosen_format(format, out) == "table" else table, format, out)


@runs_app.command()
def accept(ctx: typer.Context, run: Run = None, format: Format = None, out: Out = None) -> None:
    """Publish a run that was held for review."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.runs import accept

    show(accept(opened(ctx), run), format, out)


@runs_app.command()
def changes(ctx: typer.Context, run: Run = None, format: Format = None, out: Out = None) -> None:
    """Show the new spam, the cleared and the new rings of a run."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.runs import changes

    show(changes(opened(ctx), run), format, out)


@app.command()
def history(
    ctx: typer.Context,
    id: Annotated[str, typer.Argument(metavar="WORKER")],
    role: Role = RoleName.worker,
    format: Format = None,
    out: Out = None,
) -> None:
    """Show each change of a worker's verdict, with its reason."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.runs import history

    show(history(opened(ctx), id, role.value), format, out)
