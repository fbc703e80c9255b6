"""Answers that choose several options: `fig#pear`, `pear; fig` and `["fig", "pear"]` are one set.

A set is spelt as its options in order, one to a line. One cell can't show whether its comma parts
options, ends a clause or is a decimal mark, so this is decided from all the answers to a question:
options turn up again, alone or in other company, and clauses don't.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable

import pandas as pd

from trusttrace.ingest.text import cell_text, listed, quoted
from trusttrace.ingest.values.literals import parsed_cell

NONE_CHOSEN = "(none)"

_SEPARATORS = "\n|;#,"  # an option may hold a later one, as in `Yes, often;No`
_MAYBE_SET = r"[\n|;#,]|^[\[{]"
_NUMBERS_AND_COMMAS = re.compile(r"[^\w]*\d[\d.]*(?:, ?\d+)+[^\w]*")

Options = dict[str, list[str]]
"""An answer as typed -> its options."""


def set_text(options: Iterable[str]) -> str:
    return "\n".join(sorted(set(options))) or NONE_CHOSEN


def lists_numbered_options(answers: Collection[str]) -> bool:
    """Whether `1,3` among these distinct answers is options 1 and 3, and not a number."""
    lists = [re.split(", ?", answer) for answer in answers if _NUMBERS_AND_COMMAS.fullmatch(answer)]
    codes = {code for parts in lists for code in parts}
    if not lists or not all(re.fullmatch(r"[1-9]?\d", code, re.ASCII) for code in codes):
        return False
    if any(len(set(parts)) < len(parts) for parts in lists):
        return False
    if any(len(parts) > 2 for parts in lists):
        return True
    if any(re.search(r"\d\.\d", answer) for answer in answers):
        return False
    if any(re.fullmatch(r"\d+, \d+", answer) for answer in answers):
        return True
    # Only pairs, each of which is also a decimal. Options are numbered from 1 with few gaps, are
    # listed in order or in both orders, and stand on either side of the comma.
    pairs = {(int(first), int(second)) for first, second in lists}
    firsts, seconds = (set(side) for side in zip(*pairs, strict=True))
    leading = firsts | {int(answer) for answer in answers if re.fullmatch(r"\d\d?", answer)}
    return (
        0 not in firsts | seconds
        and seconds != {5}
        and max(seconds) <= 2 * len(leading | seconds)
        and 2 * len(seconds & leading) >= len(seconds)
        and all(first < second or (second, first) in pairs for first, second in pairs)
    )


def _in_brackets(answers: Iterable[str]) -> tuple[Options, dict[str, str]]:
    """JSON's lists of options, and any other JSON in one spelling."""
    parsed = {answer: value for answer in answers if (value := parsed_cell(answer)) is not None}
    lists = {
        answer: [str(cell_text(item)) for item in value]
        for answer, value in parsed.items()
        if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)
    }
    lengths = {len(items) for items in lists.values()}
    all_numbers = all(isinstance(item, int | float) for answer in lists for item in parsed[answer])
    is_vector = all_numbers and len(lengths) == 1 and lengths != {1}  # such as a point, or a rating of each
    if is_vector or any(len(set(items)) < len(items) for items in lists.values()):
        lists = {}
    return lists, {
        answer: json.dumps(value, ensure_ascii=False, sort_keys=True) for answer, value in parsed.items()
    }


def _separated(answers: Collection[str]) -> Options:
    """Each answer that has a separator, cut at the first kind that it has."""
    found: Options = {}
    whole: set[str] = set()
    for separator in _SEPARATORS:
        for answer in answers:
            if separator in answer and answer not in found and answer not in whole:
                parts = [part.strip() for part in answer.removesuffix(";").split(separator)]
                if all(parts) and len(set(parts)) == len(parts):  # Microsoft Forms ends a list with ;
                    found[answer] = parts
        whole.update(part for parts in found.values() for part in parts)
    if not lists_numbered_options(answers):
        return {answer: parts for answer, parts in found.items() if not _NUMBERS_AND_COMMAS.fullmatch(answer)}
    return found


def _recur(options: Options, others: Collection[str]) -> bool:
    """Whether the parts behave as options do. `others` are the answers that weren't cut."""
    uses = Counter(part for parts in options.values() for part in parts)
    uses.update(answer for answer in others if answer in uses)
    again = [uses[part] > 1 for parts in options.values() for part in parts]
    alone = any(answer in uses for answer in others) or min(map(len, options.values())) == 1
    reordered = len({frozenset(parts) for parts in options.values()}) < len(options)
    varied = len({len(parts) for parts in options.values()}) > 1
    return (alone or reordered or varied) and 2 * sum(again) >= len(again)


def _are_slips(answers: pd.Series, cut: Options) -> bool:
    """Among measurements, the odd `1.5, 2.0` is somebody who couldn't decide."""
    return answers.isin(cut).mean() < 0.1 and answers.str.fullmatch(r"-?[0-9]*\.[0-9]+").mean() > 0.25


def _are_rankings(typed: pd.DataFrame, options: Options) -> bool:
    """In a ranking everybody lists all of a task's items, and only their order differs."""
    if not typed["answer"].isin(options).all() or min(map(len, options.values())) < 3:
        return False
    sets = typed["answer"].map(lambda answer: set_text(options[answer]))
    one_set_each = (sets.groupby(typed["task_id"]).nunique() == 1).all()
    return (
        one_set_each
        and len({len(parts) for parts in options.values()}) == 1
        and sets.nunique() < len(options)
    )


def _spellings(typed: pd.DataFrame) -> tuple[dict[str, str], list[str]]:
    """For one question's distinct (`task_id`, `answer`): each new spelling, and the answers that are sets."""
    distinct = typed["answer"].unique().tolist()
    options, as_json = _in_brackets(distinct)
    plain = [answer for answer in distinct if answer not in as_json]
    if (cut := _separated(plain)) and not _are_slips(typed["answer"], cut):
        others = {answer for answer in plain if answer not in cut}
        if lists_numbered_options(plain) or _recur(options | cut, others):
            options |= cut
    if options and _are_rankings(typed, options):
        options = {}
    sets = [answer for answer, parts in options.items() if len(parts) > 1]
    return as_json | {answer: set_text(parts) for answer, parts in options.items()}, sets


def as_sets(answers: pd.DataFrame, numeric: bool = False) -> tuple[pd.DataFrame, list[str]]:
    """The answers with each set in `value` and `known` in its one spelling, and notes for the user.

    `numeric` says that the user wants every answer read as a number.
    """
    columns = [name for name in ("value", "known") if name in answers]
    doubtful = pd.Series(False, answers.index)
    for name in () if numeric else columns:
        distinct = pd.Series(answers[name].dropna().unique(), dtype="str")
        doubtful |= answers[name].isin(distinct[distinct.str.contains(_MAYBE_SET)])
    if not doubtful.any():
        return answers, []
    table = answers.reindex(columns=["project", "question", "task_id", *columns]).reset_index(drop=True)
    spelt = {name: table[name].to_numpy(object, copy=True) for name in columns}
    examples = []
    for _, rows in table.groupby(["project", "question"], dropna=False):
        if doubtful.iloc[rows.index].any():
            typed = rows.melt("task_id", columns, value_name="answer")[["task_id", "answer"]]
            spellings, sets = _spellings(typed.dropna().drop_duplicates())
            for name in columns:
                spelt[name][rows.index] = (
                    rows[name].map(spellings).astype("str").fillna(rows[name]).to_numpy(object)
                )
            examples += [answer for answer in sets if "\n" not in answer][:1]
    notes = [f"Answers such as {listed(examples, 3)} are read as sets of options."] if examples else []
    if numerals := [answer for answer in examples if re.fullmatch(r"\d+,\d+", answer)]:
        notes.append(f"If {quoted(numerals[0])} is a number, say so with `truth --kind numeric`.")
    return answers.assign(**{name: pd.array(spelt[name], "str") for name in columns}), notes
