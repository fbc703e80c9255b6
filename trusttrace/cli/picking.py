"""Who should do the next work: `select`, `recommend`, `predict` and `trial`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, listed, opened

app = typer.Typer()


class Search(StrEnum):
    exact = "exact"
    nsga2 = "nsga2"


class Prediction(StrEnum):
    blend = "blend"
    crowdrec = "crowdrec"


TaskType = Annotated[
    str | None,
    typer.Option(help="The coming task's type: a name, or a cell such as semantic/cognition/units."),
]
Available = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Choose among these workers, one id a line.")
]
Method = Annotated[Prediction, typer.Option(help="The learnt blend, or CrowdRec as published.")]


@app.command()
def select(
    ctx: typer.Context,
    size: Annotated[int, typer.Argument(help="How many workers the team needs.")],
    task_type: TaskType = None,
    reward: Annotated[float | None, typer.Option(help="What the coming task pays.")] = None,
    available: Available = None,
    method: Annotated[Search, typer.Option(help="The exact front, or NSGA-II as published.")] = Search.exact,
    balance: Annotated[
        float | None,
        typer.Option(help="From 0 (by reward alone) to 1 (by type alone). Default: 0.5 given both."),
    ] = None,
    generations: Annotated[int, typer.Option(help="For NSGA-II.")] = 1000,
    front: Annotated[
        bool, typer.Option("--front", help="List the front instead of the suggested team.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the front as PNG, SVG or PDF.")
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Choose a team by its record on tasks of this type and reward."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.select import select

    team = select(opened(ctx), size, task_type, reward, available, method, balance, generations, front, plot)
    show(team, format, out)


@app.command()
def recommend(
    ctx: typer.Context,
    requester: str,
    count: Annotated[int, typer.Option("--count", "--top", "-n", help="How many workers.")] = 10,
    task_type: TaskType = None,
    available: Available = None,
    new_only: Annotated[bool, typer.Option("--new-only", help="Only workers it has never met.")] = False,
    like: Annotated[
        str | None,
        typer.Option(metavar="TASK,…", help="For a new requester: past tasks or batches like its own."),
    ] = None,
    method: Method = Prediction.blend,
    format: Format = None,
    out: Out = None,
) -> None:
    """Rank workers by how likely a requester is to approve their work."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.recommend import recommend

    show(
        recommend(opened(ctx), requester, count, task_type, available, new_only, listed(like), method),
        format,
        out,
    )


@app.command()
def predict(
    ctx: typer.Context,
    pairs: Annotated[Path, typer.Argument(help="A table of requester, worker and optionally task_type.")],
    task_type: TaskType = None,
    method: Method = Prediction.blend,
    format: Format = None,
    out: Out = None,
) -> None:
    """Predict the outcome of given pairs, from 0 to 1."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.predict import predict

    show(predict(opened(ctx), pairs, task_type, method), format, out)


@app.command()
def trial(
    ctx: typer.Context,
    worker: str,
    count: Annotated[int, typer.Option("--count", "-n", help="How many tasks.")] = 10,
    task_type: TaskType = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Draw test tasks that earn a new worker a record to be recommended by."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.trial import trial

    show(trial(opened(ctx), worker, count, task_type), format, out)
