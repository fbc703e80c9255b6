"""Credibility and trust scores, once it is known which pairs were arranged."""

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.detect import Detection
from trusttrace.analytics.detection.finders.closed_groups import ClosedGroups
from trusttrace.analytics.detection.findings import Scene
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, Labels
from trusttrace.analytics.detection.policy import LIKELY
from trusttrace.analytics.detection.records import rule_workers
from trusttrace.analytics.detection.score_model import ORDINARY_WORKER, ScoreModel, held_down, score_counts
from trusttrace.analytics.kernels.decisions import pair_code
from trusttrace.analytics.kernels.edges import marked
from trusttrace.analytics.network.recency import Window
from trusttrace.analytics.trust.anchors import best
from trusttrace.analytics.trust.credibility import credibility
from trusttrace.analytics.trust.fair_rating import fair_ratings
from trusttrace.analytics.trust.records import Arranged, Records, Voters
from trusttrace.analytics.trust.trust_score import trust_scores


class Scoring:
    def __init__(self, scene: Scene, detection: Detection, labels: Labels, verified: np.ndarray) -> None:
        """`verified` numbers the verified requesters who have decided any work."""
        edges, platform, (workers, requesters) = scene.edges, scene.platform, detection.known.values()
        # Spam in either role has no vote. A grey requester keeps its independent votes, but no credibility.
        has_vote = ~requesters.spam & (labels["requester"] != GREY)
        if edges.same_ids:
            has_vote &= ~edges.requesters.isin(edges.workers[workers.spam])
        innocent = has_vote & ~requesters.grey
        self.verified_anchors = verified[innocent[verified]]
        self.anchors = pd.unique(np.append(self.verified_anchors, best(platform.fitness * innocent)))
        self.credible = credibility(
            edges, platform.tallies, self.anchors, self.verified_anchors, innocent, labels["worker"] == SPAM
        )
        groups = [each.rows for each in detection.weighed if isinstance(each.findings, ClosedGroups)]
        self._group = group = pd.concat(
            [pd.DataFrame(columns=["account", "group", "votes", "rejected", "guilt"], dtype=int), *groups]
        )
        group = group[workers.doubted[group["account"]]]
        self._unvouched = marked(group["account"], len(edges.workers))
        insiders = scene.survey.insiders_of(marked(group["group"], len(scene.survey.groups)))
        self._voters = Voters(has_vote, insiders, platform.passing, self.credible.credibility)
        pairs, chance = detection.arranged
        self.arranged = Arranged(pairs.requester, pairs.worker, _stepped(chance))
        records = Records(
            edges, platform.tallies, self._voters, self._unvouched, platform.passing_odds, self.arranged
        )
        record, self._norms = records.of(), records.norms
        self.by_record = trust_scores(records, record)
        self.rulings = rule_workers(platform.tallies["worker"], record)
        self._scene, self._cleared = scene, labels["worker"] == HONEST

    def trust_scores(self, chance: np.ndarray, window: Window | None) -> tuple[np.ndarray, ScoreModel]:
        """The scores, and what it takes to work them out again. `chance` is that of being spam."""
        edges, habits = self._scene.edges, self._scene.platform.tallies["requester"]
        most, kept = self._limits(chance)
        score = held_down(self.by_record.score, most, kept)
        workers = pd.DataFrame({"unvouched": self._unvouched, "most": most, "kept": kept}, edges.workers)
        ring_score = ratio(edges.sum("requester", "trusted", most * kept), habits.trusted, 1.0)
        requesters = pd.DataFrame(self._voters._asdict(), edges.requesters).assign(
            votes=habits.votes, pairs=habits.pairs, ring_score=np.where(self._voters.innocent, 1, ring_score)
        )
        requester, worker, arranged = self.arranged
        ends = {"requester": edges.requesters[requester], "worker": edges.workers[worker]}
        return score, ScoreModel(
            self._norms,
            self.by_record.coefficients,
            window,
            requesters.drop(columns="passing"),
            workers[(workers != pd.Series(ORDINARY_WORKER)).any(axis="columns").to_numpy()],
            pd.DataFrame(ends).assign(arranged=arranged),
            score_counts(score),
        )

    def fair_ratings(self) -> pd.DataFrame:
        """Only the pairs of workers with arranged ones are fetched, as the others' two ratings are one."""
        edges = self._scene.edges
        has_stars = bool(edges.sum("requester", "rated").any())
        total, count = (
            edges.sum("worker", name)
            for name in (("rating", "rated") if has_stars else ("approved", "decided"))
        )
        rating = ratio(total, count, np.nan)
        table = pd.DataFrame({"rating": rating, "fair_rating": rating, "arranged": 0}, edges.workers)
        if (touched := marked(self.arranged.worker, len(rating))).any():
            near, (*ends, chance) = edges.around(touched), self.arranged
            chances = pd.Series(chance, pair_code(*ends)).reindex(
                pair_code(near.requester, near.worker), fill_value=0
            )
            fair = fair_ratings(near, chances.to_numpy(), has_stars)
            return table.assign(
                **{name: np.where(touched, fair[name], table[name]) for name in map(str, table)}
            )
        return table

    def _limits(self, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What is known beyond each worker's own record: the most that it can score, and the share that it keeps."""
        group = self._group.set_index("account")[["votes", "rejected", "guilt"]].reindex(
            range(len(chance)), fill_value=0
        )
        newcomer = min(self.by_record.newcomer, self._norms.usual)
        # In a group that nobody vouches for, a worker fares as outsiders treat the group, and at best as a newcomer.
        of_group = (group["votes"] * (1 - group["rejected"]) + newcomer) / (group["votes"] + 1)
        most = np.where(self._unvouched, of_group.round(2).clip(upper=newcomer), 1)
        spam_on_other_grounds = (chance >= LIKELY) & (group["guilt"].to_numpy() < LIKELY)
        return most, 1 - chance * (spam_on_other_grounds & ~self._cleared)


def _stepped(chance: np.ndarray) -> np.ndarray:
    """Coarse steps keep most chances the same from one night to the next. None crosses LIKELY by them."""
    steps = np.rint(20 * chance.astype(float)) / 20
    return np.where(chance < LIKELY, np.minimum(steps, LIKELY - 0.05), steps)
