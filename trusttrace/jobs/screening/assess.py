"""The one function that joins the graph, the answers and early warning into verdicts, without Neo4j."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.collusion import with_coordination
from trusttrace.analytics.detection.coordination.findings import Coordination, find_coordination
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, UNKNOWN, Labels
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.detection.score_model import ScoreModel
from trusttrace.analytics.detection.scoring import Scoring
from trusttrace.analytics.detection.verdicts import (
    FOR_REVIEW,
    MOSTLY,
    Collusion,
    add_other_role,
    rule_answers,
    rule_coordinated,
    rule_labelled_junk,
    rule_like_labelled,
    rule_requesters,
    rule_verified,
    rule_workers,
)
from trusttrace.analytics.kernels.edges import Edges, LocalEdges, marked
from trusttrace.analytics.network.bipartite import ROLES, Network, opposite
from trusttrace.analytics.network.recency import Window
from trusttrace.analytics.trust.tallies import Tally, tally_both
from trusttrace.analytics.trust.trust_score import ScoreCheck
from trusttrace.analytics.trust.wtv import stored_vectors
from trusttrace.jobs.screening.detectors import rule_as_published, suspect
from trusttrace.jobs.screening.ring_list import list_rings
from trusttrace.models.detector.features import surveyed
from trusttrace.models.detector.model import Model
from trusttrace.models.detector.raters import RaterModel
from trusttrace.options import Role
from trusttrace.options.screening import Detector
from trusttrace.progress import log, step

IDENTITY_OF_LABEL = {"honest": HONEST, "distrusted": HONEST, "grey": GREY, "spam": SPAM}


@dataclass(frozen=True, eq=False)
class Evidence:
    network: Network
    verified: Sequence[str] = ()
    labels: Mapping[Role, pd.Series] = field(default_factory=dict)  # id -> a person's verdict
    identifiers: pd.DataFrame | None = None  # role, id, kind, hash
    answer_findings: pd.DataFrame | None = None  # from `find_answer_spam`
    decline: pd.DataFrame | None = None  # from `early_warning`
    window: Window | None = None  # that the network was summed under


@dataclass(frozen=True, eq=False)
class Assessment:
    """The model's own verdicts, under any label. Rings are numbered from 0, afresh each time."""

    workers: pd.DataFrame
    requesters: pd.DataFrame
    rings: pd.DataFrame  # see `RingList`
    members: pd.DataFrame  # ring, role, id, part
    anchors: list[str]
    anchors_verified: bool  # whether any of them is
    model: str
    score_check: ScoreCheck | None
    score_model: ScoreModel


def numbered(evidence: Evidence) -> tuple[Labels, np.ndarray]:
    """Every node's label as an identity or UNKNOWN, and the numbers of the verified requesters."""
    network, labels = evidence.network, {}
    for role, ids in zip(ROLES, (network.workers, network.requesters), strict=True):
        given = evidence.labels.get(role, pd.Series()).map(IDENTITY_OF_LABEL).astype(float)
        labels[role] = given.reindex(ids).fillna(UNKNOWN).to_numpy(int, copy=True)
    verified = np.flatnonzero(network.requesters.isin(evidence.verified) & (labels["requester"] <= HONEST))
    labels["requester"][verified] = HONEST
    return labels, verified


def assess(
    evidence: Evidence,
    models: Path | Model | None = None,
    threshold: float = 0.5,
    method: Detector = "clnet",
    edges: Edges | None = None,
) -> Assessment:
    """`models` is a workspace's folder of models, or a model. With `edges`, the network needs no pairs."""
    edges = edges or LocalEdges(evidence.network)
    tallies = tally_both(edges)
    labels, verified = numbered(evidence)
    active = verified[tallies["requester"].pairs[verified] > 0]
    if len(evidence.verified) and not len(active):
        log.warning("No verified requester has decided any work, so none of them is an anchor.")
    with ThreadPoolExecutor(1) as pool:
        search: Callable[[], Coordination] = partial(find_coordination, edges, evidence.identifiers)
        if method == "clnet" and isinstance(edges, LocalEdges):
            search = pool.submit(search).result  # finding groups keeps only one core busy
        with step("Finding closed groups"):
            survey = surveyed(edges, tallies, labels)
        with step("Looking for coordination"):
            found = search() if method == "clnet" else None
    name, inputs, collusion = suspect(edges, survey, labels, active, models, threshold, method)
    if found is not None:
        collusion = with_coordination(collusion, survey.platform, found, labels, threshold)

    with step("Scoring"):
        scoring = Scoring(edges, survey.platform, collusion, labels, active)
        credible, is_verified = scoring.credible, marked(verified, len(edges.requesters))
        rulings: dict[Role, Rulings] = {
            "worker": rule_workers(tallies["worker"], scoring.record, collusion),
            "requester": rule_requesters(tallies["requester"], credible, collusion),
        }
        if found is None:
            rule_as_published(rulings["worker"], collusion, method)
        else:
            rule_coordinated(rulings["worker"], "worker", found, collusion.coordinated["worker"])
            rule_coordinated(rulings["requester"], "requester", found, collusion.coordinated["requester"])
            if isinstance(models, Path) and (raters := RaterModel.load(models)):
                collusion = _by_labelled_raters(
                    rulings["requester"], collusion, raters.judge(edges, found, labels["requester"])
                )
        rule_verified(rulings["requester"], tallies["requester"], is_verified)
        chance = rule_labelled_junk(rulings["worker"], collusion, threshold)
        chance = rule_answers(rulings["worker"], chance, edges.workers, evidence.answer_findings)
        if edges.same_ids:
            add_other_role(rulings, edges, evidence.labels)
        score, score_model = scoring.trust_scores(chance, evidence.window)
        workers = _table(edges, "worker", tallies["worker"], rulings["worker"], chance, score).assign(
            credibility=np.nan, inputs=pd.array(inputs, "str"), **_warnings(edges.workers, evidence.decline)
        )
        chance = collusion.requester_chance * ~is_verified
        requesters = _table(
            edges, "requester", tallies["requester"], rulings["requester"], chance, credible.credibility
        ).assign(credibility=credible.credibility, inputs=None, early_warning=False, decline_risk=np.nan)

    with step("Tracing trust"):
        workers = workers.join(stored_vectors(edges, active))
    with step("Finding rings"):
        rings = list_rings(edges, collusion, found, evidence.identifiers, evidence.answer_findings)
        workers["ring"], requesters["ring"] = rings.ring["worker"], rings.ring["requester"]
    anchor_ids = edges.requesters[scoring.anchors].tolist()
    return Assessment(
        workers,
        requesters,
        rings.table,
        rings.members,
        anchor_ids,
        len(scoring.verified_anchors) > 0,
        name,
        scoring.by_record.check,
        score_model,
    )


def _by_labelled_raters(rulings: Rulings, collusion: Collusion, likeness: np.ndarray) -> Collusion:
    """Where no evidence makes a requester spam, the model of raters gives its chance."""
    rule_like_labelled(rulings, likeness)
    chance = collusion.requester_chance
    return collusion._replace(requester_chance=np.where(chance >= MOSTLY, chance, FOR_REVIEW * likeness))


def _warnings(ids: pd.Index, decline: pd.DataFrame | None) -> dict[str, pd.Series | bool | float]:
    if decline is None:
        return {"early_warning": False, "decline_risk": np.nan}
    marks = decline["early_warning"].reindex(ids, fill_value=False)
    return {"early_warning": marks, "decline_risk": decline["decline_risk"].reindex(ids)}


def _table(
    edges: Edges, role: Role, tally: Tally, rulings: Rulings, chance: np.ndarray, score: np.ndarray
) -> pd.DataFrame:
    score = score.round(3)
    columns = {
        "verdict": rulings.verdicts(),
        "spam_probability": chance.round(3),
        "trust_score": score,
        "percentile": (100 * pd.Series(score).rank(pct=True)).round().to_numpy(int),
        "approval_rate": ratio(tally.favourable, tally.decided, np.nan),
        "transactions": edges.transactions(role),
        f"{opposite(role)}s": tally.pairs.astype(int),
        "ring": pd.NA,
        "reason": rulings.reasons(),
    }
    return pd.DataFrame(columns, edges.ids(role).rename(role))
