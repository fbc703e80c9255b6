"""Rows with one key become one row. The better-informed row wins, and what it lacks is taken from the others.

Decided work beats closed work, which beats pending work. Between decisions the later wins: by decision time;
else a refund or chargeback, which can only follow the others; else by time; else by the order of loading.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from trusttrace.analytics.outcomes import CLOSED, WAITING, outcomes
from trusttrace.graph.loading.changes import Edit, is_among
from trusttrace.ingest.text import arrow

NEW, UPDATED, KNOWN = range(3)

DECISION = ["status", "outcome", "rating", "decided_at"]

# How far on a row is, by its status. A rating with no status ends the wait for a decision.
_WAITING, _ONLY_RATED, _CLOSED, _DECIDED, _REFUNDED, _CHARGED_BACK = range(6)
_STAGES = {
    **dict.fromkeys(WAITING, _WAITING),
    **dict.fromkeys(CLOSED, _CLOSED),
    **dict.fromkeys(["approved", "rejected"], _DECIDED),
    "refunded": _REFUNDED,
    "chargeback": _CHARGED_BACK,
}


class ConflictError(Exception):
    """One key names transactions of two workers."""

    def __init__(self, position: int, other_worker: str) -> None:
        self.position = position  # among the incoming rows
        self.other_worker = other_worker


def latest(rows: pd.DataFrame, key: str) -> pd.DataFrame:
    return rows.groupby(key, sort=False).last()


def _best_last(rows: pd.DataFrame, key: str, stage: pd.Series) -> pd.DataFrame:
    group = pd.Series(pd.factorize(rows[key])[0], rows.index)
    progress = stage.clip(upper=_DECIDED)

    def if_comparable(name: str, rank: pd.Series) -> pd.Series:
        """A time orders a key's rows only if all of the highest rank have it."""
        is_behind = rank < rank.groupby(group).transform("max")
        return rows[name].where((rows[name].notna() | is_behind).groupby(group).transform("all"))

    order = pd.DataFrame(
        {
            "progress": progress,
            "decided_at": if_comparable("decided_at", progress),
            "stage": stage,
            "time": if_comparable("time", stage),
        }
    )
    return rows.loc[order.sort_values(list(order)).index]  # a sort by several columns is stable


def best_decided(rows: pd.DataFrame, key: str, scale: Sequence[float] | None) -> pd.DataFrame:
    """By key. The status and the rating each come from the best row that has one, and give the outcome."""
    stage = rows["status"].map(_STAGES).astype(float)
    ranked = _best_last(rows, key, stage.fillna(_ONLY_RATED))
    status = ranked["status"].fillna("")
    overruled = status != status.groupby(ranked[key]).transform("last")
    ranked[["status", "decided_at"]] = ranked[["status", "decided_at"]].mask(overruled, axis="index")
    best = latest(ranked, key)
    if (rated := rows["rating"].notna()).any():
        # A row with no status doesn't show its age, so it is taken to be as far on as any.
        stage = stage.fillna(stage.groupby(rows[key]).transform("max")).fillna(_ONLY_RATED)
        best["rating"] = latest(_best_last(rows[rated], key, stage[rated])[[key, "rating"]], key)["rating"]
    return best.assign(
        outcome=outcomes(best["status"], best["rating"], scale),
        # Loading a download again under another requester moves the work, however old the download.
        requester=latest(rows[[key, "requester"]], key)["requester"],
    )


def _are_same(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Row by row, whether the `others` have the same values in the columns of `rows`."""
    others = others.reindex(columns=rows.columns).set_axis(rows.index)
    return (rows.eq(others).fillna(False) | (rows.isna() & others.isna())).all(axis="columns").to_numpy(bool)


def merged(
    stored: pd.DataFrame,
    incoming: pd.DataFrame,
    key: str = "key",
    settle: Callable[[pd.DataFrame, str], pd.DataFrame] = latest,
) -> tuple[Edit, np.ndarray]:
    """What to write, and whether each incoming row is NEW, UPDATED or KNOWN."""
    states = np.full(len(incoming), NEW, np.int8)
    incoming = incoming.reset_index(drop=True)
    place = pc.index_in(arrow(incoming[key]), arrow(stored[key])).fill_null(-1).to_numpy()
    is_twice = incoming[key].duplicated(keep=False)
    # Most of a fresh export is just as it is stored, and needs no contest.
    met = incoming[(place >= 0) & ~is_twice]
    unchanged = met.index[_are_same(met, stored.iloc[place[met.index]])]
    repeated = is_twice | (place >= 0)
    if len(unchanged):
        states[unchanged] = KNOWN
        stored = stored[~np.isin(np.arange(len(stored)), place[unchanged])]
        incoming, repeated = incoming.drop(unchanged), repeated.drop(unchanged)
    if not repeated.any():
        return Edit(incoming.reset_index(drop=True)), states
    earlier = stored.drop(columns="load", errors="ignore").set_axis(np.arange(-len(stored), 0))
    contest = pd.concat([earlier, incoming[repeated]]) if len(stored) else incoming[repeated]
    first = contest.drop_duplicates(key)
    if "worker" in contest:
        worker = contest[key].map(first.set_index(key)["worker"])
        if (conflicts := contest.index[contest["worker"] != worker]).size:
            raise ConflictError(conflicts[0], worker[conflicts[0]])

    final = settle(contest, key).loc[first[key]].reset_index()[contest.columns].set_axis(first.index)
    same = pd.Series(_are_same(final, first), first.index)
    states[contest.index.difference(first.index)] = KNOWN
    last = contest[is_among(contest[key], first.loc[~same, key])].drop_duplicates(key, keep="last")
    states[last.index] = UPDATED
    rows = pd.concat([incoming[~repeated], final[~same | (final.index >= 0)]], ignore_index=True)
    return Edit(rows, stored[is_among(stored[key], last[key])]), states
