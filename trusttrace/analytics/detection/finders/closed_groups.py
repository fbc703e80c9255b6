"""Workers whose record a closed group made, and what outsiders make of that group and of the worker's own circle.

A ring and a private team have the same shape, so shape and CLnet-6's belief only say how much evidence it takes.
A coarse group can also sweep in real workers, and a ring can approve one unasked. So a worker has a finding at
every scale, and each also measures its own ties.
"""

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.findings import Findings, Support, log_odds
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM
from trusttrace.analytics.detection.outsiders import RING_REJECTED, observed_shift
from trusttrace.analytics.detection.rulings import Part, only
from trusttrace.analytics.detection.survey import CLOSED
from trusttrace.analytics.kernels.decisions import Decisions

STRONG, MILD_SHIFT, UNLIKE_THE_RING = np.log(10), np.log(2), -1.5
"""The evidence that shows a ring; the shift of a mild rejection; and the own evidence that exempts a member."""
FEW = 4
"""So many approvals, from passers-by and one of a group's requesters, are no record to be condemned for."""


class ClosedGroups(Findings):
    kind, role = "approval", "worker"
    raising = (
        *("strength", "supports", "rejecters_log", "rejected", "kin_rings", "closedness", "approval"),
        *("judged", "share", "share_gap", "own", "near", "near_rejecters_log", "belief", "group_belief"),
    )
    lowering = ("own_approvers_log", "strangers", "earlier_log", "grey_belief", "fringe", "objections")
    context = (
        *("workers_log", "usual", "ring_approved", "own_rejected", "size_log"),
        *("fellows_approved", "fellows_strangers", "fellows_earlier"),
    )

    def find(self) -> pd.DataFrame:
        survey, beliefs, tally = self.scene.survey, self.scene.beliefs, self.scene.platform.tallies["worker"]
        rows = survey.findings().rename(columns={"worker": "account"})
        own = rows["account"].to_numpy()

        def of_group(values: np.ndarray | pd.Series) -> pd.Series:
            return (
                pd.Series(values, dtype=float).mask(rows["fringe"]).groupby(rows["group"]).transform("mean")
            )

        # Its approvers whom CLnet-6 takes for honest.
        strangers = self.scene.edges.sum("worker", "trusted", beliefs["requester"][:, HONEST].astype(float))
        counts = rows[["rejecters", "near_rejecters", "own_approvers", "earlier", "workers"]]
        return rows.join(np.log1p(counts).add_suffix("_log")).assign(
            strength=np.arcsinh(rows["evidence"]),
            own=np.arcsinh(rows["own_evidence"]),
            near=np.arcsinh(rows["near_evidence"]),
            judged=of_group(rows["own_rejecters"] > 0),
            has_record=(rows["links"] > 1) | (rows["inside"] * tally.decided[own] > FEW + 0.5),
            supports=_support,
            unjudged=survey.unvouched[rows["group"]] & ~rows["fringe"] & (rows["own_approvers"] < 3),
            objections=np.sqrt(rows["inside_rejected"] / (rows["usual"] + 0.02)),
            share_gap=rows["share"] - rows["share"].groupby(rows["group"]).transform("quantile", 0.75),
            own_rejected=1 - tally.favourable[own] / tally.decided[own],
            size_log=np.log(tally.pairs[own]),
            strangers=np.log1p(strangers[own]),
            fellows_strangers=of_group(np.log1p(strangers[own])),
            fellows_approved=of_group(rows["own_approvers"] > 0),
            fellows_earlier=of_group(rows["earlier"] > 0),
            belief=log_odds(beliefs["worker"][own, SPAM]),
            grey_belief=log_odds(beliefs["worker"][own, GREY]),
            group_belief=log_odds(of_group(beliefs["worker"][own, SPAM])),
        )

    def concerns(self, row: np.ndarray, pairs: Decisions) -> np.ndarray:
        return self.scene.survey.is_insider(pairs.requester, self.rows["group"].to_numpy()[row])

    def circles(self, rows: pd.DataFrame) -> np.ndarray:
        return rows["group"].to_numpy()

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        judged = rows["outsiders"] > 0
        return (
            "A closed group of ", (rows["workers"], "worker"), " and ", (rows["insiders"], "requester"),
            " made ", 100 * rows["inside"], "% of its record",
            only(~judged, ", and no outsider has judged that group."),
            only(
                judged, ". Outsiders (", rows["outsiders"], ") reject ", 100 * rows["rejected"],
                "% of that group's work, against ", 100 * rows["usual"], "% of other work.",
            ),
            only(
                rows["kin_rings"] >= 0.5, " They have judged ", rows["kin"], " groups of its shape, and about ",
                100 * rows["kin_rings"], "% of those are rings.",
            ),
        )  # fmt: skip

    def summary(self, rows: pd.DataFrame) -> str:
        rejected, usual = rows[["rejected", "usual"]].median()
        return (
            "got most of their approvals inside a closed group. Counted by requester and not by transaction, "
            f"outsiders reject {rejected:.0%} of that group's work, against {usual:.0%} of other work."
        )


def _support(rows: pd.DataFrame) -> np.ndarray:
    # Where most groups of its shape are rings, one rejecter will do.
    like_rings = rows["kin_rings"] >= 0.5
    rejected = (rows["rejecters"] >= np.where(like_rings, 1, 2)) & (rows["rejected"] >= RING_REJECTED)
    # A few rejected members speak for their own circles, and not for a large group.
    rejected &= (rows["judged"] >= 0.1) | (rows["near_rejecters"] >= 3)
    is_ring = rejected & (rows["evidence"] > np.where(like_rings, 0, STRONG))
    is_like_it = (
        rows["own_evidence"].where(is_ring).groupby(rows["account"]).transform("min") > UNLIKE_THE_RING
    )
    # Any community has some harsh members, who are its outsiders. So mild rejection must be widely spread.
    mildly = rejected & (rows["closedness"] >= CLOSED) & (rows["judged"] >= 0.25)
    mildly &= observed_shift(rows["rejected"], rows["usual"]) > MILD_SHIFT
    # A record is bought in order to be used. One that no outsider has met since may be a rival's gift.
    is_unused = (rows["earlier"] >= 2) & (rows["earlier"] == rows["own_approvers"] + rows["own_rejecters"])
    is_tied = is_ring & is_like_it & rows["has_record"] & ~is_unused
    most = np.where(is_tied, Support.SPAM, Support.GREY * (is_ring | mildly))
    return most * (rows["circle"] > 0).to_numpy()  # one whose own circle fares well was only swept in
