"""Each requester's nearest neighbours: those who chose the same workers, rare ones counting more.

    surprise(worker) = log((requesters + 1) / its popularity)
    similarity(a, b) = surprise of the workers that both have / surprise of those that either has

That is the Jaccard index, weighted by inverse document frequency. A requester is compared by a sketch, its rarest
workers, so hubs cost no more than others. Comparing all pairs is quadratic, so candidates come from the
sorted-neighbourhood method (Hernandez and Stolfo, 1995): each worker's requesters are put in order of their rarest
workers, and whoever stands near a requester at two workers is compared with it.

Ties are broken by a Weisfeiler-Lehman hash of each account's neighbourhood, and never by the ids.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pandas.util import hash_array

from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES, opposite
from trusttrace.machine import thread_count
from trusttrace.options import Role

NEIGHBOURS, SKETCH_SIZE = 16, 32
FEWEST_SHARED = 3
"""Sharing fewer workers is everyday coincidence."""
NEAR = 48
"""How many of a worker's requesters stand near each one."""
REQUESTERS_A_TASK = 1 << 16


class Neighbours(NamedTuple):
    """Requesters x NEIGHBOURS, the nearest first. An empty place has a similarity of 0."""

    similarity: np.ndarray
    requester: np.ndarray


class _Entries(NamedTuple):
    """The sketches as the search reads them. Requester `r` has the entries `bounds[r]:bounds[r + 1]`."""

    bounds: np.ndarray
    worker: np.ndarray  # its place among all workers, rarest first
    start: np.ndarray  # the part of `lists` that stands near the entry
    stop: np.ndarray
    lists: np.ndarray  # every worker's requesters, in order
    surprise: np.ndarray  # by worker
    size: np.ndarray  # by requester: the surprise of its whole sketch


def neighbours_of(edges: Edges) -> Neighbours:
    hashes, popularity, count = _structural_hashes(edges), edges.sum("worker"), len(edges.requesters)
    rarest_first = np.lexsort((hashes["worker"], popularity))
    (sketches,) = edges.run("requester", _rarest, other=[np.argsort(rarest_first).astype(np.int32)])
    requester, worker = np.nonzero(sketches >= 0)[0], sketches[sketches >= 0]
    popularity = popularity[rarest_first]
    surprise = np.log((count + 1) / np.maximum(popularity, 1))
    size, shareable = np.bincount(requester, surprise[worker], count).astype(float), popularity[worker] > 1
    kept = shareable & (np.bincount(requester, shareable, count) >= FEWEST_SHARED)[requester]
    requester, worker = requester[kept].astype(np.int32), worker[kept]
    bounds = np.append(0, np.bincount(requester, minlength=count).cumsum())

    # Interchangeable requesters share a place in the order, and so get the same part of each list.
    present, place = np.flatnonzero(np.diff(bounds)), np.zeros(count, np.int64)
    keys = [*(worker[bounds[present] + i] for i in range(FEWEST_SHARED)), hashes["requester"][present]]
    place[present] = _ranks(keys)[1]
    order, position = _ranks([worker.astype(np.int64) << 32 | place[requester]])
    ends = np.append(0, np.bincount(worker).cumsum())
    start = np.maximum(ends[worker], np.minimum(position - NEAR // 2, ends[worker + 1] - NEAR))
    entries = _Entries(
        bounds, worker, start, np.minimum(start + NEAR, ends[worker + 1]), requester[order], surprise, size
    )
    with ThreadPoolExecutor(thread_count()) as pool:
        found = pool.map(
            lambda span: _search(entries, *span),
            pairwise([0, *range(REQUESTERS_A_TASK, count, REQUESTERS_A_TASK), count]),
        )
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))


def _structural_hashes(edges: Edges) -> dict[Role, np.ndarray]:
    """A number for each account, which only accounts with interchangeable histories have in common."""
    hashes = {role: np.zeros(len(edges.ids(role))) for role in ROLES}
    for role in ROLES * 2:
        (hashes[role],) = edges.run(role, _hashed, other=[hashes[opposite(role)]])
    return hashes


def _hashed(block: Block, other: np.ndarray) -> tuple[np.ndarray]:
    pair = np.nan_to_num(block.first_time) + np.pi * block.approved + np.e * block.decided
    mixed = hash_array(hash_array(pair) ^ other[block.other].view(np.uint64))
    return (block.sum(mixed >> 32),)  # whole numbers this small add up exactly, in any order


def _rarest(block: Block, place: np.ndarray) -> tuple[np.ndarray]:
    row, worker = block.spread(np.arange(len(block))), place[block.other]
    column = np.arange(len(row)) - block.indptr[row]
    sketches = np.full((len(block), SKETCH_SIZE), -1, np.int32)
    kept = column < SKETCH_SIZE
    sketches[row[kept], column[kept]] = worker[np.argsort(row << 32 | worker)[kept]]
    return (sketches,)


def _ranks(keys: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The order of the rows by these keys, and each row's rank, which equal rows share.

    >>> _ranks([np.array([5, 2, 5])])[1].tolist()
    [1, 0, 1]
    """
    order = np.lexsort(keys[::-1]) if len(keys) > 1 else np.argsort(keys[0])
    position, rank = np.arange(len(order), dtype=np.int32), np.empty(len(order), np.int32)
    position[1:] *= np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
    rank[order] = np.maximum.accumulate(position)
    return order, rank


@compiled
def _search(entries: _Entries, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours of the requesters from `first` to `last`."""
    scores = np.zeros((last - first, NEIGHBOURS), np.float32)
    nearest = np.zeros((last - first, NEIGHBOURS), np.int32)
    met_by = np.full(len(entries.size), -1, np.int32)  # the requester that last met each other one
    compared_with = np.full(len(entries.size), -1, np.int32)
    chosen_by = np.full(len(entries.surprise), -1, np.int32)  # by worker
    for own in range(first, last):
        start, stop = entries.bounds[own], entries.bounds[own + 1]
        chosen_by[entries.worker[start:stop]] = own
        for entry in range(start, stop):
            for other in entries.lists[entries.start[entry] : entries.stop[entry]]:
                met_before, met_by[other] = met_by[other] == own, own
                if not met_before or other == own or compared_with[other] == own:
                    continue
                compared_with[other], shared, both = own, 0, 0.0
                for theirs in range(entries.bounds[other], entries.bounds[other + 1]):
                    if chosen_by[entries.worker[theirs]] == own:
                        shared, both = shared + 1, both + entries.surprise[entries.worker[theirs]]
                if shared >= FEWEST_SHARED:
                    similarity = np.float32(both / (entries.size[own] + entries.size[other] - both))
                    _offer(scores[own - first], nearest[own - first], similarity, other)
    return scores, nearest


@compiled
def _offer(scores: np.ndarray, nearest: np.ndarray, score: float, other: int) -> None:
    """Insertion sort. Of equal scores, the first stays ahead."""
    rank = len(scores) - 1
    if score <= scores[rank]:
        return
    while rank and scores[rank - 1] < score:
        scores[rank], nearest[rank] = scores[rank - 1], nearest[rank - 1]
        rank -= 1
    scores[rank], nearest[rank] = score, other
