"""Requesters who favour a ring's workers: its own accounts, and real requesters who were bribed.

A large requester approves its share of any ring by mistake, so favours count only beyond what its size explains.
"""

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.findings import Findings, Scene, Support, log_odds, rows_where
from trusttrace.analytics.detection.groups import BY_CHANCE, LIFT
from trusttrace.analytics.detection.identities import GREY, SPAM
from trusttrace.analytics.detection.platform import approves
from trusttrace.analytics.detection.policy import DOUBT, LIKELY
from trusttrace.analytics.detection.rulings import Part
from trusttrace.analytics.kernels.decisions import Decisions


class Accomplices(Findings):
    kind, role = "approval", "requester"
    raising = ("strength", "favours_log", "devotion", "their_guilt", "belief", "grey_belief")
    lowering, context = ("objections",), ("size_log", "passing")

    def __init__(self, scene: Scene, guilt: np.ndarray) -> None:
        """`guilt` is each worker's chance of being a ring's."""
        self._guilt = guilt * (guilt >= DOUBT)
        super().__init__(scene)

    def find(self) -> pd.DataFrame:
        platform, guilt, beliefs = self.scene.platform, self._guilt, self.scene.beliefs["requester"]
        edges, tally = self.scene.edges, platform.tallies["requester"]
        favours, suspects, spam = (
            edges.sum("requester", approves, each.astype(float))
            for each in (guilt, guilt > 0, guilt >= LIKELY)
        )
        met = edges.sum("requester", None, guilt)
        devotion = ratio(edges.sum("requester", "favourable", guilt), tally.decided)
        # By the suspects' share of the open market. The first favour only made it a candidate, and is left out.
        is_open, several = 2 * met < tally.pairs, suspects > 1
        expected = (tally.pairs - 1) * met[is_open].sum() / max(tally.pairs[is_open].sum(), 1)
        by_chance = np.ones(len(met))
        by_chance[several] = pdtrc(suspects[several] - 2, expected[several]).clip(1e-12)
        is_tied = (devotion >= 0.25) | (by_chance < BY_CHANCE) & (suspects > LIFT * expected)
        return rows_where(
            is_tied,
            strength=np.log1p(-np.log(by_chance)),
            supports=np.where(spam > 0, Support.SPAM, Support.GREY),
            favours_log=np.log1p(favours),
            devotion=devotion,
            their_guilt=ratio(favours, suspects),
            objections=1 - ratio(favours, met),
            size_log=np.log(np.maximum(tally.pairs, 1)),
            passing=platform.usual_passing,
            belief=log_odds(beliefs[:, SPAM]),
            grey_belief=log_odds(beliefs[:, GREY]),
            suspects=suspects,
            approved=platform.approved,
        )

    def concerns(self, row: np.ndarray, pairs: Decisions) -> np.ndarray:
        return (self._guilt[pairs.worker] > 0) & (pairs.favourable > 0)

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        return (
            "Workers suspected of being a ring's are ", rows["suspects"], " of the ", (rows["approved"], "worker"),
            " that it approves.",
        )  # fmt: skip
