"""`arranged` and `ring` on the transactions. The last run's score model lists the pairs that have them.

A load writes its transactions without them, and the next run puts them back.
"""

from functools import partial

import pandas as pd

from trusttrace.analytics.detection.score_model import NONE_ARRANGED
from trusttrace.graph import serving
from trusttrace.graph.connection import Graph, Run
from trusttrace.graph.pairs import PAIR, write_pairs
from trusttrace.graph.screening import score_model
from trusttrace.graph.statements import outer_join, records

MARKS = ["arranged", "ring"]
_JOURNAL = "pair"


def stored(graph: Graph | None) -> pd.DataFrame:
    return model.arranged if graph and (model := score_model.read(graph)) else NONE_ARRANGED


def publish(graph: Graph, pairs: pd.DataFrame, earlier: pd.DataFrame, run_id: str) -> None:
    """Write what differs from the `earlier` pairs. Until the run ends, `take_back` undoes it."""
    both = outer_join(pairs, earlier, on=PAIR, suffixes=("", "_before"))
    loaded = serving.logged(graph).work
    differs = both["requester"].isin(loaded["requester"]) & both["worker"].isin(loaded["worker"])
    differs |= (both["arranged"] != both["arranged_before"]) | (
        both["ring"].fillna("") != both["ring_before"].fillna("")
    )
    write_pairs(graph, both.loc[differs, PAIR + MARKS], partial(_replace, run_id))


def _replace(run_id: str, batch: pd.DataFrame, run: Run) -> None:
    requesters, workers = (batch[role].tolist() for role in PAIR)
    run("screening/verdicts/journal", run=run_id, side=_JOURNAL, ids=requesters, before=workers)
    run("screening/arranged/set", rows=records(batch))


def take_back(graph: Graph, run_id: str) -> None:
    """Give the pairs that an unpublished run wrote their published values. It can be repeated."""
    if journal := graph.read("screening/verdicts/journalled", run=run_id, side=_JOURNAL):
        written = pd.concat(
            pd.DataFrame({"requester": part["ids"], "worker": part["rows"]}) for part in journal
        )
        graph.write_rows("screening/arranged/set", written.merge(stored(graph), "left", PAIR))
