"""From the survey of closed groups and the model's beliefs to the suspects of both sides, by the verdict rules."""

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection import verdicts
from trusttrace.analytics.detection.coordination.findings import Coordination
from trusttrace.analytics.detection.groups import OWN_ACCOUNT, Groups, Platform, joined_by_approvers
from trusttrace.analytics.detection.identities import GREY, HONEST, IDENTITIES, SPAM, UNKNOWN, Beliefs, Labels
from trusttrace.analytics.detection.rings import Suspects
from trusttrace.analytics.detection.survey import Survey
from trusttrace.analytics.detection.verdicts import Collusion, Setting
from trusttrace.analytics.kernels.edges import marked
from trusttrace.options import Role


def by_evidence(survey: Survey, beliefs: Beliefs, labels: Labels, threshold: float) -> Collusion:
    platform, belief = survey.platform, beliefs["worker"][:, SPAM].astype(float)
    findings = survey.findings()
    of_members = belief[findings["worker"]]
    findings["chance"] = verdicts.spam_chance(findings, beliefs["worker"][findings["worker"]].astype(float))
    findings["unvouched"] = verdicts.is_unvouched_member(findings, of_members)
    group = _weightiest(findings, len(belief))
    chance = group["chance"].to_numpy()
    spam, doubtful = verdicts.flags(chance, threshold)
    unvouched = group["unvouched"].to_numpy(bool)

    # People also call a worker spam for plain bad work, and that makes no accomplices of its requesters.
    confirmed = (labels["worker"] == SPAM) & (unvouched | (belief >= verdicts.BELIEVED))
    guilt = np.where(labels["worker"] == UNKNOWN, chance * spam, confirmed)
    shills, bribed, guilt_of_favoured = _accomplices(platform, guilt, beliefs["requester"])
    accomplices = _labelled(shills, bribed, labels["requester"])
    partners, suspect_partners = _partners(platform, guilt > 0, np.logical_or(*accomplices))
    dealing = verdicts.deals_with_ring(suspect_partners["worker"], partners["worker"], beliefs["worker"])
    grey = ~spam & (doubtful | dealing)

    closed = marked(findings["group"][findings["unvouched"]], len(survey.groups))
    return Collusion(
        worker_chance=chance,
        requester_chance=np.where(
            shills, guilt_of_favoured, verdicts.UNPROVEN * beliefs["requester"][:, SPAM]
        ),
        suspects=Suspects(spam, grey, shills, bribed),
        known=Suspects(*_labelled(spam, grey, labels["worker"]), *accomplices),
        doubted=verdicts.is_doubted(group, belief),
        unvouched_workers=unvouched,
        unvouched_insiders=survey.insiders_of(closed),
        unvouched_requesters=survey.insiders_of(verdicts.is_unvouched(survey.groups), own_accounts=True),
        partners=partners,
        suspect_partners=suspect_partners,
        group=group,
    )


def with_coordination(
    collusion: Collusion, platform: Platform, found: Coordination, labels: Labels, threshold: float
) -> Collusion:
    """With the suspects of lockstep, timing and self-dealing too, and the accomplices of those that are spam."""
    approves, approved_by = platform.approvals.sign(), platform.approvals_received.sign()
    vouched = verdicts.is_team(collusion.group) & ~collusion.unvouched_workers
    of_team = approves @ vouched > verdicts.MOSTLY * approves.sum(axis=1)
    raters = verdicts.coordinated(
        found, "requester", Setting(of_team, collusion.unvouched_requesters), threshold
    )
    by_suspects = approved_by @ (raters.spam | raters.grey) > verdicts.MOSTLY * approved_by.sum(axis=1)
    workers = verdicts.coordinated(
        found, "worker", Setting(vouched, collusion.unvouched_workers, by_suspects), threshold
    )

    before = collusion.suspects
    shills, bribed = before.shills, before.bribed
    # The model knows a ring's requesters. Its belief says nothing of the open crowd, or where all work passes.
    can_reject = (
        platform.approvals.sum() < (1 - verdicts.SOME_REJECTED) * platform.tallies["requester"].decided.sum()
    )
    believed = collusion.requester_chance * (shills | bribed | (collusion.unvouched_requesters & can_reject))
    requester_chance = np.maximum(believed, raters.chance)
    # A self-dealer's accomplice is known by its identifier.
    if (guilt := workers.chance * workers.spam * ~workers.self_dealing * (labels["worker"] != HONEST)).any():
        no_beliefs = np.zeros((len(shills), len(IDENTITIES)))
        more_shills, more_bribed, guilt_of_favoured = _accomplices(platform, guilt, no_beliefs)
        shills, bribed = shills | more_shills, bribed | more_bribed
        requester_chance = np.maximum(requester_chance, guilt_of_favoured * more_shills)
    spam, all_shills = before.spam | workers.spam, shills | raters.spam
    return collusion._replace(
        worker_chance=np.maximum(collusion.worker_chance, workers.chance),
        requester_chance=requester_chance,
        suspects=before._replace(shills=shills, bribed=bribed),
        known=Suspects(
            *_labelled(spam, (before.grey | workers.grey) & ~spam, labels["worker"]),
            *_labelled(all_shills, (bribed | raters.grey) & ~all_shills, labels["requester"]),
        ),
        suspect_partners=collusion.suspect_partners
        | {"requester": np.maximum(collusion.suspect_partners["requester"], approves @ (guilt > 0))},
        coordinated={"worker": workers, "requester": raters},
    )


def by_beliefs(survey: Survey, beliefs: Beliefs, labels: Labels, threshold: float) -> Collusion:
    """As the published methods have it: the beliefs are the verdicts, with no test of the groups."""
    flags = {}
    for role, belief in beliefs.items():
        spam = belief[:, SPAM] >= threshold
        flags[role] = spam, ~spam & (1 - belief[:, HONEST] >= min(threshold, verdicts.BELIEVED))
    workers, requesters = (beliefs[role][:, SPAM].astype(float) for role in ("worker", "requester"))
    partners, suspect_partners = _partners(survey.platform, flags["worker"][0], flags["requester"][0])
    return Collusion(
        worker_chance=workers,
        requester_chance=requesters,
        suspects=Suspects(*flags["worker"], *flags["requester"]),
        known=Suspects(
            *_labelled(*flags["worker"], labels["worker"]),
            *_labelled(*flags["requester"], labels["requester"]),
        ),
        doubted=np.zeros(len(workers), bool),
        unvouched_workers=np.zeros(len(workers), bool),
        unvouched_insiders=np.zeros(len(requesters), bool),
        unvouched_requesters=np.zeros(len(requesters), bool),
        partners=partners,
        suspect_partners=suspect_partners,
        group=pd.DataFrame(0.0, range(len(workers)), [*survey.findings(), "chance"]),
    )


def _weightiest(findings: pd.DataFrame, workers: int) -> pd.DataFrame:
    """Each worker's group that accuses it, or else one that nobody vouches for, or else the most closed."""
    accusing = findings["chance"] * (findings["chance"] > verdicts.UNPROVEN)
    order = np.lexsort(
        (
            findings["closedness"] * ~findings["fringe"],
            findings["chance"].round(3),
            findings["unvouched"],
            accusing,
        )
    )
    chosen = findings.iloc[order].drop_duplicates("worker", keep="last").set_index("worker")
    chosen["unvouched"] = findings.groupby("worker")["unvouched"].any() | (
        chosen["chance"] > verdicts.UNPROVEN
    )
    chosen["tightest"] = findings[~findings["fringe"]].groupby("worker")["closedness"].max()
    return chosen.astype(float).reindex(range(workers), fill_value=0.0)


def _accomplices(platform: Platform, guilt: np.ndarray, beliefs: np.ndarray) -> tuple[np.ndarray, ...]:
    """The shills, the bribed, and the mean guilt of the spam workers that each requester approves."""
    groups, approves = Groups(platform, joined_by_approvers(platform, guilt > 0)), platform.approvals.sign()
    insider = marked(groups.tie_requester[groups.insider], len(beliefs))
    favours, approvals = approves @ (guilt > 0).astype(float), platform.approvals @ (guilt > 0).astype(float)
    own_account = approvals >= OWN_ACCOUNT * platform.tallies["requester"].decided
    return *verdicts.accomplice_kinds(insider, own_account, favours, beliefs), ratio(
        approves @ guilt, favours
    )


def _partners(platform: Platform, spam: np.ndarray, accomplices: np.ndarray) -> list[dict[Role, np.ndarray]]:
    """How many approvers or approved workers each node has, and how many of them are these suspects."""
    sides: dict[Role, tuple] = {
        "worker": (platform.approvals_received, accomplices),
        "requester": (platform.approvals, spam),
    }
    return [
        {role: np.diff(approves.indptr) for role, (approves, _) in sides.items()},
        {role: approves.sign() @ suspects for role, (approves, suspects) in sides.items()},
    ]


def _labelled(spam: np.ndarray, grey: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.where(labels == UNKNOWN, spam, labels == SPAM), np.where(
        labels == UNKNOWN, grey, labels == GREY
    )
