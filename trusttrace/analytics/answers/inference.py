"""From encoded answers to the truths and the workers' expertise, by any of the methods."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trusttrace.analytics.answers.encoding.encoded import Encoded
from trusttrace.analytics.answers.encoding.grouped import total
from trusttrace.analytics.answers.encoding.sets import on_one_line
from trusttrace.analytics.answers.encoding.votes import Consensus, Votes
from trusttrace.analytics.answers.estimators import baselines
from trusttrace.analytics.answers.estimators.categorical import estimate_labels
from trusttrace.analytics.answers.estimators.eta2 import eta2
from trusttrace.analytics.answers.estimators.numeric import estimate_quantities
from trusttrace.analytics.answers.estimators.sets import estimate_sets
from trusttrace.analytics.answers.expertise import expertise
from trusttrace.analytics.answers.spam.groups import representatives
from trusttrace.options.answers import DECAY, Estimator, Kind

KIND_OF: dict[Estimator, Kind | None] = {
    "default": None,
    "eta2": "numeric",
    "mean": "numeric",
    "median": "numeric",
    "majority": "categorical",
    "dawid-skene": "categorical",
}
_LABEL_ESTIMATORS: dict[Estimator, Callable[[Votes], Consensus]] = {
    "default": estimate_labels,
    "majority": baselines.majority,
    "dawid-skene": baselines.dawid_skene,
}
# Spam counts only on a task that nobody else answered, and then for this little.
SPAM_WEIGHT = 0.05


@dataclass(frozen=True)
class Inference:
    tasks: pd.DataFrame  # by task_id: truth, confidence, domain, kind, low, high, answers, tied
    expertise: pd.DataFrame  # worker, domain, expertise, answers
    elsewhere: pd.Series  # by worker: the expertise to expect in a domain that is new to it


def infer(
    encoded: Encoded,
    findings: pd.DataFrame | None = None,
    batch: np.ndarray | None = None,
    method: Estimator = "default",
    decay: float = DECAY,
) -> Inference:
    """`findings` has each worker's `spam` and `group`. `batch` numbers each row's batch in time order."""
    spam, ring = np.zeros(len(encoded.workers), bool), np.full(len(encoded.workers), -1)
    if findings is not None:
        spam, number = findings["spam"].to_numpy(bool), findings["group"].to_numpy()
        _, first, member_of = np.unique(number, return_index=True, return_inverse=True)
        ring = np.where(number >= 0, first[member_of], -1)
    votes, moved_to = _counted(encoded.votes, spam & (ring < 0), ring)
    batch_of_vote = np.zeros(len(moved_to), np.int64)
    if batch is not None:
        np.maximum.at(batch_of_vote, encoded.vote_of[encoded.vote_of >= 0], batch[encoded.vote_of >= 0])

    blank = np.full(votes.tasks, np.nan)
    found = pd.DataFrame({"truth": blank, "confidence": blank, "low": blank, "high": blank, "tied": False})
    loss, numeric = np.ones(len(votes.task)), encoded.numeric[votes.task]
    if numeric.any():
        batch_of_counted = np.zeros(len(numeric), np.int64)
        batch_of_counted[moved_to[moved_to >= 0]] = batch_of_vote[moved_to >= 0]
        part = votes.where(numeric)
        columns, loss[numeric] = _quantities(encoded, part, method, batch_of_counted[numeric], decay)
        found = found.assign(
            **{name: np.where(encoded.numeric, each, np.nan) for name, each in columns.items()}
        )
    if (labelled := ~numeric & ~encoded.free[votes.task]).any():
        labels, loss[labelled] = _labels(encoded, votes.where(labelled), method)
        truth, is_label = labels["truth"], ~encoded.numeric
        found = found.assign(
            truth=truth if is_label.all() else truth.astype(object).where(is_label, found["truth"]),
            confidence=labels["confidence"].where(is_label, found["confidence"]),
            tied=labels["tied"] & is_label,
        )

    found = found.set_axis(encoded.tasks.index).assign(
        domain=encoded.tasks["domain"],
        kind=pd.array(["categorical", "numeric", "text"], dtype="str").take(
            encoded.numeric + 2 * encoded.free
        ),
        answers=np.bincount(encoded.votes.task[encoded.vote_of[encoded.vote_of >= 0]], minlength=votes.tasks),
    )
    weighed = replace(encoded.votes, weight=encoded.votes.weight * encoded.telling[encoded.votes.task])
    levels, elsewhere = expertise(weighed, np.append(loss, 1)[moved_to], batch_of_vote, decay)
    _, domains = pd.factorize(encoded.tasks["domain"], sort=True, use_na_sentinel=False)
    levels = levels.assign(
        expertise=levels["expertise"] * ~spam[levels["worker"]],
        worker=encoded.workers[levels["worker"]],
        domain=domains[levels["domain"]],
    )
    order = ["truth", "confidence", "domain", "kind", "low", "high", "answers", "tied"]
    return Inference(found[order], levels, pd.Series(elsewhere * ~spam, encoded.workers))


def _counted(votes: Votes, spam: np.ndarray, ring: np.ndarray) -> tuple[Votes, np.ndarray]:
    """The votes that count, and where each of the given ones went (-1 for nowhere)."""
    by_spam = spam[votes.worker]
    kept = ~by_spam | (total(votes.task, ~by_spam, votes.tasks) == 0)[votes.task]
    moved_to = np.full(len(kept), -1)
    counted, moved_to[kept] = votes.where(kept).merged(representatives(ring))
    return replace(counted, weight=counted.weight * np.where(spam[counted.worker], SPAM_WEIGHT, 1)), moved_to


def _quantities(
    encoded: Encoded, votes: Votes, method: Estimator, batch: np.ndarray, decay: float
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    value = encoded.number[votes.label]
    if method == "default":
        known = np.where(encoded.numeric & (votes.known >= 0), encoded.number[votes.known], np.nan)
        fit = estimate_quantities(votes, value, known)
        return {"truth": fit.truth, "confidence": fit.confidence, "low": fit.low, "high": fit.high}, fit.loss
    if method == "eta2":
        truth, loss = eta2(votes, value, batch, decay)
        return {"truth": truth}, loss
    truth = (baselines.mean if method == "mean" else baselines.median)(votes, value)
    off = (value - truth[votes.task]) ** 2
    return {"truth": truth}, off / np.maximum(baselines.mean(votes, off)[votes.task], np.finfo(float).tiny)


def _labels(encoded: Encoded, votes: Votes, method: Estimator) -> tuple[pd.DataFrame, np.ndarray]:
    """`truth, confidence, tied` by task, and each vote's loss."""
    estimator = _LABEL_ESTIMATORS[method]
    in_set, right = encoded.is_set[votes.label], np.empty(len(votes.task))
    consensus = estimator(votes.where(~in_set))
    right[~in_set] = consensus.right
    truth = pd.Series(encoded.spelling.array.take(consensus.label, allow_fill=True))
    found = pd.DataFrame({"truth": truth, "confidence": consensus.confidence, "tied": consensus.tied})
    if in_set.any():
        sets = estimate_sets(votes.where(in_set), encoded.spelling, estimator)
        right[in_set], rows = sets.right, sets.truth.notna()
        found[rows] = pd.DataFrame(
            {"truth": on_one_line(sets.truth), "confidence": sets.confidence, "tied": sets.tied}
        )
    if method == "default" and len(given := np.flatnonzero(votes.known >= 0)):
        known = pd.Series(encoded.spelling[votes.known[given]], given)
        found.loc[given, "truth"] = known.mask(encoded.is_set[votes.known[given]], on_one_line(known))
        found.loc[given, ["confidence", "tied"]] = 1, False

    # A mistake weighs by how rare mistakes are on its question.
    asked, weight = votes.question[votes.task], votes.weight * votes.checked[votes.task]
    usual = (total(asked, weight * (1 - right)) + 0.5) / (total(asked, weight) + 2)
    return found, (1 - right) / usual[asked]
