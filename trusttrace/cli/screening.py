"""The main job, and its demonstration."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from trusttrace.cli import loading
from trusttrace.cli.shared import Format, Out, Role, RoleName, opened
from trusttrace.progress import log

if TYPE_CHECKING:
    from trusttrace.jobs.screen import ScreenResult

app = typer.Typer()

TOP_SUSPECTS = 10


@app.command()
def demo(ctx: typer.Context, format: Format = None, out: Out = None) -> None:
    """Screen a made-up marketplace with rings, and show what was caught."""
    from trusttrace.cli.output import show
    from trusttrace.jobs.demo import demo

    show(demo(ctx.find_root().obj["workspace"]), format, out)


@app.command()
def screen(
    ctx: typer.Context,
    files: loading.Files = None,
    verified: Annotated[
        str | None, typer.Option(metavar="FILE", help="Requesters known to be real, one id a line.")
    ] = None,
    role: Role = RoleName.worker,
    method: Annotated[
        Literal["clnet", "crowddefense"], typer.Option(help="crowddefense is the thesis's WTV rule.")
    ] = "clnet",
    threshold: Annotated[
        float | None, typer.Option(help="The spam probability from which one is spam. Default: 0.5.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Judge only work from this date on.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Judge as on this date. Default: the newest.")
    ] = None,
    half_life: Annotated[
        str | None, typer.Option(metavar="DAYS", help="Let old work fade, as in 90 or 12w.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, or local.")
    ] = None,
    cluster_folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder that all Dask workers see.")
    ] = None,
    changes: Annotated[bool, typer.Option("--changes", help="Report what changed, as for a folder.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show whose verdict would change, and write nothing.")
    ] = False,
    requester: loading.Requester = None,
    columns: loading.Columns = None,
    statuses: loading.Statuses = None,
    answers: loading.Answers = None,
    keep: loading.Keep = None,
    link: loading.Link = None,
    accounts: loading.Accounts = None,
    scale: loading.Scale = None,
    same_ids: loading.SameIds = None,
    trust_threshold: loading.TrustThreshold = None,
    append: loading.Append = False,
    replace: loading.Replace = False,
    encoding: loading.Encoding = None,
    date_order: loading.DateOrder = None,
    decimal: loading.Decimal = None,
    sheet: loading.Sheet = None,
    skip_bad_rows: loading.SkipBadRows = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Load any files, give everyone a verdict, and write it to the graph.

    --out gets the whole verdict table. For a folder, standard output gets what changed since the last run.
    """
    from trusttrace.cli.output import show
    from trusttrace.jobs.loading.arrivals import is_folder
    from trusttrace.jobs.screen import screen_fully

    settings = {
        "threshold": threshold,
        "since": since,
        "as_of": as_of,
        "cluster": cluster,
        "cluster_folder": cluster_folder,
    }
    result = screen_fully(
        opened(ctx),
        files or (),
        verified,
        method,
        dry_run,
        half_life,
        **settings,
        **loading.load_options(ctx),
    )
    for file in result.loaded.summary.itertuples() if result.loaded else ():
        counts = ", ".join(
            f"{getattr(file, name):,} {name}" for name in ("new", "updated", "known", "undecided")
        )
        log.info("%s: %s. Read as %s with %s.", file.Index, counts, file.format, file.columns)
    reports_changes = changes or dry_run or any(map(is_folder, files or ()))
    for_people = format in (None, "table")
    (typer.echo if for_people else log.info)(_summary(result))
    table = cache(partial(result.screened.table, role.value))
    if out or not (for_people or reports_changes):
        show(table(), format, out)
    if reports_changes:
        if len(report := result.report()) or not for_people:
            show(report, format)
    elif for_people:
        top = table().head(TOP_SUSPECTS)
        if len(suspects := top[top["verdict"].isin(["spam", "grey"])]):
            typer.echo("\nMost suspect:")
            show(suspects[["verdict", "spam_probability", "approval_rate", "ring", "reason"]])
    loading.fail_if_left_out(result.loaded.left_out if result.loaded else {})


def _summary(result: "ScreenResult") -> str:
    from trusttrace.cli.messages import printable
    from trusttrace.jobs.score import some
    from trusttrace.jobs.screening.outcome import VERDICTS

    run, assessment, counts = result.screened.run, result.screened.assessment, result.screened.outcome.counts
    lines = [
        f"{f'Run {run}' if run else 'Dry run'}: "
        f"{counts['workers']:,} workers of {counts['requesters']:,} requesters: "
        + ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS)
        + f". Rings: {counts['rings']:,}. New spam: {counts['new_spam']:,}. Cleared: {counts['cleared']:,}."
    ]
    if warned := int(assessment.workers["early_warning"].sum()):
        lines.append(f"Marked for early warning, as recent work is much worse than the record: {warned:,}.")
    if anchors := list(assessment.anchors):
        origin = "verified" if assessment.anchors_verified else "chosen, as there is no --verified list"
        lines.append(printable(f"Anchors ({origin}): {some(anchors, 5)}."))
    return "\n".join(lines)
