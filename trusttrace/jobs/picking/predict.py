"""Predict the outcome of given pairs."""

import numpy as np
import pandas as pd

from trusttrace.analytics.recommend.opinions import Opinions
from trusttrace.ids import some
from trusttrace.ingest.lists import read_table
from trusttrace.jobs.picking.market import noted, read_market, type_number
from trusttrace.jobs.session.context import Context
from trusttrace.models.recommender.ranker import Ranker, check_method
from trusttrace.options import Source
from trusttrace.progress import step

MOST_TYPE_NOTES = 5


def predict(
    context: Context, pairs: Source, task_type: str | None = None, method: str = "blend"
) -> pd.DataFrame:
    """`predicted`, the expected outcome from 0 to 1, by requester and worker in the order given.

    A `task_type` column of `pairs` outranks the argument.
    """
    check_method(method)
    table = read_table(pairs, ["requester", "worker"], ["task_type"])
    market = read_market(context)
    with step("Learning what requesters approve"):
        opinions = Opinions.of(market.transactions, market.standing.heard, market.weight)
        ranker = Ranker(opinions, method)

    notes: list[str] = []
    wanted = table.get("task_type", pd.Series("", table.index)).fillna("").replace("", task_type or "")
    code, names = pd.factorize(wanted)
    types = np.array([type_number(opinions.task_types, name, notes) for name in names], int)[code]
    notes = list(dict.fromkeys(notes))[:MOST_TYPE_NOTES]
    numbers = []
    for role, ids in (("requester", opinions.network.requesters), ("worker", opinions.network.workers)):
        numbers.append(ids.get_indexer(table[role]))
        if unknown := list(table[role][numbers[-1] < 0].unique()):
            notes.append(f"Not in the graph, and so taken for a newcomer: the {role} {some(unknown, 3)}.")
    with step("Predicting"):
        predicted = ranker.predict(numbers[0], numbers[1], types)
    if unanswered := np.isnan(predicted).sum():
        notes.append(f"CrowdRec reached no witness for {unanswered:,} pairs. The default method answers all.")
    if spam := list(table["worker"][table["worker"].map(market.standing.verdict) == "spam"].unique()):
        notes.append(f"These workers are spam, whatever is predicted for them: {some(spam, 3)}.")
    index = pd.MultiIndex.from_frame(table[["requester", "worker"]])
    return noted(pd.DataFrame({"predicted": predicted}, index), notes)
