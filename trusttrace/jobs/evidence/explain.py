"""The evidence behind one verdict, from what the last screen stored."""

from collections.abc import Iterator

import pandas as pd

from trusttrace.analytics.detection.rings import RARE
from trusttrace.graph.schema import conventions
from trusttrace.graph.screening import runs, verdicts
from trusttrace.ids import not_in_graph
from trusttrace.jobs.evidence.rings import ring_table
from trusttrace.jobs.picking.context_trust import record_note
from trusttrace.jobs.session.context import Context
from trusttrace.models.detector import attribution
from trusttrace.options import Role

Row = tuple[str, str | None, float | None, str]
COLUMNS = ["evidence", "subject", "value", "detail"]


def explain(context: Context, worker: str, role: Role = "worker", top: int = 10) -> pd.DataFrame:
    """A row for each piece of evidence: its kind, whom or what it is about, a number and a sentence.

    Each list is cut to its `top` rows. With `role="requester"`, the id is a requester's.
    """
    graph, id = context.graph, str(worker)
    if (packed := verdicts.read_packed(graph, role, [id])).empty:
        raise not_in_graph(role, id)
    stored = verdicts.unpack(packed, role).iloc[0].dropna()
    same_ids = bool(conventions(graph).same_ids)
    rows: list[Row] = [("verdict", stored["verdict"], stored.get("spam_probability"), stored["reason"])]
    if "trust_score" in stored:
        rows.append(("trust score", None, stored["trust_score"], f"Percentile {stored['percentile']}."))
    if stored["early_warning"]:
        rows.append(
            ("early warning", None, stored.get("decline_risk"), "Its recent work is much worse than before.")
        )
    rows += _approval_rates(graph.read("evidence/approvals", role, id=id, same_ids=same_ids))
    if role == "worker" and (note := record_note(context, id)):
        rows.append(("record", None, None, note))
    if "ring" in stored:
        rows += _ring(context, stored["ring"], id)
    shared = graph.read("evidence/identifiers", role, ids=[id], rare=RARE, same_ids=same_ids)
    for other in shared[:top]:
        sentence = (
            f"This {other['role']} ({other['verdict']}) has the same {other['kind']}, which few others use."
        )
        rows.append(("identifier", other["id"], None, sentence))
    rows += _partners(graph.read("evidence/partners", role, id=id, same_ids=same_ids), role, top)
    if role == "worker":
        rows += _paths(context, id, min(top, 5))
    for topic, effect in attribution.unpack(stored.get("inputs", "")):
        rows.append(
            ("input", topic, effect, f"{'Raised' if effect > 0 else 'Lowered'} the log-odds of collusion.")
        )
    table = pd.DataFrame(rows, pd.Index([id] * len(rows), name=role), COLUMNS)
    return table.astype({"subject": "str", "value": float}).round({"value": 4})


def anchor_paths(context: Context, worker: str, top: int = 5) -> pd.DataFrame:
    """The strongest short paths from the anchors: anchor, path (ids), hops, strength, suspects on the way.

    Strength is the product of the direct trust on a path's edges and the credibility of its later requesters.
    """
    found = context.graph.read("evidence/anchor_paths", run=runs.last_published(context.graph)[0], id=worker)
    found.sort(key=lambda row: (-row["strength"], len(row["path"]), row["path"]))
    paths = pd.DataFrame(found, columns=["path", "strength", "suspects"])
    paths = paths.assign(
        anchor=[row["path"][0] for row in found], hops=[len(row["path"]) // 2 - 1 for row in found]
    )
    return paths.drop_duplicates("anchor")[["anchor", "path", "hops", "strength", "suspects"]].head(top)


def _approval_rates(found: list[dict]) -> Iterator[Row]:
    for subject, parts in (
        ("all", found),
        ("without suspects", [part for part in found if not part["suspect"]]),
    ):
        approved, decided = (sum(part[name] for part in parts) for name in ("approved", "decided"))
        if decided:
            yield (
                "approval rate",
                subject,
                approved / decided,
                f"{approved:,} of {decided:,} decided, all time.",
            )
        else:
            yield "approval rate", subject, None, "No decided work."


def _ring(context: Context, ring: str, id: str) -> Iterator[Row]:
    for found in ring_table(context, ring).to_dict("records"):
        member = id in (*found["worker_ids"], *found["shill_ids"], *found["bribed_ids"])
        size = f"{found['workers']:,} workers"
        if found["kind"] == "approval":
            size += f", {found['shills']:,} shills and {found['bribed']:,} bribed requesters"
        tie = "A member of" if member else "Not a member, but approved by"
        yield "ring", ring, found["workers"], f"{tie} this {found['kind']} ring of {size}."


def _partners(found: list[dict], role: Role, top: int) -> Iterator[Row]:
    """Suspects first, and then the most credible."""
    kinds = ("approver", "rejecter") if role == "worker" else ("approved", "rejected")
    standing = "Credibility" if role == "worker" else "Trust score"
    found.sort(key=lambda row: (row["verdict"] not in ("spam", "grey"), -(row["standing"] or 0), row["id"]))
    for kind, trusted in zip(kinds, (True, False), strict=True):
        partners = [row for row in found if row["trusted"] == trusted]
        for row in partners[:top]:
            dealings = f"direct trust {row['direct_trust']:.2f} over {row['decided']:,.0f} decided"
            yield kind, row["id"], row["standing"], f"{standing}. Verdict {row['verdict']}; {dealings}."
        if rest := partners[top:]:
            suspects = sum(row["verdict"] in ("spam", "grey") for row in rest)
            mean = sum(row["standing"] or 0 for row in rest) / len(rest)
            yield (
                kind,
                None,
                mean,
                f"{standing}, the mean of {len(rest):,} more. Suspects among them: {suspects:,}.",
            )


def _paths(context: Context, worker: str, top: int) -> Iterator[Row]:
    paths = anchor_paths(context, worker, top)
    for row in paths.to_dict("records"):
        through = f", through the suspects {', '.join(row['suspects'])}" if row["suspects"] else ""
        yield "path", row["anchor"], row["strength"], " - ".join(row["path"]) + through
    if paths.empty:
        yield "path", None, None, "No path of trust of up to 3 hops was found from the anchors."
