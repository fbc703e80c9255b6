"""Bringing a graph of an earlier format up to date. Its steps can be repeated, and the version changes last.

Format 2 changes no fact, key or id. It records which file each digest belongs to, tells an undo that was cut
short from a load that was, gives a decision on a ring a node of its own, and makes room for a worker's trust vector
in its packed row.

Format 3 lets a transaction have both a status and a rating, the statuses `refunded` and `chargeback`, and a run's
`arranged` and `ring`.
"""

from typing import Any

from trusttrace.analytics.detection.score_model import NONE_ARRANGED
from trusttrace.graph import schema
from trusttrace.graph.connection import Graph, Run
from trusttrace.graph.loading import records
from trusttrace.graph.loading.records import Load, Version, place_of
from trusttrace.progress import log


def migrate(graph: Graph, version: int) -> None:
    """From the graph's `version` to the current one."""
    for number, step in enumerate((_to_format_2, _to_format_3), 2):
        if version < number:
            log.info("Upgrading the graph to format %d, which earlier releases can't open.", number)
            step(graph)


def _to_format_2(graph: Graph) -> None:
    for role in ("worker", "requester"):
        graph.write("schema/widen_rows", role)
    loads = [_in_format_2(load) for load in records.listed(graph)]

    def finish(run: Run) -> None:
        run("review/adopt_ring_decisions")
        run("schema/to_format_2", loads=loads)

    graph.transact(finish)


def _to_format_3(graph: Graph) -> None:
    stored = schema.conventions(graph)
    if "arranged" in (*stored.columns, *stored.properties):
        graph.write("schema/rename_arranged")
    graph.write("schema/names")
    graph.write("schema/to_format_3", none_arranged=NONE_ARRANGED.to_parquet())


def _in_format_2(load: Load) -> dict[str, Any]:
    digests = load.properties.get("digests", [])
    # The digests are in the order of the files, but a DataFrame or standard input has none.
    places = [place_of(file) for file in load.files] if len(digests) >= len(load.files) else []
    versions = [Version(place, digest) for place, digest in zip(places, digests, strict=False)]
    versions += [Version(digest=digest) for digest in digests[len(places) :]]
    versions += [Version(fingerprint=fingerprint) for fingerprint in load.properties.get("fingerprints", [])]
    # Only an undo turned a finished load back into an unfinished one.
    outcome = "undoing" if load.outcome == "unfinished" and load.finished else load.outcome
    return {"id": load.id, "versions": records.packed(versions), "outcome": outcome}
