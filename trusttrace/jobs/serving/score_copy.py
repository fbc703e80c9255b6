"""Everyone's scores in memory, as JSON ready to send, kept in step with the graph.

Only a newly published run has every row read again. A load, a label or an erasure changes just the rows that
it concerns, so the half-written verdicts of a run under way never get in with them.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import pandas as pd
from pydantic_core import from_json

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.errors import TrustTraceError, UnavailableError
from trusttrace.graph import facts, serving
from trusttrace.graph.connection import Graph
from trusttrace.graph.screening import runs, verdicts
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role
from trusttrace.progress import log

POLL_SECONDS = 0.5
SILENT_SECONDS = 5.0
"""Neo4j counts as down once it has taken this long over the smallest of queries."""

_ROWS_AT_ONCE = 5_000  # between two such pieces, lookups get their turn


@dataclass(frozen=True)
class Held:
    """Never changed, only replaced, so whoever holds one sees a single state."""

    revision: facts.Revision
    run: str | None
    finished: datetime | None
    rows: dict[Role, dict[str, bytes]]  # by id, each a JSON object
    reviewed: dict[Role, list[str]]

    @cached_property
    def verdict_counts(self) -> Counter[tuple[Role, str]]:
        return Counter(
            (role, from_json(row)["verdict"]) for role in ROLES for row in self.rows[role].values()
        )


class ScoreCopy:
    def __init__(self, context: Context) -> None:
        self.held: Held | None = None
        self._context = context
        self._refreshing = threading.Lock()
        self._closed = threading.Event()
        self._has_failed = False
        self._asked_at: float | None = None

    @property
    def is_stale(self) -> bool:
        asked_at = self._asked_at
        return self._has_failed or (asked_at is not None and time.monotonic() - asked_at > SILENT_SECONDS)

    def current(self) -> Held:
        if self.held is None:
            raise UnavailableError("The scores have not been read from Neo4j yet.")
        return self.held

    def follow(self) -> None:
        """Read the scores, then keep them current until `close`."""
        self.refresh()
        threading.Thread(target=self._follow, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def refresh(self) -> None:
        with self._refreshing:
            try:
                self._asked_at = time.monotonic()
                graph = self._context.graph
                revision = facts.revision(graph)
                self._asked_at = None
                # A graph that was away may have been restored, to the same counts.
                if self.held is None or self.held.revision != revision or self._has_failed:
                    self.held = _updated(graph, self.held, revision)
            except Exception as error:  # whatever it is, lookups must go on and say that they are stale
                if not self._has_failed:
                    reason = error if isinstance(error, TrustTraceError) else repr(error)
                    log.warning("Scores are stale until Neo4j answers again: %s", reason)
                self._has_failed = True
            else:
                if self._has_failed:
                    log.info("Neo4j answers again.")
                self._has_failed = False

    def _follow(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            self.refresh()


def _updated(graph: Graph, held: Held | None, revision: facts.Revision) -> Held:
    run, finished = runs.last_published(graph)
    reviewed = {role: serving.reviewed_ids(graph, role) for role in ROLES}
    if held is None or (held.run, held.finished) != (run, finished):
        packed = {role: verdicts.read_packed(graph, role) for role in ROLES}
        is_overtaken = any((_written_by(rows) > int(run or 0)).any() for rows in packed.values())
        # If the next run has begun to write already, wait for that one.
        if held is None or not is_overtaken:
            return Held(
                revision, run, finished, {role: _json(packed[role], role, run) for role in ROLES}, reviewed
            )

    is_labels_only = (held.revision.load, held.revision.erasures) == (revision.load, revision.erasures)
    rows = {}
    for role in ROLES:
        rows[role], changed = dict(held.rows[role]), {*held.reviewed[role], *reviewed[role]}
        if not is_labels_only:
            changed |= rows[role].keys() ^ set(serving.all_ids(graph, role))
        for id in changed:
            rows[role].pop(id, None)
        rows[role] |= _json(verdicts.read_packed(graph, role, list(changed)), role, held.run)
    return Held(revision, held.run, held.finished, rows, reviewed)


def _written_by(packed: pd.Series) -> pd.Series:
    return verdicts.field(packed, "run").replace("", "0").astype("int64")


def _json(packed: pd.Series, role: Role, run: str | None) -> dict[str, bytes]:
    """A row is from `run`, unless a later one has rewritten it."""
    rows: dict[str, bytes] = {}
    for start in range(0, len(packed), _ROWS_AT_ONCE):
        piece = packed.iloc[start : start + _ROWS_AT_ONCE]
        table = verdicts.unpack(piece, role)
        table["run"] = table["run"].where(_written_by(piece).to_numpy() > int(run or 0), run)
        table = table.assign(**{role: table.index})[[*_columns(role), "run"]]
        lines = table.to_json(orient="records", lines=True).encode().splitlines()
        rows.update(zip(piece.index.tolist(), lines, strict=True))
    return rows


def _columns(role: Role) -> Iterable[str]:
    verdict, *others = verdicts.table_columns(role)
    return [
        verdict,
        role,
        *others,
        *(["early_warning", "decline_risk"] if role == "worker" else ["credibility"]),
    ]
