"""Verdicts by the record: honest, distrusted or unknown, for those whom the policy does not suspect."""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.trust.credibility import Credibility
from trusttrace.analytics.trust.records import Record
from trusttrace.analytics.trust.tallies import Tally

ENOUGH_PAIRS = 3
ENOUGH_TO_DISTRUST, ENOUGH_TO_CLEAR = 5, 20
"""Decided transactions that will do where there are fewer pairs."""
CREDIBLE = 0.25
"""The least summed credibility on which an approval rate is believed."""
MOSTLY = 0.5


def rule_workers(tally: Tally, record: Record) -> Rulings:
    """By independent requesters, who must agree when counted one by one and when counted by their work."""
    rulings = Rulings(len(tally.pairs), "unknown", "None of its work has been approved or rejected yet.")
    size = (_decided(tally), " with ", (tally.pairs, "requester"))
    voters = ("Its record has ", *size, ", and ", record.credible_voters, " of those count as credible.")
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
    votes = "Requesters disagree: it gets ", np.floor(100 * outcome), "% with one vote for each credible one"
    amounts = ", and ", np.floor(100 * by_work), "% by the amount of work."
    rulings.rule(enough & credible, "unknown", *votes, *amounts)
    for verdict, where, on_its_side in (
        ("honest", credible & good & enough, approval >= MOSTLY),
        ("distrusted", credible & poor & (many | (tally.decided >= ENOUGH_TO_DISTRUST)), approval < MOSTLY),
    ):
        # On a rating scale, a few harsh ratings can outweigh many mild approvals.
        rated = ("Credible requesters rate it at ", np.floor(100 * outcome), "% of the scale. ")
        rulings.rule(where, verdict, *rated, *voters)
        approved = ("Credible requesters approve ", np.floor(100 * approval + 1e-6), "% of its work. ")
        rulings.rule(where & on_its_side, verdict, *approved, *voters)
    return rulings


def rule_requesters(tally: Tally, credible: Credibility, unvouched: np.ndarray) -> Rulings:
    """`unvouched` marks those who deal mostly with a closed group that outsiders don't vouch for."""
    rulings = Rulings(len(tally.pairs), "unknown", "It has not approved or rejected any work yet.")
    record = (_decided(tally), " with ", (tally.pairs, "worker"), ".")
    enough = tally.pairs >= ENOUGH_PAIRS
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", *record)
    rulings.rule(enough, "unknown", "Too little trust reaches it from the anchors: ", *record)
    rulings.rule(enough & (credible.credibility >= CREDIBLE), "honest", "No collusion seen in ", *record)
    closed = "Most of its work goes to a closed group that outsiders don't vouch for: "
    rulings.rule(enough & unvouched, "unknown", closed, *record)
    at_odds = "Credible requesters mostly decide otherwise, over its "
    rulings.rule(enough & (credible.agreement < MOSTLY), "distrusted", at_odds, *record)
    return rulings


def rule_verified(rulings: Rulings, tally: Tally, verified: np.ndarray) -> None:
    rulings.rule(
        verified, "honest", "Verified, with ", _decided(tally), " with ", (tally.pairs, "worker"), "."
    )


def _decided(tally: Tally) -> str | tuple[np.ndarray, str]:
    """Under a half-life the sums are weights, and would read as wrong counts."""
    return "time-weighted work" if (tally.decided % 1).any() else (tally.decided, "decided transaction")
