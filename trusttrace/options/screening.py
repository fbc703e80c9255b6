"""The options of a screen."""

from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from trusttrace.options import Ids
from trusttrace.options.loading import Loading

Detector = Literal["clnet", "wtm", "crowddefense"]


class Screening(Loading, total=False):
    """How to judge. Each of these outranks its setting, for one run.

    Args:
        verified (FILE): Requesters known to be real, one id a line.
        threshold: The spam probability from which one is spam. Default: 0.5.
        since (DATE): Judge only work from this date on.
        as_of (DATE): Judge as on this date. Default: the newest.
        half_life (DAYS): Let old work fade, as in 90 or 12w.
        cluster (ADDRESS): A Dask scheduler, or local.
        cluster_folder (DIR): A folder that all Dask workers see.
    """

    verified: Ids | None
    threshold: float | None
    since: date | str | None
    as_of: date | str | None
    half_life: timedelta | float | str | None
    cluster: str | None
    cluster_folder: str | Path | None
