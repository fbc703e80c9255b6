"""The one function that joins the graph, the answers and early warning into verdicts, without Neo4j."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.collusion import by_beliefs, by_evidence, with_coordination
from trusttrace.analytics.detection.coordination.findings import find_coordination
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, UNKNOWN, Labels
from trusttrace.analytics.detection.rings import Suspects
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.detection.survey import Survey
from trusttrace.analytics.detection.verdicts import (
    FOR_REVIEW,
    MOSTLY,
    Collusion,
    rule_coordinated,
    rule_labelled_junk,
    rule_like_labelled,
    rule_requesters,
    rule_verified,
    rule_workers,
)
from trusttrace.analytics.kernels.edges import Edges, LocalEdges, marked
from trusttrace.analytics.network.bipartite import ROLES, Network, opposite
from trusttrace.analytics.trust.anchors import best
from trusttrace.analytics.trust.credibility import credibility
from trusttrace.analytics.trust.records import Records, Voters
from trusttrace.analytics.trust.tallies import Tally, tally_both
from trusttrace.analytics.trust.trust_score import ScoreCheck, Scores, trust_scores
from trusttrace.analytics.trust.wtv import stored_vectors
from trusttrace.jobs.screening.ring_list import list_rings
from trusttrace.models.detector import suspicion as methods
from trusttrace.models.detector.features import features_of, surveyed
from trusttrace.models.detector.model import Model
from trusttrace.models.detector.raters import RaterModel
from trusttrace.models.training.choice import current_model
from trusttrace.models.wtm.classifier import load_classifier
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
    with step("Finding closed groups"):
        survey = surveyed(edges, tallies, labels)
    name, inputs, collusion = _suspect(edges, survey, labels, active, models, threshold, method)
    found = None
    if method == "clnet":
        with step("Looking for coordination"):
            found = find_coordination(edges, evidence.identifiers)
            collusion = with_coordination(collusion, survey.platform, found, labels, threshold)

    with step("Scoring"):
        platform, innocent = survey.platform, _innocent(edges, collusion.known)
        anchors = pd.unique(np.append(active[innocent[active]], best(platform.fitness * innocent)))
        credible = credibility(
            edges, tallies, anchors, active[innocent[active]], innocent, labels["worker"] == SPAM
        )
        voters = Voters(innocent, collusion.unvouched_insiders, platform.passing, credible.credibility)
        cleared = labels["worker"] == HONEST
        records = Records(
            edges, tallies, voters, collusion.unvouched_workers & ~cleared, platform.passing_odds
        )
        scores = trust_scores(records, record := records.of())

        is_verified = marked(verified, len(innocent))
        rulings: dict[Role, Rulings] = {
            "worker": rule_workers(tallies["worker"], record, collusion),
            "requester": rule_requesters(tallies["requester"], credible, collusion),
        }
        if found is None:
            _rule_as_published(rulings["worker"], collusion, method)
        else:
            rule_coordinated(rulings["worker"], "worker", found, collusion.coordinated["worker"])
            rule_coordinated(rulings["requester"], "requester", found, collusion.coordinated["requester"])
            if isinstance(models, Path) and (raters := RaterModel.load(models)):
                collusion = _by_labelled_raters(
                    rulings["requester"], collusion, raters.judge(edges, found, labels["requester"])
                )
        rule_verified(rulings["requester"], tallies["requester"], is_verified)
        chance = rule_labelled_junk(rulings["worker"], collusion, threshold)
        chance = _add_answers(rulings["worker"], chance, edges.workers, evidence.answer_findings)
        if edges.same_ids:
            _add_other_role(rulings, edges, evidence.labels)
        score = _bounded(scores, records.usual, collusion, chance, cleared)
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
    anchor_ids = edges.requesters[anchors].tolist()
    return Assessment(
        workers,
        requesters,
        rings.table,
        rings.members,
        anchor_ids,
        bool(innocent[active].any()),
        name,
        scores.check,
    )


def _suspect(
    edges: Edges,
    survey: Survey,
    labels: Labels,
    verified: np.ndarray,
    models: Path | Model | None,
    threshold: float,
    method: Detector,
) -> tuple[str, np.ndarray, Collusion]:
    """The model's name, the inputs that moved it most for each worker, and who colludes."""
    tallies, found = survey.platform.tallies, methods.none(edges)
    if not methods.can_tell(tallies):
        return method, found.inputs, by_beliefs(survey, found.beliefs, labels, threshold)
    if method == "wtm":
        classifier = load_classifier(models if isinstance(models, Path) else None)
        with step("Tracing trust"):
            found.beliefs["worker"] = classifier.beliefs(edges)
        return classifier.name, found.inputs, by_beliefs(survey, found.beliefs, labels, threshold)
    if method == "crowddefense":
        found = methods.by_crowddefense(
            edges, tallies, verified if len(verified) else best(survey.platform.fitness)
        )
        return method, found.inputs, by_beliefs(survey, found.beliefs, labels, threshold)
    with step("Tracing trust"):
        features = features_of(edges, survey)
    model = models if isinstance(models, Model) else current_model(models, features, labels)
    with step("Judging"):
        found = methods.by_model(model, features, labels)
        collusion = by_evidence(survey, found.beliefs, labels, threshold)
    if len(model.taught):
        collusion = collusion._replace(like_labelled=found.beliefs["worker"][:, SPAM])
    return model.name, found.inputs, collusion


def _innocent(edges: Edges, suspects: Suspects) -> np.ndarray:
    """The requesters who are no accomplices. Spam in either role is never credible."""
    guilty = suspects.shills | suspects.bribed
    if edges.same_ids:
        guilty |= edges.requesters.isin(edges.workers[suspects.spam])
    return ~guilty


def _bounded(
    scores: Scores, usual: float, collusion: Collusion, chance: np.ndarray, cleared: np.ndarray
) -> np.ndarray:
    """The scores, less what is known beyond each worker's own record. `chance` is that of being spam."""
    group, newcomer = collusion.group, min(scores.newcomer, usual)
    # In a group that nobody vouches for, a worker fares as outsiders treat the group, and at best as a newcomer.
    of_group = (group["votes"] * (1 - group["rejected"]) + newcomer) / (group["votes"] + 1)
    bounded = np.minimum(
        scores.score, np.where(collusion.unvouched_workers, of_group.round(2).clip(upper=newcomer), 1)
    )
    otherwise_spam = (chance >= MOSTLY) & (
        chance > group["chance"].to_numpy()
    )  # by its answers, or a published method
    return np.where(cleared, scores.score, bounded * (1 - chance * otherwise_spam))


def _by_labelled_raters(rulings: Rulings, collusion: Collusion, likeness: np.ndarray) -> Collusion:
    """Where no evidence makes a requester spam, the model of raters gives its chance."""
    rule_like_labelled(rulings, likeness)
    chance = collusion.requester_chance
    return collusion._replace(requester_chance=np.where(chance >= MOSTLY, chance, FOR_REVIEW * likeness))


def _rule_as_published(rulings: Rulings, collusion: Collusion, method: Detector) -> None:
    if method == "crowddefense":
        refusal = "Not admitted by CrowdDefense: one of its three trust values is below the mean."
        rulings.rule(collusion.suspects.spam, "spam", refusal)
        return
    for verdict, where in (("grey", collusion.suspects.grey), ("spam", collusion.suspects.spam)):
        likeness = (
            f"CLnet-6, trained on people's labels, finds its trust matrix like those of {verdict} workers: "
        )
        rulings.rule(where, verdict, likeness, "its chance of spam is ", 100 * collusion.worker_chance, "%.")


def _add_other_role(rulings: dict[Role, Rulings], edges: Edges, labels: Mapping[Role, pd.Series]) -> None:
    """One person is both worker and requester, so each role's reason says what counts against the other."""
    verdicts = {role: pd.Series(rulings[role].verdicts(), edges.ids(role)) for role in ROLES}
    for role in ROLES:
        side = opposite(role)
        verdicts[side].update(labels.get(side, pd.Series(dtype="str")))
        for verdict in ("spam", "grey", "distrusted"):
            theirs = verdicts[side].index[verdicts[side] == verdict]
            rulings[role].add(edges.ids(role).isin(theirs), f"As a {side} it is {verdict}.")


def _add_answers(
    rulings: Rulings, chance: np.ndarray, ids: pd.Index, findings: pd.DataFrame | None
) -> np.ndarray:
    """Rule on the workers' answers too, and return each one's chance of being spam by either account."""
    if findings is None or findings.empty:
        return chance
    found = findings.reindex(ids)
    reason = found["reason"].fillna("").to_numpy(object)
    judged, spam = (found[name].eq(True).to_numpy(bool, na_value=False) for name in ("judged", "spam"))
    verdicts = rulings.verdicts()
    unknown = (verdicts == "unknown") & (reason != "")
    rulings.rule(unknown & ~judged, "unknown", reason)
    rulings.rule(unknown & judged, "honest", reason)
    rulings.rule(spam & (verdicts != "spam"), "spam", reason)
    return np.fmax(chance, found["probability"].to_numpy(float, na_value=np.nan))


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
