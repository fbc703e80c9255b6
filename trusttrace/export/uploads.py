"""Decisions in the layout that each platform takes back.

`decisions` has requester, worker, transaction (the platform's id), task, decision (approve or reject),
message (to the worker) and reason (ours, and never shown to a worker).

MTurk's command-line layout is never written, because it approves every row that isn't marked.
"""

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.formats.containers import read_grid
from trusttrace.ingest.formats.grid import Expected
from trusttrace.ingest.names import find
from trusttrace.ingest.platforms.layouts import HEADER_NAMES, layout_of
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.text import as_text
from trusttrace.options import Source

UPLOADERS = ("mturk", "toloka", "prolific")
MTURK_MESSAGE_LETTERS = 1024


def upload(decisions: pd.DataFrame, layout: str) -> pd.DataFrame:
    approved = decisions["decision"] == "approve"
    ids, message = decisions["transaction"], decisions["message"].mask(approved)
    if layout == "mturk":
        columns = {"HITId": decisions["task"], "AssignmentId": ids, "WorkerId": decisions["worker"]}
        columns |= {"Approve": approved.map({True: "x"}), "Reject": message}
    elif layout == "toloka":
        verdict = approved.map({True: "+", False: "-"})
        columns = {"ASSIGNMENT:assignment_id": ids, "ACCEPT:verdict": verdict, "ACCEPT:comment": message}
    elif layout == "prolific":
        columns = {"submission_id": ids[approved]}
    else:
        columns = dict(
            decisions[["requester", "worker", "transaction", "task", "decision", "reason"]].items()
        )
    return pd.DataFrame(columns, dtype="str").reset_index(drop=True)


def marked_download(download: Source, decisions: pd.DataFrame) -> pd.DataFrame:
    """The rows of an MTurk batch download that are decided here, whole, with Approve or Reject filled in."""
    grid = read_grid(download, Expected(HEADER_NAMES), ReadOptions())
    layout = layout_of(grid.columns)
    if layout is None or layout.title != "MTurk batch":
        raise InputError(f"--download takes an MTurk batch's results, and {grid.name} is something else.")
    columns = {name: str(find(grid.columns, layout.columns[name])) for name in ("id", "status")}
    cells = Cells(grid, columns, ReadOptions())
    marks = upload(decisions, "mturk").set_index("AssignmentId")[["Approve", "Reject"]]
    ids = cells.ids("id")[cells.statuses() == "pending"].drop_duplicates()
    cells.bad_rows(skippable=False)
    ids = ids[ids.isin(marks.index)]
    old_marks = [column for name in marks if (column := find(grid.columns, name))]
    rows = grid.rows.loc[ids.index].drop(columns=old_marks).apply(as_text).reset_index(drop=True)
    return rows.join(marks.loc[ids].reset_index(drop=True))


def block_file(workers: pd.DataFrame, layout: str, message: str) -> pd.DataFrame:
    if layout != "mturk":
        return workers[["worker", "reason"]].reset_index(drop=True)
    columns = {"Worker ID": workers["worker"], "UPDATE BlockStatus": "Block", "BlockReason": message}
    return pd.DataFrame(columns).reset_index(drop=True)
