"""The main job: load any files, give everyone a verdict, and write it back."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from trusttrace.analytics.network import Role
from trusttrace.errors import InputError
from trusttrace.graph.changes import Changes
from trusttrace.ingest.batch import Source
from trusttrace.ingest.tables import read_ids
from trusttrace.jobs.assess import METHODS
from trusttrace.jobs.context import Context
from trusttrace.jobs.label import store_verified, verified_under
from trusttrace.jobs.load import Loaded, Loader
from trusttrace.jobs.score import as_ids
from trusttrace.jobs.screening.outcome import report
from trusttrace.jobs.screening.preview import preview
from trusttrace.jobs.screening.run import Screened, run_screen
from trusttrace.progress import recorded_timings
from trusttrace.settings import Settings, duration


@dataclass(frozen=True)
class ScreenResult:
    loaded: Loaded | None
    screened: Screened

    def report(self) -> pd.DataFrame:
        outcome = self.screened.outcome
        return report(self.screened.changes, outcome.rings.rings.loc[outcome.new_rings])


def screen(
    context: Context,
    *sources: Source | Iterable[Source],
    role: Role = "worker",
    verified: Source | Iterable[str] | None = None,
    method: str = "clnet",
    threshold: float | None = None,
    since: date | str | None = None,
    as_of: date | str | None = None,
    half_life: timedelta | str | None = None,
    cluster: str | None = None,
    dry_run: bool = False,
    **load_options: Any,
) -> pd.DataFrame:
    """The verdict table, most suspect first. A dry run gives the verdicts that would change instead.

    Its `attrs` hold the `run`, and the files of a folder that were `left_out`, each with the reason.
    """
    timing: dict[str, Any] = {"since": since, "as_of": as_of, "half_life": half_life}
    result = screen_fully(
        context,
        sources,
        verified,
        method,
        dry_run,
        threshold=threshold,
        cluster=cluster,
        **timing,
        **load_options,
    )
    table = result.report().set_index("id") if dry_run else result.screened.table(role)
    table.attrs = {"run": result.screened.run, "left_out": result.loaded.left_out if result.loaded else {}}
    return table


def screen_fully(
    context: Context,
    sources: Iterable[Source | Iterable[Source]],
    verified: Source | Iterable[str] | None = None,
    method: str = "clnet",
    dry_run: bool = False,
    half_life: timedelta | str | None = None,
    **options: Any,
) -> ScreenResult:
    """`options` are settings, and the options of `load`."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use {' or '.join(METHODS)}.")
    settings = {name: options.pop(name) for name in list(options) if name in Settings.model_fields}
    if half_life is not None:
        # A bare number is days, as in the setting.
        is_number = str(half_life).replace(".", "", 1).isdigit()
        settings["half_life_days"] = half_life if is_number else duration(half_life) / timedelta(days=1)
    with context.using(**settings), recorded_timings() as timings:
        listed = _listed(context.settings.verified if verified is None else verified)
        loader = Loader(context, sources, **options)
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
            imported = preview(context, None, method, changes, foreseen)
            return {role: side.packed for role, side in imported.outcome.sides.items()}

        # One hold over the load and the screen, so that what was imported is still all there is.
        with context.exclusive() if loader else nullcontext():
            loaded = loader.load(None if context.settings.cluster else judge) if loader else None
            with context.writing():
                if listed is not None:
                    store_verified(context, listed)
                return ScreenResult(loaded, run_screen(context, method, timings, imported))


def _listed(verified: Source | Iterable[str] | None) -> list[str] | None:
    if verified is None:
        return None
    return list(read_ids(verified)) if isinstance(verified, str | Path | pd.DataFrame) else as_ids(verified)
