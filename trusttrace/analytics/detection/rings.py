"""Rings: suspects grouped by their arranged pairs, with the evidence against each and the money at stake.

A campaign is a ring too. Its members are its raters, and the workers who gain from it or are its targets.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.campaigns.ratings import Rater
from trusttrace.analytics.detection.detect import Detection
from trusttrace.analytics.detection.findings import Scene, Support
from trusttrace.analytics.detection.policy import DOUBT, LIKELY, MOST
from trusttrace.analytics.detection.ties import strongest, tied_together
from trusttrace.analytics.kernels.decisions import account_of
from trusttrace.analytics.kernels.edges import marked
from trusttrace.options import Role
from trusttrace.options.evidence import PARTS, RARE

COLUMNS = [
    "kind",
    "evidence",
    "reasons",
    *PARTS.values(),
    "approvals",
    "pay",
    "at_stake",
    "first_day",
    "last_day",
]
BRIBED_TIE, IDENTIFIER_TIE = 0.3, 3.0
"""A shill's tie counts 1. A bribed requester also approves honest work, and may serve several rings."""
FEWEST = 3
"""A worker is a ring's gainer or target if this many of the ring's requesters rated it so."""


class Rings(NamedTuple):
    table: pd.DataFrame  # COLUMNS, by ring. Rings are numbered from 0, with the most at stake first
    members: pd.DataFrame  # ring, role, id, part
    ring: dict[Role, np.ndarray]  # by account, or -1. A gainer or target has the ring that rated it most


def find_rings(scene: Scene, detection: Detection) -> Rings:
    """Accounts are numbered together here, workers first."""
    edges, tallies, workers = scene.edges, scene.platform.tallies, len(scene.edges.workers)
    spam, grey = (
        np.append(*(getattr(detection.known[role], name) for role in tallies)) for name in ("spam", "grey")
    )
    disputed = detection.disputed
    codes = np.union1d(detection.arranged.reaching(DOUBT).code, disputed["pair"])
    pairs = pd.DataFrame(edges.pairs_at(codes)._asdict(), codes).astype({"pay": float})
    pairs["requester"] += workers
    # An established requester who joins a surge of complaints is a witness, whose word always counts.
    complains = marked(pairs["requester"][disputed["pair"]], len(spam)) & ~(spam | grey)
    is_new = marked(
        pairs["requester"][disputed.loc[disputed["kind"].isin([Rater.NEW, Rater.PASSING]), "pair"]], len(spam)
    )
    in_surge = scene.campaigns.loc[scene.campaigns["chance"] >= LIKELY, "pair"]
    takes_part = marked(pairs["requester"][pairs.index.isin(in_surge)], len(spam))
    pairs = pairs[(spam | grey | takes_part)[pairs["requester"]]]
    decided = np.append(np.full(workers, np.inf), tallies["requester"].decided)
    is_shill = spam | (np.bincount(pairs["requester"], pairs["decided"], len(spam)) >= MOST * decided)
    praise = pairs[pairs["favourable"] > 0]
    # A rival can buy approvals for anyone, so a grey worker whom suspects approve is at most a gainer.
    eligible = spam | grey & ~marked(praise["worker"], len(spam)) | takes_part
    ring = _grouped(scene, detection, praise, eligible, np.where(is_shill, 1, BRIBED_TIE))

    number = np.flatnonzero(ring >= 0)
    parts = {"worker": number < workers, "rater": (complains & is_new)[number], "witness": complains[number]}
    part = np.select([*parts.values(), is_shill[number]], [*parts, "shill"], "bribed")
    pairs = pairs.assign(ring=ring[pairs["requester"]]).query("ring >= 0")
    pairs["part"] = np.where(pairs["favourable"] > 0, "gainer", "target")
    is_own = ring[pairs["worker"]] == pairs["ring"]
    is_rated = np.where(
        pairs["part"] == "gainer", (spam | grey)[pairs["worker"]], detection.attacked[pairs["worker"]]
    )
    rated = pairs[is_rated & ~is_own]
    rated = rated.assign(raters=rated.groupby(["ring", "worker", "part"])["part"].transform("size"))
    joined = (
        rated[rated["raters"] >= FEWEST]
        .sort_values(["raters", "part"])
        .drop_duplicates(["ring", "worker"], keep="last")
    )
    members = pd.concat(
        [
            pd.DataFrame({"ring": ring[number], "number": number, "part": part}),
            joined[["ring", "worker", "part"]].rename(columns={"worker": "number"}),
        ]
    ).sort_values(["number", "ring"], ignore_index=True)

    table = pd.crosstab(members["ring"], members["part"]).reindex(columns=PARTS, fill_value=0)
    table.columns = list(PARTS.values())
    # A ring of raters with nobody to name has all its arranged work counted.
    is_named = table[["workers", "gainers", "targets"]].any(axis="columns").to_numpy()
    inside = pd.concat([pairs[is_own | ~is_named[pairs["ring"]]], rated[rated["raters"] >= FEWEST]])
    table = table.join(_stakes(inside, ring, tallies["worker"].pay, len(table)))
    table = table.join(_evidence(detection, ring, workers, table))
    table = table.sort_values(["at_stake", "approvals", "targets"], ascending=False, kind="stable")

    rated = rated[ring[rated["worker"]] < 0]
    nearest = strongest(*(rated[name].to_numpy() for name in ("worker", "ring", "decided")))
    ring[nearest.index] = nearest
    place = np.append(np.argsort(table.index.to_numpy()), -1)  # no ring is -1 before and after
    members = members.assign(
        ring=place[members["ring"]],
        role=np.where(members["number"] < workers, "worker", "requester"),
        id=edges.workers.append(edges.requesters)[members["number"]],
    )
    return Rings(
        table[COLUMNS].reset_index(drop=True).rename_axis("ring"),
        members[["ring", "role", "id", "part"]],
        {"worker": place[ring[:workers]], "requester": place[ring[workers:]]},
    )


def _stakes(inside: pd.DataFrame, ring: np.ndarray, earned: np.ndarray, count: int) -> pd.DataFrame:
    """From each ring's pairs. At stake is all that its own workers earned, and what it paid to others."""
    to_others = inside["pay"] * (ring[inside["worker"]] != inside["ring"])
    sums = (inside["favourable"], inside["pay"], to_others)
    approvals, pay, to_others = (np.bincount(inside["ring"], each, count) for each in sums)
    times = inside.groupby("ring")["first_time"].agg(first_day="min", last_day="max").reindex(range(count))
    days = {
        name: pd.to_datetime(each.astype(float), unit="s").dt.strftime("%Y-%m-%d")
        for name, each in times.items()
    }
    return pd.DataFrame(days).assign(
        approvals=approvals.round().astype(int),
        pay=pay.round(2),
        at_stake=(np.bincount(ring[: len(earned)] + 1, earned, count + 1)[1:] + to_others).round(2),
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
    rated = scene.campaigns[scene.campaigns["chance"] >= LIKELY]
    rater = workers + account_of(rated["pair"], "requester")
    window, rater = rated["window"].to_numpy()[loose[rater]], rater[loose[rater]]
    ties.append((rater, (1 << 32) + window, np.ones(len(rater))))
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
    # It takes a worker and one more account, or three requesters. One person in both roles is one worker.
    person = scene.edges.workers.append(scene.edges.requesters)[member] if scene.edges.same_ids else member
    is_first = ~pd.MultiIndex.from_arrays([group, person]).duplicated()
    large = np.bincount(group, is_first * (1 + (member < workers) / 2))[group] > 2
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
    sizes = {
        "worker": table["workers"],
        "requester": table[["shills", "bribed", "raters", "witnesses"]].sum(axis=1),
    }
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
        if complaining := table["raters"][number] + table["witnesses"][number]:
            kinds["complaints"] = (
                f"{complaining} of its {sizes['requester'][number]} requesters rated a worker in a surge of low "
                "ratings. Nothing else ties them, so it may be an outcry, and they count unless this is confirmed."
            )
        if not kinds and table["gainers"][number]:
            kinds["campaign"] = (
                f"Its requesters gave {table['approvals'][number]} approvals in a surge of high ratings."
            )
        if not kinds:  # as where people's labels made the ring
            kinds["approval"] = (
                f"Its requesters gave the same workers {table['approvals'][number]} approvals."
            )
    columns = {
        "evidence": list(map(list, found.values())),
        "reasons": [list(each.values()) for each in found.values()],
    }
    return pd.DataFrame(columns, table.index).assign(kind=[next(iter(each)) for each in found.values()])
