"""The one function that joins the graph, the answers and early warning into verdicts, without Neo4j."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.rings import Rings, Suspects, find_rings
from trusttrace.analytics.detection.verdicts import Collusion, Rulings, rule_requesters, rule_workers
from trusttrace.analytics.kernels.edges import Edges, LocalEdges, marked
from trusttrace.analytics.network.bipartite import ROLES, Network, opposite
from trusttrace.analytics.trust.anchors import best, standing
from trusttrace.analytics.trust.tallies import Tallies, Tally, tally_both
from trusttrace.analytics.trust.trust_score import credibility, trust_scores
from trusttrace.errors import InputError
from trusttrace.models.detector import suspicion as methods
from trusttrace.models.detector.features import model_inputs
from trusttrace.models.detector.model import Labels, Model
from trusttrace.models.detector.passes import GREY, HONEST, SPAM, UNKNOWN, Beliefs, with_labels
from trusttrace.models.detector.safeguards import UNPROVEN
from trusttrace.models.training.choice import current_model
from trusttrace.options import Role
from trusttrace.progress import log, step

METHODS = ("clnet", "crowddefense")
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
    rings: pd.DataFrame  # by ring: kind, workers, shills, bribed, approvals, pay
    members: pd.DataFrame  # ring, role, id, part
    anchors: list[str]
    anchors_verified: bool
    model: str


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
    method: str = "clnet",
    edges: Edges | None = None,
) -> Assessment:
    """`models` is a workspace's folder of models, or a model. With `edges`, the network needs no pairs."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use {' or '.join(METHODS)}.")
    edges = edges or LocalEdges(evidence.network)
    tallies = tally_both(edges)
    labels, verified = numbered(evidence)
    active = verified[tallies["requester"].pairs[verified] > 0]
    if len(evidence.verified) and not len(active):
        log.warning("No verified requester has decided any work, so anchors are chosen instead.")
    name, found, fitness = method, methods.none(edges), None
    if method == "clnet" and methods.can_tell(tallies):
        with step("Tracing trust"):
            inputs = model_inputs(edges, tallies, active)
        model = models if isinstance(models, Model) else current_model(models, inputs, labels)
        with step("Judging"):
            name, found, fitness = model.name, methods.by_model(model, inputs, labels), inputs.standing
        del inputs

    with step("Scoring"):
        told = {role: with_labels(found.beliefs[role], labels[role]) for role in ROLES}
        innocence = _innocence(edges, told, threshold)
        anchors = active[innocence[active] > 0]
        if not (trusted_list := len(anchors) > 0):
            fitness = standing(edges, tallies["requester"]) if fitness is None else fitness
            anchors = best(fitness * (innocence > 0.5))
        credible = credibility(edges, tallies, anchors, trusted_list, innocence, labels["worker"] == SPAM)
        scores = trust_scores(edges, tallies, credible.credibility)
        if method == "crowddefense" and methods.can_tell(tallies):
            found = methods.by_crowddefense(edges, tallies, anchors)

        collusion = {role: _collusion(edges, role, found.beliefs, told, threshold) for role in ROLES}
        rulings = rule_workers(tallies["worker"], scores, collusion["worker"], _leaning(edges, tallies))
        if method == "crowddefense":
            refusal = "Not admitted by CrowdDefense: a trust value is below the mean, with "
            rulings.rule(
                collusion["worker"].spam, "spam", refusal, (tallies["worker"].pairs, "requester"), "."
            )
        chance = _add_answers(
            rulings, found.beliefs["worker"][:, SPAM], edges.workers, evidence.answer_findings
        )
        # Doubt that a ring can cast on anyone costs no score.
        guilt = np.where(labels["worker"] == UNKNOWN, chance, labels["worker"] == SPAM)
        score = scores.score * np.minimum((1 - guilt) / (1 - UNPROVEN), 1)
        workers = _table(edges, "worker", tallies["worker"], rulings, chance, score).assign(
            credibility=np.nan,
            inputs=pd.array(found.inputs, "str"),
            **_warnings(edges.workers, evidence.decline),
        )
        is_verified = marked(verified, len(innocence))
        rulings = rule_requesters(tallies["requester"], credible, collusion["requester"], is_verified)
        chance = found.beliefs["requester"][:, SPAM] * ~is_verified
        requesters = _table(
            edges, "requester", tallies["requester"], rulings, chance, credible.credibility
        ).assign(credibility=credible.credibility, inputs=None, early_warning=False, decline_risk=np.nan)

    with step("Finding rings"):
        suspects = Suspects(*_flags(told["worker"], threshold), *_flags(told["requester"], threshold))
        rings = find_rings(edges.around(suspects.spam | suspects.grey), suspects, evidence.identifiers)
        table, members = _list_rings(workers, requesters, rings, suspects, evidence.answer_findings)
    return Assessment(
        workers, requesters, table, members, edges.requesters[anchors].tolist(), trusted_list, name
    )


def _flags(beliefs: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Who is spam, and who is grey. A higher threshold moves doubtful spam to grey, for review."""
    spam = beliefs[:, SPAM] >= threshold
    return spam, ~spam & (1 - beliefs[:, HONEST] >= min(threshold, 0.5))


def _innocence(edges: Edges, beliefs: Beliefs, threshold: float) -> np.ndarray:
    """Each requester's chance of being no accomplice. Spam in either role is never credible."""
    spam = beliefs["requester"][:, SPAM] >= threshold
    if edges.same_ids:
        spam |= edges.requesters.isin(edges.workers[beliefs["worker"][:, SPAM] >= threshold])
    return beliefs["requester"][:, HONEST] * ~spam


def _collusion(edges: Edges, role: Role, beliefs: Beliefs, told: Beliefs, threshold: float) -> Collusion:
    suspects = np.logical_or(*_flags(told[opposite(role)], threshold)).astype(float)
    sums = (edges.sum(role, weight, suspects) for weight in ("trusted", "favourable", "decided"))
    return Collusion(*_flags(beliefs[role], threshold), *sums)


def _leaning(edges: Edges, tallies: Tallies) -> np.ndarray:
    """Workers all of whose approvers deal with no one else, on a platform where others do."""
    private = tallies["requester"].pairs == 1
    approvers = tallies["worker"].trusted
    leaning = (approvers > 0) & (edges.sum("worker", "trusted", private.astype(float)) == approvers)
    return leaning & methods.can_tell(tallies)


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


def _list_rings(
    workers: pd.DataFrame,
    requesters: pd.DataFrame,
    rings: Rings,
    suspects: Suspects,
    findings: pd.DataFrame | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rings of both kinds and their members, filling in `ring`. A grey worker is no member."""
    workers["ring"] = pd.arrays.IntegerArray(rings.worker, rings.worker < 0)
    requesters["ring"] = pd.arrays.IntegerArray(rings.requester, rings.requester < 0)
    parts = [
        ("worker", "worker", workers["ring"][suspects.spam]),
        ("requester", "shill", requesters["ring"][suspects.shills]),
        ("requester", "bribed", requesters["ring"][suspects.bribed]),
    ]
    tables = [rings.table.assign(kind="approval")]
    if findings is not None:
        copiers = findings["ring"][findings.index.isin(workers.index)].dropna()
        copiers = (copiers.rank(method="dense") - 1 + len(rings.table)).astype("Int64")
        workers["ring"] = workers["ring"].fillna(copiers)
        parts.append(("worker", "worker", copiers))
        sizes = copiers.astype(int).value_counts().sort_index().to_frame("workers")
        tables.append(sizes.assign(kind="copying", shills=0, bribed=0, approvals=0, pay=0.0))
    members = pd.concat(
        [
            ring.dropna().astype(int).rename_axis("id").reset_index().assign(role=r, part=p)
            for r, p, ring in parts
        ],
        ignore_index=True,
    )
    table = pd.concat(tables).rename_axis("ring")
    return table[["kind", *rings.table.columns]], members[["ring", "role", "id", "part"]]
