"""Made-up transactions of any size, with heavy-tailed activity on both sides and one very large requester."""

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import APPROVAL_THRESHOLD, Transactions

HUB_EDGES = 100_000
START, SECONDS = 1_700_000_000, 365 * 86_400


def _heavy_tailed(rng: np.random.Generator, nodes: int, count: int) -> np.ndarray:
    """Nodes drawn with chance rank^(-2/3), which gives degrees a power law of exponent 2.5, in shuffled order."""
    return rng.permutation(nodes).astype(np.int32)[(nodes * rng.random(count) ** 3).astype(np.int32)]


def _numbered(prefix: str, nodes: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    present = np.bincount(nodes) > 0
    ids = prefix + pd.Series(np.flatnonzero(present)).astype("str").str.zfill(9)
    return pd.Index(ids), (np.cumsum(present, dtype=np.int32) - 1)[nodes]


def generated(count: int, seed: int = 0, per_requester: int = 50, per_worker: int = 8) -> Transactions:
    """`count` transactions over a year. One requester deals with HUB_EDGES workers, or a tenth of `count` if less."""
    rng = np.random.default_rng(seed)
    requesters, workers = max(count // per_requester, 2), max(count // per_worker, 2)
    hub = min(HUB_EDGES, count // 10, workers)
    requester = np.append(_heavy_tailed(rng, requesters, count - hub), np.full(hub, requesters, np.int32))
    worker = np.append(_heavy_tailed(rng, workers, count - hub), rng.permutation(workers)[:hub])
    approved = rng.random(count) < rng.beta(6, 1, workers)[worker]
    requester_ids, requester = _numbered("r", requester)
    worker_ids, worker = _numbered("w", worker)
    order = rng.permutation(count)
    return Transactions(
        requester_ids,
        worker_ids,
        APPROVAL_THRESHOLD,
        False,
        requester[order],
        worker[order],
        outcome=approved[order].astype(float),
        time=np.sort(rng.integers(START, START + SECONDS, count)).astype(float),
        reward=np.full(count, np.nan),
    )


def generated_table(count: int, seed: int = 0) -> pd.DataFrame:
    """The same as a plain input table: id, requester, worker, status, time."""
    transactions = generated(count, seed)
    return pd.DataFrame(
        {
            "id": np.arange(count),
            "requester": transactions.requesters[transactions.requester],
            "worker": transactions.workers[transactions.worker],
            "status": pd.Categorical.from_codes(transactions.outcome.astype(int), ["rejected", "approved"]),
            "time": pd.to_datetime(transactions.time.astype(int), unit="s", utc=True),
        }
    )
