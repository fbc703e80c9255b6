"""The main job: load any files, give everyone a verdict, and write it back.

The numerics are imported only where there is something to judge, since that takes longer than a screen with
nothing new.
"""

import json
from collections.abc import Iterable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import pandas as pd

from trusttrace.errors import HeldError, InputError, TrustTraceError
from trusttrace.extras import require_extra
from trusttrace.graph.loading.changes import Changes, FirstScreen
from trusttrace.graph.screening import runs, verdicts
from trusttrace.ingest.lists import listed_ids
from trusttrace.jobs.gating.rulebook import Rulebook
from trusttrace.jobs.loading.load import Loaded, Loader
from trusttrace.jobs.loading.posting.drain import drain
from trusttrace.jobs.review.label import store_verified, verified_under
from trusttrace.jobs.screening import history
from trusttrace.jobs.screening.alerting import alert_changes, alerting_failure
from trusttrace.jobs.screening.head_start import HeadStart
from trusttrace.jobs.screening.repeat import Basis
from trusttrace.jobs.screening.screened import Screened, report
from trusttrace.jobs.session import erasures
from trusttrace.jobs.session.context import Context
from trusttrace.machine import release_memory
from trusttrace.options import Role, Sources
from trusttrace.options.screening import Detector, Screening
from trusttrace.options.verdict_record import table_columns
from trusttrace.progress import log, recorded_timings
from trusttrace.settings import Settings, duration

if TYPE_CHECKING:
    from trusttrace.jobs.screening.outcome import Outcome


@dataclass(frozen=True)
class ScreenResult:
    context: Context
    loaded: Loaded | None
    screened: Screened

    @property
    def left_out(self) -> dict[str, str]:
        return self.loaded.left_out if self.loaded else {}

    def report(self) -> pd.DataFrame:
        return report(self.screened.changes, self.screened.new_rings)

    def verdicts(self, role: Role) -> pd.DataFrame:
        """The verdict table with everyone's decision, most suspect first."""
        rulebook, packed = Rulebook.of(self.context, roles=[role]).with_warnings(), self.screened.packed[role]

        def shown(rows: slice) -> pd.DataFrame:
            table = rulebook.decided(verdicts.unpack(packed.iloc[rows], role), role)
            return table[[*table_columns(role), "decision", "rule"]]

        release_memory()
        return verdicts.most_suspect_first(verdicts.in_pieces(shown, packed.index.rename(role)))

    def table(self, role: Role) -> pd.DataFrame:
        """The verdict table, or for a dry run the verdicts that would change."""
        table = self.verdicts(role) if self.screened.run else self.report().set_index("id")
        table.attrs = {"run": self.screened.run, "left_out": self.left_out}
        return table


def screen(
    context: Context, sources: Iterable[Sources], method: Detector, dry_run: bool, options: Screening
) -> ScreenResult:
    """Alerts go out once the writer's lock is free again."""
    try:
        with nullcontext() if dry_run else alerting_failure(context.workspace, context.settings):
            result = _screen(context, sources, method, dry_run, options)
    except HeldError:
        _wipe_erased(context)
        raise
    if result.screened.run:
        alert_changes(context, result.screened.run, result.report, result.left_out)
        _wipe_erased(context)
        _write_back(context, result.screened.run)
    return result


def _write_back(context: Context, run: str) -> None:
    if context.settings.write_back:
        from trusttrace.jobs.exports.write_back import write_back  # slow to import

        with alerting_failure(context.workspace, context.settings):
            write_back(context, f"Run {run} is published")


def _wipe_erased(context: Context) -> None:
    if context.server and len(erasures.remembered(context.workspace)) > context.server.store.wiped:
        from trusttrace.jobs.session.backup import wipe_erased  # slow to import

        try:
            wipe_erased(context, context.server)
        except (TrustTraceError, OSError) as error:  # the run stands, whatever happens here
            log.warning("Erased data is still in Neo4j's free disk space, until the next screen: %s", error)


def _screen(
    context: Context, sources: Iterable[Sources], method: Detector, dry_run: bool, options: Screening
) -> ScreenResult:
    settings = {
        name: value for name, value in options.items() if name in Settings.model_fields and name != "verified"
    }
    if (half_life := options.get("half_life")) is not None:
        # A bare number is days, as in the setting.
        is_number = str(half_life).replace(".", "", 1).isdigit()
        settings["half_life_days"] = half_life if is_number else duration(half_life) / timedelta(days=1)
    if method == "wtm":
        from trusttrace.models.wtm.classifier import load_classifier

        load_classifier(
            context.workspace.models
        )  # so that without one nothing is loaded, and no run is recorded
    with context.using(**settings), recorded_timings() as timings:
        if context.settings.cluster:
            require_extra("cluster", "--cluster")
        verified = options.get("verified")
        listed = listed_ids(context.settings.verified if verified is None else verified, "requester")
        loader = Loader(context, sources, options, is_screening=True)
        loader.check()
        foreseen = None if listed is None else verified_under(context, listed, loader.requesters())
        if dry_run:
            from trusttrace.jobs.screening.preview import preview, unpublished

            loaded = loader.preview() if loader else None
            changes = loaded.changes if loaded else None
            graph = context.graph if context.has_graph() or not changes else None
            outcome = preview(context, graph, method, changes, foreseen)
            return ScreenResult(context, loaded, unpublished(outcome, graph))
        imported: Outcome | None = None

        def judge(changes: Changes) -> FirstScreen:
            """The importer writes verdicts many times as fast as Bolt, so a first screen comes before it."""
            from trusttrace.jobs.screening.preview import preview

            nonlocal imported
            stack.enter_context(runs.importing())
            imported = preview(context, None, method, changes, foreseen, runs.FIRST)
            packed = {role: side.records.packed for role, side in imported.sides.items()}
            return FirstScreen(packed, imported.score_model.arranged)

        # One hold over the load and the screen, so that what was imported is still all there is.
        with context.exclusive() if loader else nullcontext(), ExitStack() as stack:
            early = HeadStart(context, method, foreseen)
            loaded = (
                loader.load(None if context.settings.cluster else judge, early.during) if loader else None
            )
            with context.writing():
                if listed is not None:
                    store_verified(context, listed)
                return ScreenResult(context, loaded, _published(context, method, timings, imported, early))


def _published(
    context: Context,
    method: Detector,
    timings: dict[str, float],
    imported: "Outcome | None",
    early: HeadStart,
) -> Screened:
    begun = early if early.holds() else None
    if not (imported or begun):
        drain(context)
        if repeated := Basis(context, method).repeated(timings):
            return repeated
    from trusttrace.jobs.screening.run import run_screen

    screened = run_screen(context, method, timings, imported, begun)
    if imported or begun:  # which judged without the latest posts
        drain(context)
    return screened


def accept(context: Context, run: str | int | None = None) -> pd.DataFrame:
    """Publish the held run, and return what it changed. It is worked out again, with its own settings."""
    from trusttrace.jobs.screening.run import run_screen

    with context.writing() as graph, recorded_timings() as timings:
        listed = runs.listed(graph)
        decisive = listed[listed["outcome"].isin(["held", "published"])].reset_index(names="id")
        if decisive.empty or (latest := decisive.iloc[0])["outcome"] != "held":
            raise InputError("No run is held.")
        if run is not None and str(run) != latest["id"]:
            raise InputError(f"Only the latest held run can be accepted, and that is run {latest['id']}.")
        settings = json.loads(latest["settings"])
        unset = [name for name, value in settings.items() if value is None]
        with context.using(**settings, unset=unset), alerting_failure(context.workspace, context.settings):
            drain(context)
            run_screen(context, latest["method"], timings, accepted=latest.to_dict())
    changes = history.changes(context, latest["id"])
    alert_changes(context, latest["id"], lambda: changes, {})
    _write_back(context, latest["id"])
    return changes
