import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import trusttrace
from tests.posting.posting import post
from tests.support import counts, work
from trusttrace import BusyError, DatabaseError, HeldError, InputError, TrustTraceError


@pytest.fixture
def inbox(cli):
    Path("inbox").mkdir()
    return Path("inbox")


def test_a_folder_gives_what_is_new_and_reports_what_changed(trust, cli, inbox, market):
    honest, ring = market
    honest.to_csv(inbox / "1.csv", index=False)
    assert cli("screen", inbox).exit_code == 0
    ring.to_csv(inbox / "2.csv", index=False)
    result = cli("screen", inbox, "--format", "json")
    changes = pd.DataFrame(json.loads(result.stdout))
    assert changes.query("role != 'requester'")["change"].value_counts().to_dict() == {
        "new spam": 15,
        "new ring": 1,
    }
    assert trust.loads()["files"].tolist() == [["inbox/1.csv"], ["inbox/2.csv"]]
    assert json.loads(cli("screen", inbox, "--format", "json").stdout) == []


def test_bad_and_growing_files_are_left_out_and_the_rest_is_screened(trust, cli, inbox):
    work(50).to_csv(inbox / "good.csv", index=False)
    (inbox / "bad.csv").write_text("requester,worker,status\nann,bob,maybe\n")
    work(50).assign(worker="thief").to_csv(inbox / "misfit.csv", index=False)
    with (inbox / "growing.csv").open("w") as growing:
        work(20, seed=1).to_csv(growing, index=False)
        growing.flush()
        result = cli("screen", inbox)
    assert result.exit_code == 2
    assert all(f"Left out inbox/{name}.csv" in result.stderr for name in ("bad", "misfit", "growing"))
    assert counts(trust, "transactions", "last_run") == (50, "1")
    cli("screen", inbox)
    assert counts(trust, "transactions") == (70,)


def test_a_copy_of_an_old_file_does_not_overrule_later_decisions(trust, inbox):
    for name, status in (("1", "approved"), ("2", "approved"), ("3", "rejected")):
        (inbox / f"{name}.csv").write_text(f"id,requester,worker,status,name{name}\n1,ann,bob,{status},x\n")
        trust.load(inbox)
    trust.load(inbox)
    assert counts(trust) == (1, 0, 1, 0)


def test_an_implausible_run_is_held_until_accepted(trust, cli, market, monkeypatch):
    honest, ring = market
    trust.screen(honest)
    trust.load(ring)
    monkeypatch.setenv("TRUSTTRACE_HOLD_MINIMUM", "5")
    monkeypatch.setenv("TRUSTTRACE_HOLD_FLAGGED_SHARE", "0.01")
    result = cli("screen", "--out", "verdicts.csv")
    assert result.exit_code == 3
    assert "would flag 15 of 265 workers" in result.stderr
    assert not Path("verdicts.csv").exists()
    assert trust.score("x1")[["verdict", "run"]].iloc[0].tolist() == ["unknown", "1"]
    assert cli("runs", "accept").exit_code == 0
    assert trust.score("x1")[["verdict", "run"]].iloc[0].tolist() == ["spam", "2"]
    with pytest.raises(InputError, match="No run is held"):
        trust.accept()


def test_accepting_publishes_only_what_was_reviewed(trust, market):
    honest, ring = market
    with trusttrace.open(hold_minimum=5, hold_flagged_share=0.01) as strict:
        strict.screen(honest)
        with pytest.raises(HeldError):
            strict.screen(ring[ring["worker"] != "x3"])
        strict.load(ring)
        with pytest.raises(HeldError, match="has changed since"):
            strict.accept()
        post(strict, work(3, seed=9).assign(worker="newcomer"))
        assert (strict.accept()["change"] == "new spam").sum() >= 15


def test_status_fails_when_the_run_or_the_data_is_old(trust, cli):
    trust.load(work(20))
    with pytest.raises(TrustTraceError, match="no run"):
        trust.status(max_age="50 years")
    trust.screen()
    assert cli("status", "--max-age", "50y").exit_code == 0
    result = cli("status", "--max-age", "36h")
    assert result.exit_code == 1
    assert "newest transaction is from 2025-03" in result.stderr
    assert cli("status", "--max-age", "36").exit_code == 2


def test_a_window_leaves_out_older_work(trust):
    rows = work()
    verdicts = trust.screen(rows, since="2025-03-20", as_of="2025-03-25")
    assert verdicts["transactions"].sum() == rows["time"].dt.day.between(20, 25).sum()
    assert trust.runs()["settings"].iloc[0]["since"] == "2025-03-20"


def test_one_writer_at_a_time_and_a_dead_ones_lock_frees_itself(trust):
    hold = "import trusttrace\nwith trusttrace.open().context.writing(): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as holder:
        holder.stdout.readline()
        with trusttrace.open(wait_seconds=0) as hasty, pytest.raises(BusyError):
            hasty.load(work(5))
        holder.kill()
    trust.load(work(5))
    assert counts(trust, "transactions") == (5,)


@pytest.mark.parametrize(
    ("seed", "cause"),
    [
        ("CREATE (:TrustTrace {id: 'graph', format_version: 99})", "format version 99"),
        ("CREATE (:Worker {name: 'theirs'})", "already uses :Worker"),
    ],
)
def test_a_graph_that_is_not_ours_to_touch_is_refused(trust, shared_graph, seed, cause):
    shared_graph.run(seed, write=True)
    with pytest.raises(DatabaseError, match=cause):
        trust.screen(work(5))
    assert shared_graph.run("MATCH (n) RETURN count(n) AS nodes") == [{"nodes": 1}]


def test_a_run_that_changes_many_verdicts_of_any_kind_is_held(trust, market):
    honest, _ = market
    before = trust.screen(honest)
    harsh = pd.DataFrame(
        [(f"again-{r}-{w}", r, w) for r in honest["requester"].unique()[:12] for w in before.index[:150]],
        columns=["id", "requester", "worker"],
    )
    with pytest.raises(HeldError, match=r"would change \d+ of \d+ workers' verdicts"):
        trust.screen(harsh.assign(status="rejected"))
    pd.testing.assert_series_equal(trust.verdicts()["verdict"], before["verdict"])


@pytest.mark.parametrize("stop", [RuntimeError, KeyboardInterrupt])
def test_the_verdicts_of_a_run_that_was_never_published_are_taken_back(trust, market, monkeypatch, stop):
    """An error is cleaned up at once. After an interrupt, as after a kill, the next writer does it."""
    honest, ring = market
    trust.screen(honest)
    trust.load(ring)
    before = trust.verdicts()

    def fail(graph):
        assert trust.score("x1")["verdict"].tolist() == ["spam"]
        raise stop

    with monkeypatch.context() as patch, pytest.raises(stop):
        patch.setattr("trusttrace.jobs.screening.run.backlog", fail)
        trust.screen()
    trust.load(ring)
    pd.testing.assert_frame_equal(trust.verdicts(), before)
    assert trust.runs()["outcome"].tolist() == [
        "failed" if stop is RuntimeError else "interrupted",
        "published",
    ]
    assert trust.query("MATCH (n:Spam|Superseded) RETURN n").empty
    assert trust.history("x1").empty
