"""REV2: good workers are rated well by fair requesters, and fair requesters rate workers near their goodness.

    goodness(w)       = the mean over w's ratings of reliability * rating           (ratings run from -1 to 1)
    reliability(r, w) = (fairness(r) + 1 - |rating - goodness(w)| / 2) / 2
    fairness(r)       = the mean reliability of r's ratings

Both means count the overall mean as one more rating, for those who have few.

Source: Kumar, Hooi, Makhija, Kumar, Faloutsos and Subrahmanian, "REV2: Fraudulent User Prediction in Rating
Platforms", WSDM 2018. This is one setting of its weights, with no priors from behaviour, not the ensemble of many.

>>> from trusttrace.analytics.trust.paths import worked_example
>>> int(rev2(worked_example()).fairness.argmin())  # r3, who alone doubts wt
2
"""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.network.bipartite import Network

ROUNDS = 20


class Rev2(NamedTuple):
    goodness: np.ndarray  # by worker, from -1 to 1
    fairness: np.ndarray  # by requester, from 0 to 1


def rev2(network: Network) -> Rev2:
    requester, worker, rating = network.requester, network.worker, 2 * network.direct_trust - 1
    fairness, goodness = np.ones(len(network.requesters)), np.ones(len(network.workers))
    given, received = np.bincount(requester, None, len(fairness)), np.bincount(worker, None, len(goodness))
    reliability = np.ones(len(rating))
    for _ in range(ROUNDS):
        goodness = (np.bincount(worker, reliability * rating, len(received)) + goodness.mean()) / (
            received + 1
        )
        reliability = (fairness[requester] + 1 - np.abs(rating - goodness[worker]) / 2) / 2
        fairness = (np.bincount(requester, reliability, len(given)) + fairness.mean()) / (given + 1)
    return Rev2(goodness, fairness)
