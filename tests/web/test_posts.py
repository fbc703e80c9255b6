"""Posting to a running server."""

import json
import os
import signal
import subprocess
import sys

import httpx
import psutil

import trusttrace
from tests.posting.posting import as_rows, backlog
from tests.posting.test_provisional import HONEST, SHILLS, fresh
from tests.support import counts, work
from tests.web.serving import POST_TOKEN, eventually, serving
from trusttrace.web import schemas
from trusttrace.web.access import tokens


def post(api, frame):
    headers = {"Authorization": f"Bearer {POST_TOKEN}"}
    return api.post("/api/transactions", json={"transactions": as_rows(frame)}, headers=headers)


def test_posts_move_lookups_while_a_screen_writes_and_then_reach_the_graph(api, screened):
    def lookup(worker):
        return api.get(f"/api/workers/{worker}").json()

    before, stored = lookup("w1"), counts(screened)[0]
    assert (before["decision"], before["provisional"]) == ("allow", False)
    with screened.context.writing():
        assert post(api, fresh("w1", "rejected", [*HONEST, "new requester"])).json() == {"accepted": 40}
        post(api, fresh("new", "approved", SHILLS, 50))
        eventually(lambda: lookup("w1")["decision"] == lookup("new").get("decision") == "review")
        assert counts(screened)[0] == stored
        served, scored = schemas.WorkerScore(**lookup("w1")), screened.score("w1").iloc[0]
        assert served.provisional and served.trust_score == scored["trust_score"] < before["trust_score"]
        assert api.get("/api/workers/new?reward=1").json()["ratrust"] == 0
        assert "trusttrace_backlog_rows 90.0" in api.get("/metrics").text
    eventually(lambda: api.get("/api/requesters/new requester").status_code == 200)
    assert counts(screened)[0] == stored + 90

    api.post("/api/reviews", json={"id": "w1", "decision": "confirm", "reviewer": "A"})
    assert (lookup("w1")["decision"], lookup("w1")["provisional"]) == ("block", True)
    screened.undo(2)
    eventually(lambda: "detail" in lookup("new") and not lookup("w1")["provisional"])
    screened.load(fresh("w2", "rejected", HONEST))
    eventually(lambda: lookup("w2")["decision"] == "review")
    screened.screen()
    eventually(lambda: lookup("w2")["run"] == "2")
    assert not lookup("w2")["provisional"]


def test_a_bad_row_and_a_full_backlog_refuse_a_post_whole(trust):
    trust.load(work(1, seed=1))
    with serving(post_backlog=10) as api:
        refused = post(api, work(5).assign(status=["approved"] * 3 + ["done", "approved"]))
        assert refused.status_code == 400 and "row 4: the status 'done'" in refused.json()["detail"]
        with trust.context.writing():
            assert post(api, work(10)).status_code == 200
            full = post(api, work(5, seed=2))
            assert (full.status_code, full.headers["Retry-After"]) == (429, "5")
            assert "the limit is 10 rows" in full.json()["detail"]
        eventually(lambda: post(api, work(3, seed=3)).status_code == 200)
    assert (counts(trust)[0], backlog(trust)) == (14, 0)


def test_an_empty_workspace_takes_posts_even_while_neo4j_is_down(tmp_path):
    with trusttrace.open(tmp_path / "new") as trust:
        try:
            with serving(tmp_path / "new") as api:
                assert post(api, work(20)).status_code == 200
                eventually(lambda: counts(trust)[0] == 20)
                trust.stop()
                eventually(lambda: api.get("/healthz").json()["stale"])
                assert post(api, work(5, seed=1)).status_code == 200
            assert backlog(trust) == 5
        finally:
            trust.context.server.stop(grace_seconds=0)


def test_what_a_killed_server_took_is_loaded_by_the_next(trust):
    command = [sys.executable, "-m", "trusttrace", "serve", "--port", "0"]
    environment = os.environ | {"TRUSTTRACE_POST_TOKEN": POST_TOKEN}
    with (
        trust.context.writing(),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process,
    ):
        try:
            address = httpx.URL(process.stdout.readline().split()[-1]).copy_with(query=None)
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as api:
                assert post(api, work(20)).status_code == 200
            helpers = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGKILL)
    eventually(lambda: not any(_is_running(helper) for helper in helpers))
    with serving():
        eventually(lambda: counts(trust)[0] == 20)


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_file_of_two_tokens_gains_the_third_and_keeps_them(trust):
    workspace = trust.context.workspace
    workspace.create()
    (workspace.root / "tokens.json").write_text(json.dumps(earlier := {"token": "a", "lookup_token": "b"}))
    assert tokens(workspace) == tokens(workspace) != earlier
    assert tokens(workspace).items() > earlier.items()
