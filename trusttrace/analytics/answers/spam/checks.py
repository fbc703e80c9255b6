"""Everything that the answers show about each worker: copying, and whether it heeds the task at all."""

from dataclasses import dataclass, replace

import numpy as np

from trusttrace.analytics.answers.encoding.encoded import Encoded
from trusttrace.analytics.answers.encoding.grouped import combined, quantiles
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators.categorical import estimate_labels
from trusttrace.analytics.answers.spam.careless import Diligence, diligence
from trusttrace.analytics.answers.spam.copying import Grading, Rings, find_rings, suspected_groups
from trusttrace.analytics.answers.spam.groups import representatives
from trusttrace.analytics.answers.spam.similar_pairs import similar_pairs

BAND_LEVELS = (0.25, 0.5, 0.75)
CLEARLY_WRONG = 0.25


@dataclass(frozen=True)
class Checks:
    rings: Rings
    group: np.ndarray  # by worker: the first of a group whose answers are not independent, or -1
    diligence: Diligence
    compared: np.ndarray  # the places of the votes that `diligence` is about


def check_workers(encoded: Encoded) -> Checks:
    votes = encoded.votes
    whole = votes.weight == 1  # a worker who gave a task two different answers is judged by neither
    usable = whole & (votes.where(whole).checked & encoded.telling)[votes.task]
    exact = votes.where(usable)
    banded = _banded(encoded, exact)
    pairs = similar_pairs(exact)
    suspected = suspected_groups(exact, pairs)
    merged, moved_to, consensus = _merged_consensus(banded, suspected)

    truth, right = consensus.label[exact.task], consensus.right[moved_to]
    # An answer is a mistake only if the known answer, or at least two other workers, stand against it.
    enough_others = (merged.turnout > 2.5) | (merged.known >= 0)
    wrong = (right < CLEARLY_WRONG) & (banded.label != truth) & enough_others[exact.task]
    rings, groups = find_rings(
        exact, pairs, suspected, Grading(truth, wrong, 1 - consensus.probability[exact.task])
    )
    if not np.array_equal(groups, suspected):
        merged, moved_to, consensus = _merged_consensus(banded, groups)

    rows = merged.checked[exact.task]
    others, certainty = consensus.others_label[moved_to[rows]], consensus.others_probability[moved_to[rows]]
    return Checks(
        rings, groups, diligence(banded.where(rows), others, certainty), np.flatnonzero(usable)[rows]
    )


def _merged_consensus(votes: Votes, ring: np.ndarray) -> tuple[Votes, np.ndarray, Consensus]:
    merged, moved_to = votes.merged(representatives(ring))
    return merged, moved_to, estimate_labels(merged, to_check_workers=True)


def _banded(encoded: Encoded, votes: Votes) -> Votes:
    """With each quantity replaced by the quarter of its question's answers that it falls in."""
    rows = np.flatnonzero(encoded.numeric[votes.task])
    if not len(rows):
        return votes
    pool = combined(votes.question, votes.domain).number
    value = encoded.number[votes.label[rows]]
    cuts = np.array(quantiles(pool[votes.task[rows]], value, pool.max() + 1, *BAND_LEVELS))

    def band(task: np.ndarray, label: np.ndarray) -> np.ndarray:
        quarter = (encoded.number[label] > cuts[:, pool[task]]).sum(0)
        return np.where(
            encoded.numeric[task], len(encoded.number) + 4 * votes.question[task] + quarter, label
        )

    known = np.where(votes.known >= 0, band(np.arange(votes.tasks), votes.known), -1)
    return replace(votes, label=band(votes.task, votes.label), known=known)
