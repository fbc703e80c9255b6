"""Self-dealing: a requester who pays a worker with which it shares a rare payout account or device.

Some kinds of identifier, such as a postcode, are shared by chance. So each kind is checked against the platform:

    by chance = sharing pairs that don't deal * (pairs that deal / pairs that don't)
    belief    = (1 - by chance / sharing pairs that deal) * the share of its other identifiers that nobody shares

The first factor is one minus the kind's false discovery rate. It counts only pairs of a requester and a worker, so
an agency or a household is neither accused nor a mask for others. The second decides where a few requesters deal
with everyone, and leave no pairs to compare with.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.options import Role
from trusttrace.options.evidence import RARE

NETWORK_ADDRESS = r"(?i)(?:^|[^a-z])(?:ip|subnet|network|asn)|ip(?:v[46])?$"
"""Kinds with such names are shared by a whole office or campus, whose members do pay each other."""
LARGEST_SHARE = 0.01
"""Beyond RARE accounts, an identifier still counts up to this share of its kind's, if most of them deal on it."""
PRIOR_IDENTIFIERS = 20
"""So many unshared ones are assumed of each kind, as a file may list only those that are shared."""
COLUMNS = ["requester", "worker", "kind", "belief", "approvals", "pay"]


class SelfDealers(NamedTuple):
    """For each account of one role: its most believed kind of self-dealing, and the sums over those pairs."""

    belief: np.ndarray
    kind: np.ndarray
    partners: np.ndarray
    approvals: np.ndarray
    pay: np.ndarray
    share: np.ndarray  # of its approvals or of its pay, whichever is more


def self_dealers(edges: Edges, role: Role, pairs: pd.DataFrame) -> SelfDealers:
    """From the result of `self_dealing`."""
    accounts = len(edges.ids(role))
    pairs = pairs[pairs["belief"] == pairs.groupby(role)["belief"].transform("max")].sort_values("kind")
    belief, kind, number = np.zeros(accounts), np.full(accounts, "", object), pairs[role].to_numpy()
    belief[number], kind[number] = pairs["belief"], pairs["kind"]
    approvals, pay = (np.bincount(number, pairs[name], accounts) for name in ("approvals", "pay"))
    share = np.maximum(
        ratio(approvals, np.asarray(edges.sum(role, "favourable"))),
        ratio(pay, np.asarray(edges.sum(role, "pay"))),
    )
    return SelfDealers(belief, kind, np.bincount(number, minlength=accounts), approvals, pay, share)


def self_dealing(edges: Edges, identifiers: pd.DataFrame | None) -> pd.DataFrame:
    """COLUMNS for each pair that deals on a rare identifier, under the kind that is least likely chance.

    `identifiers` has role, id, kind and hash.
    """
    uses = _uses(edges, identifiers) if identifiers is not None and len(identifiers) else None
    if uses is None or not uses["crossing"].any():
        return pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(COLUMNS, int) | {"kind": "str"})
    requesters, workers = (
        uses[uses["crossing"] & (uses["role"] == role)].rename(columns={"number": role})
        for role in ("requester", "worker")
    )
    near = edges.around(workers=workers["worker"])
    pairs = pd.DataFrame(
        {"requester": near.requester, "worker": near.worker, "approvals": near.favourable, "pay": near.pay}
    )
    dealing = (
        pairs[pairs["approvals"] > 0]
        .merge(workers[["worker", "identifier", "kind", "holders"]])
        .merge(requesters[["requester", "identifier"]])
    )
    by_identifier = dealing.groupby("identifier")
    involved = by_identifier["requester"].transform("nunique") + by_identifier["worker"].transform("nunique")
    dealing = dealing[(dealing["holders"] <= RARE) | (2 * involved > dealing["holders"])]

    counted = workers[(workers["holders"] <= RARE) | workers["identifier"].isin(dealing["identifier"])]
    others = counted["identifier"].map(requesters["identifier"].value_counts())
    if edges.same_ids:  # an account in both roles is no pair with itself
        others -= counted.merge(requesters, "left", ["id", "identifier"])["requester"].notna().to_numpy()
    sharing, found = others.groupby(counted["kind"]).sum(), dealing["kind"].value_counts()
    deals = np.asarray(edges.sum("requester", _deals)).sum()
    odds = deals / max(len(edges.requesters) * len(edges.workers) - deals, 1)
    rest = uses[~uses["identifier"].isin(dealing["identifier"])].drop_duplicates("identifier")
    shared = (rest["holders"] > 1).groupby(rest["kind"])
    personal = 1 - (shared.sum() / (shared.size() + PRIOR_IDENTIFIERS)).reindex(found.index, fill_value=0)
    dealing["belief"] = (
        dealing["kind"].map((1 - (sharing - found) * odds / found) * personal).astype(float).clip(0, 1)
    )
    ranked = dealing.sort_values(["requester", "worker", "belief", "kind"])
    return ranked.drop_duplicates(["requester", "worker"], keep="last")[COLUMNS].reset_index(drop=True)


def _deals(block: Block) -> np.ndarray:
    return block.favourable > 0


def _uses(edges: Edges, identifiers: pd.DataFrame) -> pd.DataFrame:
    """With each account's number, and whether the identifier is `crossing`: uncommon, and used in both roles."""
    kinds = identifiers["kind"].drop_duplicates()
    uses = identifiers[~identifiers["kind"].isin(kinds[kinds.str.contains(NETWORK_ADDRESS)])]
    is_worker = (uses["role"] == "worker").to_numpy()
    number = np.where(
        is_worker, edges.workers.get_indexer(uses["id"]), edges.requesters.get_indexer(uses["id"])
    )
    uses = uses.assign(number=number, identifier=uses.groupby(["kind", "hash"]).ngroup())[number >= 0]
    uses = uses.drop_duplicates(["role", "number", "identifier"])
    accounts = uses.drop_duplicates(["id", "identifier"]) if edges.same_ids else uses
    holders = uses["identifier"].map(accounts["identifier"].value_counts())
    most = np.maximum(RARE, LARGEST_SHARE * uses["kind"].map(accounts["kind"].value_counts()))
    both_roles = (
        (uses["role"] == "worker").groupby(uses["identifier"]).transform("mean").between(0, 1, "neither")
    )
    return uses.assign(holders=holders, crossing=both_roles & (holders > 1) & (holders <= most))
