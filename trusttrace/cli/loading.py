"""Commands that add to the graph's facts or take from them."""

from typing import Annotated, Literal

import typer

from trusttrace.cli.shared import Format, Out, opened
from trusttrace.errors import InputError

app = typer.Typer()


def _option(help: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(help=help, metavar=metavar, show_default=False)


Files = Annotated[
    list[str] | None, typer.Argument(metavar="FILE...", help="Files, folders, or - for standard input.")
]
Requester = Annotated[
    str | None, _option("Whose work it is, where the file doesn't say. Default: me.", "NAME")
]
Columns = Annotated[str | None, _option("Name the columns that aren't recognised.", "worker=COL,...")]
Statuses = Annotated[str | None, _option("Say what other status words mean.", "WORD=approved,...")]
Answers = Annotated[str | None, _option("The columns that hold answers.", "COL,...")]
Keep = Annotated[str | None, _option("Store these columns of your own as properties.", "COL,...")]
Link = Annotated[str | None, _option("Store these columns (device, ip, payout) as salted hashes.", "COL,...")]
Accounts = Annotated[
    list[str] | None, _option("A table of what else is known of workers or requesters.", "FILE")
]
Scale = Annotated[str | None, _option("The lowest and highest possible rating.", "LOW:HIGH")]
SameIds = Annotated[
    bool | None, _option("A requester and a worker with one id are one person. Default: in edge lists.")
]
TrustThreshold = Annotated[
    float | None, _option("The direct trust from which a pair has a trust edge.", "SHARE")
]
Append = Annotated[
    bool, typer.Option("--append", help="Rows with no id, task or time are further work of stored pairs.")
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Such rows take the place of those pairs' stored work.")
]
Encoding = Annotated[str | None, _option("The text's encoding, such as cp1252. Default: UTF-8.", "NAME")]
DateOrder = Annotated[Literal["day-first", "month-first"] | None, _option("How to read 01/02/2026.")]
Decimal = Annotated[Literal[".", ","] | None, _option("The decimal mark, where 1,234 is ambiguous.")]
Sheet = Annotated[str | None, _option("The sheet of a workbook.", "NAME")]
SkipBadRows = Annotated[
    bool, typer.Option("--skip-bad-rows", help="Load the good rows, and save the bad ones to a file.")
]


def load_options(ctx: typer.Context) -> dict:
    """The values of the options above, which `load` and `screen` share."""
    names = (
        "requester columns statuses answers keep link scale same_ids trust_threshold append replace encoding"
    )
    names += " date_order decimal sheet skip_bad_rows"
    return {name: ctx.params[name] for name in names.split()} | {"accounts": ctx.params["accounts"] or ()}


def fail_if_left_out(left_out: dict[str, str]) -> None:
    if left_out:
        raise InputError(
            f"Left out, for the reasons above: {', '.join(left_out)}. The other files were taken."
        )


@app.command()
def load(
    ctx: typer.Context,
    files: Files = None,
    requester: Requester = None,
    columns: Columns = None,
    statuses: Statuses = None,
    answers: Answers = None,
    keep: Keep = None,
    link: Link = None,
    accounts: Accounts = None,
    scale: Scale = None,
    same_ids: SameIds = None,
    trust_threshold: TrustThreshold = None,
    append: Append = False,
    replace: Replace = False,
    encoding: Encoding = None,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    skip_bad_rows: SkipBadRows = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the summary, and write nothing.")] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Add transactions, answers and accounts to the graph."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.load import load

    summary = load(opened(ctx), files or (), dry_run=dry_run, **load_options(ctx))
    show(summary, format, out)
    fail_if_left_out(summary.attrs["left_out"])


@app.command()
def loads(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """List the loads."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.corrections import loads

    show(loads(opened(ctx)), format, out)


@app.command()
def undo(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """Take back the latest load."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.corrections import undo

    show(undo(opened(ctx)), format, out)


@app.command(context_settings={"ignore_unknown_options": True})  # so that -10:10 is no option
def rescale(ctx: typer.Context, scale: Annotated[str, typer.Argument(metavar="LOW:HIGH")]) -> None:
    """Correct the scale of the stored ratings."""
    from trusttrace.jobs.corrections import rescale

    rescale(opened(ctx), scale)


@app.command()
def forget(ctx: typer.Context, workers: Annotated[list[str], typer.Argument(metavar="WORKER...")]) -> None:
    """Erase a person for good. Later loads leave them out."""
    from trusttrace.jobs.corrections import forget

    forget(opened(ctx), workers)
