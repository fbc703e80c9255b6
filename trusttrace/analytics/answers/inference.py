"""From a sheet of answers to the truths and the workers' expertise, by any of the methods."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from trusttrace.analytics.answers.estimators import baselines
from trusttrace.analytics.answers.estimators.categorical import estimate_labels
from trusttrace.analytics.answers.estimators.eta2 import eta2
from trusttrace.analytics.answers.estimators.numeric import estimate_quantities
from trusttrace.analytics.answers.expertise import expertise
from trusttrace.analytics.answers.grouped import total
from trusttrace.analytics.answers.sheet import Sheet
from trusttrace.analytics.answers.spam.blocs import voices_of
from trusttrace.analytics.answers.votes import Votes
from trusttrace.options.answers import DECAY, Estimator, Kind

KIND_OF: dict[Estimator, Kind | None] = {
    "default": None,
    "eta2": "numeric",
    "mean": "numeric",
    "median": "numeric",
    "majority": "categorical",
    "dawid-skene": "categorical",
}
# Spam is heard only on a task that nobody else answered, and then faintly.
SPAM_WEIGHT = 0.05
ERROR_CORRELATION = 0.08


@dataclass(frozen=True)
class Inference:
    tasks: pd.DataFrame  # by task_id: truth, confidence, domain, kind, low, high, answers, tied
    expertise: pd.DataFrame  # worker, domain, expertise, answers
    elsewhere: pd.Series  # by worker: the expertise to expect in a domain that is new to it


def infer(
    sheet: Sheet,
    findings: pd.DataFrame | None = None,
    batch: np.ndarray | None = None,
    method: Estimator = "default",
    decay: float = DECAY,
) -> Inference:
    """`findings` has each worker's `spam` and `voice`. `batch` numbers each row's batch in time order."""
    spam, ring = np.zeros(len(sheet.workers), bool), np.full(len(sheet.workers), -1)
    if findings is not None:
        spam, number = findings["spam"].to_numpy(bool), findings["voice"].to_numpy()
        _, first, member_of = np.unique(number, return_index=True, return_inverse=True)
        ring = np.where(number >= 0, first[member_of], -1)
    votes, went = _heard(sheet.votes, spam & (ring < 0), ring)
    cast_in = np.zeros(len(went), np.int64)
    if batch is not None:
        np.maximum.at(cast_in, sheet.vote_of[sheet.vote_of >= 0], batch[sheet.vote_of >= 0])

    blank = np.full(votes.tasks, np.nan)
    found = pd.DataFrame({"truth": blank, "confidence": blank, "low": blank, "high": blank, "tied": False})
    loss, numeric = np.ones(len(votes.task)), sheet.numeric[votes.task]
    if numeric.any():
        heard_in = np.zeros(len(numeric), np.int64)
        heard_in[went[went >= 0]] = cast_in[went >= 0]
        part = votes.where(numeric)
        columns, loss[numeric] = _quantities(sheet, part, method, heard_in[numeric], decay)
        found = found.assign(
            **{name: np.where(sheet.numeric, each, np.nan) for name, each in columns.items()}
        )
    if not sheet.numeric.all():
        found, loss[~numeric] = _labels(sheet, votes.where(~numeric), method, found)

    found = found.set_axis(sheet.tasks.index).assign(
        domain=sheet.tasks["domain"],
        kind=pd.array(["categorical", "numeric"], dtype="str").take(sheet.numeric.astype(int)),
        answers=np.bincount(sheet.votes.task[sheet.vote_of[sheet.vote_of >= 0]], minlength=votes.tasks),
    )
    levels, elsewhere = expertise(sheet.votes, np.append(loss, 1)[went], cast_in, decay)
    domains = pd.factorize(sheet.tasks["domain"], sort=True, use_na_sentinel=False)[1]
    levels = levels.assign(
        expertise=levels["expertise"] * ~spam[levels["worker"]],
        worker=sheet.workers[levels["worker"]],
        domain=domains[levels["domain"]],
    )
    order = ["truth", "confidence", "domain", "kind", "low", "high", "answers", "tied"]
    return Inference(found[order], levels, pd.Series(elsewhere * ~spam, sheet.workers))


def _heard(votes: Votes, spam: np.ndarray, ring: np.ndarray) -> tuple[Votes, np.ndarray]:
    """The votes that count, and where each of the given ones went (-1 for nowhere)."""
    faint = spam[votes.worker]
    kept = ~faint | (total(votes.task, ~faint, votes.tasks) == 0)[votes.task]
    went = np.full(len(kept), -1)
    heard, went[kept] = votes.where(kept).pooled(voices_of(ring))
    return replace(heard, weight=heard.weight * np.where(spam[heard.worker], SPAM_WEIGHT, 1)), went


def _quantities(
    sheet: Sheet, votes: Votes, method: Estimator, batch: np.ndarray, decay: float
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    value = sheet.number[votes.label]
    if method == "default":
        known = np.where(sheet.numeric & (votes.known >= 0), sheet.number[votes.known], np.nan)
        fit = estimate_quantities(votes, value, known)
        return {"truth": fit.truth, "confidence": fit.confidence, "low": fit.low, "high": fit.high}, fit.loss
    if method == "eta2":
        truth, loss = eta2(votes, value, batch, decay)
        return {"truth": truth}, loss
    truth = (baselines.mean if method == "mean" else baselines.median)(votes, value)
    off = (value - truth[votes.task]) ** 2
    return {"truth": truth}, off / np.maximum(baselines.mean(votes, off)[votes.task], np.finfo(float).tiny)


def _labels(
    sheet: Sheet, votes: Votes, method: Estimator, found: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    estimators = {
        "default": estimate_labels,
        "majority": baselines.majority,
        "dawid-skene": baselines.dawid_skene,
    }
    consensus = estimators[method](votes)
    given = (votes.known >= 0) & (method == "default")
    probability = (
        _tempered(consensus.probability, votes.voices) if method == "default" else consensus.probability
    )
    label = np.where(given, votes.known, consensus.label)
    truth = pd.Series(sheet.spelling.array.take(label, allow_fill=True))
    found = found.assign(
        truth=truth.astype(object).mask(sheet.numeric, found["truth"]) if sheet.numeric.any() else truth,
        confidence=np.where(sheet.numeric, found["confidence"], np.where(given, 1, probability)),
        tied=consensus.tied & ~given,
    )
    # A mistake weighs by how rare mistakes are on its question.
    asked, weight = votes.question[votes.task], votes.weight * votes.checked[votes.task]
    usual = (total(asked, weight * (1 - consensus.right)) + 0.5) / (total(asked, weight) + 2)
    return found, (1 - consensus.right) / usual[asked]


def _tempered(probability: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """A hard task misleads many workers at once, so its votes are worth fewer independent ones."""
    design_effect = 1 + ERROR_CORRELATION * np.maximum(voices - 1, 0)
    return np.minimum(probability, expit(logit(np.minimum(probability, 1 - 1e-12)) / design_effect))
