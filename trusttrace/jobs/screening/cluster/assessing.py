"""Screening on a Dask cluster. Each machine reads its own shares, so this process never holds all the edges."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from trusttrace.errors import InputError, UnavailableError
from trusttrace.graph.facts import listing, wanted_columns
from trusttrace.graph.schema import conventions
from trusttrace.graph.shares import Neo4jShare
from trusttrace.jobs.judging.assess import Assessment, assess
from trusttrace.jobs.judging.gathering import evidence_of
from trusttrace.jobs.judging.reading import read
from trusttrace.jobs.screening.cluster.scheduler import connected
from trusttrace.jobs.screening.cluster.shares import Nodes, ParquetShare, Share, share_bounds, spread_out
from trusttrace.jobs.session.context import Context
from trusttrace.machine import release_memory
from trusttrace.options.screening import Detector
from trusttrace.progress import advance, log, step


def assess_on_cluster(context: Context, method: Detector) -> Assessment:
    """The caller is the writer, so a share that is read again after a failure is still the same."""
    graph, settings = context.graph, context.settings
    with ExitStack() as stack:
        folder = stack.enter_context(_scratch(settings.cluster_folder)) if settings.cluster_folder else None
        with step("Reaching the cluster"):
            cluster = stack.enter_context(connected(str(settings.cluster)))
        with step("Reading transactions"):
            stored, requesters, workers = (
                conventions(graph),
                listing(graph, "requester"),
                listing(graph, "worker"),
            )
            nodes = Nodes(requesters.ids, requesters.nodes, stored.threshold, bool(stored.same_ids))
            bounds = share_bounds(cluster, workers.transactions)
            log.info("Spreading %d shares over %d Dask workers.", len(bounds) - 1, len(cluster.machines()))
            shares: list[Share] = []
            for start, stop in pairwise(bounds):
                own = workers.nodes[start:stop], workers.transactions[start:stop]
                share = Neo4jShare(graph.address, *own, wanted_columns(stored))
                shares.append(
                    ParquetShare.of(share.read(requesters.nodes), folder / f"{start}.parquet")
                    if folder
                    else share
                )
                advance(len(shares), len(bounds) - 1)
            rest = read(graph)
            release_memory()
            try:
                edges, found = spread_out(
                    cluster, nodes, workers.ids, shares, bounds, settings, rest.arrivals
                )
            except UnavailableError as error:
                raise UnavailableError(
                    f"The Dask workers can't reach Neo4j at {graph.address.uri}. Give --uri an address that they "
                    "can reach, or --cluster-folder a folder that they all see."
                ) from error
        evidence = replace(evidence_of(rest, settings, edges.around()), **found)
        return assess(evidence, context.workspace.models, settings.threshold, method, edges)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A folder for this run's shares, which whoever may read `folder` may read too."""
    if not folder.is_dir():
        raise InputError(f"--cluster-folder {folder} is not a folder.")
    with TemporaryDirectory(prefix="trusttrace-", dir=folder.absolute()) as scratch:
        Path(scratch).chmod(folder.stat().st_mode & 0o755 | 0o700)
        yield Path(scratch)
