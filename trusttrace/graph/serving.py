"""What lookups read beside the stored rows: the work that no run has seen, and who is concerned by a change."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.graph.connection import Graph
from trusttrace.options import Role


class SinceRun(NamedTuple):
    run: str | None  # the last published one
    finished: datetime | None
    settings: str | None  # as JSON
    has_model: bool
    seen_load: int  # the last load that it saw
    is_loaded: bool  # a later load stands
    is_undone: bool  # a load that it saw has been taken back
    files: tuple[str, ...]  # when the graph has changed since, other than by posts


def since_run(graph: Graph) -> SinceRun:
    found = graph.read("serving/since_run")[0]
    done = [load for load in found["later"] if load["outcome"] == "done"]
    return SinceRun(
        found["run"],
        found["finished"] and found["finished"].to_native(),
        found["settings"],
        found["has_model"],
        found["seen_load"] or 0,
        is_loaded=bool(done),
        is_undone=any(load["outcome"] == "undone" and load["was_seen"] for load in found["later"]),
        files=tuple(
            sorted(load["finished"] for load in found["later"] if not (load["posted"] and load in done))
        ),
    )


def noted(graph: Graph, after: int = 0) -> tuple[dict[Role, list[str]], int]:
    """Whose work has changed since the last run, by the notes `after` so many; and how many there are."""
    found = graph.read("serving/noted", after=after)[0]
    return {"worker": found["worker"], "requester": found["requester"]}, found["count"]


def loaded_without_notes(graph: Graph, since: SinceRun) -> list[str]:
    """The workers whom the bulk importer or an earlier release may have loaded since the run."""
    if since.has_model or not (since.is_loaded and since.files):
        return []
    if since.run is None:
        return all_ids(graph, "worker")
    return graph.read("serving/loaded_workers", seen_load=since.seen_load)[0]["ids"]


def is_loaded(graph: Graph, workers: Sequence[str] | None, since: SinceRun) -> bool:
    """Whether any of these workers, or anyone at all, has work from a load that the run has not seen."""
    if workers is None or not since.is_loaded:
        return since.is_loaded
    return graph.read("serving/is_loaded", ids=list(workers), seen_load=since.seen_load)[0]["found"]


def histories(graph: Graph, workers: Sequence[str], keys: bool) -> tuple[pd.DataFrame, list[str]]:
    """Their transactions, and those of them that the graph has.

    With `keys` comes all that it takes to tell whether a posted row is one of them.
    """
    found = graph.read("serving/histories", ids=list(workers), keys=keys)[0]
    columns = {name: np.array(found[name], float) for name in ("outcome", *("rating",) * keys)}
    columns["load"] = np.array(found["load"], int)
    for name in ("worker", "requester", *("key", "id", "task", "status") * keys):
        columns[name] = pd.Series(found[name], dtype="str").replace("", None)
    for name in ("time", *("decided_at",) * keys):
        ticks = np.nan_to_num(np.array(found[name], float), nan=np.iinfo(np.int64).min).astype(np.int64)
        columns[name] = pd.DatetimeIndex(ticks, dtype="datetime64[us, UTC]")
    return pd.DataFrame(columns), found["found"]


def standing(graph: Graph, requesters: pd.Index) -> pd.DataFrame:
    """Each one's `verdict` and `label` now, and with how many workers it has decided work, as `pairs`."""
    found = pd.DataFrame(graph.read("serving/standing", ids=requesters.tolist())[0])
    return found.set_index("id").reindex(requesters).fillna({"pairs": 0}).astype({"pairs": float})


def reviewed_ids(graph: Graph, role: Role) -> list[str]:
    return graph.read("serving/reviewed", role)[0]["ids"]


def all_ids(graph: Graph, role: Role) -> list[str]:
    return graph.read("screening/verdicts/ids", role)[0]["ids"]
