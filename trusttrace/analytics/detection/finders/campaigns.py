"""Those who gain from a campaign, and those who rate in one. `campaigns/` has the search.

A rival can buy praise for anyone, and any one rating in a window may be genuine, so none of this is more than grey.
"""

from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import logit

from trusttrace.analytics.detection.campaigns.ratings import DOWN, UP, Rater
from trusttrace.analytics.detection.findings import Findings, Support, no_rows
from trusttrace.analytics.detection.policy import DOUBT, LIKELY
from trusttrace.analytics.detection.rulings import Part, only
from trusttrace.analytics.kernels.decisions import Decisions, account_of
from trusttrace.options import Role

_TIES = {
    "pooled": (Rater.POOLED, " from a pool of raters who turn up in other such surges"),
    "linked": (Rater.LINKED, " tied to others by a shared identifier or copied text"),
}


class Hired(Findings):
    kind = "campaign"
    role: Role = "requester"
    side: ClassVar[int] = UP

    def find(self) -> pd.DataFrame:
        ratings = self.scene.campaigns
        ratings = ratings[ratings["discounted"] & (ratings["side"] == self.side)]
        self._chance = ratings.groupby("pair")["chance"].max()
        if ratings.empty:
            return no_rows()
        is_likely = ratings["chance"] >= LIKELY
        ratings = ratings.assign(
            account=account_of(ratings["pair"], self.role),
            likely=is_likely,
            singled_out=ratings["kind"] > Rater.ESTABLISHED,
            **{name: is_likely & (ratings["kind"] == kind) for name, (kind, _) in _TIES.items()},
        )
        own = ratings.groupby("account")
        rows = (
            own[["likely", *_TIES]]
            .sum()
            .assign(extra=own["chance"].sum(), singled_out=own["singled_out"].any())
        )
        rows["pairs"] = self.scene.platform.tallies[self.role].pairs[rows.index]
        chance = own["chance"].max().clip(1e-6, 0.99)
        return rows.assign(
            strength=logit(chance),
            blame=logit(chance * self._blame(rows["extra"] / rows["pairs"]).clip(1e-6, 0.99)),
            supports=Support.GREY,
            matters=self._matters(rows),
        ).reset_index()

    def _matters(self, rows: pd.DataFrame) -> pd.Series:
        """A regular who happens to rate during a surge is no suspect, nor a busy one who does so now and then."""
        return rows["singled_out"] & (rows["extra"] >= 0.04 * rows["pairs"]) | (rows["linked"] > 0)

    def _blame(self, part: pd.Series) -> pd.Series:
        """How far a campaign's being real makes the account spam, by the part of its record that is in it."""
        return np.sqrt(part)

    def concerned(self, rows: pd.DataFrame) -> tuple[np.ndarray, Decisions]:
        pair = self._chance.index.to_numpy()
        row = pd.Index(rows["account"]).get_indexer(account_of(pair, self.role))
        return row[row >= 0], self.scene.edges.pairs_at(pair[row >= 0])

    def at_most(self, pairs: Decisions) -> np.ndarray:
        return self._chance[pairs.code].to_numpy()

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        return (
            only(rows["likely"] > 0, "It rated ", rows["likely"], " of its ", (rows["pairs"], "worker"), " in "),
            only(rows["likely"] == 0, "It rated in what may be "), f"{self._surge}.",
            only(rows["pooled"] > 0, " It turns up in more of those than its activity explains."),
            only(rows["linked"] > 0, " A shared identifier or copied text ties it to other raters there."),
        )  # fmt: skip

    @property
    def _surge(self) -> str:
        return (
            f"a surge of {'high' if self.side == UP else 'low'} ratings, unlike that worker's other ratings"
        )

    def summary(self, rows: pd.DataFrame) -> str:
        ties = "".join(
            f" {count} are{text}." for name, (_, text) in _TIES.items() if (count := (rows[name] > 0).sum())
        )
        return f"rated a worker in {self._surge}, {rows['likely'].sum()} times in all.{ties}"


class Bombers(Hired):
    kind, side = "attack", DOWN


class Boosted(Hired):
    role = "worker"

    def _matters(self, rows: pd.DataFrame) -> pd.Series:
        return rows["extra"] > 0

    def _blame(self, part: pd.Series) -> pd.Series:
        return 0.9 * DOUBT * part**0.25  # too little to make accomplices of its other requesters

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        ties = (
            only(rows[name] > 0, " Of those, ", rows[name], f" are{text}.")
            for name, (_, text) in _TIES.items()
        )
        extra = rows[["extra", "likely"]].max(axis=1).clip(1)
        return (
            "A surge of high ratings, unlike its others, accounts for about ", extra,
            " of its ", (rows["pairs"], "requester"), ".", *ties,
        )  # fmt: skip

    def summary(self, rows: pd.DataFrame) -> str:
        return ""
