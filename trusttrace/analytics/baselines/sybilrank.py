"""SybilRank: trust spreads from a few honest seeds, and little of it gets into a ring before it is stopped.

    trust at step k = the sum over a node's trust edges of the far end's trust at step k - 1, over its degree
    suspicion       = -trust / degree, after about log2(nodes) steps

Source: Cao, Sirivianos, Yang and Pregueiro, "Aiding the Detection of Fake Accounts in Large Scale Social Online
Services", NSDI 2012. Our network is bipartite, so workers are ranked after an odd step and requesters after the next.

>>> from trusttrace.analytics.trust.paths import worked_example
>>> sybilrank(worked_example(), seeds=np.array([0]))["worker"].round(3)
array([-0.111, -0.167, -0.111, -0.056, -0.056, -0.056])
"""

import numpy as np
from scipy import sparse

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.network.bipartite import Network
from trusttrace.options import Role


def sybilrank(network: Network, seeds: np.ndarray) -> dict[Role, np.ndarray]:
    """Each node's suspicion. `seeds` numbers the requesters that are taken to be honest."""
    shape = len(network.requesters), len(network.workers)
    ends = network.requester[network.trusted], network.worker[network.trusted]
    trusts = sparse.csr_array((np.ones(network.trusted.sum()), ends), shape)
    given, received = trusts.sum(axis=1), trusts.sum(axis=0)
    of_requesters = ratio(np.isin(np.arange(shape[0]), seeds).astype(float), given)
    for _ in range(int(np.log2(sum(shape))) // 2 + 1):
        of_workers = ratio(of_requesters @ trusts, received)
        of_requesters = ratio(trusts @ of_workers, given)
    return {"worker": -of_workers, "requester": -of_requesters}
