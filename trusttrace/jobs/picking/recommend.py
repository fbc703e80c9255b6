"""Rank workers for a requester (CrowdRec, or the blend that measures best)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from trusttrace.analytics.selection.eligibility import UNSCREENED
from trusttrace.analytics.selection.task_distance import one_spelling
from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph import facts, picking
from trusttrace.graph.screening import verdicts
from trusttrace.ids import MOST_IDS, as_ids, some
from trusttrace.ingest.lists import listed_ids
from trusttrace.jobs.picking.learning import learnt, learnt_from
from trusttrace.jobs.picking.market import (
    Market,
    declining,
    noted,
    pool_of,
    read_market,
    stored_verdicts,
    type_number,
    verdicts_of,
)
from trusttrace.jobs.session.context import Context
from trusttrace.options import Ids
from trusttrace.options.picking import Predictor

BORROWER = ""
"""Stands for a requester who borrows the records of tasks that it names. No real id is empty."""


def recommend(
    context: Context,
    requester: str,
    count: int,
    task_type: str | None,
    available: Ids | None,
    new_only: bool,
    like: str | Iterable[str] | None,
    method: Predictor,
) -> pd.DataFrame:
    """The workers that this requester is likeliest to approve: `predicted`, `verdict` and `reason`.

    `like` names past tasks or batches that resemble the coming work; their records stand in for its own.
    """
    _check_count(count)
    listed, named = listed_ids(available, "worker"), None if like is None else as_ids(like)
    recommender = Recommender(context, method, named)
    return recommender.recommend(BORROWER if named else requester, count, task_type, listed, new_only)


class Recommender:
    """Built once from the graph, and then quick to ask, from any thread.

    It is out of date once `graph.facts.revision` differs from its `revision`. Even then it offers no spam,
    because the verdict of each worker that it offers is read afresh.
    """

    def __init__(self, context: Context, method: Predictor = "blend", like: list[str] | None = None) -> None:
        self._context = context
        self.revision = facts.revision(context.graph)
        self._ranker, self._eligibility = (
            learnt_from(context, _with_borrower(context, read_market(context), like), method)
            if like
            else learnt(context, method)
        )
        network = self._ranker.opinions.network
        for ids in (network.requesters, network.workers, self._eligibility.verdict.index):
            ids.get_indexer(ids[:1])  # pandas builds its hash table at first use, and not safely in threads

    def recommend(
        self,
        requester: str,
        count: int,
        task_type: str | None = None,
        available: list[str] | None = None,
        new_only: bool = False,
    ) -> pd.DataFrame:
        """By worker, best first. Any fallback is stated in attrs["notes"]."""
        _check_count(count)
        opinions = self._ranker.opinions
        number = int(opinions.network.requesters.get_indexer([requester])[0])
        met = opinions.network.worker[opinions.pairs_of(number)]
        pool, notes = pool_of(self._eligibility, available)
        if not len(met):
            state = "has no decided work" if number >= 0 else "is not in the graph"
            notes.append(
                f"The requester {requester!r} {state}, so these are the best workers for any requester. "
                "Name past tasks like its own with --like."
            )
        if new_only:
            pool[met] = False
        if opinions.network.same_ids and requester in opinions.network.workers:
            pool[opinions.network.workers.get_loc(requester)] = False
        wanted = type_number(opinions.task_types, task_type, notes)
        own = "on the tasks named" if requester == BORROWER else "with this requester"
        while True:
            table = self._ranker.rank(number, wanted, pool, count, own)
            packed = verdicts.read_packed(self._context.graph, "worker", workers := list(table.index))
            verdict = self._current_verdicts(packed, workers)
            if not (barred := verdict.isna() | (verdict == "spam")).any():
                break
            pool[opinions.network.workers.get_indexer(table.index[barred])] = False
        if len(table) < count:
            notes.append(f"Only {len(table):,} can be offered, of the {count:,} asked for.")
        if marked := declining(packed):
            table.loc[marked, "reason"] += " Early warning: its recent work is much worse than its record."
        table.insert(1, "verdict", verdict)
        return noted(table, notes)

    def _current_verdicts(self, packed: pd.Series, workers: list[str]) -> pd.Series:
        """Missing for a worker who has been erased."""
        verdict = verdicts_of(packed).reindex(workers)
        if self._ranker.opinions.network.same_ids:
            other_role = stored_verdicts(self._context, "requester", workers)
            verdict = verdict.mask(other_role.reindex(workers) == "spam", "spam")
        return verdict.mask(verdict == UNSCREENED, self._eligibility.verdict[workers])


def _check_count(count: int) -> None:
    if not 1 <= count <= MOST_IDS:
        raise InputError(f"Ask for 1 to {MOST_IDS:,} workers, not {count:,}.")


def _with_borrower(context: Context, market: Market, names: list[str]) -> Market:
    """The market plus a requester whose work is a copy of these tasks'. The copy counts for no worker."""
    work = picking.decided_work_on(context.graph, names)
    found = {*work["task"], *work["batch"]}
    if missing := [name for name in names if name not in found]:
        raise NotFoundError(f"The graph has no task or batch {some(missing)} with decided work.")
    old = market.transactions
    reliable = old.requesters[np.unique(old.requester[market.eligibility.reliable])]
    work = work[work["requester"].isin(reliable) & work["worker"].isin(old.workers)]
    if work.empty:
        raise InputError(
            "Those tasks belong to requesters who deal with a ring, or await a screen. Name others."
        )
    unknown = np.full(len(work), np.nan)
    added = {
        "requester": np.full(len(work), len(old.requesters), np.int32),
        "worker": old.workers.get_indexer(work["worker"]).astype(np.int32),
        "outcome": work["outcome"],
        "time": unknown,
        "reward": unknown,
        "load": unknown,
    }
    types = old.task_type
    if types is not None:
        types = one_spelling(union_categoricals([types, pd.Categorical(work["task_type"].astype("str"))]))
    longer: dict[str, Any] = {name: np.append(getattr(old, name), values) for name, values in added.items()}
    transactions = replace(
        old,
        requesters=old.requesters.append(pd.Index([BORROWER], dtype="str")),
        task_type=types,
        **longer,
    )
    eligibility = replace(
        market.eligibility, reliable=np.append(market.eligibility.reliable, np.zeros(len(work), bool))
    )
    return Market(transactions, np.append(market.weight, np.ones(len(work))), eligibility)
