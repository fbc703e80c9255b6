"""All WTMs in plain SciPy and float64: the kernel's peer in speed, and its check in precision.

C[l] = A sum(odd h) C[l-h]                         - sum(even h) d C[l-h]
S[l] = A sum(odd h) S[l-h] + V sum(odd h) h C[l-h] - sum(even h) (d S[l-h] + h dv C[l-h])
"""

import numpy as np
from scipy import sparse


class PlainTraces:
    def __init__(self, network):
        def both_ways(chosen, values):
            ends = network.worker[chosen], network.requester[chosen]
            shape = len(network.workers), len(network.requesters)
            to_workers = sparse.csr_array((values[chosen], ends), shape=shape)
            return to_workers, to_workers.T.tocsr()

        trusted, value, ones = network.trusted, network.direct_trust, np.ones(len(network.worker))
        self.trust = list(zip(both_ways(trusted, ones), both_ways(trusted, value), strict=True))
        self.distrust = both_ways(~trusted, ones)[0], both_ways(~trusted, 1 - value)[0]

    def walk(self, source, length, backwards=False):
        counts, sums = [source], [np.zeros_like(source)]
        for step in range(1, length + 1):
            a, v = self.trust[(step + 1 + backwards) % 2]
            d, dv = a.sum(axis=1)[:, None], v.sum(axis=1)[:, None]
            odd, even = range(1, step + 1, 2), range(2, step + 1, 2)
            count = a @ sum(counts[-h] for h in odd) - sum(d * counts[-h] for h in even)
            total = a @ sum(sums[-h] for h in odd) + v @ sum(h * counts[-h] for h in odd)
            sums.append(total - sum(d * sums[-h] + h * dv * counts[-h] for h in even))
            counts.append(count)
        return counts, sums

    def matrices(self, group, groups, hops):
        """For each hop, workers x groups."""
        counts, totals = self.walk(np.ones((self.distrust[0].shape[0], 1)), 2 * hops + 1, backwards=True)
        means = np.eye(groups)[group] / np.bincount(group)
        for hop in range(hops + 1):
            total, has_paths = totals[2 * hop + 1], counts[2 * hop + 1] > 0.5
            count, summed = self.walk(means * has_paths / np.where(has_paths, total, 1), 2 * hop + 1)
            yield summed[-1] - self.distrust[0] @ summed[-2] - self.distrust[1] @ count[-2]
