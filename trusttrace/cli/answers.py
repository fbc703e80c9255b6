"""Commands that work from the answers themselves."""

from typing import Annotated, Literal

import typer

from trusttrace.cli.loading import Answers, Columns, DateOrder, Decimal, Encoding, Files, Sheet
from trusttrace.cli.shared import Format, Out, opened

app = typer.Typer()

Decay = Annotated[
    float, typer.Option(help="What a worker's record keeps of its weight with each later batch.")
]
Embedding = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL|FOLDER|tfidf",
        help="How texts are compared. Default: a sentence embedding with the embeddings extra, else tfidf.",
    ),
]
Gamma = Annotated[
    float | None,
    typer.Option(
        help="Group texts afresh, up to this share of the largest distance. Default: chosen for you."
    ),
]


@app.command()
def truth(
    ctx: typer.Context,
    files: Files = None,
    kind: Annotated[
        Literal["numeric", "categorical"] | None, typer.Option(help="Default: recognised for each question.")
    ] = None,
    known: Annotated[str | None, typer.Option(metavar="FILE", help="Known answers: task,truth.")] = None,
    method: Annotated[
        Literal["default", "eta2", "mean", "median", "majority", "dawid-skene"],
        typer.Option(help="Any but the default is the plain published estimator, with no check for spam."),
    ] = "default",
    show: Annotated[
        Literal["tasks", "workers", "unread"],
        typer.Option(help="The truths, the workers' expertise, or the answers that are not numbers."),
    ] = "tasks",
    decay: Decay = 0.8,
    embedding: Embedding = None,
    gamma: Gamma = None,
    columns: Columns = None,
    answers: Answers = None,
    encoding: Encoding = None,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Go on without the bad rows.")
    ] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Find each task's true answer. With files it only prints; without, it uses the graph and stores."""
    from trusttrace.cli import output
    from trusttrace.jobs.truth import truth

    result = truth(
        opened(ctx), *(files or ()), kind=kind, known=known, method=method, show=show, decay=decay,
        embedding=embedding, gamma=gamma, columns=columns, answers=answers, encoding=encoding,
        date_order=date_order, decimal=decimal, sheet=sheet, skip_bad_rows=skip_bad_rows,
    )  # fmt: skip
    output.show(result, format, out)


@app.command()
def allocate(
    ctx: typer.Context,
    tasks: Annotated[str, typer.Argument(metavar="TASKS", help="A table of task,text,duration.")],
    workers: Annotated[
        str, typer.Option(metavar="FILE", help="A table of worker,capacity, in the same unit.")
    ],
    history: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Earlier answers. Default: those in the graph.")
    ] = None,
    per_task: Annotated[int, typer.Option(help="Answers wanted for a task. 0 uses all the capacity.")] = 3,
    show: Annotated[
        Literal["assignments", "tasks"], typer.Option(help="Who does what, or what each task has and lacks.")
    ] = "assignments",
    seed: Annotated[int, typer.Option(help="Draws lots among equal workers.")] = 0,
    decay: Decay = 0.8,
    embedding: Embedding = None,
    gamma: Gamma = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Give tasks to the workers who know their domain best, within each one's capacity."""
    from trusttrace.cli import output
    from trusttrace.jobs.allocate import allocate

    result = allocate(
        opened(ctx), tasks, workers, history=history or None, per_task=per_task, show=show, seed=seed,
        decay=decay, embedding=embedding, gamma=gamma,
    )  # fmt: skip
    output.show(result, format, out)
