"""Credibility and trust scores, once it is known who colludes."""

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import Platform
from trusttrace.analytics.detection.identities import HONEST, SPAM, Labels
from trusttrace.analytics.detection.rings import Suspects
from trusttrace.analytics.detection.score_model import ORDINARY_WORKER, ScoreModel, held_down, score_counts
from trusttrace.analytics.detection.verdicts import (
    MOSTLY,
    Collusion,
)
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.recency import Window
from trusttrace.analytics.trust.anchors import best
from trusttrace.analytics.trust.credibility import credibility
from trusttrace.analytics.trust.records import Records, Voters
from trusttrace.analytics.trust.trust_score import trust_scores


class Scoring:
    def __init__(
        self, edges: Edges, platform: Platform, collusion: Collusion, labels: Labels, verified: np.ndarray
    ) -> None:
        """`verified` numbers the verified requesters who have decided any work."""
        innocent, tallies = _innocent(edges, collusion.known), platform.tallies
        self.verified_anchors = verified[innocent[verified]]
        self.anchors = pd.unique(np.append(self.verified_anchors, best(platform.fitness * innocent)))
        self.credible = credibility(
            edges, tallies, self.anchors, self.verified_anchors, innocent, labels["worker"] == SPAM
        )
        self._collusion, self._cleared = collusion, labels["worker"] == HONEST
        voters = Voters(innocent, collusion.unvouched_insiders, platform.passing, self.credible.credibility)
        unvouched = collusion.unvouched_workers & ~self._cleared
        records = Records(edges, tallies, voters, unvouched, platform.passing_odds)
        self.record = records.of()
        self.by_record = trust_scores(records, self.record)
        self._newcomer = min(self.by_record.newcomer, records.norms.usual)
        self._edges, self._norms, self._voters = edges, records.norms, voters
        self._unvouched, self._habits = unvouched, tallies["requester"]

    def trust_scores(self, chance: np.ndarray, window: Window | None) -> tuple[np.ndarray, ScoreModel]:
        """The scores, and what it takes to work them out again. `chance` is that of being spam."""
        edges, habits, (most, kept) = self._edges, self._habits, self._limits(chance)
        score = held_down(self.by_record.score, most, kept)
        workers = pd.DataFrame({"unvouched": self._unvouched, "most": most, "kept": kept}, edges.workers)
        ring_score = ratio(edges.sum("requester", "trusted", most * kept), habits.trusted, 1.0)
        requesters = pd.DataFrame(self._voters._asdict(), edges.requesters).assign(
            votes=habits.votes, pairs=habits.pairs, ring_score=np.where(self._voters.innocent, 1, ring_score)
        )
        return score, ScoreModel(
            self._norms,
            self.by_record.coefficients,
            window,
            requesters.drop(columns="passing"),
            workers[(workers != pd.Series(ORDINARY_WORKER)).any(axis="columns")],
            score_counts(score),
        )

    def _limits(self, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What is known beyond each worker's own record: the most that it can score, and the share that it keeps."""
        group = self._collusion.group
        # In a group that nobody vouches for, a worker fares as outsiders treat the group, and at best as a newcomer.
        of_group = (group["votes"] * (1 - group["rejected"]) + self._newcomer) / (group["votes"] + 1)
        most = np.where(self._unvouched, of_group.round(2).clip(upper=self._newcomer), 1)
        spam_on_other_grounds = (chance >= MOSTLY) & (chance > group["chance"].to_numpy())
        return most, 1 - chance * (spam_on_other_grounds & ~self._cleared)


def _innocent(edges: Edges, suspects: Suspects) -> np.ndarray:
    """The requesters who are no accomplices. Spam in either role is never credible."""
    guilty = suspects.shills | suspects.bribed
    if edges.same_ids:
        guilty |= edges.requesters.isin(edges.workers[suspects.spam])
    return ~guilty
