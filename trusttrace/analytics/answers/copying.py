"""Copying rings: workers whose answers are nearly the same, mistakes included.

Good workers agree too, and hard tasks trip many people the same way. So the evidence is a likelihood ratio of
copying against the larger of two innocent chances of each shared answer: how often this worker answers so when
the truth is what it is, and how many others gave that answer to this very task.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from trusttrace.analytics.answers.grouped import combined, largest, peers, total
from trusttrace.analytics.answers.twins import Pairs
from trusttrace.analytics.answers.votes import Votes

SLIP = 0.05  # how often a copier departs from what it copies
FEWEST_MISTAKES = 4
SHARED_MISTAKES = 0.7  # of the tasks that either side got wrong
SUSPECT_ODDS = 1e3
# These odds come on top of the number of workers, any of whom could have matched by luck.
LEAD_ODDS = 1
MEMBER_ODDS = 20
RING_ODDS = 1e4
GROWTH_ROUNDS = 3


@dataclass(frozen=True)
class Rings:
    """By worker."""

    ring: np.ndarray  # the ring's first member, or -1
    compared: np.ndarray  # answers to tasks that others in the ring answered too
    same: np.ndarray
    mistakes: np.ndarray  # among the same
    evidence: np.ndarray  # log odds


@dataclass(frozen=True)
class Marks:
    """By vote, from a consensus in which each suspected bloc is one voice."""

    truth: np.ndarray
    wrong: np.ndarray  # clearly so
    doubt: np.ndarray  # the chance that the consensus itself is wrong


def suspects(votes: Votes, pairs: Pairs, classes: np.ndarray) -> np.ndarray:
    """By worker: its bloc's first member, or -1. `classes` are the labels, with quantities in bands.

    This relies on no fitted model, which a large ring would have bent its way.
    """
    cliques = _cliques(votes, pairs)
    option, example = combined(votes.task, classes)
    support = total(option, 1 / peers(votes.task, voices_of(cliques)[votes.worker]))
    winner = largest(votes.task[example], support, votes.tasks)[votes.task]
    marks = Marks(classes[example[winner]], support[option] < support[winner], np.zeros(len(option)))
    grown = _Judge(votes, cliques, marks).grown(pairs)
    member = np.concatenate([np.flatnonzero(cliques >= 0), np.flatnonzero(grown >= 0)])
    first = np.concatenate([cliques[cliques >= 0], grown[grown >= 0]])
    return _minorities(votes, _components(votes.workers, member, first))


def voices_of(ring: np.ndarray) -> np.ndarray:
    """By worker: the worker that speaks for it."""
    return np.where(ring >= 0, ring, np.arange(len(ring)))


def _cliques(votes: Votes, pairs: Pairs) -> np.ndarray:
    """Workers who agree with each other far more than with anyone else, right or wrong."""
    company = np.bincount(votes.task)[votes.task] - 1
    agreeing = total(votes.worker, peers(votes.task, votes.label) - 1, votes.workers)
    sociable = (agreeing + 1) / (total(votes.worker, company, votes.workers) + 2)
    usual = np.minimum(np.maximum(sociable[pairs.first], sociable[pairs.second]), 1 - SLIP)[pairs.pair]
    # Two workers who nearly always give one label agree by habit.
    habit = peers(votes.worker, votes.label) / peers(votes.worker, votes.question[votes.task])
    chance = np.minimum(np.maximum(usual, habit[pairs.second_vote]), 1 - SLIP)
    same = votes.label[pairs.first_vote] == votes.label[pairs.second_vote]
    linked = total(pairs.pair, _evidence(same, chance), len(pairs.first)) > np.log(SUSPECT_ODDS)
    return _minorities(votes, _components(votes.workers, pairs.first[linked], pairs.second[linked]))


def find_rings(votes: Votes, pairs: Pairs, blocs: np.ndarray, marks: Marks) -> Rings:
    judge = _Judge(votes, blocs, marks)
    ring = judge.grown(pairs)
    found = judge.members(ring, MEMBER_ODDS, FEWEST_MISTAKES)
    inside = found.ring >= 0
    # Each shared answer counts once for each side, and each member was picked from among all workers.
    beyond_luck = total(found.ring[inside], found.evidence[inside] / 2 - np.log(votes.workers), votes.workers)
    proven = beyond_luck + np.log(votes.workers) > np.log(RING_ODDS)
    return replace(found, ring=np.where(inside & proven[found.ring], found.ring, -1))


@dataclass(frozen=True)
class _Tally:
    """By case: a set of votes, each beside its supposed source."""

    compared: np.ndarray
    same: np.ndarray
    mistakes: np.ndarray
    evidence: np.ndarray
    suspicious: np.ndarray

    def copies(self, odds: float, mistakes: int) -> np.ndarray:
        return self.suspicious & (self.mistakes >= mistakes) & (self.evidence > np.log(odds))


class _Judge:
    def __init__(self, votes: Votes, blocs: np.ndarray, marks: Marks) -> None:
        self.votes, self.marks, self.ring = votes, marks, blocs
        self.habit = (peers(votes.worker, marks.truth, votes.label) - 0.5) / peers(votes.worker, marks.truth)
        self.present, self.alike = np.bincount(votes.task)[votes.task], peers(votes.task, votes.label)
        asked, outside = votes.question[votes.task], blocs[votes.worker] < 0

        def usual(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
            return (total(asked, part * outside) / np.maximum(total(asked, whole * outside), 1))[asked]

        self.usual_slips = usual(self.present - self.alike, self.present - 1)
        self.usual_mistakes = usual(marks.wrong, np.ones(len(asked)))

    def _innocent_chance(self, rows: np.ndarray) -> np.ndarray:
        """The chance that an independent worker would have given these votes."""
        votes, inside = self.votes, np.flatnonzero(self.ring[self.votes.worker] >= 0)
        mates = np.ones((2, len(votes.task)))
        seat = votes.task[inside], self.ring[votes.worker[inside]]
        mates[:, inside] = peers(*seat), peers(*seat, votes.label[inside])
        tempting = (self.alike[rows] - mates[1, rows]) / (self.present[rows] - mates[0, rows] + 1)
        return np.clip(np.maximum(self.habit[rows], tempting), 0.1, 1 - SLIP)

    def tally(self, case: np.ndarray, cases: int, vote: np.ndarray, source: np.ndarray) -> _Tally:
        def summed(values: np.ndarray) -> np.ndarray:
            return total(case, values, cases)

        same = self.votes.label[vote] == self.votes.label[source]
        own, theirs = self._innocent_chance(np.stack([vote, source]))
        evidence = _evidence(same, np.where(same, np.maximum(own, theirs), theirs))
        wrong = self.marks.wrong[vote] | self.marks.wrong[source]
        compared, slips, mistakes = summed(np.ones(len(case))), summed(~same), summed(same & wrong)
        suspicious = (mistakes >= SHARED_MISTAKES * summed(wrong)) & (summed(evidence * wrong) > 2)
        # People who merely read the task alike still differ about as often as the crowd does.
        suspicious &= slips <= summed(self.usual_slips[vote]) / 2
        # Experts seem to share a few mistakes: those where the crowd is wrong and they are not.
        suspicious &= mistakes >= np.maximum(
            summed(self.usual_mistakes[vote]), summed(self.marks.doubt[vote])
        )
        return _Tally(compared, compared - slips, mistakes, summed(evidence), suspicious)

    def grown(self, pairs: Pairs) -> np.ndarray:
        """Rings grown freely from likely pairs, since two members may share few tasks. They are not yet proven."""
        workers = self.votes.workers
        tally = self.tally(pairs.pair, len(pairs.first), pairs.first_vote, pairs.second_vote)
        linked = tally.copies(LEAD_ODDS * workers, FEWEST_MISTAKES - 1)
        ring = _components(workers, pairs.first[linked], pairs.second[linked])
        for _ in range(GROWTH_ROUNDS):
            before, ring = ring, self.members(ring, LEAD_ODDS, FEWEST_MISTAKES - 1).ring
            if np.array_equal(before, ring):
                break
        return ring

    def members(self, ring: np.ndarray, odds: float, mistakes: int) -> Rings:
        """Hold everyone against each ring's answers, leaving out their own."""
        votes = self.votes
        self.ring = ring = _minorities(votes, ring)
        vote, source = _sources(votes, ring)
        case, example = combined(votes.worker[vote], ring[votes.worker[source]])
        worker, joins = votes.worker[vote[example]], ring[votes.worker[source[example]]]
        tally = self.tally(case, len(example), vote, source)
        chosen = np.flatnonzero(tally.copies(odds * votes.workers, mistakes))
        # A worker who fits two rings makes them one.
        joined = _components(votes.workers, worker[chosen], joins[chosen])
        best = np.append(chosen, -1)[largest(worker[chosen], tally.evidence[chosen], votes.workers)]
        counts = tally.compared, tally.same, tally.mistakes, tally.evidence
        ring = _minorities(votes, _named(np.where(best >= 0, joined, -1)))
        return Rings(ring, *(np.append(count, 0)[best] for count in counts))


def _sources(votes: Votes, ring: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each vote with one of somebody else from each ring on its task: the ring's usual answer if it can."""
    inside = np.flatnonzero(ring[votes.worker] >= 0)
    seat, example = combined(votes.task[inside], ring[votes.worker[inside]])
    support = peers(seat, votes.label[inside]).astype(float)
    lead = largest(seat, support, len(example))
    support[lead] = -1
    deputy = largest(seat, support, len(example))
    task = votes.task[inside[example]]
    first, last = np.searchsorted(votes.task, task), np.searchsorted(votes.task, task, "right")
    seats = np.repeat(np.arange(len(task)), last - first)
    vote = np.arange(len(seats)) + np.repeat(last - np.cumsum(last - first), last - first)
    source = np.where(vote == inside[lead[seats]], inside[deputy[seats]], inside[lead[seats]])
    return vote[vote != source], source[vote != source]


def _evidence(same: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return np.log(np.where(same, (1 - SLIP) / chance, SLIP / (1 - chance)))


def _components(workers: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    links = coo_array((np.ones(len(first)), (first, second)), shape=(workers, workers))
    return _named(connected_components(links, directed=False)[1])


def _named(group: np.ndarray) -> np.ndarray:
    """Call each group by its first member. One worker is no group."""
    _, first, number, size = np.unique(group, return_index=True, return_inverse=True, return_counts=True)
    return np.where((group >= 0) & (size[number] > 1), first[number], -1)


def _minorities(votes: Votes, group: np.ndarray) -> np.ndarray:
    """Without the groups that gave most of the answers to their questions: those are the crowd."""
    inside = group[votes.worker] >= 0
    asked, within = votes.question[votes.task], group[votes.worker[inside]]
    share = peers(within, asked[inside]) / np.bincount(asked)[asked[inside]]
    is_crowd = total(within, share - 0.5, votes.workers) > 0
    return np.where(is_crowd[group], -1, group)
