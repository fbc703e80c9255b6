"""Networks as tables of pairs, so that the simulator can cut, join and add to them."""

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import Network

SUMS = ["approved", "decided", "favourable", "pay", "first_time", "last_time", "seconds", "delay"]


def pairs_of(network: Network) -> pd.DataFrame:
    """One row for each pair, with `requester` and `worker` as positions among the network's ids."""
    return pd.DataFrame({name: getattr(network, name) for name in ["requester", "worker", *SUMS]})


def counted_pairs(
    requester: np.ndarray, worker: np.ndarray, approved: np.ndarray, decided: np.ndarray
) -> pd.DataFrame:
    """Undated, unpaid pairs from counts of approvals."""
    counts = {"approved": approved, "decided": decided, "favourable": approved}
    blanks = {"pay": 0.0, **dict.fromkeys(SUMS[-4:], np.nan)}
    pairs = pd.DataFrame({"requester": requester, "worker": worker, **counts, **blanks})
    return pairs.astype(dict.fromkeys(SUMS, float))


def network_of(
    pairs: pd.DataFrame, requesters: pd.Index, workers: pd.Index, threshold: float, same_ids: bool = False
) -> Network:
    """The network of these pairs, without the ids that they don't use. Of a repeated pair the first stays."""
    requester, requesters = _renumbered(pairs["requester"].to_numpy(), requesters)
    worker, workers = _renumbered(pairs["worker"].to_numpy(), workers)
    _, rows = np.unique(requester.astype(np.int64) * len(workers) + worker, return_index=True)
    requester, worker = requester[rows], worker[rows]
    sums = {name: pairs[name].to_numpy(float)[rows] for name in SUMS}
    transactions = np.ceil(sums["decided"])
    return Network(
        requesters,
        workers,
        threshold,
        same_ids,
        requester=requester,
        worker=worker,
        requester_transactions=np.bincount(requester, transactions, len(requesters)).astype(int),
        worker_transactions=np.bincount(worker, transactions, len(workers)).astype(int),
        **sums,
    )


def _renumbered(positions: np.ndarray, ids: pd.Index) -> tuple[np.ndarray, pd.Index]:
    used = np.flatnonzero(np.bincount(positions, minlength=len(ids)))
    used = used[ids[used].argsort()]
    number = np.zeros(len(ids), np.int32)
    number[used] = np.arange(len(used))
    return number[positions], ids[used]


def fresh_ids(count: int, rng: np.random.Generator) -> pd.Index:
    """Ids that no real network holds, and whose order says nothing."""
    return pd.Index([f"{number:016x}" for number in rng.integers(2**63, size=count).tolist()], dtype="str")


def side_by_side(first: Network, second: Network, prefix: str = "other:") -> Network:
    """Two networks as one, with no tie between them. The second's ids get the prefix."""
    shifted = pairs_of(second)
    shifted["requester"] += len(first.requesters)
    shifted["worker"] += len(first.workers)
    return network_of(
        pd.concat([pairs_of(first), shifted]),
        first.requesters.append(prefix + second.requesters),
        first.workers.append(prefix + second.workers),
        first.threshold,
        first.same_ids,
    )
