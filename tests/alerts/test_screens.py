"""What a screen reports, and sends."""

import socket
from pathlib import Path

import pandas as pd
import pytest

import trusttrace
from tests.gating.accounts import write_settings
from trusttrace import HeldError


def turning(worker, status, month):
    return pd.DataFrame(
        {
            "id": [f"{worker}-{month}-{day}" for day in range(24)],
            "requester": [f"r{day}" for day in range(24)],
            "worker": worker,
            "status": status,
            "time": pd.date_range(f"2025-{month:02}-01", periods=24, tz="UTC"),
        }
    )


def kinds(changes, *ids):
    return {(row["id"], row["change"]) for row in changes.to_dict("records") if row["id"] in ids}


def test_new_warnings_and_distrust_are_reported_once_and_a_quiet_night_sends_nothing(trust, receiver, market):
    with trusttrace.open() as trust:
        trust.screen(market[0], *(turning("sold", "approved", month) for month in (1, 2, 3)))
        receiver.requests.clear()
        trust.load(turning("sold", "rejected", 4), turning("bad", "rejected", 4))
        expected = {("sold", "early warning"), ("bad", "new distrusted")}
        assert kinds(trust.screen(dry_run=True).reset_index(), "sold", "bad") == expected
        assert not receiver.requests

        trust.screen()
        (alert,) = receiver.alerts
        assert (alert["event"], alert["data"]["run"]) == ("run.published", "2")
        assert kinds(pd.DataFrame(alert["data"]["changes"]), "sold", "bad") == expected
        assert "early warning, 1 worker: sold" in alert["text"]
        assert trust.runs().loc["2", ["new_warnings", "alert"]].tolist() == [1, "sent"]

        trust.screen()
        trust.screen(turning("bad", "pending", 4).assign(id=lambda rows: rows["id"] + "p"))
        assert len(receiver.requests) == 1
        assert kinds(trust.changes(2), "sold", "bad") == expected
        assert trust.history("sold")["reason"].iloc[-1].startswith("Early warning")
        trust.forget("sold")
        assert "sold" not in trust.changes(2).to_csv()


def test_a_dead_webhook_fails_no_run_and_the_next_screen_makes_up_for_it(trust, receiver, market, cli):
    receiver.answers += [500] * 4
    with trusttrace.open() as trust:
        trust.screen(*market)
        assert trust.runs()[["outcome", "alert"]].values.tolist() == [["published", "unsent"]]
        assert "hush" not in str(trust.context.graph.run("MATCH (run:Run) RETURN properties(run)"))
        trust.screen()
        trust.screen()
    *_, (_, refused, _), (_, delivered, _) = receiver.requests
    assert len(receiver.requests) == 5
    assert refused["webhook-id"] == delivered["webhook-id"]
    assert receiver.alerts[-1]["data"] == receiver.alerts[0]["data"]


def test_a_held_run_is_sent_and_so_is_what_accepting_it_changes(trust, receiver, market):
    trust.screen(market[0])
    with trusttrace.open(hold_minimum=5, hold_flagged_share=0.01) as strict:
        with pytest.raises(HeldError):
            strict.screen(market[1])
        strict.accept()
    held, accepted = receiver.alerts
    assert held["event"] == "run.held"
    assert "would flag 15 of 265 workers" in held["text"]
    assert accepted["data"]["counts"]["new ring"] == 1


def test_a_screen_that_fails_before_it_is_a_run_is_sent_too(trust, receiver, cli, monkeypatch):
    Path("inbox").mkdir()
    Path("inbox/bad.csv").write_text("requester,worker,status\nann,bob,maybe\n")
    assert cli("screen", "inbox/bad.csv").exit_code == 2
    Path("inbox/good.csv").write_text("requester,worker,status\nann,bob,approved\n")
    assert cli("screen", "inbox").exit_code == 2
    write_settings(trust, "[[rules]]\nname = 'mine'")
    assert cli("screen").exit_code == 2
    write_settings(trust, "")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with (
            trusttrace.open(uri=f"bolt://127.0.0.1:{deaf.getsockname()[1]}", patient=False) as away,
            pytest.raises(trusttrace.DatabaseError),
        ):
            away.screen()
    bad_file, left_out, bad_setting, no_neo4j = receiver.alerts
    assert [alert["event"] for alert in (bad_file, bad_setting, no_neo4j)] == ["run.failed"] * 3
    assert "bad.csv" in bad_file["data"]["message"]
    assert left_out["data"]["left_out"] == ["inbox/bad.csv"]
    assert "trusttrace.toml" in bad_setting["data"]["message"]
    assert "Neo4j" in no_neo4j["text"]
