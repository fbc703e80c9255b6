"""Trust along paths: trust, similar, and the exports of WTMs and WTVs."""

from typing import Annotated, Literal

import typer

from trusttrace.cli.shared import Format, Out, opened
from trusttrace.errors import InputError

app = typer.Typer()
export_app = typer.Typer()

Hops = Annotated[int, typer.Option(metavar="K", help="The longest paths have 2K + 1 edges. At most 3.")]
Method = Annotated[
    Literal["exact", "cypher", "walk"],
    typer.Option(case_sensitive=False, help="In the kernel, in Neo4j, or by random walks."),
]
Walks = Annotated[int, typer.Option(metavar="N", help="With --method walk: how many walks.")]
Seed = Annotated[int, typer.Option(metavar="N", help="With --method walk: the random seed.")]


@app.command()
def trust(
    ctx: typer.Context,
    requester: str,
    worker: str,
    hops: Hops = 2,
    method: Method = "exact",
    walks: Walks = 200_000,
    seed: Seed = 0,
    paths: Annotated[bool, typer.Option("--paths", help="List the ten shortest paths instead.")] = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """A requester's trust in a worker, hop by hop."""
    from trusttrace.cli.output import show
    from trusttrace.jobs import trust as job

    if paths:
        show(job.trust_paths(opened(ctx), requester, worker, hops), format, out)
    else:
        show(job.trust(opened(ctx), requester, worker, hops, method, walks, seed), format, out)


@app.command()
def similar(
    ctx: typer.Context,
    requester: Annotated[str | None, typer.Argument()] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="Store every requester's nearest in the graph, as :SIMILAR.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="The most rows: 20. With --all, how many for each: 5.")
    ] = None,
    kind: Annotated[
        Literal["trust", "distrust"],
        typer.Option(case_sensitive=False, help="Compare by the workers that both trust, or both distrust."),
    ] = "trust",
    hops: Annotated[
        int, typer.Option(metavar="K", help="Steps in a chain of similar requesters, 1 to 3.")
    ] = 2,
    method: Method = "exact",
    walks: Walks = 20_000,
    seed: Seed = 0,
    format: Format = None,
    out: Out = None,
) -> None:
    """The requesters who judge workers as this one does."""
    if everyone == (requester is not None):
        raise InputError("Give either a requester's id or --all.")
    if everyone and (kind, hops, method) != ("trust", 2, "exact"):
        raise InputError(
            "--all takes no --kind, --hops or --method: it stores trust similarity over 2 steps."
        )
    from trusttrace.cli.output import show
    from trusttrace.jobs import similar as job

    if requester is not None:
        rows = 20 if limit is None else limit
        show(job.similar(opened(ctx), requester, hops, method, kind, rows, walks, seed), format, out)
        return
    stored = job.store_similar(opened(ctx), job.STORED if limit is None else limit)
    if format or out:
        show(stored, format, out)


@export_app.command()
def wtm(
    ctx: typer.Context,
    hops: Hops = 2,
    groups: Annotated[
        int | None,
        typer.Option(metavar="N", help="N random groups, in place of the bands of reach and activity."),
    ] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Worker trust matrices: a row for each worker and hop, a column for each group of requesters."""
    from trusttrace.cli.output import show
    from trusttrace.jobs import matrices

    show(matrices.wtm(opened(ctx), hops, groups), format, out)


@export_app.command()
def wtv(ctx: typer.Context, hops: Hops = 2, format: Format = None, out: Out = None) -> None:
    """Worker trust vectors, and whom the CrowdDefense rule admits."""
    from trusttrace.cli.output import show
    from trusttrace.jobs import matrices

    show(matrices.wtv(opened(ctx), hops), format, out)
