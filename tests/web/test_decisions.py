"""Decisions over HTTP: none is lost, and none is made blind."""

from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def decide(api):
    def post(subject, id, decision, **more):
        return api.post(
            "/api/reviews", json={"subject": subject, "id": id, "decision": decision, "reviewer": "A"} | more
        )

    return post


def state(api, id, role="worker"):
    return api.get("/api/reviews", params={"id": id, "role": role}).json()


def test_a_decision_on_an_account_that_has_changed_is_refused(api, decide, screened):
    seen = state(api, "x1")["seen"]
    assert decide("worker", "x1", "clear", seen=seen, note="known", reviewer="kim").status_code == 200
    assert api.get("/api/workers/x1").json()["verdict"] == "honest"
    (review,) = state(api, "x1")["reviews"]
    assert (review["note"], review["reviewer"], review["model_verdict"]) == ("known", "kim", "spam")
    for subject, id, decision in [
        ("worker", "x1", "confirm"),
        ("worker", "x1", "reverse"),
        ("review", review["review"], "reverse"),
    ]:
        refused = decide(subject, id, decision, seen=seen)
        assert (refused.status_code, "kim has decided" in refused.json()["detail"]) == (409, True)
    assert len(screened.reviews()) == 1

    seen = state(api, "x1")["seen"]
    assert decide("review", review["review"], "reverse", seen=seen).json()["verdict"] == "spam"
    assert decide("review", review["review"], "reverse", seen=seen).status_code == 409
    # A run may have changed the verdict, with no review at all.
    assert decide("worker", "x2", "confirm", seen={"verdict": "grey", "reviews": 0}).status_code == 409

    assert (
        decide("worker", "x1", "verify").status_code == decide("worker", "x1", "reverse").status_code == 400
    )
    assert decide("worker", "nobody", "confirm").status_code == 404
    assert decide("worker", "x1", "confirm", reviewer=" ").status_code == 422


def test_of_decisions_made_at_the_same_moment_exactly_one_counts(api, decide, screened):
    ring = screened.rings().index[0]
    with ThreadPoolExecutor(6) as pool:
        for subject, id in (("worker", "x1"), ("ring", ring)):
            if subject == "ring":
                saw = {"membership": api.get(f"/api/rings/{ring}").json()["membership"]}
            else:
                saw = {"seen": state(api, id)["seen"]}
            sent = [
                pool.submit(decide, subject, id, decision, **saw) for decision in ["confirm", "clear"] * 3
            ]
            assert sorted(one.result().status_code for one in sent) == [200] + [409] * 5
    assert screened.reviews()["identity"].is_unique


def test_a_stale_reversal_leaves_a_later_decision_on_the_ring_alone(api, decide, screened):
    def ring_now():
        return api.get(f"/api/rings/{ring}").json()

    ring = screened.rings().index[0]
    decide("ring", ring, "confirm", membership=ring_now()["membership"]).raise_for_status()
    seen = ring_now()["membership"]
    decide("ring", ring, "reverse", membership=seen, reviewer="kim", note="Too quick").raise_for_status()
    decide("ring", ring, "confirm").raise_for_status()
    assert decide("ring", ring, "reverse", membership=seen).status_code == 409
    assert ring_now()["decision"] == "spam"
    page = api.get(f"/ring?id={ring}").text
    assert "Reversed a decision" in page and "kim ·" in page and "Too quick" in page
