"""Commands that learn from people's labels, and measure."""

from pathlib import Path
from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, opened

app = typer.Typer()


@app.command()
def train(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """Fine-tune the model on the stored labels, and keep it if it is better."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.train import train

    show(train(opened(ctx)), format, out)


@app.command()
def evaluate(
    ctx: typer.Context,
    labels: Annotated[
        Path | None, typer.Argument(help="A file of worker,identity. Default: the stored labels, if any.")
    ] = None,
    planted: Annotated[
        bool, typer.Option("--planted", help="Plant rings in a copy, even if there are labels.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Default: evaluation.png in the workspace.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed plants other rings.")] = 0,
    format: Format = None,
    out: Out = None,
) -> None:
    """Measure precision, recall and F, beside the approval rate and CrowdDefense."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.evaluate import evaluate

    show(evaluate(opened(ctx), labels, planted, plot, seed), format, out)
