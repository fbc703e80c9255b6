"""Everything that the answers show about each worker: copying, and whether it heeds the task at all."""

from dataclasses import dataclass, replace

import numpy as np

from trusttrace.analytics.answers.estimators.categorical import estimate_labels
from trusttrace.analytics.answers.grouped import combined, quantiles
from trusttrace.analytics.answers.sheet import Sheet
from trusttrace.analytics.answers.spam.blocs import voices_of
from trusttrace.analytics.answers.spam.careless import Diligence, diligence
from trusttrace.analytics.answers.spam.copying import Marks, Rings, find_rings, suspects
from trusttrace.analytics.answers.spam.twins import likely_twins
from trusttrace.analytics.answers.votes import Consensus, Votes

BAND_LEVELS = (0.25, 0.5, 0.75)
CLEARLY_WRONG = 0.25
# Later rounds move only the close calls, and those count against nobody.
ROUNDS = 8


@dataclass(frozen=True)
class Scrutiny:
    rings: Rings
    voices: np.ndarray  # by worker: the first of a group whose answers are not independent, or -1
    diligence: Diligence


def scrutinise(sheet: Sheet) -> Scrutiny:
    exact = sheet.votes.where(sheet.votes.weight == 1)  # a worker of two minds shows neither
    exact = exact.where(exact.checked[exact.task])
    banded = _banded(sheet, exact)
    pairs = likely_twins(exact)
    blocs = suspects(exact, pairs)
    pooled, went, consensus = _with_one_voice(banded, blocs)

    truth, right = consensus.label[exact.task], consensus.right[went]
    # An answer is a mistake only if the known answer, or at least two other voices, stand against it.
    heard = (pooled.voices > 2.5) | (pooled.known >= 0)
    wrong = (right < CLEARLY_WRONG) & (banded.label != truth) & heard[exact.task]
    rings, voices = find_rings(
        exact, pairs, blocs, Marks(truth, wrong, 1 - consensus.probability[exact.task])
    )
    if not np.array_equal(voices, blocs):
        pooled, went, consensus = _with_one_voice(banded, voices)

    rows = pooled.checked[exact.task]
    others, certainty = consensus.others_label[went[rows]], consensus.others_probability[went[rows]]
    return Scrutiny(rings, voices, diligence(banded.where(rows), others, certainty))


def _with_one_voice(votes: Votes, ring: np.ndarray) -> tuple[Votes, np.ndarray, Consensus]:
    pooled, went = votes.pooled(voices_of(ring))
    return pooled, went, estimate_labels(pooled, ROUNDS)


def _banded(sheet: Sheet, votes: Votes) -> Votes:
    """With each quantity replaced by the quarter of its question's answers that it falls in."""
    rows = np.flatnonzero(sheet.numeric[votes.task])
    if not len(rows):
        return votes
    pool = combined(votes.question, votes.domain)[0]
    value = sheet.number[votes.label[rows]]
    cuts = np.array(quantiles(pool[votes.task[rows]], value, pool.max() + 1, *BAND_LEVELS))

    def band(task: np.ndarray, label: np.ndarray) -> np.ndarray:
        quarter = (sheet.number[label] > cuts[:, pool[task]]).sum(0)
        return np.where(sheet.numeric[task], len(sheet.number) + 4 * votes.question[task] + quarter, label)

    known = np.where(votes.known >= 0, band(np.arange(votes.tasks), votes.known), -1)
    return replace(votes, label=band(votes.task, votes.label), known=known)
