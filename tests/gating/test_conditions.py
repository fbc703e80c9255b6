"""Rules as people write them, without a graph."""

import operator
import pickle

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.gating.accounts import rows
from trusttrace.errors import InputError
from trusttrace.jobs.gating.rulebook import Rulebook
from trusttrace.settings import read_rules, read_settings

TABLE = rows(
    verdict={"a": "honest", "b": "grey", "c": "unknown", "x = 1 AND y": "spam"},
    trust_score={"a": 0.9, "b": 0.3, "x = 1 AND y": 0.0},
    transactions={"a": 20, "b": 5, "x = 1 AND y": 7},
    early_warning={"a": True, "b": False},
    ring={"b": "ring-1"},
)


def decided(table, *rules, role="worker"):
    return Rulebook.of(None, read_rules(rules)).decided(table, role)


def meeting(when):
    result = decided(TABLE, {"name": "own", "decision": "block", "when": when})
    return result.index[result["rule"] == "own"].tolist()


@pytest.mark.parametrize(
    ("when", "ids"),
    [
        ("trust_score >= 0.3 and transactions > 5", ["a"]),
        ("0.5 > trust_score > 0", ["b"]),
        ("verdict = 'grey' OR early_warning", ["a", "b"]),
        ('verdict == "grey"\n  or early_warning = TRUE', ["a", "b"]),
        ("verdict NOT IN ('grey', 'spam') and not (early_warning)", ["c"]),
        ("transactions in [5, 20]", ["a", "b"]),
        ("trust_score IS NULL", ["c"]),
        ("ring is not null", ["b"]),
        ("ring <> 'ring-1' and label != 'honest' and verdict != 'spam'", ["a", "c"]),
        ("id = 'x = 1 AND y'", ["x = 1 AND y"]),
        ("provisional", []),
    ],
)
def test_a_condition_reads_like_a_where_clause(when, ids):
    assert meeting(when) == ids


_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


def _comparison(field, sign, value):
    return (
        f"{field} {sign} {value}",
        lambda row: row[field] is not None and _RELATIONS[sign](row[field], value),
    )


def _joined(one, word, other):
    both = all if word == "and" else any
    return f"({one[0]}) {word} ({other[0]})", lambda row: both([one[1](row), other[1](row)])


CONDITIONS = st.recursive(
    st.builds(
        _comparison, st.just("trust_score"), st.sampled_from(list(_RELATIONS)), st.sampled_from([0, 0.3, 1])
    )
    | st.builds(_comparison, st.just("transactions"), st.sampled_from(list(_RELATIONS)), st.integers(4, 8)),
    lambda parts: (
        st.builds(_joined, parts, st.sampled_from(["and", "or"]), parts)
        | parts.map(lambda part: (f"not ({part[0]})", lambda row: not part[1](row)))
    ),
    max_leaves=6,
)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(CONDITIONS)
def test_a_table_is_decided_as_each_row_would_be(condition):
    text, holds = condition
    plain = TABLE.astype(object).where(TABLE.notna(), None).to_dict("index")
    assert meeting(text) == [id for id, row in plain.items() if holds(row)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('when = "trust_scor < 0.3"', "a worker has no field trust_scor. Did you mean trust_score?"),
        ('when = "credibility < 0.3"', 'write role = "requester"'),
        ("when = \"trust_score < '0.3'\"", "trust_score is a number from 0 to 1, not '0.3'"),
        ('when = "spam_probability > 80"', "a number from 0 to 1, not 80"),
        ("when = \"verdict = 'gray'\"", "no verdict is called 'gray'. Did you mean grey?"),
        ('when = "verdict = spam"', "put the value in quotes: 'spam'"),
        ("when = \"verdict = 'grey' or 'spam'\"", "'spam' is not a comparison"),
        ("when = \"verdict > 'grey'\"", "verdict is not a number"),
        ('when = "id in [7]"', "id is text"),
        ('when = "early_warning = 1"', "true or false, not 1"),
        ('when = "trust_score"', "not a comparison"),
        ('when = "trust_score < approval_rate"', "not approval_rate"),
        ("when = \"__import__('os').getpid() > 0\"", "is not a field"),
        ('when = "trust_score < 0,3"', "not a comparison"),
        ('when = "early_warning # and provisional"', "can't be read"),
        ('when = ""', "can't be read"),
        (f'when = "{"(" * 500}early_warning{")" * 500}"', "can't be read"),
        ("", "it needs `when`, `query` or both"),
        ('wen = "provisional"', "wen: no such key. Did you mean when?"),
        ('when = "provisional"\nthreshold = 0.6', "must come before the first [[rules]]"),
    ],
)
def test_a_mistake_names_its_rule_and_its_cause(tmp_path, lines, message):
    (file := tmp_path / "trusttrace.toml").write_text(
        f'[[rules]]\nname = "mine"\ndecision = "block"\n{lines}'
    )
    with pytest.raises(InputError, match="rule 'mine'") as refused:
        read_settings(file)
    assert message in str(refused.value)


def test_a_name_means_one_rule():
    rule = {"name": "mine", "decision": "block", "when": "transactions > 1"}
    with pytest.raises(InputError, match="two rules on workers are called 'mine'"):
        read_rules([rule, rule])
    with pytest.raises(InputError, match="'grey' is a built-in rule"):
        read_rules([rule | {"name": "grey"}])
    assert len(read_rules([rule, rule | {"role": "requester"}])) == 2


def test_the_first_rule_decides_and_a_built_in_can_be_given_another_decision():
    result = decided(
        TABLE,
        {"name": "model-spam", "decision": "block"},
        {"name": "busy", "decision": "allow", "when": "transactions >= 20"},
        {"name": "scored", "decision": "review", "when": "trust_score > 0"},
    )
    assert result[["decision", "rule"]].values.tolist() == [
        ["allow", "busy"],
        ["review", "scored"],
        ["allow", "newcomer"],
        ["block", "model-spam"],
    ]


def test_a_rulebook_can_go_to_another_process():
    rules = read_rules([{"name": "own", "decision": "block", "when": "transactions > 5"}])
    rulebook = Rulebook.of(None, rules)
    pd.testing.assert_frame_equal(
        pickle.loads(pickle.dumps(rulebook)).decided(TABLE, "worker"), rulebook.decided(TABLE, "worker")
    )
