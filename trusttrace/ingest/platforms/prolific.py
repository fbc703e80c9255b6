"""Prolific's demographic export: a row for each submission, and no answers."""

from dataclasses import replace

from trusttrace.ingest.platforms.layout import Layout, RowFacts
from trusttrace.ingest.tables.cells import Cells

ID = r"(?<![0-9a-f])([0-9a-f]{24})(?![0-9a-f])"
"""The pattern of a participant's, a submission's or a study's id."""

# People rename this column to join the file with their survey's.
_PARTICIPANT = "Participant id|PROLIFIC_PID|Prolific id|pid|Participant|Worker id|Subject id|Subject"


def _amend(cells: Cells, facts: RowFacts) -> RowFacts:
    amended = {} if "task" in cells.columns else {"task": facts["batch"]}  # the study
    if "status" not in cells.columns and "time" in cells.columns:
        amended["status"] = facts["status"].mask(cells.text("time").isna(), "started")
    return amended


LAYOUT = Layout(
    "prolific",
    "Prolific",
    [
        ["Submission id", "Started at", "Time taken"],
        *(
            ["Submission id", "Started at", name]
            for name in ("Participant id", "PROLIFIC_PID", "Prolific id")
        ),
    ],
    {
        "id": "Submission id|session_id",
        "worker": _PARTICIPANT,
        "status": "Status",
        "started": "Started at|started_datetime",
        "time": "Completed at|completed_date_time",
        "decided_at": "Reviewed at|reviewed_at_datetime",
        "seconds": "Time taken",
    },
    bookkeeping=".*",
    batch_in_name=ID,
    amend=_amend,
)
LAYOUT_OF_2020 = replace(
    LAYOUT,
    title="Prolific 2020",
    marks=[
        ["session_id", "started_datetime", name] for name in ("participant_id", "PROLIFIC_PID", "time_taken")
    ],
)
