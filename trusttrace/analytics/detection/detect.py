"""The detector: finders -> findings -> combiner -> a chance for each pair and account -> policy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection import policy
from trusttrace.analytics.detection.combiner import Combiner, chances
from trusttrace.analytics.detection.finders.accomplices import Accomplices
from trusttrace.analytics.detection.findings import Findings, Scene, Support
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM, UNKNOWN, Labels
from trusttrace.analytics.detection.policy import DOUBT, LIKELY, SLIGHT, Extent, Judged
from trusttrace.analytics.kernels.decisions import Decisions, account_of
from trusttrace.analytics.kernels.edges import marked
from trusttrace.options import Role

_NO_FINDINGS = pd.DataFrame(columns=policy.COLUMNS, dtype=int).astype({"unjudged": bool})


class Weighed(NamedTuple):
    findings: Findings
    rows: pd.DataFrame  # each account's strongest, with `arranged`, `guilt`, and the `chance` of either
    row: np.ndarray  # for each pair that a more than slight finding concerns: its position in `rows`,
    pairs: Decisions  # and the pair itself
    said: pd.DataFrame = pd.DataFrame()  # the rows that are worth a sentence, once it is known which matter


class Chances(NamedTuple):
    """Each pair's chance of being arranged, in the order of the codes. A pair that isn't here has none."""

    pairs: Decisions
    chance: np.ndarray

    @classmethod
    def highest(cls, parts: Sequence["Chances"]) -> "Chances":
        pairs = Decisions.joined([part.pairs for part in parts])
        chance = np.concatenate([part.chance for part in parts], dtype=np.float32)
        order = np.lexsort((-chance, pairs.code))
        kept = order[(np.diff(pairs.code[order], prepend=-1) > 0) & (chance[order] > 0)]
        return cls(pairs.at(kept), chance[kept])

    def reaching(self, least: float) -> Decisions:
        return self.pairs.at(np.flatnonzero(self.chance >= least))


class Detection(NamedTuple):
    judged: dict[Role, Judged]  # by the evidence alone
    known: dict[Role, Judged]  # with people's labels in its place
    weighed: list[Weighed]
    arranged: Chances  # under the labels
    gained: np.ndarray  # each worker's approvals that are likely arranged
    disputed: pd.DataFrame  # the low ratings of `Scene.campaigns` that count until a person confirms them
    attacks: np.ndarray  # each worker's requesters whose rejections are likely arranged, or are disputed
    attacked: np.ndarray


def detect(
    scene: Scene, found: Sequence[Findings], combiner: Combiner, labels: Labels, threshold: float
) -> Detection:
    weighed = [weigh(combiner, each) for each in found if len(each.rows)]
    weighed.append(weigh(combiner, accomplices(scene, weighed, labels["worker"], threshold)))
    arranged = _arranged(scene, weighed)
    requesters, given = _judged("requester", scene, weighed, arranged, threshold)
    known = _labelled(requesters, labels["requester"])
    # Nothing that a spam requester does is independent, and all that a cleared one does is.
    is_spam = known.chance * known.spam
    _, theirs = scene.edges.pairs_of("requester", np.flatnonzero(is_spam))
    by_spam = Chances(theirs, is_spam[theirs.requester])
    pairs, chance = Chances.highest([arranged, by_spam])
    arranged = Chances(pairs, chance * (labels["requester"] != HONEST)[pairs.requester])
    workers, received = _judged("worker", scene, weighed, arranged, threshold, theirs)
    likely, count = arranged.reaching(LIKELY), len(workers.spam)
    disputed = scene.campaigns[~scene.campaigns["discounted"] & (scene.campaigns["chance"] >= LIKELY)]
    against = np.union1d(likely.code[likely.favourable == 0], disputed["pair"])
    attacks = np.bincount(account_of(against, "worker"), minlength=count)
    is_cleared = (labels["worker"] == HONEST)[pairs.worker] & (pairs.favourable > 0)
    return Detection(
        {"worker": workers, "requester": requesters},
        {"worker": _labelled(workers, labels["worker"]), "requester": known},
        [*received, *given],
        Chances.highest([Chances(pairs, arranged.chance * ~is_cleared), by_spam]),
        np.bincount(likely.worker, likely.favourable, count),
        disputed[~disputed["pair"].isin(likely.code)],
        attacks,
        policy.is_attacked(attacks, scene.platform.tallies["worker"].pairs) & ~workers.spam,
    )


def weigh(combiner: Combiner, findings: Findings) -> Weighed:
    rows, (arranged, guilt) = findings.rows, chances(combiner, findings).T.round(6)
    arranged = np.where(
        rows["supports"] == Support.DOUBT, policy.unproven(np.minimum(arranged, guilt)), arranged
    )
    rows = rows.assign(arranged=arranged, guilt=guilt, chance=np.maximum(arranged, guilt))
    priority = guilt + rows["supports"] * (rows["chance"] >= LIKELY) + DOUBT * rows["unjudged"]
    rows = rows.iloc[np.argsort(-priority.to_numpy(), kind="stable")].drop_duplicates("account")
    notable = np.flatnonzero(rows["chance"] >= SLIGHT)
    row, pairs = findings.concerned(rows.iloc[notable])
    row, is_open = notable[row], ~np.isin(pairs.code, findings.scene.settled.cleared)
    # A finding goes with the last of the pairs that it concerns.
    stands = ~marked(row, len(rows)) | marked(row[is_open], len(rows))
    return Weighed(findings, rows[stands], (stands.cumsum() - 1)[row[is_open]], pairs.at(is_open))


def accomplices(
    scene: Scene, weighed: Sequence[Weighed], labels: np.ndarray, threshold: float
) -> Accomplices:
    """By each suspect's chance of being a ring's. Bad work alone makes no accomplices, even if it is labelled spam."""
    workers, _ = _judged("worker", scene, weighed, _arranged(scene, weighed), threshold)
    by_pairs = np.zeros(len(labels))
    for rows in (each.rows.iloc[np.unique(each.row)] for each in weighed if each.findings.role == "worker"):
        by_pairs[rows["account"]] = np.maximum(by_pairs[rows["account"]], rows["guilt"])
    suspected = np.minimum(workers.chance, by_pairs) * (workers.spam | workers.grey)
    confirmed = (labels == SPAM) & ((by_pairs > 0) | workers.doubted)
    return Accomplices(scene, np.where(labels == UNKNOWN, suspected, confirmed))


def _arranged(scene: Scene, weighed: Sequence[Weighed]) -> Chances:
    """Each pair's chance, by the finding that is surest of it, unless a person has settled it."""
    parts = [Chances(scene.edges.pairs_at(scene.settled.confirmed), np.ones(len(scene.settled.confirmed)))]
    for each in weighed:
        chance = np.minimum(each.rows["arranged"].to_numpy()[each.row], each.findings.at_most(each.pairs))
        parts.append(Chances(each.pairs, chance * (chance >= SLIGHT)))
    # A buyer who got its money back always counts.
    return Chances.highest(
        [Chances(pairs, chance * ~(pairs.refunded & (pairs.favourable == 0))) for pairs, chance in parts]
    )


def _extent(scene: Scene, role: Role, accounts: np.ndarray, row: np.ndarray, pairs: Decisions) -> Extent:
    """For each of `accounts`, that of the pairs whose `row` is its position."""
    tally = scene.platform.tallies[role]
    approvals, pay = (np.bincount(row, each, len(accounts)) for each in (pairs.favourable, pairs.pay))
    part = np.maximum(ratio(approvals, tally.favourable[accounts]), ratio(pay, tally.pay[accounts]))
    return Extent(part, np.maximum(approvals, pay / scene.platform.usual_reward))


def _judged(
    role: Role,
    scene: Scene,
    weighed: Sequence[Weighed],
    arranged: Chances,
    threshold: float,
    by_spam: Decisions | None = None,
) -> tuple[Judged, list[Weighed]]:
    """With the findings against this role, whose rows then say whether each `matters`."""
    everyone = np.arange(len(scene.edges.workers))
    likely, of_spam = (
        _extent(scene, "worker", everyone, pairs.worker, pairs)
        for pairs in (arranged.reaching(LIKELY), by_spam or arranged.pairs.at(everyone[:0]))
    )
    own, tables = [], [_NO_FINDINGS]
    for each in (each for each in weighed if each.findings.role == role):
        rows, partners = each.rows, np.bincount(each.row, minlength=len(each.rows))
        extent = _extent(scene, role, rows["account"].to_numpy(), each.row, each.pairs)
        sways = marked(each.row[likely.matters[each.pairs.worker]], len(rows))
        matters = extent.matters if role == "worker" else sways | (partners > 1)
        # A finding that concerns no pair is about the account's own conduct, and so about its whole record.
        rows = rows.assign(
            matters=rows.get("matters", matters | (partners == 0)),
            part=np.where(partners, extent.part, 1),
            size=extent.size,
        )
        matter = rows[rows["matters"]]
        own.append(each._replace(rows=rows, said=matter[(matter["chance"] >= DOUBT) | matter["unjudged"]]))
        tables.append(matter[policy.COLUMNS])
    gains = policy.gains(likely, of_spam) if role == "worker" else np.zeros(len(scene.edges.requesters), bool)
    return policy.judge(pd.concat(tables), gains, threshold), own


def _labelled(judged: Judged, labels: np.ndarray) -> Judged:
    given = (labels == SPAM, labels == SPAM, labels == GREY, judged.doubted & (labels != HONEST))
    return Judged(*(np.where(labels == UNKNOWN, *both) for both in zip(judged, given, strict=True)))
