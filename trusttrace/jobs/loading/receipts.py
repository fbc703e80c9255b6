"""Knowing without reading them that files have nothing to add, as on most nights.

A load of files leaves a receipt with the graph's latest load. While that is still the latest, the same bytes
under the same options would change nothing, and the receipt has the summary that they would get.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from trusttrace.graph import facts
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading.records import Load, Version, standing
from trusttrace.ingest.batch import ReadOptions
from trusttrace.jobs.loading.arrivals import Arrival, version_of
from trusttrace.jobs.loading.plan import Plan


def receipts_for(arrivals: Sequence[Arrival], planned: Plan, all_options: str) -> list[dict[str, Any]]:
    """One, if all of the load was named files of transactions, and none had bad rows to report again.

    The columns of a file of answers may be people's names, which the record of a load must not hold.
    """
    if not arrivals or not all(
        each.version.digest
        and not each.in_folder
        and len(each.batch.transactions)
        and each.batch.bad_rows.empty
        for each in arrivals
    ):
        return []
    first = planned.summary
    again = first.assign(new=0, updated=0, known=first["new"] + first["updated"] + first["known"])
    key = _key([arrival.version for arrival in arrivals], all_options)
    return [{"key": key, "size": planned.size, "summary": again.to_dict("records")}]


def known_summary(
    graph: Graph, loads: Sequence[Load], files: Sequence[Path], options: ReadOptions, all_options: str
) -> pd.DataFrame | None:
    """That of loading these files, if it would change nothing."""
    if not (receipts := [receipt for load in standing(loads)[-1:] for receipt in load.trail.receipts]):
        return None
    key = _key([version_of(file, options) for file in files], all_options)
    found = {receipt["key"]: receipt for receipt in receipts}.get(key)
    # On their own server, people can delete transactions that a load would bring back.
    if not found or found["size"] != facts.counts(graph)["transactions"]:
        return None
    return pd.DataFrame(found["summary"], pd.Index(map(str, files), name="file"))


def _key(versions: Sequence[Version], all_options: str) -> str:
    files = [(version.place, version.digest) for version in versions]
    return hashlib.sha256(repr((files, all_options)).encode()).hexdigest()[:32]
