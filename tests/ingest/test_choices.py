"""Sets of options, and what only looks like one."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trusttrace.ingest.values.choices import as_sets


def spelt(*values, **options):
    return as_sets(pd.DataFrame({"task_id": "t", "value": values}), **options)[0]["value"].tolist()


WRITERS = [*(separator.join for separator in ("|", ";", "#", ",", ", ", "; ", "\n")), json.dumps, repr]


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.permutations(["fig", "ripe pear", "plum"]), st.integers(1, 3), st.sampled_from(WRITERS))
    )
)
def test_a_set_is_the_same_in_any_order_and_with_any_separator(chosen):
    typed = [write(options[:count]) for options, count, write in chosen]
    sets = ["\n".join(sorted(options[:count])) for options, count, _ in chosen]
    assert spelt("fig", "plum", *typed)[2:] == sets


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["1,3", "1", "2,4", "2", "3,5", "4"], ["1\n3", "1", "2\n4", "2", "3\n5", "4"]),
        (["3,1", "1,2,3"], ["1\n3", "1\n2\n3"]),
        (["3,1", "1,3", "2"], ["1\n3", "1\n3", "2"]),
        (["Yes, often;No", "Yes, often", "No"], ["No\nYes, often", "Yes, often", "No"]),
        (["b;a;", "a;"], ["a\nb", "a"]),
        (["{'on': True}", '{"on":true}'], ['{"on": true}'] * 2),
    ],
)
def test_sets_as_tools_write_them(typed, read):
    assert spelt(*typed) == read


@pytest.mark.parametrize(
    "typed",
    [
        ["1,5", "2,5", "3", "5"],
        ["1,7", "1,8", "1,6"],
        ["0,7", "1", "0,1"],
        ["1,3", "2.5", "3"],
        ["1,3", "2,2", "3"],
        ["1.5;2.0", *(str(half / 2) for half in range(12))],
        ["1,99", "2,49", "1"],
        ["1,250", "1,250,300", "1"],
        ["Yes, often", "No, never", "Maybe"],
        ["It rained, so we left", "We stayed, and it rained"],
        ["C#", "C", "F#"],
        ["a,b,c", "b,a,c", "c,b,a"],
        ["[10, 20]", "[20, 10]"],
    ],
)
def test_numbers_clauses_rankings_and_points_are_no_sets(typed):
    assert spelt(*typed) == typed


def test_each_question_is_decided_apart_and_with_its_known_answers():
    answers = pd.DataFrame({"question": [*"aaabb"], "value": ["1,3", "3", "1,2,3", "1,3", "0.5"]})
    answers = answers.assign(task_id=answers["question"], known=["3|1"] * 3 + [None] * 2)
    read, notes = as_sets(answers)
    assert read["value"].tolist() == ["1\n3", "3", "1\n2\n3", "1,3", "0.5"]
    assert read["known"][0] == "1\n3" and "read as sets of options" in notes[0]
    assert as_sets(answers, numeric=True)[0].equals(answers)


def test_semicolons_between_cells_make_no_decimals_of_options(read):
    batch = read("task;worker;answer\nt;a;1,3\nt;b;1,2,3\n")
    assert batch.answers["value"].tolist() == ["1,3", "1,2,3"]
