"""What the questions of a load are. It is decided from all its files, since one may hold a single answer.

Nothing is left out without a note, and `--answers` overrules each choice.
"""

import re
from collections.abc import Sequence

import pandas as pd

from trusttrace.ingest.batch import ANSWER_COLUMNS, Batch, ReadOptions
from trusttrace.ingest.names import folded
from trusttrace.ingest.option_columns import grouped_options, possible_options
from trusttrace.ingest.tables.answers import keyed
from trusttrace.ingest.tables.shapes import task_of_text
from trusttrace.ingest.text import listed
from trusttrace.ingest.values.choices import as_sets

_REMARKS = re.compile(r"comment|feedback|remark")
_PERSONAL = re.compile(
    r"(?:your|worker|user|participant)?(?:e?mail(?:address)?|ip(?:address)?|phone|age|gender|sex|race|ethnicity|"
    r"nationality|country|city|zip(?:code)?|postcode|location|latitude|longitude|education|nativelanguage)"
)
_OF_THE_FORM = re.compile(
    r"submit(?:button)?|(?:assignment|hit|worker)id|turksubmitto|useragent|csrf\w*|(?:survey|completion)code|"
    r"(?:start|end|elapsed|total)time|time(?:spent|taken|elapsed|stamp)"
)
_CHECK = re.compile(r"(?i)attention|attn|\bimc\b|\bcatch|(?:reading|read) (?:this|carefully)|quality.?check")
_ADDRESS = r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(?:\.\d{1,3}){3}"
_NUMBER = r'"?[+-]?[\d.,]+"?'
_SURVEY = "questions of a survey with one task"


def _is_free_text(question: str, answers: pd.DataFrame) -> bool:
    """Options are chosen again and again, and what is typed seldom is."""
    if answers["value"].str.fullmatch(_NUMBER).mean() > 0.5:
        return False
    unrepeated, spaces = answers["unrepeated"], answers["value"].str.count(" ")
    if _REMARKS.search(folded(question)):  # many write "none" or "good"
        return unrepeated.mean() > 0.5 or (unrepeated & (spaces >= 2)).mean() > 0.05
    return unrepeated.mean() > 0.5 and (len(answers) >= 20 or spaces.mean() >= 3)


def _is_personal(question: str, answers: pd.DataFrame) -> bool:
    if answers["value"].str.fullmatch(_ADDRESS).mean() > 0.2:
        return True
    if not _PERSONAL.fullmatch(folded(question)):
        return False
    # An age that changes from task to task is that of somebody in the tasks.
    by_worker = answers.groupby("worker").agg(tasks=("task", "nunique"), values=("value", "nunique"))
    changes = by_worker["values"][by_worker["tasks"] > 1] > 1
    return changes.empty or changes.mean() < 0.5


def _why_skipped(question: str, answers: pd.DataFrame) -> str | None:
    if answers["known"].count():
        return None
    words = (
        answers["text"].iloc[0] if answers["task"].iloc[0] == question else ""
    )  # in a survey, the question's
    if answers["in_survey"].all() and not _CHECK.search(f"{question} {words}"):
        return _SURVEY
    if _is_personal(question, answers):
        return "personal"
    if _OF_THE_FORM.fullmatch(folded(question)):
        return "fields of the form"
    return "free text" if _is_free_text(question, answers) else None


def _unrepeated(answers: pd.DataFrame) -> pd.Series:
    """By answer: whether it, or an option in it, is given nowhere else in the project."""
    once = ~answers["value"].str.lower().duplicated(keep=False)
    if once.mean() < 0.01:
        return once
    options = as_sets(answers)[0]["value"].str.lower().str.split("\n").explode()
    return (~options.duplicated(keep=False)).groupby(level=0).any()


def _reasons(answers: pd.DataFrame, batches: Sequence[Batch], options: ReadOptions) -> pd.Series:
    """For one project's answers: why each is left out, if it is."""
    picking = answers["file"].map({at: batches[at].picking for at in answers["file"].unique()})
    answers, picking = answers[picking != "as given"], picking[picking != "as given"]
    # A survey's answers are opinions and often personal, so they are stored only on request.
    one_task = {at: batches[at].answers["task"].nunique() == 1 for at in answers["file"].unique()}
    in_survey = (picking == "checks only") | (
        (picking == "by content, unless one task")
        & answers["file"].map(one_task)
        & (answers["task"].nunique() == 1)
    )
    answers = answers.assign(
        in_survey=in_survey & (not options.answers_only), unrepeated=_unrepeated(answers)
    )
    why = {question: _why_skipped(str(question), rows) for question, rows in answers.groupby("question")}
    return answers["question"].map(why).astype("str").dropna()


def _say(batches: Sequence[Batch], rows: pd.DataFrame, note: str) -> None:
    """Once for the load, under the first file that it concerns."""
    batches[rows["file"].min()].notes.append(note.format(listed(rows["question"].unique())))


def _with_groups(answers: pd.DataFrame, batches: Sequence[Batch]) -> pd.DataFrame:
    candidates = answers[answers["question"].isin(possible_options(answers["question"].dropna().unique()))]
    if candidates.empty:
        return answers
    parts = [grouped_options(rows) for _, rows in candidates.groupby("project", dropna=False)]
    group, made = (pd.concat(side) for side in zip(*parts, strict=True))
    if made.empty:
        return answers
    _say(batches, made, "Each of these groups of columns is read as one question: {}.")
    for file, options in answers.loc[group.index].groupby("file"):
        batches[file].withdrawn += options["key"].tolist()
    made = pd.concat(keyed(rows) for _, rows in made.groupby("file"))
    return pd.concat([answers.drop(group.index), made], ignore_index=True)


def _match_by_text(batches: Sequence[Batch]) -> None:
    """Workers who each had a project of their own have other ids for the same texts."""
    tasks = [batch.answers[["task", "text"]].drop_duplicates() for batch in batches]
    if len(tasks) < 2 or any(own["text"].hasnans or not own["text"].is_unique for own in tasks):
        return
    if not pd.concat(tasks).drop_duplicates()["text"].is_unique:
        batches[0].notes.append(
            "The files give the same text different ids, so tasks are matched by their text."
        )
        for batch in batches:
            batch.answers = keyed(batch.answers.assign(task=task_of_text(batch.answers["text"])))


def together(batches: Sequence[Batch], options: ReadOptions) -> None:
    """Settle the answers of a load's batches in place: group the options' columns, and pick the questions."""
    _match_by_text([batch for batch in batches if batch.is_one_workers and len(batch.answers)])
    asked = {
        at: batch.answers.assign(file=at)
        for at, batch in enumerate(batches)
        if batch.answers["question"].count() and not batch.conventions
    }
    if asked:
        answers = _with_groups(pd.concat(asked.values(), ignore_index=True), batches)
        reasons = pd.concat(
            _reasons(rows, batches, options) for _, rows in answers.groupby("project", dropna=False)
        )
        for why, rows in answers.loc[reasons.index].groupby(reasons):
            _say(batches, rows, f"Skipped as {why}: {{}}. --answers COL,... picks the questions.")
            for file, question in rows[["file", "question"]].drop_duplicates().itertuples(index=False):
                batches[file].columns.pop(f"answer {question}", None)
        kept = dict(iter(answers.drop(reasons.index).groupby("file")))
        for at in asked:
            batches[at].answers = kept.get(at, answers[:0]).reset_index(drop=True)
    for batch in batches:
        batch.answers = batch.answers[list(ANSWER_COLUMNS)]
