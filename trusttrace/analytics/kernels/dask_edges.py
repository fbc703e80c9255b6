"""The edge interface on a Dask cluster, with edges and state partitioned over its machines.

Every task is a pure function of earlier ones, back to the reading of the shares, and what the client sends
travels inside the tasks. So Dask can make again whatever a dead machine held.
"""

import gc
import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import getitem
from typing import Any

import cloudpickle
import numpy as np
from dask import delayed
from distributed import Client, Future, wait
from numpy.typing import ArrayLike, DTypeLike

from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.kernels.edges import (
    Arrays,
    Edges,
    Found,
    Kernel,
    State,
    Writer,
    map_chunks,
    marked,
    network_of,
)
from trusttrace.analytics.kernels.partitions import Partition, even_bounds, halo_rows, joined, of_requesters
from trusttrace.analytics.network.bipartite import Network, opposite
from trusttrace.errors import TrustTraceError
from trusttrace.options import Role

STALL_SECONDS = 60.0
"""How long we wait for a cluster on which nothing can run."""


class Cluster:
    """A Dask client that waits for its tasks, and gives up when nobody is left to run them."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def compute(self, tasks: Sequence[Any]) -> list[Future]:
        """Run these `task`s, and leave the results on the cluster."""
        futures = self.client.compute(list(tasks), optimize_graph=False)
        began = alive = time.monotonic()
        while True:
            with suppress(TimeoutError), self.client.as_current():
                wait(futures, timeout=min(STALL_SECONDS, 5))
                break
            if any(machine["status"] == "running" for machine in self.machines()):
                alive = time.monotonic()
            elif time.monotonic() - alive > STALL_SECONDS:
                raise TrustTraceError(
                    f"For {STALL_SECONDS:g} s, every Dask worker has been gone or paused for lack of memory. "
                    "Start workers, or give them more memory, and run the command again."
                )
        if time.monotonic() - began > 1:
            gc.collect()  # Dask leaves cycles behind, which hold the arrays of all who called it
        for future in futures:
            if future.status == "error":
                future.result()
        return futures

    def fetch(self, futures: Sequence[Future]) -> list[Any]:
        return self.client.gather(list(futures))

    def results(self, tasks: Sequence[Any]) -> list[Any]:
        return self.fetch(self.compute(tasks))

    def machines(self) -> list[dict[str, Any]]:
        """Dask's workers, which we call machines to tell them from the crowd's."""
        return list(self.client.scheduler_info(n_workers=-1)["workers"].values())


def task(function: Callable[..., Any], *arguments: Any) -> Any:
    """A call to make on the cluster. Futures and other tasks among the arguments stand for their results."""
    return delayed(function, pure=False)(*arguments)


@dataclass(frozen=True)
class Spread:
    """A state that is kept on the cluster, a piece for each partition."""

    cluster: Cluster
    pieces: Sequence[Future]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.concatenate(self.cluster.fetch(self.pieces), dtype=dtype)


def _apply(method: Callable[..., Any], partition: Partition, kernel: bytes, own: Any, halo: Any) -> Any:
    return method(partition, pickle.loads(kernel), own, halo)


def _map(function: bytes, own: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
    return map_chunks(pickle.loads(function), own, 1)


def _in_order(shares: Sequence[Decisions]) -> Decisions:
    """The shares come in the order of their workers."""
    order = np.argsort(np.concatenate([share.requester for share in shares]), kind="stable")
    return Decisions(*(np.concatenate(column)[order] for column in zip(*shares, strict=True)))


def _search(function: bytes, pairs: Decisions) -> Any:
    return pickle.loads(function)(pairs)


class DaskEdges(Edges):
    def __init__(self, cluster: Cluster, nodes: Network, shares: Sequence[Future], bounds: list[int]) -> None:
        """`nodes` needs no pairs. Share `i` has the Pairs of the workers `bounds[i]:bounds[i + 1]`."""
        super().__init__(nodes)
        self._cluster = cluster
        (self._decisions,) = cluster.compute(
            [task(_in_order, [task(Decisions.of, share) for share in shares])]
        )
        self._spans: dict[Role, list[tuple[int, int]]] = {
            "worker": list(pairwise(bounds)),
            "requester": list(pairwise(even_bounds(self.requester_transactions, len(shares)))),
        }
        pieces = {
            "worker": [[share] for share in shares],
            "requester": [
                [task(of_requesters, share, *span) for share in shares] for span in self._spans["requester"]
            ],
        }
        self._partitions: dict[Role, list[Future]] = {}
        self._halos: dict[Role, list[list[Future]]] = {}
        for role, spans in self._spans.items():
            self._partitions[role] = cluster.compute(
                [
                    task(Partition, role, *span, self.threshold, own)
                    for span, own in zip(spans, pieces[role], strict=True)
                ]
            )
            self._halos[role] = [
                cluster.compute(
                    [task(Partition.halo_within, part, *span) for span in self._spans[opposite(role)]]
                )
                for part in self._partitions[role]
            ]

    def _by_partition(self, role: Role, states: Sequence[State]) -> list[list[Any]]:
        """For each partition, its piece of each state."""
        return [
            [
                state.pieces[number]
                if isinstance(state, Spread)
                else delayed(np.asarray(state)[start:stop], traverse=False)
                for state in states
            ]
            for number, (start, stop) in enumerate(self._spans[role])
        ]

    def _fetched(self, tasks: Sequence[Any]) -> Arrays:
        """The states from one task for each partition, which gives its piece of each."""
        return tuple(map(np.concatenate, zip(*self._cluster.results(tasks), strict=True)))

    def _kept(self, tasks: Sequence[Any]) -> tuple[State, ...]:
        """Likewise, but left on the cluster."""
        *together, count = self._cluster.compute([*tasks, task(len, tasks[0])])
        count = count.result()
        # Apart, so that each state is freed and moved by itself.
        pieces = self._cluster.compute([task(getitem, all, i) for all in together for i in range(count)])
        return tuple(Spread(self._cluster, pieces[i::count]) for i in range(count))

    def _on_edges(
        self,
        method: Callable[..., Any],
        role: Role,
        kernel: Any,
        own: Sequence[State],
        other: Sequence[State],
    ) -> list[Any]:
        # As bytes, a kernel that holds a model doesn't make the scheduler import PyTorch.
        packed = cloudpickle.dumps(kernel)
        far = self._by_partition(opposite(role), other)
        return [
            task(
                _apply,
                method,
                partition,
                packed,
                mine,
                list(map(partial(task, halo_rows), halo, far)) if other else [],
            )
            for partition, mine, halo in zip(
                self._partitions[role], self._by_partition(role, own), self._halos[role], strict=True
            )
        ]

    def run(
        self, role: Role, kernel: Kernel, own: Sequence[State] = (), other: Sequence[State] = ()
    ) -> Arrays:
        return self._fetched(self._on_edges(Partition.run, role, kernel, own, other))

    def map_rows(self, role: Role, function: Kernel, own: Sequence[State]) -> Arrays:
        packed = cloudpickle.dumps(function)
        return self._fetched([task(_map, packed, mine) for mine in self._by_partition(role, own)])

    def blank(self, role: Role, shape: tuple[int, ...], dtype: DTypeLike = float) -> State:
        tasks = [task(np.zeros, (stop - start, *shape), np.dtype(dtype)) for start, stop in self._spans[role]]
        return Spread(self._cluster, self._cluster.compute(tasks))

    def update(
        self, role: Role, kernel: Writer, own: Sequence[State], other: Sequence[State] = ()
    ) -> tuple[State, ...]:
        return self._kept(self._on_edges(Partition.update, role, kernel, own, other))

    def search(self, function: Callable[[Decisions], Found]) -> Found:
        return self._cluster.results([task(_search, cloudpickle.dumps(function), self._decisions)])[0]

    def around(self, workers: ArrayLike = (), requesters: ArrayLike = ()) -> Network:
        near = self._by_partition("worker", [marked(workers, len(self.workers))])
        far = delayed(marked(requesters, len(self.requesters)), traverse=False)
        tasks = [
            task(Partition.touching, part, *own, far)
            for part, own in zip(self._partitions["worker"], near, strict=True)
        ]
        pairs = joined(self._cluster.results(tasks))
        order = np.lexsort((pairs["worker"], pairs["requester"]))
        return network_of(self, {name: column[order] for name, column in pairs.items()})
