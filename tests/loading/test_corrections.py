import pytest

from tests.support import content, counts, table, work
from trusttrace import InputError, NotFoundError

RATINGS = table("id requester worker rating\n1 ann bob 4\n2 ann cy 1")
DETAILED = table(
    """
    id requester worker status   task answer device country
    1  ann       bob    pending  q1   cat    d1     NZ
    2  ann       cy     approved q1   dog    d1     FR
    """
)
LATER = table(
    """
    id requester worker status   task answer device country known age
    1  ann       bob    rejected q1   cow    d2     AU      cat   31
    3  zed       di     approved q2   dog    d3     FR      -     -
    """
)


def outcomes(trust):
    return trust.query("MATCH ()-[t:TRANSACTED]->() RETURN t.outcome AS o ORDER BY t.id")["o"].tolist()


def test_each_undo_brings_back_the_graph_before_that_load(trust):
    graph = trust.context.graph
    states = []
    for rows, keep in ((work(), None), (DETAILED, "country"), (LATER, "country,age")):
        trust.load(rows, keep=keep, link=keep and "device")
        states.append(content(graph))
    assert trust.query("MATCH (w:Worker {id: 'bob'}) RETURN w.country, w.age").iloc[0].tolist() == ["AU", 31]
    for state in states[-2::-1]:
        trust.undo()
        assert content(graph) == state
    trust.undo()
    assert graph.run("MATCH (n) WHERE NOT n:TrustTrace RETURN n") == []
    with pytest.raises(InputError, match="no load"):
        trust.undo()


def test_the_scale_is_asked_for_kept_and_can_be_corrected(trust):
    with pytest.raises(InputError, match="--scale"):
        trust.load(RATINGS)
    trust.load(RATINGS, scale="0:10")
    assert outcomes(trust) == [0.4, 0.1]
    with pytest.raises(InputError, match="rescale 1:5"):
        trust.load(RATINGS, scale="1:5")
    with pytest.raises(InputError, match="off the scale"):
        trust.rescale("2:5")
    trust.rescale("1:5")
    assert outcomes(trust) == [0.75, 0]
    assert trust.query("MATCH ()-[:TRUSTS]->(w) RETURN w.id AS id")["id"].tolist() == ["bob"]
    trust.undo()
    assert outcomes(trust) == [0.4, 0.1]
    assert trust.query("MATCH ()-[:TRUSTS]->(w) RETURN w.id").empty


def test_a_forgotten_worker_leaves_no_trace_and_does_not_come_back(trust):
    trust.load(DETAILED, link="device", keep="country")
    trust.screen(LATER, link="device", keep="country")
    trust.label("bob", "spam", note="about bob")
    trust.forget("bob")
    trust.load(DETAILED, LATER, link="device", keep="country")
    stored = trust.context.graph.run(
        "MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)"
    )
    assert "bob" not in repr(stored)
    assert counts(trust, "workers", "transactions", "answers") == (2, 2, 2)
    trust.undo()
    assert counts(trust, "workers", "transactions", "answers") == (1, 1, 1)
    with pytest.raises(NotFoundError):
        trust.forget("nobody")


def test_identifiers_are_stored_only_as_hashes_and_under_one_salt(trust):
    trust.load(DETAILED, link="device")
    assert trust.query("MATCH (:Worker)-[:USES]->(i) RETURN count(*), count(DISTINCT i)").iloc[
        0
    ].tolist() == [2, 1]
    assert '"d1"' not in repr(content(trust.context.graph))
    trust.context.workspace.salt.write_text("another")
    with pytest.raises(InputError, match="TRUSTTRACE_SALT"):
        trust.load(LATER, link="device")


def test_accounts_are_counted_and_can_be_taken_back(trust):
    trust.load(DETAILED, keep="country")
    before = content(trust.context.graph)
    summary = trust.load(accounts=table("worker country\nbob NZ\ncy DE\neve US"))
    assert summary[["rows", "updated", "known"]].iloc[0].tolist() == [3, 2, 1]
    trust.undo()
    assert content(trust.context.graph) == before


def test_a_dry_run_counts_without_writing(trust):
    trust.load(DETAILED)
    before = content(trust.context.graph)
    assert trust.load(LATER, dry_run=True)[["new", "updated"]].iloc[0].tolist() == [1, 1]
    assert content(trust.context.graph) == before
