"""Commands that show the evidence."""

from typing import Annotated

import typer

from trusttrace.cli.shared import Format, Out, Role, RoleName, opened

app = typer.Typer()

SHOWN_MEMBERS = 3


@app.command()
def explain(
    ctx: typer.Context,
    worker: str,
    role: Role = RoleName.worker,
    top: Annotated[int, typer.Option(min=1, help="The most rows in each list.")] = 10,
    format: Format = None,
    out: Out = None,
) -> None:
    """Show the evidence behind one verdict."""
    from trusttrace.cli.output import chosen_format, show
    from trusttrace.jobs.explain import explain

    table = explain(opened(ctx), worker, role.value, top)
    if chosen_format(format, out) == "table":
        table = table.reset_index(drop=True)
        table["evidence"] = table["evidence"].mask(table["evidence"].duplicated(), "")
    show(table, format, out)


@app.command()
def rings(
    ctx: typer.Context,
    ring: Annotated[str | None, typer.Argument(help="Show this ring alone, with every member.")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """List the rings, with their workers, shills and bribed requesters."""
    from trusttrace.cli.output import chosen_format, show, show_record
    from trusttrace.jobs.rings import MEMBERS, rings

    table = rings(opened(ctx), ring)
    if chosen_format(format, out) != "table":
        show(table, format, out)
    elif ring is not None:
        show_record(table.reset_index().iloc[0].to_dict(), format, out)
    else:
        show(table.assign(**{name: table[name].map(_first_few) for name in MEMBERS}), format, out)


def _first_few(ids: list[str]) -> str:
    return ", ".join(ids[:SHOWN_MEMBERS] + ["..."] * (len(ids) > SHOWN_MEMBERS))


@app.command()
def related(
    ctx: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    role: Role = RoleName.worker,
    top: Annotated[int, typer.Option(min=1, help="How many leads to show.")] = 25,
    format: Format = None,
    out: Out = None,
) -> None:
    """Rank the likely accomplices of these accounts."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.related import related

    show(related(opened(ctx), ids, role=role.value, top=top), format, out)
