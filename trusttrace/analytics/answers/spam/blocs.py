"""Groups of workers, as an array by worker that holds the group's first member, or -1."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from trusttrace.analytics.answers.grouped import combined, largest, peers, total
from trusttrace.analytics.answers.spam.twins import Pairs
from trusttrace.analytics.answers.votes import Votes

# Keeps the comparisons in proportion to the answers, however many groups share a task.
MOST_GROUPS = 4


def voices_of(group: np.ndarray) -> np.ndarray:
    """By worker: the worker that speaks for it."""
    return np.where(group >= 0, group, np.arange(len(group)))


def linked_groups(workers: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    links = coo_array((np.ones(len(first)), (first, second)), shape=(workers, workers))
    return named(connected_components(links, directed=False)[1])


def extended(group: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The groups, with these links too."""
    return linked_groups(
        len(group), np.append(np.arange(len(group)), first), np.append(voices_of(group), second)
    )


def named(group: np.ndarray) -> np.ndarray:
    """Call each group by its first member. One worker is no group."""
    _, first, number, size = np.unique(group, return_index=True, return_inverse=True, return_counts=True)
    return np.where((group >= 0) & (size[number] > 1), first[number], -1)


def minorities(votes: Votes, group: np.ndarray) -> np.ndarray:
    """Without the groups that gave most of the answers to their questions: those are the crowd."""
    inside = group[votes.worker] >= 0
    asked, within = votes.question[votes.task], group[votes.worker[inside]]
    share = peers(within, asked[inside]) / np.bincount(asked)[asked[inside]]
    is_crowd = total(within, share - 0.5, votes.workers) > 0
    return np.where(is_crowd[group], -1, group)


def against_groups(votes: Votes, group: np.ndarray) -> Pairs:
    """Every worker (`first`) beside each group (`second`) on its tasks, leaving out the worker's own votes.

    A vote is held against the usual answer of the group.
    """
    inside = np.flatnonzero(group[votes.worker] >= 0)
    seat, example = combined(votes.task[inside], group[votes.worker[inside]])
    support = peers(seat, votes.label[inside]).astype(float)
    lead = largest(seat, support, len(example))
    support[lead] = -1
    deputy = largest(seat, support, len(example))
    task = votes.task[inside[example]]
    first, last = np.searchsorted(votes.task, task), np.searchsorted(votes.task, task, "right")
    sizes = (last - first) * (np.arange(len(task)) - np.searchsorted(task, task) < MOST_GROUPS)
    seats = np.repeat(np.arange(len(task)), sizes)
    vote = np.arange(len(seats)) + np.repeat(last - np.cumsum(sizes), sizes)
    # Beyond those, a group is still compared with its own members.
    beyond = np.flatnonzero(sizes[seat] == 0)
    vote, seats = np.append(vote, inside[beyond]), np.append(seats, seat[beyond])
    source = np.where(vote == inside[lead[seats]], inside[deputy[seats]], inside[lead[seats]])
    vote, source = vote[vote != source], source[vote != source]
    case, example = combined(votes.worker[vote], group[votes.worker[source]])
    return Pairs(votes.worker[vote[example]], group[votes.worker[source[example]]], case, vote, source)
