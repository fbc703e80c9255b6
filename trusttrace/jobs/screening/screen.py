"""The main job: load any files, give everyone a verdict, and write it back."""

from collections.abc import Iterable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from datetime import timedelta

import pandas as pd

from trusttrace.extras import require_extra
from trusttrace.graph.loading.changes import Changes
from trusttrace.graph.screening import runs
from trusttrace.ingest.lists import listed_ids
from trusttrace.jobs.loading.load import Loaded, Loader
from trusttrace.jobs.review.label import store_verified, verified_under
from trusttrace.jobs.screening.outcome import report
from trusttrace.jobs.screening.preview import preview
from trusttrace.jobs.screening.run import Screened, run_screen
from trusttrace.jobs.session.context import Context
from trusttrace.models.wtm.classifier import load_classifier
from trusttrace.options import Role, Sources
from trusttrace.options.screening import Detector, Screening
from trusttrace.progress import recorded_timings
from trusttrace.settings import Settings, duration


@dataclass(frozen=True)
class ScreenResult:
    loaded: Loaded | None
    screened: Screened

    def report(self) -> pd.DataFrame:
        outcome = self.screened.outcome
        return report(self.screened.changes, outcome.rings.rings.loc[outcome.new_rings])

    def table(self, role: Role) -> pd.DataFrame:
        """The verdict table, or for a dry run the verdicts that would change."""
        table = self.screened.table(role) if self.screened.run else self.report().set_index("id")
        table.attrs = {"run": self.screened.run, "left_out": self.loaded.left_out if self.loaded else {}}
        return table


def screen(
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
        load_classifier(
            context.workspace.models
        )  # so that without one nothing is loaded, and no run is recorded
    with context.using(**settings), recorded_timings() as timings:
        if context.settings.cluster:
            require_extra("cluster", "--cluster")
        verified = options.get("verified")
        listed = listed_ids(context.settings.verified if verified is None else verified, "requester")
        loader = Loader(context, sources, options)
        loader.check()
        foreseen = None if listed is None else verified_under(context, listed, loader.requesters())
        if dry_run:
            loaded = loader.preview() if loader else None
            changes = loaded.changes if loaded else None
            graph = context.graph if context.has_graph() or not changes else None
            return ScreenResult(loaded, preview(context, graph, method, changes, foreseen))
        imported: Screened | None = None

        def judge(changes: Changes) -> dict[Role, pd.Series]:
            """The importer writes verdicts many times as fast as Bolt, so a first screen comes before it."""
            nonlocal imported
            stack.enter_context(runs.importing())
            imported = preview(context, None, method, changes, foreseen)
            return {role: side.packed for role, side in imported.outcome.sides.items()}

        # One hold over the load and the screen, so that what was imported is still all there is.
        with context.exclusive() if loader else nullcontext(), ExitStack() as stack:
            loaded = loader.load(None if context.settings.cluster else judge) if loader else None
            with context.writing():
                if listed is not None:
                    store_verified(context, listed)
                return ScreenResult(loaded, run_screen(context, method, timings, imported))
