"""What a screen gives back. It is light to import, for a screen that finds nothing new."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd

from trusttrace.graph.screening.runs import CHANGE_COLUMNS
from trusttrace.options import Role
from trusttrace.options.evidence import REPORTED, Verdict, in_words

VERDICTS = list(get_args(Verdict))


@dataclass(frozen=True)
class Screened:
    run: str | None  # None for a dry run
    record: dict[str, Any]  # the properties of its :Run
    packed: dict[Role, pd.Series]  # everyone's row, under any label
    changes: pd.DataFrame  # since the last published run
    new_rings: pd.DataFrame


def noteworthy(changes: pd.DataFrame) -> pd.DataFrame:
    """The changes that a published run reports."""
    was, now = changes["from"], changes["to"]
    return changes[was.isin(REPORTED["left"]) | now.isin(REPORTED["entered"]) | (was == now)]


def report(changes: pd.DataFrame, new_rings: pd.DataFrame) -> pd.DataFrame:
    """Changes of verdict, new early warnings and new rings in one table, the weightiest first."""
    was, now = changes["from"], changes["to"]
    kinds = {
        "new spam": now == "spam",
        "cleared": was == "spam",
        "early warning": was == now,
        "new grey": now == "grey",
        "no longer grey": was == "grey",
        "new distrusted": now == "distrusted",
    }
    changes = changes.assign(change=np.select(list(kinds.values()), list(kinds), "changed"))
    sizes = [f"{in_words(ring)}." for ring in new_rings.to_dict("records")]
    rings = pd.DataFrame({"change": "new ring", "role": "ring", "id": new_rings.index, "reason": sizes})
    table = pd.concat([changes, rings])[["change", *CHANGE_COLUMNS]].astype("str")
    order = {kind: place for place, kind in enumerate(["new ring", *kinds, "changed"])}
    table = table.assign(order=table["change"].map(order)).sort_values(
        ["order", "role", "id"], ascending=[True, False, True]
    )
    return table.drop(columns="order").reset_index(drop=True)
