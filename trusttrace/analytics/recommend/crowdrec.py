"""CrowdRec as published (Ye 2018, chapter 6): a walk over similar requesters, and a prediction from them.

The walk (TSNE, section 6.2.1) reaches a requester's *neighbours*. The implicit similarity to one of them is
the product of the explicit similarities along the way. Then, by equations 6.11 and 6.12,

    predicted = own usual rate + mean of (a neighbour's rate - its usual rate), by implicit similarity

That is worked out twice, from the neighbours who trust the worker and from those who distrust it, with
"usual" taken over trusted or distrusted workers in the task type. The side with the more similar ones wins.

a usually gives 0.8, and b gives z 0.1 more than its own usual 0.8:

>>> import pandas as pd
>>> from trusttrace.analytics.network.bipartite import Transactions
>>> work = pd.DataFrame({"requester": [*"aabbb"], "worker": [*"xyxyz"], "outcome": [0.9, 0.7, 0.9, 0.6, 0.9]})
>>> predicted, neighbours = CrowdRec(Opinions.of(Transactions.from_frame(work))).predict(0, UNTYPED)
>>> predicted[2].round(2).item(), neighbours[2].item()
(0.9, 1)
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from trusttrace.analytics.recommend.opinions import UNTYPED, Opinions
from trusttrace.analytics.similarity.explicit import HUB_SAMPLE, Similarity

WORKERS_A_STEP = 5  # the thesis's mu
CANDIDATES = 10  # h
SHORTLIST = 3  # kappa
HOPS = 3
WALKS_A_ROUND = 50
MOST_ROUNDS = 10
SETTLED = 0.02
"""The walks end once a round moves the variance of the most influential by less than this share."""
CLOSE = 0.1
"""Mean similarities within this share of each other are a tie, which the larger side wins."""


class _Step(NamedTuple):
    requester: int
    similarity: np.ndarray  # to the one before: in trust, and in distrust


class CrowdRec:
    def __init__(self, opinions: Opinions) -> None:
        self.opinions = opinions
        network = opinions.network
        self._kinds = [Similarity(network, kind, HUB_SAMPLE) for kind in ("trust", "distrust")]

        def edges(pairs: np.ndarray) -> sparse.csr_array:
            ends = network.requester[pairs], network.worker[pairs]
            return sparse.csr_array((pairs[pairs], ends), shape=opinions.shape)

        self._trusts, self._trusted_by = (
            edges(network.trusted),
            edges(network.trusted & opinions.reliable).tocsc(),
        )
        self._explicit = lru_cache(256)(self._sorted_similarities)
        self._records = lru_cache(16)(self._typed_records)

    def _sorted_similarities(self, requester: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Of each kind, ending in a place past every requester."""
        found = [kind.explicit(requester) for kind in self._kinds]
        end = self.opinions.shape.requesters
        return [(np.append(np.sort(who), end), np.append(value[np.argsort(who)], 0)) for who, value in found]

    def _step(self, requester: int, rng: np.random.Generator) -> _Step | None:
        """Draw requesters who trust this one's workers. Of the most alike in trust, go to the most in distrust."""
        trusts, trusted_by = self._trusts, self._trusted_by
        workers = trusts.indices[trusts.indptr[requester] : trusts.indptr[requester + 1]]
        workers = workers[rng.integers(len(workers), size=WORKERS_A_STEP)] if len(workers) else workers
        first, ends = trusted_by.indptr[workers], trusted_by.indptr[workers + 1]
        if not (reach := (ends - first).cumsum()).any():
            return None
        draws = rng.integers(reach[-1], size=CANDIDATES)
        through = np.searchsorted(reach, draws, side="right")
        candidates = np.unique(trusted_by.indices[ends[through] - reach[through] + draws])
        alike = np.empty((2, len(candidates)))
        for kind, (others, values) in enumerate(self._explicit(requester)):
            place = np.searchsorted(others, candidates)
            alike[kind] = values[place] * (others[place] == candidates)
        in_trust, in_distrust = alike
        shortlist = np.argsort(-in_trust, kind="stable")[: min(SHORTLIST, np.count_nonzero(in_trust))]
        if len(shortlist) == 0:
            return None
        chosen = shortlist[in_distrust[shortlist].argmax()]
        return _Step(int(candidates[chosen]), alike[:, chosen])

    def sub_network(self, requester: int) -> tuple[np.ndarray, np.ndarray]:
        """The requesters that the walks reach, and their implicit trust and distrust similarity (n x 2)."""
        rng, variance = np.random.default_rng(0), np.inf
        sums: dict[int, np.ndarray] = {}
        for rounds in range(1, MOST_ROUNDS + 1):
            for _ in range(WALKS_A_ROUND):
                path, product = [requester], np.ones(2)
                while (
                    len(path) <= HOPS and (step := self._step(path[-1], rng)) and step.requester not in path
                ):
                    path.append(step.requester)
                    product = product * step.similarity
                    sums[step.requester] = sums.get(step.requester, 0) + product
            implicit = np.array(list(sums.values())).reshape(-1, 2) / (rounds * WALKS_A_ROUND)
            if not sums:
                break
            influential = implicit[implicit.sum(axis=1) >= implicit.sum(axis=1).mean() - 1e-12]
            before, variance = variance, influential.var(axis=0).sum()
            if abs(variance - before) <= SETTLED * variance:
                break
        return np.array(list(sums), np.intp), implicit

    def _typed_records(self, task_type: int) -> list[tuple[sparse.csr_array, np.ndarray]]:
        """For trust and then distrust: the rates in this type, and each requester's usual rate."""
        network, work, size = (
            self.opinions.network,
            self.opinions.typed_work,
            self.opinions.shape.requesters,
        )
        pair, rate = np.arange(len(network.worker)), network.direct_trust
        if task_type != UNTYPED:
            typed = work.task_type == task_type
            pair, rate = work.pair[typed], work.approved[typed] / work.decided[typed]
        sides = []
        for side in (network.trusted[pair], ~network.trusted[pair]):
            requester, worker = network.requester[pair[side]], network.worker[pair[side]]
            count = np.bincount(requester, minlength=size)
            usual = np.bincount(requester, rate[side], size) / np.maximum(count, 1)
            usual[count == 0] = usual[count > 0].mean() if side.any() else np.nan
            sides.append((sparse.csr_array((rate[side], (requester, worker)), self.opinions.shape), usual))
        return sides

    def predict(self, requester: int, task_type: int) -> tuple[np.ndarray, np.ndarray]:
        """For every worker: the prediction, NaN where no neighbour has judged it, and how many have."""
        reached, implicit = (
            self.sub_network(requester) if requester >= 0 else (np.arange(0), np.empty((0, 2)))
        )
        trust, distrust = (
            _Side.of(requester, reached, similarity, rates, usual)
            for similarity, (rates, usual) in zip(implicit.T, self._records(task_type), strict=True)
        )
        level = trust.neighbours == distrust.neighbours
        larger = np.where(level, trust.variance <= distrust.variance, trust.neighbours > distrust.neighbours)
        gap = trust.similarity - distrust.similarity
        close = np.abs(gap) <= CLOSE * np.maximum(trust.similarity, distrust.similarity)
        chosen = _Side(*np.where(np.where(close, larger, gap > 0), trust, distrust))
        return chosen.predicted.clip(0, 1), chosen.neighbours.astype(int)


class _Side(NamedTuple):
    """By worker: what the neighbours who trust it say, or those who distrust it."""

    predicted: np.ndarray
    neighbours: np.ndarray
    similarity: np.ndarray  # their mean
    variance: np.ndarray  # of their deviations from their usual rates

    @classmethod
    def of(
        cls,
        requester: int,
        reached: np.ndarray,
        similarity: np.ndarray,
        rates: sparse.csr_array,
        usual: np.ndarray,
    ) -> "_Side":
        neighbours, similarity = reached[similarity > 0], similarity[similarity > 0]
        rated = rates[neighbours].tocoo()
        weight, deviation = similarity[rated.row], rated.data - usual[neighbours][rated.row]

        def summed(values: np.ndarray | None) -> np.ndarray:
            return np.bincount(rated.col, values, rates.shape[1])

        count, total = summed(None), summed(weight)
        divisor = np.maximum(count, 1)
        predicted = usual[requester] + summed(weight * deviation) / np.where(count > 0, total, np.nan)
        variance = summed(deviation**2) / divisor - (summed(deviation) / divisor) ** 2
        return cls(predicted, count, total / divisor, variance)
