"""Provisional scores: the screen's formulas on a few workers' whole histories, under the last run's model.

Nothing is learnt and nobody is judged here. A worker's row depends on no other worker in the same call.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.campaigns.ratings import DOWN, UP
from trusttrace.analytics.detection.campaigns.recent import Uses, recent_campaigns
from trusttrace.analytics.detection.early_warning import marks_by_arrival
from trusttrace.analytics.detection.platform import PASSER_BY
from trusttrace.analytics.detection.policy import is_attacked
from trusttrace.analytics.detection.records import MOSTLY, rule_workers
from trusttrace.analytics.detection.score_model import NEW_REQUESTER, ORDINARY_WORKER, ScoreModel, held_down
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import MIDDLE, Network, Transactions
from trusttrace.analytics.network.recency import EARLIEST, GRACE, Timeline, Window
from trusttrace.analytics.trust.fair_rating import HIDDEN, fair_ratings
from trusttrace.analytics.trust.records import Record, Voters, record_under
from trusttrace.analytics.trust.tallies import tally
from trusttrace.analytics.trust.trust_score import score_of

FEWEST_SHILLED, LARGE_PART = 3, 0.3
"""It takes this many new approvals by spam requesters to raise a warning, and this part of the whole record."""

TURNED = "Its recent work is much worse than its record."
SHILLED = "Since the last run it has been approved mostly by spam requesters."
REJECTED = "With its work since the last run, credible requesters mostly reject it."
BOOSTED = "Since the last run it has had a surge of high ratings, unlike its others."
ATTACKED = "Since the last run it has had a surge of low ratings, unlike its others."


class Recent(NamedTuple):
    """Some workers' transactions, and what has happened since the last run."""

    work: Transactions  # with the `load` of each
    unseen: np.ndarray  # marks the transactions that no run has seen
    requesters: pd.DataFrame  # as they stand now: `verdict`, `label`, and the count of `pairs`
    workers: pd.DataFrame  # their stored `verdict`, `label`, `trust_score` and `attacked`
    now: float
    has_stars: bool = False
    uses: Uses | None = None


def provisional(recent: Recent, model: ScoreModel | None) -> pd.DataFrame:
    """By worker, the fields that new work moves, and the `warning` in words. Before any run there is no score."""
    window = (model and model.window) or Window(Timeline.of(np.array([recent.now])))
    time = _times(recent, window)
    # The run's clock has stopped, so to it all later work is brand new.
    work = replace(recent.work, time=np.minimum(time, window.timeline.newest or np.nan))
    network = window.network(work)
    edges = LocalEdges(network, threads=1)
    sums, warning = tally(edges, "worker"), pd.Series(index=work.workers, dtype="str")
    # Those whom the run or a person has already judged need no warning of what they are.
    is_open = (
        recent.workers["verdict"].isin(["honest", "unknown"]) & recent.workers["label"].isna()
    ).to_numpy()
    shills = _shill_approvals(recent)
    is_shilled = is_open & _is_shilled(recent, shills)
    table = pd.DataFrame(
        {
            "approval_rate": ratio(sums.favourable, sums.decided, np.nan),
            "transactions": network.worker_transactions,
            "requesters": sums.pairs.astype(int),
        },
        work.workers,
    )
    arranged, is_hit = np.zeros(len(network.worker)), np.zeros(len(work.workers), bool)
    is_boosted = is_hit
    if model is not None:
        arranged, is_boosted, is_hit = _campaigns(recent, time, network, model)
        own = _rows(model.workers, work.workers, ORDINARY_WORKER)
        own.loc[(recent.workers["label"] == "honest").to_numpy()] = list(ORDINARY_WORKER.values())
        unvouched = own["unvouched"].to_numpy()
        seen = window.network(replace(work, outcome=np.where(recent.unseen, np.nan, work.outcome)))
        record = _record(model, recent.requesters, unvouched, network, seen, arranged)
        score = score_of(record, model.norms.usual, model.coefficients)
        if model.coefficients is None:
            earlier = _record(model, recent.requesters, unvouched, seen, seen, np.zeros(len(seen.worker)))
            before = score_of(earlier, model.norms.usual, None)
            score = _moved(recent.workers["trust_score"].to_numpy(float), before, score)
        most = np.minimum(own["most"].to_numpy(), np.where(is_shilled, _ring_score(recent, shills, model), 1))
        score = held_down(score, most, own["kept"].to_numpy()).round(3)
        table = table.assign(trust_score=score, percentile=model.percentile(score))
        warning[is_open & ~unvouched & (rule_workers(sums, record).verdicts() == "distrusted")] = REJECTED
    arrived = np.where(recent.unseen, recent.now, pd.Series(work.load, dtype=float).map(window.arrivals))
    has_turned = marks_by_arrival(work, time, arrived, window.as_of)
    if has_turned.any() and (is_hidden := np.isin(_codes(work), _codes(network)[arranged >= HIDDEN])).any():
        rest = replace(work, outcome=np.where(is_hidden, np.nan, work.outcome))
        has_turned &= marks_by_arrival(rest, time, arrived, window.as_of)
    warning[has_turned] = TURNED
    warning[is_open & is_boosted] = BOOSTED
    warning[is_shilled] = SHILLED
    return table.assign(
        **fair_ratings(network, arranged, recent.has_stars).round({"rating": 2, "fair_rating": 2}),
        attacked=recent.workers["attacked"].to_numpy(bool) | is_hit,
        early_warning=warning.notna(),
        warning=warning.mask(is_hit, (warning + " ").fillna("") + ATTACKED),
    )


def _campaigns(
    recent: Recent, time: np.ndarray, network: Network, model: ScoreModel
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair's chance of being arranged, and the workers whom new work boosts, and those whom it attacks."""
    ends = pd.MultiIndex.from_arrays([network.requesters[network.requester], network.workers[network.worker]])
    arranged = model.arranged_pairs.reindex(ends, fill_value=0).to_numpy(float, copy=True)
    hits = recent_campaigns(
        replace(recent.work, time=time), recent.unseen, recent.requesters, model, recent.uses
    )
    is_cleared = (recent.workers["label"] == "honest").to_numpy()[hits["worker"]] & (hits["side"] == UP)
    hits["pair"] = pd.Index(_codes(network)).get_indexer(
        hits["requester"] * len(network.workers) + hits["worker"]
    )
    hits = hits[~is_cleared & (hits["pair"] >= 0)]
    np.maximum.at(arranged, hits["pair"], hits["chance"] * hits["discounted"])
    likely, requesters = (
        hits[hits["chance"] >= HIDDEN],
        np.bincount(network.worker, None, len(network.workers)),
    )
    boosted, attacked = (
        is_attacked(np.bincount(likely["worker"], likely["side"] == side, len(requesters)), requesters)
        for side in (UP, DOWN)
    )
    return arranged, boosted, attacked


def _codes(pairs: Network | Transactions) -> np.ndarray:
    return pairs.requester.astype(np.int64) * len(pairs.workers) + pairs.worker


def _times(recent: Recent, window: Window) -> np.ndarray:
    """With NaN for each implausible date. New work may be later than any that the run knew."""
    time = recent.work.time
    is_possible = recent.unseen & (time >= EARLIEST) & (time <= recent.now + GRACE)
    return np.where(is_possible, time, window.timeline.believed(time))


def _rows(table: pd.DataFrame, ids: pd.Index, default: dict) -> pd.DataFrame:
    places = table.index.get_indexer(ids)
    rows = {name: np.full(len(ids), value) for name, value in default.items()}
    for name, column in rows.items():
        column[places >= 0] = table[name].to_numpy()[places[places >= 0]]
    return pd.DataFrame(rows, ids)


def _record(
    model: ScoreModel,
    standing: pd.DataFrame,
    unvouched: np.ndarray,
    network: Network,
    seen: Network,
    arranged: np.ndarray,
) -> Record:
    """`seen` is the part of `network` that the run's sums for each requester include."""
    known = _rows(model.requesters, network.requesters, NEW_REQUESTER)
    # A requester that has come since then is taken to approve as usual.
    further = np.maximum(standing["pairs"].to_numpy() - 1, 0) * (known["pairs"] == 0)
    known = known.assign(
        votes=known["votes"] + model.norms.usual * further,
        pairs=known["pairs"] + further,
        innocent=known["innocent"] & (standing["label"] != "spam").to_numpy(),
    )
    far = {name: column.to_numpy()[network.requester] for name, column in known.items()}
    votes, pairs = far["votes"] + network.favourable / network.decided, far["pairs"] + 1
    counted = np.searchsorted(_codes(network), _codes(seen))
    votes[counted] -= seen.favourable / seen.decided
    pairs[counted] -= 1
    pairs = np.maximum(pairs, 1)
    votes = votes.clip(network.favourable / network.decided, pairs - 1 + network.favourable / network.decided)
    # Each pair gets a requester of its own, whose sums hold this pair's new vote and no other worker's.
    apart = replace(network, requesters=pd.RangeIndex(len(pairs)), requester=np.arange(len(pairs)))
    voters = Voters(
        far["innocent"] * (1 - arranged), far["unvouched"], pairs <= PASSER_BY, far["credibility"]
    )
    return record_under(model.norms, LocalEdges(apart, threads=1), unvouched, voters, votes, pairs)


def _moved(stored: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where the run kept no coefficients, its own score moves as far as the unfitted one does."""
    return np.where(np.isnan(stored), after, expit(logit(stored) + logit(after) - logit(before)))


def _count(work: Transactions, values: np.ndarray) -> np.ndarray:
    return np.bincount(work.worker, values, len(work.workers))


def _shill_approvals(recent: Recent) -> np.ndarray:
    work = recent.work
    return (
        work.counted
        & (work.outcome > MIDDLE)
        & (recent.requesters["verdict"] == "spam").to_numpy()[work.requester]
    )


def _is_shilled(recent: Recent, shills: np.ndarray) -> np.ndarray:
    """They must also be a large part of its whole record, or a ring could send anyone to review."""
    work = recent.work
    approvals = work.counted & (work.outcome > MIDDLE)
    new = _count(work, shills & recent.unseen)
    is_most = (new >= FEWEST_SHILLED) & (new > MOSTLY * _count(work, approvals & recent.unseen))
    return is_most & (_count(work, shills) >= LARGE_PART * _count(work, approvals))


def _ring_score(recent: Recent, shills: np.ndarray, model: ScoreModel) -> np.ndarray:
    """A worker whose record a ring has made fares as that ring's workers do. For any other this is 1."""
    work = recent.work
    of_ring = _rows(model.requesters, work.requesters, NEW_REQUESTER)["ring_score"].to_numpy()
    count = _count(work, shills)
    mean = ratio(_count(work, shills * of_ring[work.requester]), count, 1.0)
    return np.where(count > MOSTLY * _count(work, work.counted), mean, 1)
