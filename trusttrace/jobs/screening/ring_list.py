"""The rings of an assessment: who is in each, which kinds of evidence hold it together, and the money at stake."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.coordination.findings import Coordination
from trusttrace.analytics.detection.rings import Rings, find_rings, rater_rings
from trusttrace.analytics.detection.verdicts import MOSTLY, Collusion
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.options import Role

COLUMNS = ["kind", "evidence", "reasons", "workers", "shills", "bribed", "approvals", "pay", "at_stake"]
PARTS = {"worker": "workers", "shill": "shills", "bribed": "bribed"}
SHOWN_BY = 0.25
"""Lockstep or timing holds a ring together if this share of its members show it."""
SIGNS = {
    "synchrony": "met the same partners on the same days",
    "arrival": "first appeared together",
    "burst": "have most of their approvals in one day",
    "quick_work": "have work too quick to be real",
    "quick_decisions": "have unusually quick decisions",
}


class RingList(NamedTuple):
    table: pd.DataFrame  # COLUMNS, by ring. Rings are numbered from 0, with the most at stake first
    members: pd.DataFrame  # ring, role, id, part
    ring: dict[Role, pd.arrays.IntegerArray]  # by account. A grey worker's is the ring that approves it most


def list_rings(
    edges: Edges,
    collusion: Collusion,
    found: Coordination | None,
    identifiers: pd.DataFrame | None,
    answer_findings: pd.DataFrame | None,
) -> RingList:
    suspects = collusion.known
    rings = find_rings(edges.around(suspects.spam | suspects.grey), suspects, identifiers)
    parts = [
        _members("worker", "worker", np.where(suspects.spam, rings.worker, -1)),
        _members("requester", "shill", np.where(suspects.shills, rings.requester, -1)),
        _members("requester", "bribed", np.where(suspects.bribed, rings.requester, -1)),
    ]
    count = len(rings.table)
    if found is not None:
        alike, ringless = (
            found.neighbours["requester"],
            (suspects.shills | suspects.bribed) & (rings.requester < 0),
        )
        raters = rater_rings(alike.account, alike.neighbour, alike.similarity, ringless)
        parts.append(_members("requester", "shill", np.where(raters >= 0, raters + count, -1)))
        count += raters.max(initial=-1) + 1
    if answer_findings is not None:
        copiers = pd.factorize(answer_findings["ring"].reindex(edges.workers), sort=True)[0]
        parts.append(_members("worker", "worker", np.where(copiers >= 0, copiers + count, -1)))
    members = pd.concat(parts, ignore_index=True)

    table = _sizes(edges, members, rings)
    shown = [
        {"copying": f"Its {len(own)} workers give the same wrong answers."}
        if ring >= count
        else dict(_evidence(own, table.loc[ring], collusion, found))
        for ring, own in members.groupby("ring")
    ]
    table = table.assign(
        kind=[next(iter(each)) for each in shown],
        evidence=[list(each) for each in shown],
        reasons=[list(each.values()) for each in shown],
    ).sort_values(["at_stake", "approvals"], ascending=False, kind="stable")
    return _renumbered(edges, table, members, rings)


def _members(role: Role, part: str, ring: np.ndarray) -> pd.DataFrame:
    number = np.flatnonzero(ring >= 0)
    return pd.DataFrame({"ring": ring[number], "role": role, "number": number, "part": part})


def _sizes(edges: Edges, members: pd.DataFrame, rings: Rings) -> pd.DataFrame:
    """At stake is all that a ring's workers were paid, by anyone. Where it has none, it is what its raters paid."""
    sizes = (
        pd.crosstab(members["ring"], members["part"])
        .reindex(columns=PARTS, fill_value=0)
        .rename(columns=PARTS)
    )

    def total(role: Role, weight: str) -> pd.Series:
        own = members[members["role"] == role]
        summed = np.bincount(own["ring"], np.asarray(edges.sum(role, weight))[own["number"]], len(sizes))
        return pd.Series(summed, dtype=float)

    has_workers = sizes["workers"] > 0
    inside = rings.table.reindex(sizes.index, fill_value=0)
    return sizes.rename_axis(columns=None).assign(
        approvals=inside["approvals"]
        .where(has_workers, total("requester", "favourable").round())
        .astype(int),
        pay=inside["pay"].where(has_workers, total("requester", "pay")).round(2),
        at_stake=total("worker", "pay").where(has_workers, total("requester", "pay")).round(2),
    )


def _evidence(
    members: pd.DataFrame, ring: pd.Series, collusion: Collusion, found: Coordination | None
) -> Iterator[tuple[str, str]]:
    """Each kind of evidence against one ring, with its sentence."""
    numbers = {role: members["number"][members["role"] == role].to_numpy() for role in ROLES}
    kinds = dict(_coordination(numbers, collusion, found)) if found else {}
    groups = collusion.group.iloc[numbers["worker"]]
    accused = groups[groups["chance"] >= MOSTLY]
    given = f"Its {int(ring['shills'] + ring['bribed'])} requesters gave {int(ring['approvals'])} approvals"
    if len(accused):
        rejected, usual = accused[["rejected", "usual"]].median()
        yield (
            "approval",
            f"{given} to its workers. Counted by requester and not by transaction, outsiders reject "
            f"{rejected:.0%} of their group's work, against {usual:.0%} of other work.",
        )
    elif not kinds:
        yield (
            "approval",
            f"{given} to its workers." if len(numbers["worker"]) else f"{given} to the same workers.",
        )
    yield from kinds.items()


def _coordination(
    numbers: dict[Role, np.ndarray], collusion: Collusion, found: Coordination
) -> Iterator[tuple[str, str]]:
    accounts, judged = sum(map(len, numbers.values())), collusion.coordinated
    if (dealing := judged["worker"].self_dealing[numbers["worker"]]).any():
        dealers, who = found.self_dealers["worker"], numbers["worker"][dealing]
        shared, pay = " or ".join(sorted(set(dealers.kind[who]))), dealers.pay[who].sum()
        yield (
            "self-dealing",
            (
                f"Requesters gave {dealers.approvals[who].sum():.0f} approvals{f' and {pay:.2f} in pay' * bool(pay)} "
                f"to workers with whom they share a rare {shared} identifier."
            ),
        )
    in_lockstep = sum(judged[role].lockstep[numbers[role]].sum() for role in ROLES)
    if in_lockstep >= SHOWN_BY * accounts:
        yield (
            "lockstep",
            f"{in_lockstep} of its {accounts} accounts chose much the same rare partners as each other.",
        )
    counts = {name: sum(judged[role].signs[name][numbers[role]].sum() for role in ROLES) for name in SIGNS}
    if signs := [f"{count} {SIGNS[name]}" for name, count in counts.items() if count >= SHOWN_BY * accounts]:
        yield "timing", f"Of its {accounts} accounts, {'; '.join(signs)}."


def _renumbered(edges: Edges, table: pd.DataFrame, members: pd.DataFrame, rings: Rings) -> RingList:
    """In the table's order, and with ids for the members' numbers."""
    place = np.append(np.argsort(table.index.to_numpy()), -1)  # no ring is -1 before and after
    members = members.assign(ring=place[members["ring"]], id="")
    by_account = {"worker": place[rings.worker], "requester": place[rings.requester]}
    for role in ROLES:
        own = members[members["role"] == role]
        members.loc[own.index, "id"] = edges.ids(role)[own["number"]]
        unplaced = own[by_account[role][own["number"]] < 0]
        by_account[role][unplaced["number"]] = unplaced["ring"]
    return RingList(
        table[COLUMNS].reset_index(drop=True).rename_axis("ring"),
        members[["ring", "role", "id", "part"]],
        {role: pd.arrays.IntegerArray(by_account[role], by_account[role] < 0) for role in ROLES},
    )
