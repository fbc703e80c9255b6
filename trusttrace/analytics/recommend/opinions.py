"""What requesters think of workers, pair by pair and type by type, and the biases that explain most of it.

    direct trust = mean + requester's bias + worker's bias + residual

Each bias is a mean shrunk toward zero. Only *heard* pairs speak about a worker; a requester's own bias
comes from all its pairs, so that one who is not heard can still be served.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from trusttrace.analytics.network.bipartite import SUM_DECIMALS, Network, Transactions

SHRINKAGE = 3.0
"""A bias counts this many phantom pairs of no bias."""
UNTYPED = -1


class Cells(NamedTuple):
    """Each pair's typed work, sorted by pair and then type."""

    pair: np.ndarray
    task_type: np.ndarray
    approved: np.ndarray
    decided: np.ndarray


class Biases(NamedTuple):
    mean: float
    requester: np.ndarray
    worker: np.ndarray


@dataclass(frozen=True, eq=False)
class Opinions:
    """Arrays by node have one spare place at the end, so that the number -1 stands for a stranger."""

    network: Network
    heard: np.ndarray  # for each pair
    task_types: pd.Index
    cells: Cells
    noise: float  # the variance of outcomes within a pair; NaN if no pair repeats

    @classmethod
    def of(
        cls, transactions: Transactions, heard: np.ndarray | None = None, weight: np.ndarray | None = None
    ) -> "Opinions":
        """`heard` and `weight` have an entry for each transaction. A pair is heard whole or not at all."""
        network = transactions.network(weight)
        weight = np.ones(len(transactions.outcome)) if weight is None else weight
        rows = np.flatnonzero(transactions.counted & (weight > 0))
        width = np.int64(len(network.workers))
        keys = transactions.requester[rows] * width + transactions.worker[rows]
        pair = np.searchsorted(network.requester * width + network.worker, keys)
        outcome, weight = transactions.outcome[rows], weight[rows]
        heard_pairs = np.ones(len(network.worker), bool)
        if heard is not None:
            heard_pairs[pair] = heard[rows]

        repeats = (np.bincount(pair, minlength=len(heard_pairs)) - 1)[heard_pairs].sum()
        scatter = ((outcome - network.direct_trust[pair])[heard_pairs[pair]] ** 2).sum()
        noise = round(scatter / repeats, SUM_DECIMALS) if repeats else np.nan

        types = transactions.task_type
        names = pd.Index([], dtype="str") if types is None else types.categories
        code = np.full(len(rows), UNTYPED) if types is None else types.codes[rows]
        typed = code != UNTYPED
        keys, cell = np.unique(pair[typed] * len(names) + code[typed], return_inverse=True)
        sums = (np.bincount(cell, x[typed]).round(SUM_DECIMALS) for x in (weight * outcome, weight))
        cell_pair, cell_type = np.divmod(keys, max(len(names), 1))
        return cls(network, heard_pairs, names, Cells(cell_pair, cell_type, *sums), noise)

    def without(self, pairs: np.ndarray) -> "Opinions":
        """The same nodes, with the pairs of these numbers left out."""
        kept = np.ones(len(self.heard), bool)
        kept[pairs] = False
        names = ("requester", "worker", "approved", "decided", "favourable", "pay", "first_time", "last_time")
        network = replace(self.network, **{name: getattr(self.network, name)[kept] for name in names})
        cells = Cells(*(column[kept[self.cells.pair]] for column in self.cells))
        cells = cells._replace(pair=kept.cumsum()[cells.pair] - 1)
        return Opinions(network, self.heard[kept], self.task_types, cells, self.noise)

    @property
    def places(self) -> tuple[int, int]:
        return len(self.network.requesters) + 1, len(self.network.workers) + 1

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each requester's pairs begin."""
        return np.searchsorted(self.network.requester, np.arange(self.places[0] + 1))

    def pairs_of(self, requester: int) -> np.ndarray:
        return np.arange(*self.starts[requester : requester + 2]) if requester >= 0 else np.arange(0)

    def record(
        self, requester: np.ndarray, worker: np.ndarray, task_type: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """What these pairs have approved and decided, in all or in these types."""
        pair = _found(
            self._pair_keys, np.where(worker < 0, -1, requester * np.int64(self.places[1]) + worker)
        )
        place, sums = pair, (self.network.approved, self.network.decided)
        if task_type is not None:
            keys = np.where(task_type == UNTYPED, -1, pair * len(self.task_types) + task_type)
            place, sums = _found(self._cell_keys, keys), (self.cells.approved, self.cells.decided)
        record = np.zeros((2, len(place)))
        record[:, place >= 0] = [values[place[place >= 0]] for values in sums]
        return record[0], record[1]

    @cached_property
    def by_worker_and_type(self) -> list[sparse.csr_array]:
        """Approved and decided work, as far as it is heard."""
        cells, shape = self.cells, (self.places[1], len(self.task_types))
        places, heard = (self.network.worker[cells.pair], cells.task_type), self.heard[cells.pair]
        return [sparse.csr_array((heard * sums, places), shape) for sums in (cells.approved, cells.decided)]

    @cached_property
    def _pair_keys(self) -> np.ndarray:
        return self.network.requester * np.int64(self.places[1]) + self.network.worker

    @cached_property
    def _cell_keys(self) -> np.ndarray:
        return self.cells.pair * len(self.task_types) + self.cells.task_type

    @cached_property
    def biases(self) -> Biases:
        network, heard = self.network, self.heard
        mean = float(network.direct_trust[heard].mean()) if heard.any() else 0.5
        excess, (requesters, workers) = network.direct_trust - mean, self.places
        requester, worker = network.requester.astype(np.intp), network.worker.astype(np.intp)
        given = np.bincount(requester, minlength=requesters) + SHRINKAGE
        received = np.bincount(worker, heard, workers) + SHRINKAGE
        of_requester = np.zeros(requesters)
        for _ in range(6):
            of_worker = np.bincount(worker, heard * (excess - of_requester[requester]), workers) / received
            of_requester = np.bincount(requester, excess - of_worker[worker], requesters) / given
        return Biases(mean, of_requester, of_worker)

    def expected(self, requester: np.ndarray, worker: np.ndarray) -> np.ndarray:
        """Direct trust as the biases alone would have it."""
        return self.biases.mean + self.biases.requester[requester] + self.biases.worker[worker]

    @cached_property
    def residual(self) -> np.ndarray:
        return self.network.direct_trust - self.expected(self.network.requester, self.network.worker)


def _found(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Places among sorted keys, and -1 for what is not there."""
    place = np.searchsorted(keys, wanted)
    return np.where(np.searchsorted(keys, wanted, side="right") > place, place, -1)
