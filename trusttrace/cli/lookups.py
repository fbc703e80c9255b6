"""Commands that read what is stored. They start fast: nothing here may import numba or torch."""

from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, Role, RoleName, opened

app = typer.Typer()


@app.command()
def score(
    ctx: typer.Context,
    workers: Annotated[list[str], typer.Argument(metavar="WORKER...")],
    role: Role = RoleName.worker,
    task_type: Annotated[
        str | None, typer.Option(help="Add their trust for a coming task of this type.")
    ] = None,
    reward: Annotated[
        float | None, typer.Option(help="Add their trust for a coming task at this price.")
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Look up verdicts and trust scores."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.score import score

    show(score(opened(ctx), workers, role=role.value, task_type=task_type, reward=reward), format, out)


@app.command()
def verdicts(
    ctx: typer.Context, role: Role = RoleName.worker, format: Format = None, out: Out = None
) -> None:
    """List everyone's verdict as it stands, most suspect first."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.score import verdict_table

    show(verdict_table(opened(ctx), role.value), format, out)


@app.command()
def status(
    ctx: typer.Context,
    max_age: Annotated[
        str | None,
        typer.Option(
            metavar="SPAN", help="Fail if the last good run or the newest transaction is older, as in 36h."
        ),
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Count what the graph holds."""
    from trusttrace.cli.output import show_record
    from trusttrace.jobs.status import require_fresh, status

    record = status(opened(ctx))
    show_record(record, format, out)
    if max_age is not None:
        require_fresh(record, max_age)
