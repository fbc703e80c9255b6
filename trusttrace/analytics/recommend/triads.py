"""Features for networks where one id is one person: signed triads, and the rating given in return.

A third person who is tied to both the requester and the worker closes a triad. Each of the two ties runs
either way and has either sign, which makes 16 kinds. A friend's friend tends to be approved, and a friend's
enemy rejected (Leskovec, Huttenlocher and Kleinberg, "Predicting positive and negative links in online
social networks", 2010).

Person 0 approves person 1, who rejects person 2. What lies between 0 and 2?

>>> from trusttrace.analytics.recommend.adjacency import EDGE
>>> source, target, edges = np.array([0, 1]), np.array([1, 2]), np.array([(0.5, 0, 0), (-0.5, 0, 0)], EDGE)
>>> given, received = Adjacency.of(source, 4, target, edges), Adjacency.of(target, 4, source, edges)
>>> people = People(given, given, received, np.arange(4), np.arange(4))
>>> triads = triad_features(np.array([0]), np.array([2]), people)["triads"][0]
>>> triads[TO_WORKER, FROM_REQUESTER, POSITIVE, NEGATIVE].item(), triads.sum().item()
(1.0, 1.0)
"""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled
from trusttrace.analytics.recommend.adjacency import Adjacency, sample
from trusttrace.analytics.recommend.neighbours import MOST_RATERS

FROM_REQUESTER, TO_REQUESTER = 0, 1
TO_WORKER, FROM_WORKER = 0, 1
POSITIVE, NEGATIVE = 0, 1

FEATURES = np.dtype(
    [
        # Counts by the worker's way, the requester's way, the requester's sign and the worker's sign.
        ("triads", np.float32, (2, 2, 2, 2)),
        ("return_margin", np.float32),  # the worker's own rating of the requester, or NaN
        ("return_residual", np.float32),
    ]
)


class People(NamedTuple):
    """The last number on each side stands for nobody."""

    all_given: Adjacency  # by requester
    given: Adjacency  # by requester: reliable pairs only
    received: Adjacency  # by worker: reliable pairs only
    as_worker: np.ndarray  # each requester's number as a worker
    as_requester: np.ndarray  # each worker's number as a requester


@compiled
def _note_ties(requester: np.int64, people: People, ties: np.ndarray) -> list[np.int64]:
    """Write the requester's margins into `ties`, by third person and way. Returns who was written."""
    tied = []
    itself = np.int64(people.as_worker[requester])
    for way, lists, node in (
        (FROM_REQUESTER, people.all_given, requester),
        (TO_REQUESTER, people.received, itself),
    ):
        for place in range(lists.starts[node], lists.starts[node + 1]):
            person = lists.other[place] if way == TO_REQUESTER else people.as_requester[lists.other[place]]
            ties[person, way] = lists.edges[place]["margin"] + 1e-6  # so that zero means no tie
            tied.append(np.int64(person))
    ties[-1] = 0
    return tied


@compiled
def triad_features(requesters: np.ndarray, workers: np.ndarray, people: People) -> np.ndarray:
    """A row of FEATURES for each pair. It is quickest where the pairs of one requester come together."""
    rows = np.zeros(len(requesters), FEATURES)
    given, ties, tied = people.given, np.zeros((len(people.as_worker), 2), np.float32), [np.int64(0)]
    for i, requester in enumerate(requesters):
        if i == 0 or requester != requesters[i - 1]:
            for person in tied:
                ties[person] = 0
            tied = _note_ties(np.int64(requester), people, ties)
        row, worker = rows[i], np.int64(workers[i])
        triads, itself = row["triads"], np.int64(people.as_requester[worker])
        for worker_way, lists, node in ((TO_WORKER, people.received, worker), (FROM_WORKER, given, itself)):
            for place in sample(lists, node, MOST_RATERS):
                other = lists.other[place]
                person = other if worker_way == TO_WORKER else people.as_requester[other]
                worker_sign = NEGATIVE if lists.edges[place]["margin"] < 0 else POSITIVE
                for way in (FROM_REQUESTER, TO_REQUESTER):
                    if ties[person, way] != 0:
                        sign = NEGATIVE if ties[person, way] < 0 else POSITIVE
                        triads[worker_way, way, sign, worker_sign] += 1

        row["return_margin"] = row["return_residual"] = np.nan
        first, end, rated = given.starts[itself], given.starts[itself + 1], people.as_worker[requester]
        place = first + np.searchsorted(given.other[first:end], rated)
        if place < end and given.other[place] == rated:
            row["return_margin"] = given.edges[place]["margin"]
            row["return_residual"] = given.edges[place]["residual"]
    return rows
