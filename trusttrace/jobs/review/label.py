"""People's labels and verifications. They count at once, outrank the model, and can be reversed."""

import getpass
import secrets
from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph import facts
from trusttrace.graph import reviews as stored_reviews
from trusttrace.graph.screening import verdicts
from trusttrace.ids import as_ids, not_in_graph, some
from trusttrace.jobs.review.label_files import LABELS, read_labels, spelled
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role, Source
from trusttrace.progress import log

MARKS = ["verified", "unverified"]
VERIFIED_LIST = "the --verified list"
"""The reviewer's name on verifications that come from that list."""


def label(
    context: Context,
    source: Source,
    verdict: str | None = None,
    *,
    role: Role = "worker",
    note: str | None = None,
    reviewer: str | None = None,
) -> pd.DataFrame:
    """Label one id with `verdict`, or everyone in a file or table of `worker,identity`. All or none."""
    if verdict is not None:
        return review(context, as_ids(source), verdict, role, note, reviewer)
    role, rows = read_labels(source, role)
    _require_known(context, role, rows["id"])
    stored = facts.labels(context.graph, role).reindex(rows["id"]).to_numpy()
    new = rows[rows["decision"].to_numpy() != stored]
    stored_reviews.add(context.graph, role, new, note=note, reviewer=reviewer or _user())
    log.info("Stored %s labels; %s were known already.", f"{len(new):,}", f"{len(rows) - len(new):,}")
    return _rows(context, role, rows["id"])


def review(
    context: Context,
    ids: str | Iterable[str],
    decision: str,
    role: Role = "worker",
    note: str | None = None,
    reviewer: str | None = None,
) -> pd.DataFrame:
    """Record one decision about each of `ids`, and return their rows as they now stand."""
    decision = spelled(pd.Series([decision]))[0]
    allowed = LABELS + MARKS if role == "requester" else LABELS
    if decision not in allowed:
        raise InputError(f"A {role} can be labelled {', '.join(allowed)}, but not {decision!r}.")
    rows = pd.DataFrame({"id": list(dict.fromkeys(as_ids(ids))), "decision": decision})
    _require_known(context, role, rows["id"])
    stored_reviews.add(context.graph, role, rows, note=note, reviewer=reviewer or _user())
    return _rows(context, role, rows["id"])


def review_ring(
    context: Context, ring: str, decision: str, note: str | None = None, reviewer: str | None = None
) -> pd.DataFrame:
    """Confirm (`spam`) or clear (`honest`) a ring's members of today. Later members don't inherit it."""
    if (decision := decision.strip().lower()) not in ("spam", "honest"):
        raise InputError(f"A ring is confirmed with 'spam' or cleared with 'honest', not {decision!r}.")
    if not (found := context.graph.read("review/ring_members", ring=ring)):
        raise NotFoundError(f"There is no ring {ring!r}. `trusttrace rings` lists them.")
    members = pd.DataFrame(found[0]["members"], columns=["role", "id", "part"]).assign(decision=decision)
    standing = (
        reviews(context).query("decision in @LABELS and not reversed").drop_duplicates(["role", "identity"])
    )
    alone = standing.loc[standing["ring"].isna(), ["role", "identity"]]
    own = pd.MultiIndex.from_frame(members[["role", "id"]]).isin(pd.MultiIndex.from_frame(alone))
    if own.any():
        log.info("These keep the label that a person gave them alone: %s.", some(members["id"][own].tolist()))
        members = members[~own]
    if decision == "spam":
        members.loc[members["part"] == "bribed", "decision"] = "grey"  # they also hand out real work
    review = {"note": note, "reviewer": reviewer or _user(), "ring": ring, "batch": secrets.token_hex(8)}
    for role, rows in members.groupby("role"):
        stored_reviews.add(context.graph, role, rows[["id", "decision"]], **review)
    return members.set_index("id")


def reverse_ring(
    context: Context, ring: str, note: str | None = None, reviewer: str | None = None
) -> pd.DataFrame:
    """Take back the latest decision about a ring that still stands, and return the reviews reversed."""
    listed = reviews(context)
    standing = listed[(listed["ring"] == ring) & ~listed["reversed"] & (listed["decision"] != "reversed")]
    if standing.empty:
        raise NotFoundError(f"No decision about {ring!r} stands.")
    latest = standing[standing["batch"] == standing["batch"].iloc[0]]
    _reverse(context, latest, note=note, reviewer=reviewer or _user(), ring=ring, batch=secrets.token_hex(8))
    return latest


def _reverse(context: Context, reversed_reviews: pd.DataFrame, **review: str | None) -> None:
    for role, own in reversed_reviews.groupby("role"):
        rows = pd.DataFrame({"id": own["identity"].array, "decision": "reversed", "reverses": own.index})
        stored_reviews.add(context.graph, role, rows, **review)


def reverse(
    context: Context, review_id: str, note: str | None = None, reviewer: str | None = None
) -> pd.DataFrame:
    """Take back a review. The one before it, or else the model's verdict, stands again."""
    found = stored_reviews.listed(context.graph, review=review_id)
    if found.empty:
        raise NotFoundError(f"There is no review {review_id!r}. `trusttrace reviews` lists them.")
    id, role, decision = found[["identity", "role", "decision"]].iloc[0]
    if decision == "reversed" or reviews(context, id, role).loc[review_id, "reversed"]:
        raise InputError(f"Review {review_id} is a reversal, or is reversed already. Label anew instead.")
    _reverse(context, found, note=note, reviewer=reviewer or _user())
    return _rows(context, role, [id])


def reviews(context: Context, id: str | None = None, role: Role = "worker") -> pd.DataFrame:
    """Every review, or those about one identity, newest first."""
    return stored_reviews.listed(context.graph, id, role)


def verified_under(context: Context, ids: list[str], arriving: Iterable[str] = ()) -> list[str]:
    """Who is verified once `ids` is the verified list. A person's own decision outranks the list."""
    stored = verdicts.read_packed(context.graph, "requester", ids).index if context.has_graph() else []
    known = pd.Index(sorted(set(ids).intersection([*stored, *arriving])), dtype="str")
    if known.empty:
        raise InputError(f"The verified list names no requester in the graph: {some(ids)}.")
    if not context.has_graph():
        return known.tolist()
    decisions = reviews(context).query("role == 'requester' and not reversed")
    by_people = decisions[
        decisions["decision"].isin([*MARKS, "spam", "grey"]) & (decisions["reviewer"] != VERIFIED_LIST)
    ]
    latest = by_people.drop_duplicates("identity").set_index("identity")["decision"]
    return sorted({*known.difference(latest.index), *latest.index[latest == "verified"]})


def store_verified(context: Context, ids: list[str]) -> None:
    known = verdicts.read_packed(context.graph, "requester", ids).index
    if unknown := sorted(set(ids) - set(known)):
        log.warning("The verified list names requesters who are not in the graph yet: %s.", some(unknown))
    verified, stored = verified_under(context, ids), set(facts.verified(context.graph))
    changes = [
        (id, "verified" if id not in stored else "unverified") for id in stored.symmetric_difference(verified)
    ]
    stored_reviews.add(
        context.graph, "requester", pd.DataFrame(changes, columns=["id", "decision"]), reviewer=VERIFIED_LIST
    )


def _rows(context: Context, role: Role, ids: Iterable[str]) -> pd.DataFrame:
    packed = verdicts.read_packed(context.graph, role, list(ids))
    return verdicts.unpack(packed, role)[verdicts.table_columns(role)]


def _require_known(context: Context, role: Role, ids: pd.Series) -> None:
    known = verdicts.read_packed(context.graph, role, ids.tolist()).index
    if unknown := ids[~ids.isin(known)].tolist():
        raise not_in_graph(role, unknown, "Nothing was labelled.")


def _user() -> str | None:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return None
