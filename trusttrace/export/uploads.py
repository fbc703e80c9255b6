"""Decisions in the layout that each platform takes back.

`decisions` has requester, worker, transaction (the platform's id), task, decision (approve or reject)
and reason (ours, and never shown to a worker).
"""

from typing import TextIO

import pandas as pd

from trusttrace.export.writing import write_csv

UPLOADERS = ("toloka", "prolific")


def upload(decisions: pd.DataFrame, layout: str, message: str) -> pd.DataFrame:
    approved, ids = decisions["decision"] == "approve", decisions["transaction"]
    if layout == "toloka":
        columns = {
            "ASSIGNMENT:assignment_id": ids,
            "ACCEPT:verdict": approved.map({True: "+", False: "-"}),
            "ACCEPT:comment": approved.map({False: message}),
        }
    elif layout == "prolific":
        columns = {"submission_id": ids[approved]}
    else:
        columns = dict(
            decisions[["requester", "worker", "transaction", "task", "decision", "reason"]].items()
        )
    return pd.DataFrame(columns, dtype="str").reset_index(drop=True)


def write_upload(table: pd.DataFrame, layout: str, file: TextIO) -> None:
    """Prolific's bulk approval takes one id a line, and would take a header for an id."""
    write_csv(table, file, "\t" if layout == "toloka" else ",", header=layout != "prolific")
