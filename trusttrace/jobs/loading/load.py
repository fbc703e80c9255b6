"""Adding transactions, answers and accounts to the graph. A load is all or nothing."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.export.writing import write_csv
from trusttrace.graph import schema
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import loads
from trusttrace.graph.loading.changes import Changes
from trusttrace.ingest.accounts import read_accounts
from trusttrace.ingest.sources import list_files
from trusttrace.ingest.tables.own_columns import check_own_columns
from trusttrace.ingest.tables.scale import parse_scale, scale_text
from trusttrace.jobs.loading.arrivals import Arrival, BadArrivalError, is_folder, read_arrivals
from trusttrace.jobs.loading.identifiers import salt_of
from trusttrace.jobs.loading.options import read_options
from trusttrace.jobs.loading.plan import Choices, plan
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.sizing import require_room_to_load, require_room_to_read
from trusttrace.options import Role, Source, Sources
from trusttrace.options.loading import Loading
from trusttrace.progress import log, step

BULK_ROWS = 30_000
"""From about here the bulk importer wins back the start of its own JVM."""


@dataclass(frozen=True)
class Loaded:
    changes: Changes | None  # kept only in a dry run
    summary: pd.DataFrame
    left_out: dict[str, str]  # a folder's file -> why


def load(context: Context, sources: Iterable[Sources], dry_run: bool, options: Loading) -> pd.DataFrame:
    """A summary row for each source. Its `attrs` hold the files of a folder that were `left_out`."""
    if not (loader := Loader(context, sources, options)):
        raise InputError("Name a file to load.")
    loaded = loader.preview() if dry_run else loader.load()
    loaded.summary.attrs = {"left_out": loaded.left_out}
    return loaded.summary


class Loader:
    """One load. It is false if there is nothing to read."""

    def __init__(self, context: Context, sources: Iterable[Sources], options: Loading) -> None:
        append, replace = options.get("append"), options.get("replace")
        scale, trust_threshold = options.get("scale"), options.get("trust_threshold")
        if append and replace:
            raise InputError("Give --append or --replace, not both.")
        if trust_threshold is not None and not 0 < trust_threshold <= 1:
            raise InputError(f"--trust-threshold must be above 0 and at most 1, not {trust_threshold:g}.")
        self._context = context
        self._sources = [source for given in sources for source in _each(given)]
        self._accounts = _each(options.get("accounts"))
        self._choices = Choices(
            None if scale is None else parse_scale(scale),
            options.get("same_ids"),
            None if trust_threshold is None else float(trust_threshold),
            "append" if append else "replace" if replace else None,
        )
        self._options = read_options(options, self._choices.scale)
        self._left_out: dict[str, str] = {}
        self._first_plan: tuple[Changes, pd.DataFrame] | None = None

    def __bool__(self) -> bool:
        return bool(self._sources or self._accounts) or self._choices != Choices()

    def check(self) -> None:
        """Read everything, so that bad input fails before a workspace is made or a server is started."""
        if self and not self._context.has_graph() and self._first_plan is None:
            self._first_plan = self._plan(None, salt_of(self._context, create=False))
            if not self._arrivals:
                raise InputError(
                    "There is nothing to load." if not self._left_out else "No file could be loaded."
                )
        elif self:
            _ = self._arrivals

    def requesters(self) -> list[str]:
        """Those that the files name."""
        batches = [arrival.batch for arrival in self._arrivals] if self else []
        named = [batch.transactions["requester"].unique() for batch in batches]
        named += [batch.accounts["requester"].index for batch in batches if "requester" in batch.accounts]
        return [id for ids in named for id in ids]

    def preview(self) -> Loaded:
        self.check()
        changes, summary = self._first_plan or self._plan(
            self._context.graph, salt_of(self._context, create=False)
        )
        self._explain(changes)
        return Loaded(changes, summary, self._left_out)

    def load(self, judge: Callable[[Changes], Mapping[Role, pd.Series]] | None = None) -> Loaded:
        """Before a bulk import, `judge` gives the packed verdict rows that are to go in with it."""
        self.check()
        context, imported = self._context, False
        with context.exclusive():
            self._save_bad_rows()
            links = any(len(arrival.batch.identifiers) for arrival in self._arrivals)
            salt = salt_of(context, create=links)
            empty = True
            if context.has_graph():
                with context.writing() as graph:
                    if not (empty := context.server is not None and schema.holds_nothing(graph)):
                        changes, summary = self._plan(graph, salt)
                        self._write(graph, changes)
            if empty:
                changes, summary = (
                    self._first_plan if self._first_plan and not links else self._plan(None, salt)
                )
                if context.server and len(changes.transactions.rows) + len(changes.answers.rows) >= BULK_ROWS:
                    from trusttrace.graph.loading.bulk import import_all

                    import_all(context.server, changes, judge(changes) if judge else {})
                    imported = True
                with context.writing() as graph:  # which adds the constraints that an import lacks
                    if not imported:
                        self._write(graph, changes)
        self._explain(changes)
        self._first_plan = None
        del self._arrivals
        return Loaded(None, summary, self._left_out)

    @cached_property
    def _arrivals(self) -> list[Arrival]:
        context, options, known = self._context, self._options, set()
        if context.has_graph() and (options.skip_bad_rows or any(map(is_folder, self._sources))):
            done = [load for load in loads.listed(context.graph) if load["outcome"] == "done"]
            known = {digest for load in done for digest in load.get("digests", [])}
            if not options.scale and (scale := schema.conventions(context.graph).scale):
                options = replace(options, scale=(scale[0], scale[1]))
        named = [source for source in self._sources if not is_folder(source)]
        require_room_to_read(
            context, sum(file.stat().st_size for file in list_files(named) if isinstance(file, Path))
        )
        with step("Reading files"):
            arrivals, left_out = read_arrivals(self._sources, options, known, context.workspace.root)
            arrivals += [Arrival(read_accounts(file, options)) for file in list_files(self._accounts)]
        for file, reason in left_out.items():
            self._leave_out(file, reason)
        if any(not arrival.in_folder for arrival in arrivals) or (arrivals and not known):
            check_own_columns([arrival.batch for arrival in arrivals], options)
        require_room_to_load(context, sum(len(a.batch.transactions) + len(a.batch.answers) for a in arrivals))
        return arrivals

    def _leave_out(self, file: str, reason: str) -> None:
        self._left_out[file] = reason
        log.warning("Left out %s: %s", file, reason.removeprefix(f"{file}: "))

    def _plan(self, graph: Graph | None, salt: str) -> tuple[Changes, pd.DataFrame]:
        arrivals = self._arrivals
        while True:
            try:
                with step("Comparing with the graph"):
                    return plan(arrivals, graph, self._choices, salt)
            except BadArrivalError as error:
                if not error.arrival.in_folder:
                    raise
                arrivals[:] = [arrival for arrival in arrivals if arrival is not error.arrival]
                self._leave_out(error.arrival.batch.name, str(error))

    def _write(self, graph: Graph, changes: Changes) -> None:
        if changes:
            loads.write(graph, changes)
        elif digests := [arrival.digest for arrival in self._arrivals if arrival.in_folder]:
            # Read again after a later file, a file of known rows would overrule that file's decisions.
            graph.write("loading/note_digests", digests=digests)

    def _save_bad_rows(self) -> None:
        for batch in (arrival.batch for arrival in self._arrivals if len(arrival.batch.bad_rows)):
            self._context.workspace.create()
            (folder := self._context.workspace.root / "bad-rows").mkdir(exist_ok=True)
            name = re.sub(r"[^\w.-]+", "_", Path(batch.name).name)[:100]
            write_csv(
                batch.bad_rows, path := folder / f"{pd.Timestamp.now('UTC'):%Y%m%dT%H%M%S%f}-{name}.csv"
            )
            log.warning(
                "%s: %s bad rows are skipped, and saved in %s.", batch.name, f"{len(batch.bad_rows):,}", path
            )

    def _explain(self, changes: Changes) -> None:
        for arrival in self._arrivals:
            for note in arrival.batch.notes:
                log.info("%s: %s", arrival.batch.name, note)
        before, after = changes.before, changes.after
        if after.scale and not before.scale:
            log.info(
                "Ratings are read on the scale %s. `trusttrace rescale` corrects it.", scale_text(after.scale)
            )
        if after.same_ids and not before.same_ids:
            log.info("A requester and a worker with the same id count as one person.")


def _each(given: Sources | None) -> list[Source]:
    if given is None:
        return []
    return [given] if isinstance(given, str | Path | pd.DataFrame) else list(given)
