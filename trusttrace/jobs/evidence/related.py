"""Likely accomplices of some accounts. A score ranks leads for a person, and is never a verdict.

Each kind of tie gives a share from 0 to 1, and score = 1 - product of (1 - share).
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.rings import RARE
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.errors import InputError
from trusttrace.graph.connection import Graph
from trusttrace.graph.schema import conventions
from trusttrace.graph.screening import verdicts
from trusttrace.ids import MOST_IDS, as_ids, not_in_graph
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role

SAME_RING, SAME_IDENTIFIER = 0.7, 0.6
MOST_PARTNERS, MOST_FELLOWS, HUB = 300, 2000, 500

Tie = tuple[str, str, float, str]  # role, id, share, reason


def related(context: Context, ids: Iterable[object], role: Role, top: int) -> pd.DataFrame:
    """Accounts of either role, best lead first: role, score, verdict, ring and reason."""
    seeds = list(dict.fromkeys(as_ids(ids)))
    if not 0 < len(seeds) <= MOST_IDS:
        raise InputError(f"Give from 1 to {MOST_IDS:,} ids, not {len(seeds):,}.")
    graph = context.graph
    known = verdicts.read_packed(graph, role, seeds).index
    if unknown := [id for id in seeds if id not in known]:
        raise not_in_graph(role, unknown, "--role says which side an id is on.")
    ties = pd.DataFrame(_ties(graph, role, seeds), columns=["role", "id", "share", "reason"])
    ties = ties[(ties["role"] != role) | ~ties["id"].isin(seeds)].sort_values("share", ascending=False)
    leads = ties.assign(doubt=1 - ties["share"].astype(float), reason=ties["reason"].astype(object) + "; ")
    leads = leads.groupby(["id", "role"]).agg(doubt=("doubt", "prod"), reason=("reason", "sum"))
    leads = leads.sort_values("doubt", kind="stable").head(top).reset_index("role")
    table = leads.assign(score=(1 - leads["doubt"]).round(3), verdict=None, ring=None)
    for side in (role, opposite(role)):
        rows = (table["role"] == side).to_numpy()
        stored = verdicts.unpack(verdicts.read_packed(graph, side, table.index[rows].tolist()), side)
        table.loc[rows, ["verdict", "ring"]] = stored.reindex(table.index[rows])[
            ["verdict", "ring"]
        ].to_numpy()
    table["reason"] = [f"{text[0].upper()}{text[1:-2]}." for text in table["reason"]]
    return table[["role", "score", "verdict", "ring", "reason"]]


def _ties(graph: Graph, role: Role, seeds: list[str]) -> Iterator[Tie]:
    for mate in graph.read("evidence/ring_mates", role, ids=seeds):
        yield mate["role"], mate["id"], SAME_RING, f"in {mate['ring']} too"
    same_ids = bool(conventions(graph).same_ids)
    for other in graph.read("evidence/identifiers", role, ids=seeds, rare=RARE, same_ids=same_ids):
        yield other["role"], other["id"], SAME_IDENTIFIER, f"has the same rare {other['kind']}"

    partners = pd.DataFrame(graph.read("evidence/circle", role, ids=seeds, most=MOST_PARTNERS, hub=HUB))
    if partners.empty:
        return
    # A partner in good standing, or with many others, says little about the company that it keeps.
    doubt = 1 - 0.8 * partners["standing"]
    shares = doubt * np.sqrt(partners["shared"] / (partners["degree"] + 1))
    verb, others = ("approves", "approvers") if role == "worker" else ("is approved by", "approved workers")
    for id, share, shared, degree in zip(
        partners["id"], shares, partners["shared"], partners["degree"], strict=True
    ):
        named = seeds[0] if len(seeds) == 1 else f"{shared:,} of them"
        yield opposite(role), id, share, f"{verb} {named} and {degree - shared:,} more"
    links = partners.assign(weight=doubt / np.log10(partners["degree"] + 9)).explode("fellows")
    fellows = links.groupby("fellows")["weight"].agg(["sum", "size"]).nlargest(MOST_FELLOWS, "sum")
    degrees = graph.read("evidence/degrees", role, ids=fellows.index.tolist())[0]["degrees"]
    for (id, weight, shared), degree in zip(fellows.itertuples(), degrees, strict=True):
        yield role, id, weight / (degree + 2), f"has {shared:,} of its {degree:,} {others} in common"
