"""Each account's nearest neighbours: those of its own role that chose the same partners, rare ones counting more.

    surprise(partner) = log((accounts + 1) / its popularity)
    similarity(a, b)  = surprise of the partners that both have / surprise of those that either has

That is the Jaccard index, weighted by inverse document frequency. Comparing all pairs is quadratic, so candidates
come from the sorted-neighbourhood method (Hernandez and Stolfo, 1995): each partner's accounts are put in order of
their rarest partners, and again in order of time. Whoever stands near an account at two partners is compared.

Each pair also gets a log Bayes factor for having met those partners within a day of each other on purpose:

    synchrony = sum over the shared partners of log(1 - FAITHFUL + FAITHFUL * [within a day] / chance)

`chance` is the share of the partner's other accounts in those weeks that came within that day. So a batch of
tasks that everyone takes at once, or times that give only the day, show no synchrony.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trusttrace.analytics.detection.coordination.sketches import Sketches
from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.network.recency import DAY
from trusttrace.machine import thread_count

NEIGHBOURS = 16
FEWEST_SHARED = 3
"""Sharing fewer partners is everyday coincidence."""
NEAR_BY_PARTNERS, NEAR_BY_TIME = 48, 16
"""How many of a partner's accounts stand near each one, in the two orders."""
SORTED_BY = 3  # rarest partners

WINDOW = DAY + 256  # with room for the sketches' rounding
SEASON = 30 * DAY
FAITHFUL = 0.8
"""The chance that an account that is run together with another keeps to its schedule."""

ACCOUNTS_A_TASK = 1 << 16


class Neighbours(NamedTuple):
    """One entry for each account and neighbour, sorted by account and then from its nearest on."""

    account: np.ndarray
    neighbour: np.ndarray
    rank: np.ndarray  # 0 for the nearest
    similarity: np.ndarray
    shared: np.ndarray  # partners
    same_day: np.ndarray  # those of them that both met within a day
    synchrony: np.ndarray


class _Lists(NamedTuple):
    """Every partner's accounts in one order, and for each entry of the sketches, the part that stands near it."""

    accounts: np.ndarray
    start: np.ndarray
    stop: np.ndarray


class _Entries(NamedTuple):
    """The sketches as the search reads them. Account `a` has the entries `bounds[a]:bounds[a + 1]`."""

    bounds: np.ndarray
    partner: np.ndarray
    time: np.ndarray
    chance: np.ndarray
    surprise: np.ndarray  # by partner
    size: np.ndarray  # by account: the surprise of all its partners


def nearest_neighbours(sketches: Sketches) -> Neighbours:
    accounts = len(sketches.hashes)
    surprise = np.log((accounts + 1) / np.maximum(sketches.popularity, 1))
    size = np.bincount(sketches.account, surprise[sketches.partner], accounts).astype(float)
    shareable = sketches.popularity[sketches.partner] > 1
    kept = shareable & (np.bincount(sketches.account, shareable, accounts) >= FEWEST_SHARED)[sketches.account]
    account, partner, time = sketches.account[kept], sketches.partner[kept], sketches.time[kept]
    bounds = np.append(0, np.bincount(account, minlength=accounts).cumsum())

    place = _places(bounds, partner, sketches.hashes)[account]
    order = np.argsort(partner.astype(np.int64) << 32 | place)
    by_partners = _lists(account, partner, order, [place], NEAR_BY_PARTNERS)
    if np.isnan(time).all():
        by_time, chance = by_partners._replace(stop=by_partners.start), np.ones(len(time), np.float32)
    else:
        moment = partner.astype(np.int64) << 32 | np.nan_to_num(time).astype(np.int64)
        order = order[np.argsort(moment[order], kind="stable")]
        by_time = _lists(account, partner, order, [place, moment], NEAR_BY_TIME)
        chance = np.empty(len(time), np.float32)
        chance[order] = chance_of_same_day(moment[order])
    entries = _Entries(bounds, partner, time, chance, surprise, size)

    def search(span: tuple[int, int]) -> Neighbours:
        neighbour, similarity = _search(entries, (by_partners, by_time), *span)
        row, rank = np.nonzero(similarity)
        pairs = (row + span[0]).astype(np.int32), neighbour[row, rank]
        return Neighbours(*pairs, rank.astype(np.int8), similarity[row, rank], *_compare(entries, *pairs))

    with ThreadPoolExecutor(thread_count()) as pool:
        found = pool.map(search, pairwise([0, *range(ACCOUNTS_A_TASK, accounts, ACCOUNTS_A_TASK), accounts]))
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))


def chance_of_same_day(sorted_times: np.ndarray) -> np.ndarray:
    """For each time, the share of the others in its season that lie within a day of it.

    >>> chance_of_same_day(DAY * np.array([0, 1, 10, 20, 500])).round(2)
    array([0.5 , 0.5 , 0.25, 0.25, 1.  ])
    """

    def within(span: float) -> np.ndarray:
        after = np.searchsorted(sorted_times, sorted_times + int(span), "right")
        return after - np.searchsorted(sorted_times, sorted_times - int(span))

    return within(WINDOW) / within(SEASON)  # counting itself in both errs towards chance


def _places(bounds: np.ndarray, partner: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Each account's place in the order of the rarest partners. Interchangeable accounts share a place."""
    present = np.flatnonzero(np.diff(bounds))
    keys = [hashes[present], *(partner[bounds[present] + i] for i in reversed(range(SORTED_BY)))]
    order = np.lexsort(keys)
    places = np.zeros(len(hashes), np.int32)
    places[present[order]] = _first_of_equals([key[order] for key in keys])
    return places


def _first_of_equals(sorted_keys: list[np.ndarray]) -> np.ndarray:
    """For each row, the position of the first row that has the same keys."""
    position = np.arange(len(sorted_keys[0]), dtype=np.int32)
    position[1:] *= np.logical_or.reduce([key[1:] != key[:-1] for key in sorted_keys])
    return np.maximum.accumulate(position)


def _lists(
    account: np.ndarray, partner: np.ndarray, order: np.ndarray, keys: list[np.ndarray], near: int
) -> _Lists:
    """Entries with equal keys get the same part of the list, so that ids break no tie."""
    position = np.empty(len(order), np.int32)
    position[order] = _first_of_equals([key[order] for key in (partner, *keys)])
    ends = np.append(0, np.bincount(partner).cumsum()).astype(np.int32)
    first, last = ends[partner], ends[partner + 1]
    start = np.maximum(first, np.minimum(position - near // 2, last - near))
    return _Lists(account[order], start, np.minimum(start + near, last))


@compiled
def _search(
    entries: _Entries, orders: tuple[_Lists, _Lists], first: int, last: int
) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours of the accounts from `first` to `last`, and their similarities, padded with zeros."""
    neighbours = np.zeros((last - first, NEIGHBOURS), np.int32)
    similarities = np.zeros((last - first, NEIGHBOURS), np.float32)
    met_at = np.full(len(entries.size), -1, np.int32)  # the entry at which each account was last met
    compared_with = np.full(len(entries.size), -1, np.int32)
    own_surprise = np.zeros(len(entries.surprise))
    for account in range(first, last):
        start, stop = entries.bounds[account], entries.bounds[account + 1]
        nearest, best = neighbours[account - first], similarities[account - first]
        for partner in entries.partner[start:stop]:
            own_surprise[partner] = entries.surprise[partner]
        for entry in range(start, stop):
            for lists in orders:
                for position in range(lists.start[entry], lists.stop[entry]):
                    other = lists.accounts[position]
                    met_before = start <= met_at[other] < entry
                    met_at[other] = entry
                    if not met_before or other == account or compared_with[other] == account:
                        continue
                    compared_with[other] = account
                    shared, both = 0, 0.0
                    for theirs in range(entries.bounds[other], entries.bounds[other + 1]):
                        shared += own_surprise[entries.partner[theirs]] > 0
                        both += own_surprise[entries.partner[theirs]]
                    similarity = np.float32(both / (entries.size[account] + entries.size[other] - both))
                    if shared >= FEWEST_SHARED and similarity > best[-1]:
                        rank = NEIGHBOURS - 1
                        while rank and best[rank - 1] < similarity:
                            nearest[rank], best[rank] = nearest[rank - 1], best[rank - 1]
                            rank -= 1
                        nearest[rank], best[rank] = other, similarity
        for partner in entries.partner[start:stop]:
            own_surprise[partner] = 0
    return neighbours, similarities


@compiled
def _compare(
    entries: _Entries, accounts: np.ndarray, neighbours: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair: its shared partners, those met within a day, and its synchrony."""
    shared, same_day = np.zeros(len(accounts), np.int8), np.zeros(len(accounts), np.int8)
    synchrony = np.zeros(len(accounts), np.float32)
    for pair in range(len(accounts)):
        theirs, stop = entries.bounds[neighbours[pair]], entries.bounds[neighbours[pair] + 1]
        for ours in range(entries.bounds[accounts[pair]], entries.bounds[accounts[pair] + 1]):
            while theirs < stop and entries.partner[theirs] < entries.partner[ours]:
                theirs += 1
            if theirs < stop and entries.partner[theirs] == entries.partner[ours]:
                shared[pair] += 1
                gap = abs(entries.time[ours] - entries.time[theirs])
                if not np.isnan(gap):
                    together = gap <= WINDOW
                    same_day[pair] += together
                    synchrony[pair] += np.log(1 - FAITHFUL + FAITHFUL * together / entries.chance[ours])
    return shared, same_day, synchrony
