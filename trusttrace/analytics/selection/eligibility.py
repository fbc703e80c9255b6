"""Who may be offered work, and which transactions are reliable evidence of a worker's quality.

Spam in either role is never offered. Nothing from a requester who deals with a ring is reliable, so its
approvals lift nobody and its rejections sink nobody. For a grey worker, only honest requesters are reliable.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import Transactions

UNSCREENED = "unscreened"
"""One who arrived after the last screen could be a new ring's, so it waits for the next."""


@dataclass(frozen=True, eq=False)
class Eligibility:
    verdict: pd.Series  # by worker
    offered: np.ndarray  # for each worker
    reliable: np.ndarray  # for each transaction
    waiting: int  # how many workers and requesters are unscreened

    @classmethod
    def of(cls, transactions: Transactions, workers: pd.Series, requesters: pd.Series) -> "Eligibility":
        """From the verdicts of both sides, by id."""
        of_worker = workers.reindex(transactions.workers, fill_value=UNSCREENED)
        of_requester = requesters.reindex(transactions.requesters, fill_value=UNSCREENED)
        barred = of_worker.isin(["spam", UNSCREENED]).to_numpy()
        suspect = of_requester.isin(["spam", "grey", UNSCREENED]).to_numpy()
        if transactions.same_ids:
            barred = barred | transactions.workers.isin(requesters.index[requesters == "spam"])
            suspect = suspect | transactions.requesters.isin(workers.index[workers == "spam"])
        honest, grey = (of_requester == "honest").to_numpy(), (of_worker == "grey").to_numpy()
        requester, worker = transactions.requester, transactions.worker
        reliable = ~suspect[requester] & (honest[requester] | ~grey[worker])
        return cls(
            of_worker,
            ~barred,
            reliable,
            int((workers == UNSCREENED).sum() + (requesters == UNSCREENED).sum()),
        )
