"""Commands for people's decisions."""

from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, Role, RoleName, opened
from trusttrace.errors import InputError

app = typer.Typer()

Note = Annotated[str | None, typer.Option(help="Why.")]
Reviewer = Annotated[str | None, typer.Option(help="Who decided. Default: your login name.")]


@app.command()
def label(
    ctx: typer.Context,
    subject: Annotated[
        str, typer.Argument(metavar="WORKER|FILE", help="An id, or a table of worker,identity.")
    ],
    verdict: Annotated[
        str | None,
        typer.Argument(help="spam, grey, distrusted or honest; for a requester also verified or unverified."),
    ] = None,
    role: Role = RoleName.worker,
    ring: Annotated[
        bool, typer.Option("--ring", help="The id is a ring's: confirm (spam) or clear (honest) it.")
    ] = False,
    note: Note = None,
    reviewer: Reviewer = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Record a person's verdict. It outranks the model's, at once."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.label import label, review_ring

    if ring and verdict is None:
        raise InputError("Say whether the ring is spam or honest.")
    if ring:
        show(review_ring(opened(ctx), subject, str(verdict), note, reviewer), format, out)
    else:
        show(label(opened(ctx), subject, verdict, role=role.value, note=note, reviewer=reviewer), format, out)


@app.command()
def reviews(
    ctx: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="[WORKER]")] = None,
    role: Role = RoleName.worker,
    format: Format = None,
    out: Out = None,
) -> None:
    """List people's decisions, newest first."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.label import reviews

    show(reviews(opened(ctx), id, role.value), format, out)


@app.command()
def reverse(
    ctx: typer.Context,
    review: Annotated[str, typer.Argument(help="A review's id, from `reviews`.")],
    ring: Annotated[
        bool, typer.Option("--ring", help="The id is a ring's: reverse its latest decision.")
    ] = False,
    note: Note = None,
    reviewer: Reviewer = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Take back a person's decision. It stays on record."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.label import reverse, reverse_ring

    show((reverse_ring if ring else reverse)(opened(ctx), review, note, reviewer), format, out)
