"""The verdict rules, with all their thresholds. Each verdict comes with the evidence that decided it.

`spam` needs evidence that can be shown: a closed group made the worker's record, and outsiders reject that group.
`honest` needs independent evidence too. A ring and a team have the same shape, so shape and the model's belief only
say how much evidence it takes:

    chance of spam     = chance that the group is a ring x chance that the worker belongs to it
    log-odds of a ring = prior from the group's shape and the model's belief + outsiders' evidence
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import MEMBER
from trusttrace.analytics.detection.identities import HONEST, SPAM
from trusttrace.analytics.detection.rings import Suspects
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.trust.credibility import Credibility
from trusttrace.analytics.trust.records import Record
from trusttrace.analytics.trust.tallies import Tally
from trusttrace.options import Role

# Accusing a closed group. Evidence and priors are natural log-odds.
FEWEST_REQUESTERS = 3
"""With fewer there are no others to compare a requester with, so the graph says nothing of collusion."""
PRIOR_IF_BELIEVED = -1.0
"""The prior for a group that the model is sure of. It is below 0, so belief alone is never spam."""
PRIOR_BY_SHAPE, TYPICAL_RING, STEEPNESS = -4.0, 0.9, 16.0
"""Where the model suspects nothing: the prior at this closedness and approval rate, and how it falls with them."""
GOOD_RECORD, POOR_RECORD_STEEPNESS = 0.8, 30.0
"""A ring buys a good record, so the prior falls for a group whose approval rate is under this, insiders and all."""
SELF_CONTAINED = 0.85
"""A group this closed answers for itself: unless its own evidence is against it, no larger group's counts."""
FEWEST_REJECTERS = 2
UNPROVEN = 0.25
"""The highest `spam_probability` for which there is no evidence to show."""

# Belonging to it, since a ring's group can sweep in the real workers around its bribed requesters.
BELONGING, BELONGING_IF_BELIEVED = 2.2, 5.2
LOOSER_TIE = 10.0
"""How the log-odds fall as insiders made less of the worker's record than of the group's."""
LESSER_BELIEF = 3.0
"""And as the model suspects it less than the group."""

# Vouching for a closed group.
CLOSED = 0.6
"""From this closedness, a group's records count only if outsiders vouch for it."""
BELIEVED = 0.5
FEWEST_OUTSIDERS = 2
CLEARING, CLEARING_IF_BELIEVED = -1.5, -3.0
"""The evidence at or below which they do."""
NORMAL_SHIFT, NORMAL_REJECTED = 0.75, 0.15
"""Nor do they if they reject more than this share of its work, with over about twice their usual odds."""
TOO_KIND_SHIFT, TOO_KIND_MISSING = -2.0, 4.0
"""Nor if they spare it this many rejections that their habits predict, and nearly all: they may have been bought."""
OWN_RECORD = -5.0
"""A member whose own evidence is this good needs no group's: about three outsiders' approvals."""

# Accomplices, and workers who deal with them.
FEWEST_FAVOURS = 2
"""An accomplice approves this many spam workers, unless the model knows it for a puppet."""
FEWEST_ACCOMPLICES, MANY_ACCOMPLICES, LARGE_PART = 2, 3, 0.3
"""A worker is grey if two of these hold: the model believes it, its accomplices are many, they are a large part."""

# Everyone else.
ENOUGH_PAIRS = 3
ENOUGH_TO_DISTRUST, ENOUGH_TO_CLEAR = 5, 20
"""Decided transactions that will do where there are fewer pairs."""
CREDIBLE = 0.25
"""The least summed credibility on which an approval rate is believed."""
MOSTLY = 0.5


class Collusion(NamedTuple):
    """What the evidence says of collusion, for every node."""

    worker_chance: np.ndarray  # of being spam
    requester_chance: np.ndarray
    suspects: Suspects  # by the evidence alone
    known: Suspects  # with people's labels in its place
    unvouched_workers: np.ndarray  # in a closed group that outsiders don't vouch for
    unvouched_insiders: np.ndarray  # the requesters inside those groups
    unvouched_requesters: np.ndarray  # those of them that do little else
    partners: dict[Role, np.ndarray]  # each worker's approvers, and the workers that each requester approves
    suspect_partners: dict[Role, np.ndarray]  # the accomplices, and the spam workers, among them
    group: pd.DataFrame  # for each worker: its row of `Survey.findings` that matters most, or zeros


def is_unvouched(groups: pd.DataFrame, belief: np.ndarray | float = 0.0) -> np.ndarray:
    """Which groups are closed, and not shown by outsiders to be treated as anyone is."""
    needed = CLEARING + belief * (CLEARING_IF_BELIEVED - CLEARING)
    normal = (groups["shift"] < NORMAL_SHIFT) | (groups["rejected"] < NORMAL_REJECTED)
    normal &= (groups["shift"] > TOO_KIND_SHIFT) | (groups["votes"] * groups["usual"] < TOO_KIND_MISSING)
    vouched = (groups["evidence"] <= needed) & normal & (groups["outsiders"] >= FEWEST_OUTSIDERS)
    return (((groups["closedness"] >= CLOSED) | (belief >= BELIEVED)) & ~vouched).to_numpy()


def is_unvouched_member(findings: pd.DataFrame, belief: np.ndarray) -> np.ndarray:
    return is_unvouched(findings, belief) & (findings["own_evidence"].to_numpy() > OWN_RECORD)


def spam_chance(findings: pd.DataFrame, belief: np.ndarray) -> np.ndarray:
    """For each membership of a group. `belief` is the model's, that the worker is spam."""
    closedness, approval, evidence = (
        findings[name].to_numpy() for name in ("closedness", "approval", "evidence")
    )
    of_group = pd.Series(belief).groupby(findings["group"].to_numpy()).transform("mean").to_numpy()
    by_shape = PRIOR_BY_SHAPE + STEEPNESS * ((closedness + approval) / 2 - TYPICAL_RING)
    prior = by_shape + of_group * (PRIOR_IF_BELIEVED - by_shape)
    prior -= POOR_RECORD_STEEPNESS * np.maximum(GOOD_RECORD - approval, 0)

    belonging = BELONGING + belief * (BELONGING_IF_BELIEVED - BELONGING)
    belonging -= LOOSER_TIE * np.maximum(
        np.minimum(closedness, TYPICAL_RING) - findings["share"].to_numpy(), 0
    )
    belonging -= LESSER_BELIEF * np.maximum(of_group - belief, 0)
    belonging += np.minimum(findings["own_evidence"].to_numpy(), 0)  # its own good record with outsiders

    finest = (
        findings["evidence"]
        .where(closedness >= SELF_CONTAINED)
        .groupby(findings["worker"])
        .transform("first")
    )
    shown = (findings["rejecters"] >= FEWEST_REJECTERS) & (findings["share"] >= MEMBER) & ~(finest <= 0)
    return np.minimum(expit(prior + evidence) * expit(belonging), np.where(shown, 1, UNPROVEN))


def flags(chance: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Who is spam, and who would be at the default threshold. Those are grey, for review."""
    return chance >= threshold, (chance < threshold) & (chance >= MOSTLY)


def accomplice_kinds(
    insider: np.ndarray, own_account: np.ndarray, favours: np.ndarray, beliefs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The shills and the bribed. The masks are of insiders of groups of spam workers, and `favours` counts those."""
    believed = beliefs[:, SPAM] >= BELIEVED
    accomplice = insider & (favours >= np.where(believed, 1, FEWEST_FAVOURS))
    return accomplice & (own_account | believed), accomplice & ~(own_account | believed)


def deals_with_ring(accomplices: np.ndarray, approvers: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """From counts of each worker's approvers."""
    signs = [
        1 - beliefs[:, HONEST] >= BELIEVED,
        accomplices >= MANY_ACCOMPLICES,
        accomplices >= LARGE_PART * approvers,
    ]
    return (accomplices >= FEWEST_ACCOMPLICES) & (np.sum(signs, axis=0) >= 2)


def rule_workers(tally: Tally, record: Record, collusion: Collusion) -> Rulings:
    rulings = Rulings(len(tally.pairs), "unknown", "None of its work has been approved or rejected yet.")
    _rule_by_record(rulings, tally, record)

    group = {name: column.to_numpy() for name, column in collusion.group.items()}
    circle = (
        "A closed group of ", (group["workers"], "worker"), " and ", (group["insiders"], "requester"),
        " made ", 100 * group["share"], "% of its record",
    )  # fmt: skip
    outside = (
        " Outsiders (", group["outsiders"], ") reject ", 100 * group["rejected"], "% of that group's work, against ",
        100 * group["usual"], "% of other work",
    )  # fmt: skip
    unvouched, judged = collusion.unvouched_workers, group["outsiders"] > 0
    rulings.rule(unvouched, "unknown", *circle, ", and no outsider has judged that group.")
    rulings.rule(unvouched & judged, "unknown", *circle, ".", *outside, ", which settles nothing.")
    vouched = (
        (rulings.verdicts() == "honest") & (group["closedness"] >= CLOSED) & ~is_unvouched(collusion.group)
    )
    rulings.add(vouched, "It is in a closed group, which outsiders treat as they treat others.")

    count = (
        "A ring's accomplices are ",
        collusion.suspect_partners["worker"],
        " of the ",
        (collusion.partners["worker"], "requester"),
        " who approve it",
    )
    rulings.rule(
        collusion.suspects.grey, "grey", *count, ", but that does not show that they made its record."
    )
    rulings.rule(
        collusion.suspects.grey & (collusion.worker_chance >= MOSTLY), "grey", *circle, ".", *outside, "."
    )
    rulings.rule(collusion.suspects.spam, "spam", *circle, ".", *outside, ".")
    return rulings


def _rule_by_record(rulings: Rulings, tally: Tally, record: Record) -> None:
    """By independent requesters, who must agree when counted one by one and when counted by their work."""
    size = (_decided(tally), " with ", (tally.pairs, "requester"))
    rate = 100 * ratio(tally.favourable, tally.decided)
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", rate, "% approved of ", *size, ".")
    many, credible = tally.pairs >= ENOUGH_PAIRS, record.credible_votes >= CREDIBLE
    enough = many | (tally.decided >= ENOUGH_TO_CLEAR)
    rulings.rule(enough, "unknown", "No credible requester has judged it, in ", *size, ".")

    approval, outcome = (
        ratio(x, record.credible_votes) for x in (record.credible_approvals, record.credible_outcomes)
    )
    by_work = ratio(record.decided_outcomes, record.decided)
    good, poor = (outcome >= MOSTLY) & (by_work >= MOSTLY), (outcome < MOSTLY) & (by_work < MOSTLY)
    votes = (
        "Requesters disagree: it gets ",
        np.floor(100 * outcome),
        "% with one vote for each credible one, and ",
    )
    rulings.rule(enough & credible, "unknown", *votes, np.floor(100 * by_work), "% by the amount of work.")
    for verdict, where, on_its_side in (
        ("honest", credible & good & enough, approval >= MOSTLY),
        ("distrusted", credible & poor & (many | (tally.decided >= ENOUGH_TO_DISTRUST)), approval < MOSTLY),
    ):
        # On a rating scale, a few harsh ratings can outweigh many mild approvals.
        rated = ("Credible requesters rate it at ", np.floor(100 * outcome), "% of the scale, over ")
        rulings.rule(where, verdict, *rated, *size, ".")
        approved = ("Credible requesters approve ", np.floor(100 * approval + 1e-6), "% of its work, over ")
        rulings.rule(where & on_its_side, verdict, *approved, *size, ".")


def rule_requesters(
    tally: Tally, credible: Credibility, collusion: Collusion, verified: np.ndarray
) -> Rulings:
    rulings = Rulings(len(tally.pairs), "unknown", "It has not approved or rejected any work yet.")
    record = (_decided(tally), " with ", (tally.pairs, "worker"))
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", *record, ".")
    enough = tally.pairs >= ENOUGH_PAIRS
    rulings.rule(enough, "unknown", "Too little trust reaches it from the anchors: ", *record, ".")
    rulings.rule(enough & (credible.credibility >= CREDIBLE), "honest", "No collusion seen in ", *record, ".")
    closed = "Most of its work goes to a closed group that outsiders don't vouch for: "
    rulings.rule(enough & collusion.unvouched_requesters, "unknown", closed, *record, ".")
    contrary = enough & (credible.agreement < MOSTLY)
    rulings.rule(
        contrary, "distrusted", "Credible requesters mostly decide otherwise, over its ", *record, "."
    )
    count = (
        "spam workers are ",
        collusion.suspect_partners["requester"],
        " of the ",
        (collusion.partners["requester"], "worker"),
        " that it approves",
    )
    suspects = collusion.suspects
    rulings.rule(
        suspects.bribed,
        "grey",
        "It has other dealings too, but ",
        *count,
        ", far more than its size explains.",
    )
    rulings.rule(suspects.shills, "spam", "It is one of a ring's own accounts: ", *count, ".")
    rulings.rule(verified, "honest", "Verified, with ", *record, ".")
    return rulings


def _decided(tally: Tally) -> str | tuple[np.ndarray, str]:
    """Under a half-life the sums are weights, and would read as wrong counts."""
    return "time-weighted work" if (tally.decided % 1).any() else (tally.decided, "decided transaction")
