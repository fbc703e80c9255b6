"""Rings: suspects grouped by their arranged pairs, with the evidence against each and the money at stake."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.detect import Detection
from trusttrace.analytics.detection.findings import Scene, Support
from trusttrace.analytics.detection.policy import DOUBT, MOST
from trusttrace.analytics.detection.ties import strongest, tied_together
from trusttrace.analytics.kernels.edges import marked
from trusttrace.options import Role
from trusttrace.options.evidence import RARE

COLUMNS = ["kind", "evidence", "reasons", "workers", "shills", "bribed", "approvals", "pay", "at_stake"]
PARTS = {"worker": "workers", "shill": "shills", "bribed": "bribed"}
BRIBED_TIE, IDENTIFIER_TIE = 0.3, 3.0
"""A shill's tie counts 1. A bribed requester also approves honest work, and may serve several rings."""


class Rings(NamedTuple):
    table: pd.DataFrame  # COLUMNS, by ring. Rings are numbered from 0, with the most at stake first
    members: pd.DataFrame  # ring, role, id, part
    ring: dict[Role, np.ndarray]  # by account, or -1. One who only gains has the ring that approves it most


def find_rings(scene: Scene, detection: Detection) -> Rings:
    """Accounts are numbered together here, workers first."""
    edges, tallies, workers = scene.edges, scene.platform.tallies, len(scene.edges.workers)
    spam, grey = (
        np.append(*(getattr(detection.known[role], name) for role in tallies)) for name in ("spam", "grey")
    )
    places = np.flatnonzero(detection.arranged >= DOUBT)
    pairs = pd.DataFrame(scene.platform.decisions.at(places)._asdict()).astype({"pay": float})
    pairs["requester"] += workers
    pairs = pairs[(spam | grey)[pairs["requester"]]]
    decided = np.append(np.full(workers, np.inf), tallies["requester"].decided)
    is_shill = spam | (np.bincount(pairs["requester"], pairs["decided"], len(spam)) >= MOST * decided)
    pairs = pairs[pairs["favourable"] > 0]
    # A rival can buy approvals for anyone, so a grey worker whom suspects approve is no member.
    eligible = spam | grey & ~marked(pairs["worker"], len(spam))
    ring = _grouped(scene, detection, pairs, eligible, np.where(is_shill, 1, BRIBED_TIE))

    number = np.flatnonzero(ring >= 0)
    part = np.select([number < workers, is_shill[number]], ["worker", "shill"], "bribed")
    members = pd.DataFrame({"ring": ring[number], "number": number, "part": part})
    table = pd.crosstab(members["ring"], members["part"]).reindex(columns=PARTS, fill_value=0)
    table.columns = list(PARTS.values())
    pairs = pairs.assign(ring=ring[pairs["requester"]]).query("ring >= 0")
    has_workers = table["workers"].to_numpy() > 0
    inside = pairs[(ring[pairs["worker"]] == pairs["ring"]) | ~has_workers[pairs["ring"]]]
    approvals, pay = (np.bincount(inside["ring"], inside[name], len(table)) for name in ("favourable", "pay"))
    earned = np.bincount(ring[:workers] + 1, tallies["worker"].pay, len(table) + 1)[1:]
    table = table.assign(
        approvals=approvals.round().astype(int),
        pay=pay.round(2),
        at_stake=np.where(has_workers, earned, pay).round(2),
    )
    table = table.join(_evidence(detection, ring, workers, table))
    table = table.sort_values(["at_stake", "approvals"], ascending=False, kind="stable")

    gainers = pairs[grey[pairs["worker"]]]
    nearest = strongest(*(gainers[name].to_numpy() for name in ("worker", "ring", "favourable")))
    ring[nearest.index] = nearest
    place = np.append(np.argsort(table.index.to_numpy()), -1)  # no ring is -1 before and after
    members = members.assign(
        ring=place[members["ring"]],
        role=np.where(number < workers, "worker", "requester"),
        id=edges.workers.append(edges.requesters)[number],
    )
    return Rings(
        table[COLUMNS].reset_index(drop=True).rename_axis("ring"),
        members[["ring", "role", "id", "part"]],
        {"worker": place[ring[:workers]], "requester": place[ring[workers:]]},
    )


def _grouped(
    scene: Scene, detection: Detection, pairs: pd.DataFrame, eligible: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Each account's ring, or -1. A tie is a pair, or joins an account to a circle or an identifier."""
    workers, accounts = len(scene.edges.workers), len(eligible)
    core = pairs[eligible[pairs["worker"]]]
    loose = eligible & ~marked(core[["worker", "requester"]].to_numpy().ravel(), accounts)
    # Those who approve no spam worker may still have a doubtful one in common.
    core = pd.concat(
        [core, pairs[loose[pairs["requester"]] & detection.known["worker"].doubted[pairs["worker"]]]]
    )
    ties: list[tuple[np.ndarray, ...]] = [
        (core["requester"].to_numpy(), core["worker"].to_numpy(), weight[core["requester"]])
    ]
    for each in detection.weighed:
        rows, first = each.said, workers * (each.findings.role == "requester")
        if len(rows := rows[loose[first + rows["account"]]]):
            circle = each.findings.circles(rows)
            own = first + rows["account"].to_numpy()[circle >= 0]
            ties.append((own, (len(ties) << 32) + circle[circle >= 0].astype(np.int64), np.ones(len(own))))
    tied = eligible & marked(np.concatenate([ties[0][1], *(own for own, _, _ in ties)]), accounts)
    ties += _identifier_ties(scene, tied, len(ties) << 32)
    one, other, strength = map(np.concatenate, zip(*ties, strict=True))
    nodes, ends = np.unique(np.append(one, other), return_inverse=True)
    group = tied_together(ends[: len(one)], ends[len(one) :], strength, len(nodes))
    member = np.flatnonzero(tied)
    group = group[np.searchsorted(nodes, member)]
    # It takes a worker and one more account, or three requesters.
    large = np.bincount(group, 1 + (member < workers) / 2)[group] > 2
    ring = np.full(accounts, -1)
    ring[member[large]] = pd.factorize(group[large])[0]
    return ring


def _identifier_ties(scene: Scene, tied: np.ndarray, first: int) -> Iterator[tuple[np.ndarray, ...]]:
    if (uses := scene.uses) is not None:
        holder = (uses["number"] + len(scene.edges.workers) * (uses["role"] == "requester")).to_numpy()
        rare = tied[holder] & (uses["holders"] <= RARE).to_numpy()
        yield holder[rare], first + uses["identifier"].to_numpy()[rare], np.full(rare.sum(), IDENTIFIER_TIE)


def _evidence(detection: Detection, ring: np.ndarray, workers: int, table: pd.DataFrame) -> pd.DataFrame:
    """Each ring's kinds of evidence, with a sentence for each."""
    found: dict[int, dict[str, str]] = {number: {} for number in table.index}
    sizes = {"worker": table["workers"], "requester": table["shills"] + table["bribed"]}
    for each in detection.weighed:
        findings, role, shown = (
            each.findings,
            each.findings.role,
            each.said[each.said["supports"] > Support.DOUBT],
        )
        own = ring[shown["account"] + workers * (role == "requester")]
        for number, rows in shown[own >= 0].groupby(own[own >= 0]):
            if 4 * len(rows) >= sizes[role][number] and (summary := findings.summary(rows)):
                found[number].setdefault(
                    findings.kind, f"{len(rows)} of its {sizes[role][number]} {role}s {summary}"
                )
    for number, kinds in found.items():
        if not kinds:  # as where people's labels made the ring
            kinds["approval"] = (
                f"Its requesters gave the same workers {table['approvals'][number]} approvals."
            )
    columns = {
        "evidence": list(map(list, found.values())),
        "reasons": [list(each.values()) for each in found.values()],
    }
    return pd.DataFrame(columns, table.index).assign(kind=[next(iter(each)) for each in found.values()])
