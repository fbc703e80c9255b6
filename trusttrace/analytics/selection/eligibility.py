"""Who may be offered work, and whose word counts when it is offered.

Spam in either role is never offered. A requester who deals with a ring is never heard, so its approvals lift
nobody and its rejections sink nobody. A grey worker is offered on the word of honest requesters alone.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import Transactions

UNSCREENED = "unscreened"
"""One who arrived after the last screen could be a new ring's, so it waits for the next."""


@dataclass(frozen=True, eq=False)
class Standing:
    verdict: pd.Series  # by worker
    offered: np.ndarray  # for each worker
    heard: np.ndarray  # for each transaction

    @classmethod
    def of(cls, transactions: Transactions, workers: pd.Series, requesters: pd.Series) -> "Standing":
        """From the verdicts of both sides, by id."""
        of_worker = workers.reindex(transactions.workers, fill_value=UNSCREENED)
        of_requester = requesters.reindex(transactions.requesters, fill_value=UNSCREENED)
        barred = of_worker.isin(["spam", UNSCREENED]).to_numpy()
        silenced = of_requester.isin(["spam", "grey", UNSCREENED]).to_numpy()
        if transactions.same_ids:
            barred = barred | transactions.workers.isin(requesters.index[requesters == "spam"])
            silenced = silenced | transactions.requesters.isin(workers.index[workers == "spam"])
        honest, grey = (of_requester == "honest").to_numpy(), (of_worker == "grey").to_numpy()
        requester, worker = transactions.requester, transactions.worker
        return cls(of_worker, ~barred, ~silenced[requester] & (honest[requester] | ~grey[worker]))
