"""Which platform's download a table is, by its columns."""

from collections.abc import Sequence

from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.names import folded
from trusttrace.ingest.platforms import (
    crowdflower,
    label_studio,
    mturk,
    prolific,
    qualtrics,
    toloka,
    turkle,
    zooniverse,
)
from trusttrace.ingest.platforms.layout import Layout

# Where one layout has all the marks of another, it comes first.
LAYOUTS = (
    toloka.LAYOUT,
    turkle.LAYOUT,
    mturk.COMMAND_LINE,
    mturk.SINGLE_HIT,
    mturk.BATCH,
    crowdflower.LAYOUT,
    label_studio.JSON,
    label_studio.CSV,
    prolific.LAYOUT,
    prolific.LAYOUT_OF_2020,
    qualtrics.LAYOUT,
    zooniverse.LAYOUT,
)

HEADER_NAMES = frozenset(
    folded(name) for layout in LAYOUTS for names in layout.columns.values() for name in names.split("|")
)


def layout_of(columns: Sequence[str], options: ReadOptions) -> Layout | None:
    """None for a plain table."""
    if "requester" in options.columns or {"requester", "requesterid"} & set(map(folded, columns)):
        # No download names the requester, so this is the user's own table. But Qualtrics' Status must
        # never be taken for a decision.
        return qualtrics.LAYOUT if qualtrics.LAYOUT.fits(columns) else None
    if any(column.lower().startswith("assignment:") for column in columns):
        return toloka.LAYOUT
    return next((layout for layout in LAYOUTS if layout.fits(columns)), None)
