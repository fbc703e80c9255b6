"""From scores to verdicts, each with one plain sentence that gives the numbers behind it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.trust.tallies import Tally
from trusttrace.analytics.trust.trust_score import Credibility, Scores

ENOUGH_PAIRS = 3
ENOUGH_TO_DISTRUST = 5
"""Decided transactions that will do where there are fewer pairs. Clearing someone takes ENOUGH_TO_CLEAR."""
ENOUGH_TO_CLEAR = 20
CREDIBLE = 0.25
"""The least summed credibility on which an approval rate is believed."""
MOSTLY = 0.5


class Rulings:
    """A verdict and a reason for every node. A later ruling overrides an earlier one."""

    def __init__(self, count: int, verdict: str, reason: str) -> None:
        self._latest = np.zeros(count, np.int64)
        self._verdicts, self._reasons = [pa.array([verdict])], [pa.array([reason], pa.large_string())]

    def rule(
        self, where: np.ndarray, verdict: str, *parts: str | np.ndarray | tuple[np.ndarray, str]
    ) -> None:
        """The reason joins the parts: text, a number or text for each node, or counts and their noun."""
        rows = np.flatnonzero(where)
        self._latest[rows] = sum(map(len, self._verdicts)) + np.arange(len(rows))
        texts = [pa.repeat("", len(rows))]
        for part in parts:
            if isinstance(part, tuple):
                texts += [
                    _text(part[0][rows]),
                    pc.if_else(part[0][rows].round() == 1, f" {part[1]}", f" {part[1]}s"),
                ]
            else:
                texts.append(part if isinstance(part, str) else _text(part[rows]))
        self._verdicts.append(pa.repeat(verdict, len(rows)))
        self._reasons.append(pc.binary_join_element_wise(*texts, "").cast(pa.large_string()))

    def verdicts(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(pa.concat_arrays(self._verdicts).take(self._latest), "str")

    def reasons(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(pa.concat_arrays(self._reasons).take(self._latest), "str")


def _text(values: np.ndarray) -> pa.Array:
    return pa.array(values if values.dtype == object else values.round().astype(np.int64)).cast(pa.string())


def _decided(tally: Tally) -> str | tuple[np.ndarray, str]:
    """Under a half-life the sums are weights, and would read as wrong counts."""
    return "time-weighted work" if (tally.decided % 1).any() else (tally.decided, "decided transaction")


class Collusion(NamedTuple):
    """What the model believes of one side, and the counts that bear it out."""

    spam: np.ndarray  # masks
    grey: np.ndarray
    accomplices: np.ndarray  # trust edges to suspects on the other side
    bought: np.ndarray  # approvals on those pairs
    dealt: np.ndarray  # decided transactions with suspects


def rule_workers(tally: Tally, scores: Scores, collusion: Collusion, leaning: np.ndarray) -> Rulings:
    """`leaning` marks workers approved only by requesters who approve no one else."""
    rulings = Rulings(len(tally.pairs), "unknown", "None of its work has been approved or rejected yet.")
    requesters, decided = (tally.pairs, "requester"), _decided(tally)
    rate, credible_rate = 100 * ratio(tally.favourable, tally.decided), 100 * scores.approval
    record = (rate, "% approved of ", decided, " with ", requesters)
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", *record, ".")

    many, credible = tally.pairs >= ENOUGH_PAIRS, scores.weight >= CREDIBLE
    enough = many | (tally.decided >= ENOUGH_TO_CLEAR)
    unreached = ", but too little trust reaches them from the anchors."
    rulings.rule(enough & ~credible, "unknown", "No credible evidence: ", *record, unreached)
    weighted = (*record, ", and ", credible_rate, "% when weighted by credibility")
    rulings.rule(enough & credible, "honest", "No collusion seen: ", *weighted, ".")
    poor = credible & (scores.outcome < MOSTLY) & (many | (tally.decided >= ENOUGH_TO_DISTRUST))
    below = (
        "Credible requesters rate it below the middle, at ",
        np.floor(100 * scores.outcome),
        "% of the scale: ",
    )
    rulings.rule(poor, "distrusted", *below, *record, ".")
    rejected = poor & (scores.approval < MOSTLY)
    rulings.rule(rejected, "distrusted", "Credible requesters mostly reject it: ", *weighted, ".")

    alone = leaning & (tally.trusted <= 2) & (tally.trusted_decided >= ENOUGH_TO_DISTRUST)
    approvers = (tally.trusted, "requester")
    rulings.rule(
        alone, "grey", "Its record leans on ", approvers, " with no other approved worker: ", *record, "."
    )
    rest = tally.decided - collusion.dealt
    rest_rate = 100 * ratio(tally.favourable - collusion.bought, rest)
    for verdict, where in (("grey", collusion.grey), ("spam", collusion.spam)):
        rulings.rule(
            where, verdict, "Its ", approvers, " who approve it look like a closed circle: ", *record, "."
        )
        named = where & (collusion.accomplices > 0)
        count = ("Suspected accomplices are ", collusion.accomplices, " of the ", approvers, " trusting it")
        rulings.rule(named, verdict, *count, ", and no one else has decided on its work.")
        others = ("; without them its approval rate is ", rest_rate, "%, against ", rate, "% with them.")
        rulings.rule(named & (rest > 1e-6), verdict, *count, *others)
    return rulings


def rule_requesters(
    tally: Tally, standing: Credibility, collusion: Collusion, verified: np.ndarray
) -> Rulings:
    rulings = Rulings(len(tally.pairs), "unknown", "It has not approved or rejected any work yet.")
    record = (_decided(tally), " with ", (tally.pairs, "worker"))
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", *record, ".")
    enough = tally.pairs >= ENOUGH_PAIRS
    rulings.rule(enough, "unknown", "Too little trust reaches it from the anchors: ", *record, ".")
    rulings.rule(enough & (standing.credibility >= CREDIBLE), "honest", "No collusion seen in ", *record, ".")
    contrary = enough & (standing.agreement < MOSTLY)
    rulings.rule(
        contrary, "distrusted", "Credible requesters mostly decide otherwise, over its ", *record, "."
    )
    count = (collusion.accomplices, " of the ", (tally.trusted, "worker"), " that it approves.")
    rulings.rule(collusion.grey, "grey", "It has other dealings too, but suspects are ", *count)
    rulings.rule(collusion.spam, "spam", "It looks like a ring's own account: suspects are ", *count)
    rulings.rule(verified, "honest", "Verified, with ", *record, ".")
    return rulings
