"""Spam first, then the truths and the expertise without it."""

from dataclasses import replace

import pandas as pd

from trusttrace.analytics.answers.encoding.encoded import Encoded, with_domains
from trusttrace.analytics.answers.expertise import reputation
from trusttrace.analytics.answers.inference import Inference, infer
from trusttrace.analytics.answers.spam.findings import findings
from trusttrace.errors import InputError
from trusttrace.ids import some
from trusttrace.jobs.answers.history import History
from trusttrace.options.answers import Estimator
from trusttrace.progress import log, step


def check_decay(decay: float) -> None:
    if not 0 <= decay <= 1:
        raise InputError(f"--decay must be between 0 and 1, not {decay:g}.")


def analyse(
    history: History, encoded: Encoded, domains: pd.Series, decay: float, method: Estimator = "default"
) -> tuple[Inference, pd.DataFrame | None]:
    """The inference, and for the default method each worker's `spam`, `group` and `reason`."""
    _say_ignored(encoded)
    found = None
    if method == "default":
        records = history.records.reindex(encoded.workers)
        with step("Checking answers"):
            found = _with_verdicts(findings(history.answers, encoded), records)
        _say_spam(found)
        encoded = replace(encoded, votes=replace(encoded.votes, reputation=reputation(records)))
    with step("Estimating truths"):
        return infer(with_domains(encoded, domains), found, history.batches(), method, decay), found


def how_read(tasks: pd.DataFrame, kind: str) -> str:
    questions = sorted(tasks["question"].dropna().unique())
    return f"Read the answers to {len(tasks):,} tasks as {kind}" + f" ({some(questions)})" * bool(questions)


def _say_ignored(encoded: Encoded) -> None:
    for kind, chosen in (
        ("free text", encoded.free),
        ("stock phrases or opinions, alike on every task", ~encoded.free & ~encoded.telling),
    ):
        if chosen.any():
            log.warning(
                "%s. They don't count for or against a worker. `truth --kind categorical` counts them as labels.",
                how_read(encoded.tasks[chosen], kind),
            )


def _with_verdicts(found: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """The graph's spam is spam here too, and a person's label outranks what the answers show."""
    cleared = (records["label"].notna() & (records["label"] != "spam")).to_numpy(bool)
    stored = (records["verdict"] == "spam").to_numpy(bool)
    reason = found["reason"].where(found["spam"], "Its verdict in the graph is spam.")
    spam = (found["spam"] | stored) & ~cleared
    return pd.DataFrame(
        {"spam": spam, "group": found["group"].mask(cleared, -1), "reason": reason.where(spam)}
    )


def _say_spam(found: pd.DataFrame) -> None:
    if (alone := found["spam"] & (found["group"] < 0)).any():
        log.info("Left out as spam: %s.", some(found.index[alone].tolist()))
    for _, members in found[found["group"] >= 0].groupby("group"):
        who = "A copying ring" if members["spam"].all() else "Workers with nearly the same answers"
        log.info("%s, counted as one worker: %s.", who, some(members.index.tolist()))
