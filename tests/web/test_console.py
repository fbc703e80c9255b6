"""The console's pages and decisions, and the report, without a browser."""

import csv
import html
import io
import re

import pandas as pd
import pytest

from tests.support import small_marketplace
from trusttrace.jobs.evidence import panels
from trusttrace.pages import charts


def links(page, attribute):
    return [html.unescape(link) for link in re.findall(f'{attribute}="(/[^"]*)"', page)]


def test_every_page_and_panel_shows_cypher_that_runs(api, screened):
    ring = screened.rings().index[0]
    pages = ["/", "/queue", "/rings", f"/ring?id={ring}", "/worker?id=x1", "/requester?id=s1"]
    pages += ["/requester?id=r1", "/paths?from_id=r1&to_id=w1"]
    for address in pages:
        page = api.get(address).raise_for_status().text
        late = [api.get(panel).raise_for_status().text for panel in links(page, "data-panel")]
        whole = "".join([page, *late])
        assert whole.count('<details class="cypher">') == whole.count('<section class="card">') > 0, address
        for link in {link for link in links(whole, "href") if link.startswith("/query?cypher=")}:
            cypher = api.base_url.join(link).params["cypher"]
            assert api.post("/api/query", json={"query": cypher}).status_code == 200, cypher
    for address in ("/worker?id=nobody", "/ring?id=none", "/?run=9", "/query?name=none"):
        assert api.get(address).status_code == 404
    assert "no worker" in api.get("/paths?from_id=r1&to_id=nobody").text
    searched = {
        text: api.get("/search", params={"text": text}).headers["location"] for text in (" x1 ", "s1", "X")
    }
    assert list(searched.values()) == [
        "/worker?id=x1",
        "/requester?id=s1",
        "/queue?role=worker&search=X&verdict=any&state=any",
    ]


def test_the_queue_is_ordered_by_the_pay_at_stake_and_drops_the_decided(api, screened):
    def queue(**filters):
        return list(
            csv.DictReader(io.StringIO(api.get("/queue.csv", params=filters).content.decode("utf-8-sig")))
        )

    work = pd.concat(small_marketplace())
    pay = work[work["status"] != "rejected"].groupby("worker")["reward"].sum()
    stake = (pay * screened.verdicts().query("verdict in ['spam', 'grey']")["spam_probability"]).dropna()
    rows = queue()
    assert {row["worker"]: float(row["at_stake"]) for row in rows} == pytest.approx(
        stake.to_dict(), abs=0.006
    )
    assert [float(row["at_stake"]) for row in rows] == sorted(
        (float(row["at_stake"]) for row in rows), reverse=True
    )

    api.post("/api/reviews", json={"id": "x1", "decision": "confirm", "reviewer": "A"}).raise_for_status()
    assert {row["worker"] for row in queue(search="X1")} == set(stake.filter(regex="x1.").index) != set()
    assert [row["worker"] for row in queue(state="decided")] == ["x1"]


def test_decisions_count_at_once_are_kept_and_can_be_reversed(api, screened):
    def decide(subject, id, decision, **more):
        asked = {"subject": subject, "id": id, "decision": decision, "reviewer": "A"} | more
        return api.post("/api/reviews", json=asked).status_code

    def verdict():
        return api.get("/api/workers/x1").json()["verdict"]

    ring = screened.rings().index[0]
    seen = api.get(f"/api/rings/{ring}").json()["membership"]
    assert (decide("worker", "x1", "clear", note="known"), verdict()) == (200, "honest")
    assert decide("ring", ring, "confirm", membership=seen) == 409
    (review,) = api.get("/api/reviews?id=x1").json()["reviews"]
    assert (review["note"], review["reviewer"]) == ("known", "A")
    assert (decide("review", review["review"], "reverse"), verdict()) == (200, "spam")
    assert (decide("ring", ring, "clear", membership=seen), verdict()) == (200, "honest")
    assert (decide("ring", ring, "reverse"), verdict()) == (200, "spam")
    assert len(api.get("/api/reviews?id=x1").json()["reviews"]) == 4

    assert decide("requester", "r1", "verify") == 200
    assert "✓ verified" in api.get("/requester?id=r1").text
    assert decide("worker", "x1", "verify") == decide("worker", "x1", "reverse") == 400
    assert decide("worker", "nobody", "confirm") == 404
    assert decide("worker", "x1", "confirm", reviewer=" ") == 422


def test_a_report_is_one_file_that_needs_nothing_else(screened, cli, tmp_path):
    ring, workers = next(screened.rings()["worker_ids"].items())
    screened.label_ring(ring, "spam", note="<script>alert(1)</script>", reviewer="A")
    assert cli("report").exit_code == 0
    of_run = (tmp_path / "trusttrace-run-1.html").read_text("utf-8")
    of_ring = screened.report(tmp_path / "ring.html", ring=ring).read_text("utf-8")
    for report in (of_run, of_ring):
        assert ring in report and all(f">{worker}<" in report for worker in workers)
        assert not re.search(r"<script|<button|<link|href=|src=|url\(|@import", report)
    assert "&lt;script&gt;alert(1)" in of_ring and "<svg" in of_ring
    assert cli("report", "--ring", "none").exit_code == 2


@pytest.mark.parametrize("hours", [0, 59, 60, 24 * 365 * 30])
def test_a_timeline_of_any_length_keeps_every_transaction(trust, hours):
    start = pd.Timestamp("1969-12-31 23:30", tz="UTC")
    times = [start + pd.Timedelta(hours=hour) for hour in (0, hours // 2, hours)]
    trust.load(pd.DataFrame({"requester": list("abc"), "worker": "w", "status": "approved", "time": times}))
    panel = panels.account_panels(trust.context.graph, "worker", "w")["timeline"]
    bars = charts.timeline(panel.rows, panel.parameters["hours"]).bars
    assert len(bars) <= charts.MOST_BARS
    assert sum(counts.total() for _, counts in bars) == 3
