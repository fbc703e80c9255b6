"""Small networks for the detector's tests."""

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import APPROVAL_THRESHOLD, Transactions
from trusttrace.jobs.screening.assess import Evidence, assess


def rows(requesters, workers, outcome=1.0):
    """A transaction for every pair of these."""
    pairs = [(requester, worker, outcome) for requester in requesters for worker in workers]
    return pd.DataFrame(pairs, columns=["requester", "worker", "outcome"])


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def market(seed=0, requesters=120, workers=500, count=5000, prefix=""):
    """Honest requesters `r…` of uneven activity, and workers `w…`, of whom every twentieth is careless."""
    rng = np.random.default_rng(seed)
    activity, demand = rng.lognormal(0, 1, requesters), rng.lognormal(0, 0.6, workers)
    requester = rng.choice(requesters, count, p=activity / activity.sum())
    worker = rng.choice(workers, count, p=demand / demand.sum())
    approved = rng.random(count) < np.where(worker % 20 == 0, 0.15, 0.93)
    ids = {"requester": [f"{prefix}r{n}" for n in requester], "worker": [f"{prefix}w{n}" for n in worker]}
    return pd.DataFrame(ids).assign(outcome=approved.astype(float))


def ring(name, seed=0, workers=20, shills=15):
    """Workers `NAME-w…`, each approved by nine shills `NAME-s…` and rejected by one honest requester."""
    rng, parts = np.random.default_rng(seed), []
    for worker in named(f"{name}-w", workers):
        parts.append(rows(rng.choice(named(f"{name}-s", shills), 9, replace=False), [worker]))
        parts.append(rows([f"r{rng.integers(100)}"], [worker], 0.0))
    return pd.concat(parts)


def network(*frames, threshold=APPROVAL_THRESHOLD, same_ids=False):
    return Transactions.from_frame(pd.concat(frames, ignore_index=True), threshold, same_ids).network()


def screened(*frames, **evidence):
    return assess(Evidence(network(*frames), **evidence))


def plain(*frames):
    """The transactions as a table that `load` reads."""
    table = pd.concat(frames, ignore_index=True)
    return table.assign(status=np.where(table.pop("outcome"), "approved", "rejected"), reward=0.5)
