"""Rare identifiers, such as a payout account or a device, that are shared where opinions should be independent.

Some kinds of identifier, such as a postcode, are shared by chance. So each kind is checked against the platform:

    by chance = sharing pairs that don't deal * (pairs that deal / pairs that don't)
    belief    = (1 - by chance / sharing pairs that deal) * the share of its other identifiers that nobody shares

The first factor is one minus the kind's false discovery rate. It counts only pairs of a requester and a worker, so
an agency or a household is neither accused nor a mask for others. The second decides where a few requesters deal
with everyone, and leave no pairs to compare with.
"""

import numpy as np
import pandas as pd
from scipy.special import logit

from trusttrace.analytics.detection.findings import Findings, Scene, Support, no_rows
from trusttrace.analytics.detection.identifiers import personal, without_addresses
from trusttrace.analytics.detection.rulings import Part, only
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.options import Role
from trusttrace.options.evidence import RARE

LARGEST_SHARE = 0.01
"""Beyond RARE accounts, an identifier still counts up to this share of its kind's, if most of them deal on it."""
HOUSEHOLD = 4
"""So many approvals, or so many accounts on one device, may be a family's."""


class SelfDealing(Findings):
    """A worker who is approved by a requester with which it shares one."""

    kind = "self-dealing"
    role: Role = "worker"

    def find(self) -> pd.DataFrame:
        if (uses := self.scene.uses) is None:
            return no_rows()
        uses = without_addresses(uses)
        most = np.maximum(RARE, LARGEST_SHARE * uses["kind"].map(uses["kind"].value_counts()))
        if (pairs := self._suspect_pairs(uses, uses[uses["holders"].between(2, most)])).empty:
            return no_rows()
        pairs = pairs.sort_values(["belief", "kind"]).drop_duplicates(["requester", "worker"], keep="last")
        self._pairs = pairs[pairs["belief"] == pairs.groupby(self.role)["belief"].transform("max")]
        own = self._pairs.assign(account=self._pairs[self.role]).groupby("account")
        rows = own[["belief", "kind", "identifier", "holders"]].last().join(own[["favourable", "pay"]].sum())
        size = np.maximum(rows["favourable"], rows["pay"] / self.scene.platform.usual_reward)
        rows["supports"] = np.where(size > HOUSEHOLD, Support.SPAM, Support.GREY)
        rows["strength"] = logit(rows["belief"].clip(1e-6, 0.99) ** 2)
        return rows.assign(partners=own.size(), first_worker=own["worker"].min()).reset_index()

    def _suspect_pairs(self, uses: pd.DataFrame, uncommon: pd.DataFrame) -> pd.DataFrame:
        """With the `identifier` behind each, its `kind`, and the `belief` that such a kind is not shared by chance."""
        edges, deals = self.scene.edges, self.scene.platform.approved.sum()
        requesters, workers = _of("requester", uncommon), _of("worker", uncommon)
        workers = workers[workers["identifier"].isin(requesters["identifier"])]
        dealing = _pairs(self.scene, "worker", workers).query("favourable > 0")
        dealing = dealing.merge(requesters[["requester", "identifier"]])
        involved = dealing.groupby("identifier")[["requester", "worker"]].transform("nunique").sum(axis=1)
        dealing = dealing[(dealing["holders"] <= RARE) | (2 * involved > dealing["holders"])]

        counted = workers[(workers["holders"] <= RARE) | workers["identifier"].isin(dealing["identifier"])]
        others = counted["identifier"].map(requesters["identifier"].value_counts())
        if edges.same_ids:  # an account in both roles is no pair with itself
            others -= counted.merge(requesters, "left", ["id", "identifier"])["requester"].notna().to_numpy()
        sharing, found = others.groupby(counted["kind"]).sum(), dealing["kind"].value_counts()
        odds = deals / max(len(edges.requesters) * len(edges.workers) - deals, 1)
        belief = (1 - (sharing - found) * odds / found) * personal(uses, dealing)
        return dealing.assign(belief=dealing["kind"].map(belief).astype(float).clip(0, 1))

    def concerns(self, row: np.ndarray, pairs: Decisions) -> np.ndarray:
        ends = pd.MultiIndex.from_arrays([pairs.requester, pairs.worker])
        return ends.isin(self._pairs.set_index(["requester", "worker"]).index)

    def circles(self, rows: pd.DataFrame) -> np.ndarray:
        return rows["first_worker"].to_numpy()

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        return (
            "It shares a rare ", rows["kind"], " identifier with ", (rows["partners"], opposite(self.role)),
            " who gave it " if self.role == "worker" else " to whom it gave ", (rows["favourable"], "approval"),
            only(rows["pay"] >= 1, " and ", rows["pay"], " in pay"), ".",
        )  # fmt: skip

    def summary(self, rows: pd.DataFrame) -> str:
        kinds, (approvals, pay) = " or ".join(sorted(set(rows["kind"]))), rows[["favourable", "pay"]].sum()
        given = f"{approvals:.0f} approvals{f' and {pay:.2f} in pay' * bool(pay)}"
        return f"share a rare {kinds} identifier with those they deal with, for {given}."


class SelfPaying(SelfDealing):
    """The requester in such a pair."""

    role = "requester"


class OneHand(SelfPaying):
    """Requesters who share one with each other, and who all rate the same worker."""

    def find(self) -> pd.DataFrame:
        return super().find().assign(supports=Support.GREY)

    def _suspect_pairs(self, uses: pd.DataFrame, uncommon: pd.DataFrame) -> pd.DataFrame:
        pairs = _pairs(self.scene, "requester", _of("requester", uncommon))
        together = pairs.groupby(["identifier", "worker"])["requester"].transform("size")
        pairs["shared"] = (together > HOUSEHOLD) & (2 * together > pairs["holders"])
        # An office's buyers each go their own way too, and come back for more.
        habits = pairs.groupby("identifier")[["shared", "decided"]].transform("mean")
        pairs = pairs[pairs["shared"] & (habits["shared"] > 0.5) & (habits["decided"] < 2)]
        return pairs.assign(belief=pairs["kind"].map(personal(uses, pairs)).astype(float))

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        others = (rows["holders"] - 1, "other account")
        return "It shares a rare ", rows["kind"], " identifier with ", others, ", who rate the same workers."

    def summary(self, rows: pd.DataFrame) -> str:
        return f"rate the same workers from {rows['identifier'].nunique()} shared identifiers."


def _of(role: Role, uses: pd.DataFrame) -> pd.DataFrame:
    return uses[uses["role"] == role].rename(columns={"number": role})


def _pairs(scene: Scene, role: Role, uses: pd.DataFrame) -> pd.DataFrame:
    """Every pair of these accounts, once for each of their uses."""
    use, pairs = scene.edges.pairs_of(role, uses[role].to_numpy())
    return pd.DataFrame(pairs._asdict()).join(
        uses[["identifier", "kind", "holders"]].iloc[use].reset_index(drop=True)
    )
