"""What each crowd platform's download looks like."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from trusttrace.ingest.names import find, folded
from trusttrace.options.loading import DateOrder


@dataclass(frozen=True)
class Layout:
    platform: str  # starts each key, so it never changes
    title: str
    marks: Sequence[str]  # the columns that make a file this layout
    columns: Mapping[str, str]  # our name -> the platform's
    answer: str | None = None  # the pattern of an answer column's name, whose group is the question
    known: str | None = None  # the same for the known answers
    batch_in_name: str | None = None
    bookkeeping: str = "$^"  # where answers have no prefix: the pattern of the platform's own columns
    json_quoted: bool = False  # text answers carry their own quotes
    shuffled: bool = False  # one column holds different questions in different rows
    date_order: DateOrder | None = None  # none if it writes the year first or names the month

    def fits(self, columns: Sequence[str]) -> bool:
        return all(find(columns, mark) for mark in self.marks)


_MTURK = {
    "id": "AssignmentId",
    "worker": "WorkerId",
    "task": "HITId",
    "project": "HITTypeId",
    "reward": "Reward",
}
_MTURK_ANSWER = r"answer(?:[._ ]|$)(.*)"
_LABEL_STUDIO = {
    "id": "annotation_id",
    "worker": "annotator",
    "task": "id",
    "time": "created_at",
    "seconds": "lead_time",
}

LAYOUTS = (
    Layout(
        "toloka",
        "Toloka",
        ["ASSIGNMENT:worker_id"],
        {
            "id": "ASSIGNMENT:assignment_id",
            "worker": "ASSIGNMENT:worker_id",
            "task": "ASSIGNMENT:task_id",
            "status": "ASSIGNMENT:status",
            "started": "ASSIGNMENT:started",
            "time": "ASSIGNMENT:submitted",
            "approved_at": "ASSIGNMENT:accepted",
            "rejected_at": "ASSIGNMENT:rejected",
            "reward": "ASSIGNMENT:reward",
        },
        answer=r"output:(.+)",
        known=r"golden:(.+)",
        batch_in_name=r"pool_(\d+)",
    ),
    Layout(
        "mturk",
        "MTurk command line",
        ["hitid", "assignmentid", "workerid", "assignmentsubmittime"],
        {
            **_MTURK,
            "status": "assignmentstatus",
            "started": "assignmentaccepttime",
            "time": "assignmentsubmittime",
            "approved_at": "assignmentapprovaltime",
            "rejected_at": "assignmentrejecttime",
            "task_type": "title",
            "annotation": "annotation",
        },
        answer=_MTURK_ANSWER,
        json_quoted=True,
    ),
    Layout(
        "mturk",
        "MTurk batch",
        ["HITId", "AssignmentId", "WorkerId", "AssignmentStatus"],
        {
            **_MTURK,
            "status": "AssignmentStatus",
            "started": "AcceptTime",
            "time": "SubmitTime",
            "approved_at": "ApprovalTime",
            "rejected_at": "RejectionTime",
            "seconds": "WorkTimeInSeconds",
            "task_type": "Title",
            "annotation": "RequesterAnnotation",
        },
        answer=_MTURK_ANSWER,
        batch_in_name=r"batch_(\d+)",
    ),
    Layout(
        "mturk",
        "MTurk single HIT",
        ["HitId", "AssignmentId", "WorkerId", "AcceptTime"],
        {
            **_MTURK,
            "status": "Status",
            "started": "AcceptTime",
            "time": "SubmitTime",
            "task_type": "HitTitle",
            "annotation": "Annotation",
        },
        answer=_MTURK_ANSWER,
        json_quoted=True,
        shuffled=True,
    ),
    Layout(
        "crowdflower",
        "CrowdFlower",
        ["_unit_id", "_worker_id", "_id", "_started_at"],
        {
            "id": "_id",
            "worker": "_worker_id",
            "task": "_unit_id",
            "started": "_started_at",
            "time": "_created_at",
        },
        known=r"(.+)[_ ]gold",
        batch_in_name=r"^(?:f|job_)(\d+)",
        bookkeeping=r"_.*|orig_.*|.*_gold_reason",
        date_order="month-first",
    ),
    Layout(
        "labelstudio",
        "Label Studio",
        ["annotation_id", "annotator", "lead_time", "review_status"],  # as label_studio.py lays the JSON out
        {**_LABEL_STUDIO, "status": "review_status", "decided_at": "reviewed_at", "batch": "project"},
        answer=r"result\.(.+)",
        known=r"ground_truth\.(.+)",
        batch_in_name=r"project[-_](\d+)",
    ),
    Layout(
        "labelstudio",
        "Label Studio",
        ["annotation_id", "annotator", "id", "lead_time"],
        _LABEL_STUDIO,
        batch_in_name=r"project[-_](\d+)",
        bookkeeping="updated_at|agreement",
    ),
    Layout(
        "prolific",
        "Prolific",
        ["Submission id", "Participant id", "Started at"],
        {
            "id": "Submission id",
            "worker": "Participant id",
            "status": "Status",
            "started": "Started at",
            "time": "Completed at",
            "decided_at": "Reviewed at",
            "seconds": "Time taken",
        },
        answer="$^",
        batch_in_name=r"(?<![0-9a-f])([0-9a-f]{24})(?![0-9a-f])",
    ),
    Layout(
        "prolific",
        "Prolific 2020",
        ["session_id", "participant_id", "started_datetime"],
        {
            "id": "session_id",
            "worker": "participant_id",
            "status": "status",
            "started": "started_datetime",
            "time": "completed_date_time",
            "decided_at": "reviewed_at_datetime",
            "seconds": "time_taken",
        },
        answer="$^",
        batch_in_name=r"(?<![0-9a-f])([0-9a-f]{24})(?![0-9a-f])",
    ),
)

HEADER_NAMES = frozenset(folded(name) for layout in LAYOUTS for name in layout.columns.values())


def layout_of(columns: Sequence[str]) -> Layout | None:
    """None for a plain table. No download names the requester, so a table that does is the user's own."""
    if any(folded(column) in ("requester", "requesterid") for column in columns):
        return None
    if any(re.match("(?i)assignment:", column) for column in columns):  # Toloka lets any column be left out
        return LAYOUTS[0]
    return next((layout for layout in LAYOUTS if layout.fits(columns)), None)
