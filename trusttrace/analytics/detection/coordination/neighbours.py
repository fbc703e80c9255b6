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
GROUP = 4
"""What marks a group must hold with this many neighbours, so that a household is none."""
CLOSE = 0.5
"""Accounts this similar have most of their partners in common."""
FEWEST_SHARED = 3
"""Sharing fewer partners is everyday coincidence."""
NEAR_BY_PARTNERS, NEAR_BY_TIME = 48, 16
"""How many of a partner's accounts stand near each one, in the two orders."""
SORTED_BY = 3  # rarest partners

WINDOW = DAY + 256  # with room for the sketches' rounding
SEASON = 30 * DAY
FAITHFUL = 0.8
"""The chance that an account that is run together with another keeps to its schedule."""
IF_NOT_SAME_DAY = np.log(1 - FAITHFUL)

ACCOUNTS_A_TASK = 1 << 16


class Neighbours(NamedTuple):
    # One entry for each account and neighbour, sorted by account and then from its nearest on.
    account: np.ndarray
    neighbour: np.ndarray
    rank: np.ndarray  # 0 for the nearest
    similarity: np.ndarray
    shared: np.ndarray  # partners

    # One entry for each account, about the GROUP-th most synchronous of those that it was compared with.
    synchrony: np.ndarray  # 0 if there is no evidence of any
    same_day: np.ndarray  # the partners that both met within a day


class _Best(NamedTuple):
    """A row for each account, with its best matches so far, the best first. Empty places score 0."""

    score: np.ndarray
    account: np.ndarray
    partners: np.ndarray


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
    if_same_day: np.ndarray  # what meeting another account there adds to their synchrony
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
        chance[order] = np.divide(*same_day_and_season(moment[order], np.ones(len(order), np.int8)))
    entries = _Entries(bounds, partner, time, same_day_evidence(chance), surprise, size)

    def search(span: tuple[int, int]) -> Neighbours:
        alike, in_step = _search(entries, (by_partners, by_time), *span)
        row, rank = cells = np.nonzero(alike.score)
        return Neighbours(
            account=(row + span[0]).astype(np.int32),
            neighbour=alike.account[cells],
            rank=rank.astype(np.int8),
            similarity=alike.score[cells],
            shared=alike.partners[cells],
            synchrony=in_step.score[:, -1],
            same_day=in_step.partners[:, -1],
        )

    with ThreadPoolExecutor(thread_count()) as pool:
        found = pool.map(search, pairwise([0, *range(ACCOUNTS_A_TASK, accounts, ACCOUNTS_A_TASK), accounts]))
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))


def same_day_and_season(sorted_times: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each time, the weight of those within a day of it, and of those within its season. Both count itself.

    >>> same_day_and_season(DAY * np.array([0, 1, 10, 20, 500]), np.ones(5, int))
    (array([2, 2, 1, 1, 1]), array([4, 4, 4, 4, 1]))
    """
    running = np.append(0, weight.cumsum())

    def within(span: float) -> np.ndarray:
        after = np.searchsorted(sorted_times, sorted_times + int(span), "right")
        return running[after] - running[np.searchsorted(sorted_times, sorted_times - int(span))]

    return within(WINDOW), within(SEASON)


def same_day_evidence(chance: np.ndarray) -> np.ndarray:
    """The log Bayes factor of meeting within a day, where that has this chance by itself."""
    return np.log(1 - FAITHFUL + FAITHFUL / chance)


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
def _search(entries: _Entries, orders: tuple[_Lists, _Lists], first: int, last: int) -> tuple[_Best, _Best]:
    """For the accounts from `first` to `last`: the most similar others, and the most synchronous."""
    alike, in_step = _no_best(last - first, NEIGHBOURS), _no_best(last - first, GROUP)
    met_at = np.full(len(entries.size), -1, np.int32)  # the entry at which each account was last met
    compared_with = np.full(len(entries.size), -1, np.int32)
    own_entry = np.full(len(entries.surprise), -1, np.int32)  # by partner
    for account in range(first, last):
        start, stop = entries.bounds[account], entries.bounds[account + 1]
        for entry in range(start, stop):
            own_entry[entries.partner[entry]] = entry
        for entry in range(start, stop):
            for lists in orders:
                for position in range(lists.start[entry], lists.stop[entry]):
                    other = lists.accounts[position]
                    met_before = start <= met_at[other] < entry
                    met_at[other] = entry
                    if not met_before or other == account or compared_with[other] == account:
                        continue
                    compared_with[other] = account
                    shared, both, same_day, synchrony = _compare(entries, own_entry, start, other)
                    if shared >= FEWEST_SHARED:
                        similarity = both / (entries.size[account] + entries.size[other] - both)
                        _offer(alike, account - first, np.float32(similarity), other, shared)
                        _offer(in_step, account - first, np.float32(synchrony), other, same_day)
    return alike, in_step


@compiled
def _compare(
    entries: _Entries, own_entry: np.ndarray, start: int, other: int
) -> tuple[int, float, int, float]:
    """The shared partners and their surprise, and those met within a day and the synchrony."""
    shared, both, same_day, synchrony = 0, 0.0, 0, 0.0
    for theirs in range(entries.bounds[other], entries.bounds[other + 1]):
        ours = own_entry[entries.partner[theirs]]
        if ours >= start:  # and not left over from an earlier account
            shared, both = shared + 1, both + entries.surprise[entries.partner[theirs]]
            gap = abs(entries.time[ours] - entries.time[theirs])
            if gap <= WINDOW:
                same_day, synchrony = same_day + 1, synchrony + entries.if_same_day[ours]
            elif gap > WINDOW:  # and not undated
                synchrony += IF_NOT_SAME_DAY
    return shared, both, same_day, synchrony


@compiled
def _no_best(rows: int, size: int) -> _Best:
    return _Best(
        np.zeros((rows, size), np.float32), np.zeros((rows, size), np.int32), np.zeros((rows, size), np.int8)
    )


@compiled
def _offer(best: _Best, row: int, score: float, account: int, partners: int) -> None:
    """Insertion sort. Of equal scores, the first stays ahead."""
    rank = best.score.shape[1] - 1
    if score <= best.score[row, rank]:
        return
    while rank and best.score[row, rank - 1] < score:
        best.score[row, rank] = best.score[row, rank - 1]
        best.account[row, rank] = best.account[row, rank - 1]
        best.partners[row, rank] = best.partners[row, rank - 1]
        rank -= 1
    best.score[row, rank], best.account[row, rank], best.partners[row, rank] = score, account, partners
