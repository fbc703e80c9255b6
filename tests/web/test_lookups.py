"""Scores over HTTP are those of the graph, and follow it."""

import json
from urllib.parse import quote

import pandas as pd
import pytest

from tests.support import work
from tests.web.serving import eventually, serving
from trusttrace.graph import schema
from trusttrace.graph.screening import publishing, runs, verdicts
from trusttrace.graph.serving import logged
from trusttrace.jobs.serving.score_copy import ScoreCopy
from trusttrace.web import schemas

AWKWARD = [
    "a/b/../c",
    "<img src=x onerror=alert(1)>",
    "o'q\"}\n{\\",
    "50% ?#&+",
    "007",
    "7",
    "NA",
    "ü😀",
    "=1+1",
]


def test_the_api_agrees_with_the_python_face(api, screened):
    stored = screened.verdicts()
    answer = schemas.Scores(**api.post("/api/scores", json={"workers": ["nobody", *stored.index]}).json())
    assert (answer.run, answer.stale, answer.not_found) == ("1", False, ["nobody"])
    served = pd.DataFrame(map(dict, answer.scores)).set_index("worker")[stored.columns]
    assert served.to_json() == stored.to_json()

    one = schemas.WorkerScore(**api.get("/api/workers/x1").json())
    assert (one.verdict, one.run, one.run_time) == ("spam", "1", answer.run_time)
    assert schemas.RequesterScore(**api.get("/api/requesters/s1").json()).verdict == "spam"
    missing = api.get("/api/workers/nobody")
    assert (missing.status_code, missing.json()["run"]) == (404, "1")
    assert api.post("/api/scores", json={"workers": []}).json()["scores"] == []

    for_task = screened.score("w1", reward=50.0)["ratrust"].item()
    assert api.get("/api/workers/w1?reward=50").json()["ratrust"] == pytest.approx(for_task, abs=1e-4)
    many = api.post("/api/scores", json={"workers": ["w1", "w1"], "reward": 50}).json()["scores"]
    assert [row["ratrust"] for row in many] == pytest.approx([for_task] * 2, abs=1e-4)

    hops = api.get("/api/trust", params={"requester": "r1", "worker": "w1"}).json()["hops"]
    pd.testing.assert_frame_equal(pd.DataFrame(hops).set_index("hop"), screened.trust("r1", "w1"))
    assert api.get("/api/trust", params={"requester": "r1", "worker": "nobody"}).status_code == 404
    offered = api.get("/api/recommendations", params={"requester": "r1"}).json()["workers"]
    assert [row["worker"] for row in offered] == screened.recommend("r1").index.tolist()

    spam = set(stored.index[stored["verdict"] == "spam"])
    (ring,) = api.get("/api/rings").json()["rings"]
    members = api.get(f"/api/rings/{ring['ring']}").json()["members"]
    assert {row["id"] for row in members if row["part"] == "worker"} == spam

    metrics = api.get("/metrics").text
    assert 'trusttrace_request_seconds_count{route="worker",status="404"} 1.0' in metrics
    assert f'trusttrace_accounts{{role="worker",verdict="spam"}} {len(spam)}.0' in metrics
    paths = api.get("/openapi.json").json()["paths"]
    assert {"/api/workers/{id}", "/api/scores", "/healthz"} <= set(paths)
    declared = paths["/api/scores"]["post"]["responses"]
    assert {"400", "401", "404", "409", "429", "503"} <= declared.keys()
    assert declared["422"]["content"]["application/json"]["schema"]["$ref"].endswith("Problem")
    schemas.Problem(**api.post("/api/scores", json={"workers": 3}).json())


def test_a_label_a_load_a_run_and_an_erasure_show_up_with_no_restart(api, screened):
    def lookup(worker):
        return api.get(f"/api/workers/{worker}").json()

    screened.label("w1", "spam")
    eventually(lambda: lookup("w1")["verdict"] == "spam")
    screened.load(work(5, seed=9).assign(worker="new"))
    assert eventually(lambda: lookup("new").get("verdict")) == "unknown"
    eventually(lambda: lookup("new")["provisional"])
    screened.screen()
    eventually(lambda: lookup("new")["run"] == "2")
    assert lookup("new")["transactions"] == 5
    screened.forget("w2")
    eventually(lambda: api.get("/api/workers/w2").status_code == 404)


def test_a_run_under_way_stays_out_of_the_answers_until_it_is_published(screened):
    def held(worker):
        copy.refresh()
        row = json.loads(copy.held.rows["worker"][worker])
        return row["verdict"], row["run"]

    copy, graph = ScoreCopy(screened.context), screened.context.graph
    assert held("w1") == ("honest", "1")
    with runs.recorded(graph, {}) as run:
        changed = verdicts.pack(screened.score("w1").assign(verdict="grey", run=None), "worker")
        before = verdicts.read_packed(graph, "worker", ["w1"])
        publishing.publish(
            graph, "worker", pd.DataFrame({"model": run.id + changed, "before": before}), run.id
        )
        screened.label("w2", "spam")
        assert [held("w1"), held("w2")] == [("honest", "1"), ("spam", "1")]
    assert [held("w1"), held("w2")] == [("grey", "2"), ("spam", "2")]
    copy.close()


def test_a_label_whose_mark_showed_before_its_entry_in_the_log_is_not_missed(screened, monkeypatch):
    copy, graph = ScoreCopy(screened.context), screened.context.graph
    copy.refresh()
    nothing_new = logged(graph, copy.held.cursor)
    screened.label("w2", "spam")
    with monkeypatch.context() as patch:
        patch.setattr("trusttrace.graph.serving.logged", lambda *_: nothing_new)
        copy.refresh()
    copy.refresh()
    assert json.loads(copy.held.rows["worker"]["w2"])["verdict"] == "spam"
    copy.close()


def test_a_server_migrates_an_older_graph_before_it_reads_it(screened):
    graph = screened.context.graph
    graph.run("MATCH (marker:TrustTrace {id: 'graph'}) SET marker.format_version = 1", write=True)
    with serving() as api:
        assert schema.format_of(graph) == schema.FORMAT_VERSION
        assert api.get("/api/workers/x1").json()["verdict"] == "spam"


def test_awkward_ids_can_be_looked_up(trust):
    trust.screen(pd.DataFrame({"requester": "r", "worker": AWKWARD, "status": "approved"}))
    with serving() as api:
        for id in AWKWARD:
            assert api.get(f"/api/workers/{quote(id, safe='')}").json()["worker"] == id
        assert api.get("/api/workers/7%0A").status_code == 404
        answer = api.post("/api/scores", json={"workers": [*AWKWARD, 7]}).json()
        assert [row["worker"] for row in answer["scores"]] == [*AWKWARD, "7"]
        assert "\n'=1+1," in api.get("/queue.csv?verdict=any").text
