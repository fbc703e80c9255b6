import pandas as pd
import pytest

from tests.review.test_reviews import spam
from tests.support import content, table
from trusttrace.errors import NotFoundError

WORK = """
    requester worker status
    shill     x1     approved
    shill     x2     approved
    real      x1     approved
    bribed    x2     approved
"""
RING = """
    CREATE (ring:Ring {id: 'ring-1', kind: 'approval', approvals: 4})
    WITH ring MATCH (n:Worker|Requester)
    WITH ring, n, CASE WHEN n:Worker THEN 'worker' WHEN n.id = 'bribed' THEN n.id ELSE 'shill' END AS part
    CREATE (n)-[:IN_RING {role: part}]->(ring)
"""


@pytest.fixture
def ring(trust):
    trust.load(table(WORK))
    trust.context.graph.run(RING, write=True)
    return "ring-1"


def labels(trust):
    found = trust.query(
        "MATCH (n:Worker|Requester) WHERE n.label IS NOT NULL RETURN n.id AS id, n.label AS label"
    )
    return dict(found.to_numpy())


def decision(trust, ring):
    return trust.rings(ring)["decision"].item()


def test_confirming_spares_the_verified_the_bribed_and_those_decided_alone(trust, ring):
    trust.label("real", "verified", role="requester")
    trust.label("x2", "honest")
    assert sorted(trust.label_ring(ring, "spam").index) == ["shill", "x1"]
    assert labels(trust) == {"shill": "spam", "x1": "spam", "x2": "honest"}
    trust.label_ring(ring, "spam")
    trust.reverse_ring(ring)
    assert (labels(trust), decision(trust, ring)) == ({"x2": "honest"}, None)


def test_with_same_ids_one_who_was_cleared_in_one_role_is_spared_in_both(trust):
    trust.load(table("requester worker status\na b approved\nb a approved"), same_ids=True)
    trust.context.graph.run(RING, write=True)
    trust.label("a", "honest")
    assert trust.label_ring("ring-1", "spam").index.tolist() == ["b", "b"]


def test_a_decision_is_kept_even_if_it_labels_no_one(trust, ring):
    trust.label(table("worker identity\nx1 spam\nx2 honest"))
    trust.label(table("requester identity\nshill spam\nreal honest"))
    assert trust.label_ring(ring, "spam").empty
    assert decision(trust, ring) == "spam"
    assert trust.reverse_ring(ring).empty
    with pytest.raises(NotFoundError, match="No decision"):
        trust.reverse_ring(ring)


def test_decisions_on_rings_from_format_1_get_their_records(trust, ring):
    graph = trust.context.graph
    trust.label_ring(ring, "honest", note="first")
    trust.label_ring(ring, "spam", reviewer="kim")
    trust.reverse_ring(ring, note="third")
    fields = "MATCH (r:RingReview) RETURN r {.id, .decision, .note, .reviewer, .reverses, .kind} AS f ORDER BY r.place"
    before = graph.run(fields)
    graph.run("MATCH (review:RingReview) DETACH DELETE review", write=True)
    graph.write("review/adopt_ring_decisions")
    adopted = content(graph)
    graph.write("review/adopt_ring_decisions")
    assert (graph.run(fields), content(graph)) == (before, adopted)
    trust.reverse_ring(ring)
    assert labels(trust) == {}


def test_a_rings_decision_passes_over_later_members_and_those_judged_alone(trust, market, tmp_path):
    honest, ring = market
    id = trust.screen(honest, ring[ring["worker"] != "x3"]).loc["x1", "ring"]
    trust.label_ring(id, "honest")
    trust.screen(pd.concat(market))
    assert "x3" not in set(trust.reviews()["identity"])
    assert spam(trust) <= {"x3"}
    assert id not in trust.rings().index
    assert (decision(trust, id), trust.rings(id)["workers"].item()) == ("honest", 14)
    assert "no longer finds this ring" in trust.report(tmp_path / "ring.html", ring=id).read_text("utf-8")
    trust.reverse_ring(id)
    trust.screen()
    assert len(spam(trust)) == 15

    trust.label("x5", "honest")
    trust.label_ring(trust.rings().index[0], "spam")
    assert trust.score("x4", "x5")["verdict"].tolist() == ["spam", "honest"]
