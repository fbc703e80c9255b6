"""Neo4j going away under a running server."""

import time

import pytest

from tests.web.serving import eventually, serving
from trusttrace.graph.analyst.readonly import DeadlineError
from trusttrace.jobs.session.runaway import GRACE_SECONDS

UNSTOPPABLE = (
    "RETURN reduce(a = 0, x IN range(1, 999999) | a + reduce(b = 0, y IN range(1, 999999) | b + y % 2))"
)


def test_an_unstoppable_query_restarts_neo4j_after_the_writer_and_lookups_go_on(demo):
    server, worker = demo.context.server, demo.verdicts().index[-1]
    with serving(demo.context.workspace.root) as api:
        fresh, first = api.get(f"/api/workers/{worker}").json(), server.process()
        with demo.context.writing():
            with pytest.raises(DeadlineError):
                demo.query(UNSTOPPABLE, timeout=2)
            eventually(lambda: any(server.home.glob("restart-*")))
            time.sleep(GRACE_SECONDS)
            assert server.process() == first

        eventually(lambda: api.get("/healthz").json()["status"] == "stale")
        assert api.get(f"/api/workers/{worker}").json() == fresh | {"stale": True}
        assert api.post("/api/scores", json={"workers": [worker]}).json()["stale"]
        assert "trusttrace_stale 1.0" in api.get("/metrics").text
        for address in ("/", "/api/rings", f"/api/trust?requester=r&worker={worker}"):
            assert api.get(address).status_code == 503
        assert api.post("/api/query", json={"query": "RETURN 1"}).status_code == 503

        eventually(lambda: api.get("/api/rings").status_code == 200, seconds=300)
        assert api.get(f"/api/workers/{worker}").json() == fresh
        assert server.process() != first
