"""Leaving a record as it is stored, where a screen would only nudge its figures.

A little more work moves nearly every score a little, and writing them all would be most of a night. Each figure is
compared with the stored one, so the differences never add up. A record that changes otherwise is written exactly.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.graph.screening import verdicts
from trusttrace.options import Role
from trusttrace.options.gating import Rule
from trusttrace.options.verdict_record import FIELDS, VECTOR

TOLERANCES = {
    "trust_score": 0.01,
    "credibility": 0.01,
    "spam_probability": 0.005,
    "decline_risk": 0.02,
    "percentile": 5,
}
EXACT_UP_TO = 10_000
"""So few accounts of a role are soon written, and have no TOLERANCES."""
VECTOR_DRIFT, NEGLIGIBLE = 0.05, 0.1
"""A trust vector's value may be off by the first share of itself, or of the second share of an even split of trust."""


def tolerances(rules: Sequence[Rule]) -> dict[str, float]:
    """None for a figure that a decision may hang on. A rule's query can read any."""
    return {
        name: most
        for name, most in TOLERANCES.items()
        if not any(rule.query or name in (rule.when or "").lower() for rule in rules)
    }


class Steadied:
    """The records of one role after a run, from its `table` and the `stored` ones."""

    def __init__(
        self, table: pd.DataFrame, stored: pd.Series, role: Role, allowed: Mapping[str, float], run: str
    ) -> None:
        allowed = allowed if len(table) > EXACT_UP_TO else {}
        ids = (pa.array(each.index.astype("str"), pa.large_string()) for each in (table, stored))
        self._ids, self._stored = table.index, stored
        self._place = pc.index_in(*ids).fill_null(-1).to_numpy()

        def changed(rows: slice) -> pd.DataFrame:
            fresh, old = table.iloc[rows].reset_index(drop=True), _at(stored, self._place[rows])
            moved = old == verdicts.UNSCREENED
            if not moved.all():
                vector = fresh.filter(VECTOR).abs().clip(lower=NEGLIGIBLE / len(table))
                limits = (VECTOR_DRIFT * vector).assign(**allowed)
                moved |= _differ(fresh, verdicts.unpack(old, role, empty_flag=None), limits)
            new = verdicts.pack(fresh[moved], role)
            new = new[new != verdicts.without_run(old[moved])]
            return pd.DataFrame(
                {"row": new.index + (rows.start or 0), "model": run + new, "before": old[new.index]}
            )

        found = pd.concat(verdicts.by_piece(changed, len(table)), ignore_index=True)
        self.changed = found.set_axis(table.index[found["row"]])
        """By id, each new record (`model`), the one `before`, and its `row` of the table."""

    @cached_property
    def packed(self) -> pd.Series:
        """Everyone's. Ask once the table is freed, as for a while this holds them twice."""
        stored, self._stored, row = self._stored, pd.Series(), self.changed["row"].to_numpy()
        if len(row) == len(self._ids):
            return self.changed["model"]

        def merged(rows: slice) -> pd.Series:
            old, (first, stop, _) = _at(stored, self._place[rows]), rows.indices(len(self._ids))
            own = slice(*np.searchsorted(row, [first, stop]))
            return self.changed["model"].iloc[own].set_axis(row[own] - first).reindex(old.index).fillna(old)

        return verdicts.in_pieces(merged, self._ids)


def _at(stored: pd.Series, place: np.ndarray) -> pd.Series:
    """Arrow would copy all the records to take a few, so it is given only the stretch that holds them."""
    first = place[place >= 0].min(initial=len(stored))
    stretch = stored.array[first : place.max(initial=0) + 1]
    return pd.Series(stretch.take(np.maximum(place - first, -1), allow_fill=True)).fillna(verdicts.UNSCREENED)


def _differ(fresh: pd.DataFrame, old: pd.DataFrame, limits: pd.DataFrame) -> np.ndarray:
    differs = np.zeros(len(fresh), bool)
    for (name, before), field in list(zip(old.items(), FIELDS.values(), strict=True))[1:]:  # all but the run
        if name not in fresh:
            differs |= before.notna().to_numpy()
            continue
        now = fresh[name] if field.decimals is None else fresh[name].astype(float).round(field.decimals)
        same = (now - before).abs() <= limits[name] * (1 + 1e-9) if name in limits else now == before
        differs |= ~(same.to_numpy(bool, na_value=False) | (now.isna() & before.isna()).to_numpy())
    return differs
