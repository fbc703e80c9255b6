"""Predict the outcome of given pairs."""

import numpy as np
import pandas as pd

from trusttrace.ids import some
from trusttrace.ingest.lists import read_table
from trusttrace.jobs.picking.learning import learnt
from trusttrace.jobs.picking.market import noted, type_number
from trusttrace.jobs.session.context import Context
from trusttrace.options import Source
from trusttrace.options.picking import Predictor
from trusttrace.progress import step

MOST_TYPE_NOTES = 5


def predict(context: Context, pairs: Source, task_type: str | None, method: Predictor) -> pd.DataFrame:
    """A `task_type` column of `pairs` outranks the argument."""
    table = read_table(pairs, ["requester", "worker"], ["task_type"])
    ranker, eligibility = learnt(context, method)
    opinions = ranker.opinions

    notes: list[str] = []
    wanted = table.get("task_type", pd.Series("", table.index)).fillna("").replace("", task_type or "")
    code, names = pd.factorize(wanted)
    types = np.array([type_number(opinions.task_types, name, notes) for name in names], int)[code]
    notes = list(dict.fromkeys(notes))[:MOST_TYPE_NOTES]
    number = {}
    for role, ids in (("requester", opinions.network.requesters), ("worker", opinions.network.workers)):
        number[role] = ids.get_indexer(table[role])
        if unknown := list(table[role][number[role] < 0].unique()):
            notes.append(f"Not in the graph, and so taken for a newcomer: the {role} {some(unknown, 3)}.")
    with step("Predicting"):
        predicted = ranker.predict(number["requester"], number["worker"], types)
    if unanswered := np.isnan(predicted).sum():
        notes.append(
            f"CrowdRec found no similar requester for {unanswered:,} pairs. The default method answers all."
        )
    if spam := list(table["worker"][table["worker"].map(eligibility.verdict) == "spam"].unique()):
        notes.append(f"These workers are spam, whatever is predicted for them: {some(spam, 3)}.")
    index = pd.MultiIndex.from_frame(table[["requester", "worker"]])
    return noted(pd.DataFrame({"predicted": predicted}, index), notes)
