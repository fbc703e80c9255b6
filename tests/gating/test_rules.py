"""Decisions on a real graph: the same from every face, and never silently wrong."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import trusttrace
from tests.gating.accounts import set_verdicts, write_settings
from tests.web.serving import eventually
from trusttrace.errors import InputError
from trusttrace.jobs.gating import listed_ids
from trusttrace.jobs.gating.rule_copy import RuleCopy
from trusttrace.jobs.serving.lookup_rows import lookup_rows

BY_DEFAULT = {
    "cleared": ("allow", "default"),
    "confirmed": ("block", "confirmed-spam"),
    "distrusted": ("review", "distrusted"),
    "grey": ("review", "grey"),
    "honest": ("allow", "default"),
    "new": ("allow", "newcomer"),
    "suspected": ("review", "model-spam"),
    "turned": ("review", "early-warning"),
}
WATCHED = '[[rules]]\nname = "watched"\nquery = "watched"\ndecision = "block"\n'


@pytest.fixture
def judged(trust):
    """One worker of each kind, each with pending work."""
    trust.load(pd.DataFrame({"requester": "ann", "worker": list(BY_DEFAULT), "status": "pending"}))
    said = {id: id for id in ("honest", "grey", "distrusted")}
    said |= {"cleared": "spam", "confirmed": "honest", "suspected": "spam", "turned": "honest"}
    set_verdicts(
        trust,
        verdict=said,
        reason=dict.fromkeys(said, "Made up."),
        trust_score=dict.fromkeys(said, 0.9) | {"honest": 0.2},
        early_warning={id: id == "turned" for id in said},
    )
    trust.label("confirmed", "spam")
    trust.label("cleared", "honest")
    return trust


def decisions(trust):
    nodes = trust.export_graph()[0].query("role == 'worker'")
    return {node.label: (node.decision, node.rule) for node in nodes.itertuples()}


def save_watched(trust, cypher):
    trust.context.workspace.queries.mkdir(parents=True, exist_ok=True)
    (trust.context.workspace.queries / "watched.cypher").write_text(cypher)


def test_by_default_only_confirmed_spam_is_blocked(judged):
    assert decisions(judged) == BY_DEFAULT
    made = judged.export_decisions()
    assert made.blocks[["worker", "rule"]].values.tolist() == [["confirmed", "confirmed-spam"]]
    assert set(made.upload["worker"]) == {"cleared", "confirmed", "honest"}
    turned = made.suggestions.set_index("worker").loc["turned"]
    assert (turned["suggestion"], turned["flags"]) == (
        "review",
        "The rule early-warning says to review the worker.",
    )


def test_a_confirmed_ring_is_blocked_on_both_sides_until_that_is_reversed(trust, market):
    screened = trust.screen(*market)
    assert set(screened.query("verdict == 'spam'")["decision"]) == {"review"}
    (ring,) = trust.rings().index
    trust.label_ring(ring, "spam")
    nodes = trust.export_graph()[0]
    assert (nodes["decision"] == "block").tolist() == nodes["label"].str[0].isin(["x", "s"]).tolist()
    trust.reverse_ring(ring)
    assert decisions(trust)["x1"] == ("review", "model-spam")


def test_every_face_follows_the_users_rules(judged, cli):
    judged.save_query("watched", "MATCH (w:Worker) WHERE w.id IN $ids RETURN w.id AS worker")
    write_settings(
        judged,
        WATCHED
        + """parameters = { ids = ["new", "nobody"] }
        [[rules]]
        name = "low-score"
        when = "trust_score < 0.3"
        decision = "review"
        [[rules]]
        name = "vouched"
        when = "id in ['suspected', 'confirmed']"
        decision = "allow"
        """,
    )
    expected = BY_DEFAULT | {
        "new": ("block", "watched"),
        "honest": ("review", "low-score"),
        "suspected": ("allow", "vouched"),
    }
    with trusttrace.open() as trust:
        assert decisions(trust) == expected
        explained = trust.explain("new").set_index("evidence").loc["decision"]
        assert (explained["subject"], explained["detail"]) == ("block", "By the rule watched.")
        made = trust.export_decisions()
        assert {
            row.worker: (row.account_decision, row.rule) for row in made.suggestions.itertuples()
        } == expected
        assert made.blocks["worker"].tolist() == ["confirmed", "new"]
        # A rule blocks further work. Withholding pay still takes a person, or --model-verdicts.
        assert made.upload[["worker", "decision"]].sort_values("worker").values.tolist() == [
            ["cleared", "approve"],
            ["confirmed", "reject"],
        ]
        upload = trust.export_decisions(model_verdicts=True).upload
        assert set(upload.query("decision == 'reject'")["worker"]) == {"confirmed", "new"}
    listed = pd.DataFrame(json.loads(cli("rules", "--format", "json").stdout)).query("role == 'worker'")
    assert listed[["rule", "accounts"]].values.tolist()[:5] == [
        ["confirmed-spam", 1],
        ["watched", 1],
        ["low-score", 1],
        ["vouched", 1],
        ["model-spam", 0],
    ]


def test_trying_rules_shows_the_changes_and_makes_none(judged, cli):
    Path("new.toml").write_text(
        """threshold = 0.6
        [[rules]]
        name = "grey"
        decision = "allow"
        [[rules]]
        name = "low-score"
        when = "trust_score < 0.3"
        decision = "block"
        [[rules]]
        name = "idle"
        when = "transactions > 100"
        decision = "block"
        """
    )
    result = cli("rules", "try", "new.toml", "--format", "json")
    assert [(row["id"], row["from"], row["to"], row["rule"]) for row in json.loads(result.stdout)] == [
        ("honest", "allow", "block", "low-score"),
        ("grey", "review", "allow", "grey"),
    ]
    assert "From allow to block: 1 of 8 workers." in result.stderr
    assert "The rule 'idle' would decide nobody now." in result.stderr
    assert decisions(judged) == BY_DEFAULT
    assert judged.try_rules([]).empty
    assert cli("rules", "try", "missing.toml").exit_code == 2


@pytest.mark.parametrize(
    ("cypher", "cause"),
    [
        ("MATCH (w:Worker) SET w.seen = true RETURN w.id AS worker", "read"),
        ("MATCH (w:Worker) RETURN w.id AS worker, 1 / 0", "by zero"),
        ("UNWIND range(0, 100) AS n RETURN toString(n) AS worker", "over 100 rows"),
        ("MATCH (w:Worker) RETURN w.id AS name", "no column called worker or id"),
        ("MATCH (w:Worker) RETURN 7 AS worker", "must hold ids"),
        ("MATCH (w:Worker {id: $who}) RETURN w.id AS worker", "needs a value"),
    ],
)
def test_a_query_that_gives_no_whole_list_of_ids_is_refused(trust, monkeypatch, cypher, cause):
    monkeypatch.setattr(listed_ids, "MOST_ROWS", 100)
    trust.load(pd.DataFrame({"requester": ["ann"], "worker": "bob", "status": "approved"}))
    save_watched(trust, cypher)
    with pytest.raises(InputError, match=f"(?s)The rule 'mine' can't use its query.*{cause}"):
        trust.try_rules([{"name": "mine", "query": "watched", "decision": "block"}])


def test_a_misspelt_property_is_not_taken_for_an_empty_list(judged, caplog):
    save_watched(judged, "MATCH (w:Worker) WHERE w.trust_scoer < 0.3 RETURN w.id AS worker")
    assert judged.try_rules([{"name": "mine", "query": "watched", "decision": "block"}]).empty
    assert re.search("In the query of the rule 'mine': .*trust_scoer", caplog.text)


def test_a_failed_query_sends_to_review_just_those_who_hang_on_it(judged, caplog):
    block = {"name": "watched", "query": "gone", "when": "trust_score < 0.3", "decision": "block"}
    with trusttrace.open(rules=[block]) as trust:
        assert decisions(trust) == BY_DEFAULT | {"honest": ("review", "watched (failed)")}
        assert "The rule 'watched' can't use its query. No query is called gone." in caplog.text
        with pytest.raises(InputError, match="'watched'"):
            trust.export_decisions()
    with trusttrace.open(rules=[{"name": "vouched", "query": "gone", "decision": "allow"}]) as trust:
        assert {id: found[0] for id, found in decisions(trust).items()} == {
            id: found[0] for id, found in BY_DEFAULT.items()
        }


def test_a_server_follows_edits_and_keeps_the_last_rules_that_worked(judged):
    copy, table = RuleCopy(judged.context), lookup_rows(judged.context, "worker")

    def blocked(revision=1):
        return set(copy.refresh(revision).decided(table, "worker").query("decision == 'block'").index)

    assert blocked() == {"confirmed"}
    save_watched(judged, "MATCH (w:Worker) WHERE w.id = 'new' OR w.label = 'grey' RETURN w.id AS id")
    write_settings(judged, WATCHED)
    eventually(lambda: blocked() == {"confirmed", "new"})
    before = copy.current
    judged.label("honest", "grey")
    eventually(lambda: blocked(revision=2) == {"confirmed", "new", "honest"})
    assert copy.current.concerned(before, "worker") == {"honest"}

    for breaking, cause in (
        (lambda: write_settings(judged, WATCHED + "when = 'score > 1'"), "no field score"),
        (
            lambda: write_settings(judged, WATCHED.replace('query = "watched"', 'query = "gone"')),
            "called gone",
        ),
    ):
        breaking()
        eventually(lambda cause=cause: blocked(2) and cause in (copy.problem or ""))
        assert blocked(2) == {"confirmed", "new", "honest"}
    write_settings(judged, "")
    eventually(lambda: blocked(2) == {"confirmed"} and copy.problem is None)
