"""The one function that joins the graph, the answers and early warning into verdicts, without Neo4j."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.early_warning import has_turned_without
from trusttrace.analytics.detection.findings import Scene
from trusttrace.analytics.detection.identities import SPAM
from trusttrace.analytics.detection.reasons import (
    add_other_role,
    grounds,
    rule_cleared_by_answers,
    rule_suspects,
)
from trusttrace.analytics.detection.records import rule_requesters, rule_verified
from trusttrace.analytics.detection.rings import find_rings
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.detection.score_model import ScoreModel
from trusttrace.analytics.detection.scoring import Scoring
from trusttrace.analytics.kernels.edges import Edges, LocalEdges, marked
from trusttrace.analytics.network.bipartite import ROLES, opposite
from trusttrace.analytics.trust.fair_rating import HIDDEN
from trusttrace.analytics.trust.records import Arranged
from trusttrace.analytics.trust.trust_score import ScoreCheck
from trusttrace.analytics.trust.wtv import stored_vectors
from trusttrace.jobs.judging.detectors import Detected, detected
from trusttrace.jobs.judging.evidence import Evidence, numbered
from trusttrace.machine import release_memory
from trusttrace.models.detector.model import Model
from trusttrace.models.detector.raters import by_labelled_raters
from trusttrace.options import Role
from trusttrace.options.screening import Detector
from trusttrace.progress import log, step


@dataclass(frozen=True, eq=False)
class Assessment:
    """The model's own verdicts, under any label. Rings are numbered from 0, afresh each time."""

    workers: pd.DataFrame
    requesters: pd.DataFrame
    rings: pd.DataFrame  # see `Rings`
    members: pd.DataFrame  # ring, role, id, part
    anchors: list[str]
    anchors_verified: bool  # whether any of them is
    model: str
    score_check: ScoreCheck | None
    score_model: ScoreModel


def assess(
    evidence: Evidence,
    models: Path | Model | None = None,
    threshold: float = 0.5,
    method: Detector = "clnet",
    edges: Edges | None = None,
) -> Assessment:
    """`models` is a workspace's folder of models, or a model. With `edges`, the network needs no pairs."""
    found, rulings = _unworded(evidence, models, threshold, method, edges or LocalEdges(evidence.network))
    release_memory()
    for role, table in zip(ROLES, (found.workers, found.requesters), strict=True):
        table["reason"] = rulings[role].reasons()  # the largest column, so it waits for the detector's memory
    return found


def _unworded(
    evidence: Evidence, models: Path | Model | None, threshold: float, method: Detector, edges: Edges
) -> tuple[Assessment, dict[Role, Rulings]]:
    labels, verified = numbered(evidence)
    active = verified[edges.sum("requester")[verified] > 0]
    with step("Tracing trust"):  # first, while the detector's memory is still free
        vectors = stored_vectors(edges, active)
    with threadpool_limits(1, "blas"):  # our own threads fill the cores
        found = detected(evidence, edges, models, threshold, method)
    release_memory()
    scene, detection, tallies = found.scene, found.detection, found.scene.platform.tallies
    if len(evidence.verified) and not len(active):
        log.warning("No verified requester has decided any work, so none of them is an anchor.")
    is_verified = marked(verified, len(edges.requesters))

    with step("Scoring"):
        scoring = Scoring(scene, detection, labels, active)
        release_memory()
        credible = scoring.credible
        unvouched = scene.survey.insiders_of(scene.survey.unvouched, own_accounts=True)
        rulings: dict[Role, Rulings] = {
            "worker": scoring.rulings,
            "requester": rule_requesters(tallies["requester"], credible, unvouched),
        }
        for role in ROLES:
            rule_suspects(rulings[role], role, scene, detection)
        if evidence.answer_findings is not None:
            rule_cleared_by_answers(rulings["worker"], edges.workers, evidence.answer_findings)
        chance = _with_labelled_junk(rulings["worker"], found, threshold)
        score, score_model = scoring.trust_scores(chance, evidence.window)
        of_requesters = detection.judged["requester"].chance
        if isinstance(models, Path) and method == "clnet":
            of_requesters = by_labelled_raters(
                rulings["requester"], models, scene, detection, labels["requester"]
            )
        rule_verified(rulings["requester"], tallies["requester"], is_verified)
        if edges.same_ids:
            add_other_role(rulings, edges, evidence.labels)
        release_memory()
        workers = _table(scene, "worker", rulings, chance, score).assign(
            credibility=np.nan,
            inputs=pd.array(found.inputs, "str"),
            **_warnings(edges.workers, evidence.decline, scoring.arranged),
            **scoring.fair_ratings().round({"rating": 2, "fair_rating": 2}),
            **vectors,
            attacked=detection.attacked,
            grounds=grounds("worker", detection),
        )
        of_requesters, credibility = of_requesters * ~is_verified, credible.credibility
        requesters = _table(scene, "requester", rulings, of_requesters, credibility).assign(
            credibility=credibility,
            inputs=None,
            early_warning=False,
            decline_risk=np.nan,
            grounds=grounds("requester", detection),
        )

    with step("Finding rings"):
        rings = find_rings(scene, detection)
        for table, ring in zip((workers, requesters), rings.ring.values(), strict=True):
            table["ring"] = pd.arrays.IntegerArray(ring, ring < 0)
        by_whom = rings.ring["requester"][scoring.arranged.requester]
        arranged = score_model.arranged.assign(ring=pd.arrays.IntegerArray(by_whom, by_whom < 0))
    assessment = Assessment(
        workers,
        requesters,
        rings.table,
        rings.members,
        edges.requesters[scoring.anchors].tolist(),
        len(scoring.verified_anchors) > 0,
        found.model,
        scoring.by_record.check,
        replace(score_model, arranged=arranged),
    )
    return assessment, rulings


def _with_labelled_junk(rulings: Rulings, found: Detected, threshold: float) -> np.ndarray:
    """People also label plain bad work as spam. A model trained on that makes spam of the distrusted, and only them.

    Returns each worker's chance of being spam, with these counted.
    """
    belief = found.scene.beliefs["worker"][:, SPAM] * found.is_taught
    junk = (rulings.verdicts() == "distrusted") & (belief >= threshold)
    rulings.rule_keeping_reason(junk, "spam", "Workers with such records were labelled spam.")
    return np.maximum(found.detection.judged["worker"].chance, belief * junk)


def _warnings(
    ids: pd.Index, decline: pd.DataFrame | None, arranged: Arranged
) -> dict[str, pd.Series | bool | float]:
    """A warning must stand without arranged work, or anyone could send a rival to review."""
    if decline is None:
        return {"early_warning": False, "decline_risk": np.nan}
    marks, decline = decline["early_warning"].reindex(ids, fill_value=False), decline.reindex(ids)
    hidden = pd.DataFrame(arranged._asdict())[(arranged.chance >= HIDDEN) & marks.to_numpy()[arranged.worker]]
    for worker, requesters in hidden.groupby("worker")["requester"]:
        marks.iloc[worker] = has_turned_without(decline["history"].iloc[worker], requesters.to_numpy())
    return {"early_warning": marks, "decline_risk": decline["decline_risk"]}


def _table(
    scene: Scene, role: Role, rulings: dict[Role, Rulings], chance: np.ndarray, score: np.ndarray
) -> pd.DataFrame:
    edges, tally, score = scene.edges, scene.platform.tallies[role], score.round(3)
    columns = {
        "verdict": rulings[role].verdicts(),
        "spam_probability": chance.round(3),
        "trust_score": score,
        "percentile": (100 * pd.Series(score).rank(pct=True)).round().to_numpy(int),
        "approval_rate": ratio(tally.favourable, tally.decided, np.nan),
        "transactions": edges.transactions(role),
        f"{opposite(role)}s": tally.pairs.astype(int),
        "ring": pd.NA,
        "reason": pd.NA,
    }
    return pd.DataFrame(columns, edges.ids(role).rename(role), copy=False)
