import json

import pandas as pd
import pytest

from tests.support import small_marketplace
from trusttrace.errors import InputError, NotFoundError
from trusttrace.jobs.picking.context_trust import context_trust, record_note
from trusttrace.jobs.picking.recommend import Recommender


def shop():
    """`expert` is good at well-paid audio; `farmer` has a longer, spotless record of cheap surveys."""
    records = {
        "expert": [("Audio", 2, 19, 1)],
        "fair": [("audio", 2, 14, 6)],
        "farmer": [("survey", 0.01, 60, 0), ("audio", 2, 1, 3)],
        "surveyor": [("survey", 0.01, 12, 2)],
    }
    rows = [
        (f"r{n % 4}", worker, "approved" if n < approved else "rejected", f"{kind.lower()}-{n}", kind, reward)
        for worker, parts in records.items()
        for kind, reward, approved, rejected in parts
        for n in range(approved + rejected)
    ]
    return pd.DataFrame(rows, columns=["requester", "worker", "status", "task", "task_type", "reward"])


def approvals(requester, worker, count):
    tasks = {"task": [f"{requester}-{n}" for n in range(count)], "task_type": "audio", "reward": 2}
    return pd.DataFrame({"requester": requester, "worker": worker, "status": "approved"} | tasks)


def test_a_team_is_chosen_for_its_task(trust, cli, tmp_path):
    trust.screen(shop())
    team = trust.select(2, "audio", 2)
    assert team.index.tolist() == ["expert", "fair"]
    assert team["tatrust"]["expert"] == pytest.approx(19 / 25)
    assert trust.select(1, "survey").index.tolist() == trust.select(1).index.tolist() == ["farmer"]
    assert trust.select(1, reward=2, method="nsga2", generations=3).index.tolist() == ["expert"]
    looked_up = trust.score("expert", "fair", task_type="audio", reward=2)
    pd.testing.assert_frame_equal(looked_up[["tatrust", "ratrust"]], team[["tatrust", "ratrust"]])

    (tmp_path / "free.txt").write_text("worker\nfarmer\nfair\nghost\n")
    options = "--task-type", "audio", "--reward", 0.01, "--available", "free.txt", "--format", "json"
    result = cli("select", 1, *options, "--front", "--plot", "front.svg")
    assert len(json.loads(result.stdout)) == 2
    assert "not in the graph: 'ghost'" in result.stderr
    assert "mean TaTrust" in (tmp_path / "front.svg").read_text()
    assert json.loads(cli("select", 1, *options, "--balance", 1).stdout)[0]["worker"] == "fair"

    assert "60 of its 61 approvals came from cheap" in record_note(trust.context, "farmer", reward=2)
    assert "like 'survey'; on unrelated ones, 1 of 4" in record_note(trust.context, "farmer")
    assert record_note(trust.context, "expert") is None


def test_workers_are_recommended_and_pairs_predicted(trust, cli, tmp_path):
    trust.screen(pd.concat([shop(), approvals("r9", "fair", 1)]))
    table = trust.recommend("r9", task_type="AUDIO", new_only=True)
    assert table.index[0] == "expert" and "fair" not in table.index
    assert table["reason"]["expert"].endswith("95% over 20 tasks of this type; new to this requester.")
    assert trust.recommend("r0", 1, "audio", ["fair", "farmer"]).index.tolist() == ["fair"]
    assert "similar to this one" in trust.recommend("r0", method="crowdrec")["reason"].iloc[0]

    (tmp_path / "pairs.csv").write_text(
        "Worker;Requester;Task Type\nexpert;r9;audio\nghost;r9;\nfarmer;r9;audio\n"
    )
    result = cli("predict", "pairs.csv", "--format", "json")
    expert, ghost, farmer = json.loads(result.stdout)
    assert expert == {"requester": "r9", "worker": "expert", "predicted": table["predicted"]["expert"]}
    assert 0 < farmer["predicted"] < ghost["predicted"] < 1
    assert "newcomer: the worker 'ghost'" in result.stderr


def test_both_cold_starts(trust, cli):
    trust.screen(shop())
    like = cli("recommend", "newcomer", "--like", "audio-1,audio-2,audio-15", "--format", "json")
    reasons = {row["worker"]: row["reason"] for row in json.loads(like.stdout)}
    assert reasons["expert"].endswith("100% on the tasks named.")
    assert reasons["farmer"].endswith("; 0% on the tasks named.")
    with pytest.raises(NotFoundError, match="no task or batch 'nothing'"):
        trust.recommend("newcomer", like="nothing")

    tasks = pd.DataFrame(
        json.loads(cli("trial", "novice", "-n", 8, "--task-type", "audio", "--format", "json").stdout)
    )
    assert tasks["requester"].value_counts().tolist() == [2] * 4
    assert tasks["task"].str.startswith("audio").all()
    trust.load(tasks.assign(worker="novice", status="approved"))
    assert "novice" not in trust.recommend("r0").index
    trust.screen()
    assert "novice" in trust.recommend("r0", 2, "audio").index


def test_spam_is_never_offered_and_a_ring_lifts_nobody(trust):
    trust.screen(shop())
    before = trust.select(4, "audio", 2), trust.recommend("r0", task_type="audio")
    trust.load(pd.concat([approvals("shill", "farmer", 200), approvals("shill", "spammer", 200)]))
    for step in ("loaded", "labelled"):
        if step == "labelled":
            trust.label("shill", "spam", role="requester")
            trust.label("spammer", "spam")
        pd.testing.assert_frame_equal(trust.select(4, "audio", 2), before[0])
        pd.testing.assert_frame_equal(trust.recommend("r0", task_type="audio"), before[1])
        assert (
            context_trust(trust.context, ["farmer"], "audio")["tatrust"].item()
            == before[0]["tatrust"]["farmer"]
        )

    built_earlier = Recommender(trust.context)
    trust.label("expert", "spam")
    assert set(built_earlier.recommend("r0", 3, "audio").index) == {"fair", "farmer", "surveyor"}
    with pytest.raises(InputError, match="larger than the pool: 3 can"):
        trust.select(4)


def test_a_graph_that_was_never_screened_offers_no_ring(trust):
    trust.load(pd.concat(small_marketplace()))
    assert not trust.select(20).index.str.startswith("x").any()
    assert not trust.recommend("s0", 20).index.str.startswith("x").any()
    assert trust.status()["last_run"] is None


def test_a_half_life_reaches_lookups_and_teams_alike(trust):
    work = shop()
    trust.screen(work.assign(time=["2020-01-01" if w == "expert" else "2025-01-01" for w in work["worker"]]))
    with trust.context.using(half_life_days=365):
        team = trust.select(4, "audio")
        assert team.index[0] == "fair"
        assert (
            context_trust(trust.context, ["expert"], "audio")["tatrust"].item() == team["tatrust"]["expert"]
        )


def test_what_cannot_be_answered_is_said(trust, cli):
    trust.screen(shop()[["requester", "worker", "status", "task"]])
    plain = [
        (("select", 2, "--task-type", "audio"), 0, "no task types"),
        (("select", 2, "--reward", 1), 0, "no rewards"),
        (("recommend", "r0", "--task-type", "audio"), 0, "no task types"),
        (("recommend", "nobody"), 0, "'nobody' is not in the graph"),
        (("recommend", "r0", "-n", 0), 2, "Ask for 1 to"),
        (("select", 5), 2, "larger than the pool"),
        (("select", 0), 2, "1 or more"),
        (("select", 1, "--reward", -1), 2, "from zero up"),
        (("select", 1, "--plot", "front.doc"), 2, ".png"),
    ]
    typed = [
        (("select", 2, "--reward", 0), 0, "A reward of zero"),
        (("select", 2, "--task-type", "audoi"), 0, "Did you mean 'audio'?"),
        (("recommend", "r0", "--task-type", "audoi"), 0, "Did you mean 'audio'?"),
        (("recommend", "r0", "--task-type", "long audio"), 0, "'audio', stands in"),
    ]
    for cases in (plain, typed):
        for arguments, exit_code, message in cases:
            result = cli(*arguments)
            assert (result.exit_code, message in result.stderr) == (exit_code, True), (
                arguments,
                result.stderr,
            )
        trust.screen(approvals("r0", "fair", 2))


def test_nobody_is_recommended_to_themselves_and_a_decline_is_mentioned(trust):
    times = pd.date_range("2025-01-01", periods=46, tz="UTC")
    turned = pd.DataFrame(
        {"requester": "a", "worker": "b", "status": ["approved"] * 40 + ["rejected"] * 6, "time": times}
    )
    trust.screen(pd.concat([turned, turned[:5].assign(requester="c", worker="a")]), same_ids=True)
    table = trust.recommend("a")
    assert table.index.tolist() == ["b"]
    assert "Early warning" in table["reason"]["b"]
    assert "early warning" in trust.select(2).attrs["notes"][0]
    assert trust.recommend("a", new_only=True).empty
    assert trust.recommend("a", available=["ghost"], task_type="x", method="crowdrec").empty


def test_a_worker_with_no_decided_work_has_no_trust(trust):
    trust.screen(pd.concat([shop(), approvals("r0", "waiting", 2).assign(status="pending")]))
    assert context_trust(trust.context, ["waiting"], "audio", 2).to_numpy().tolist() == [[0, 0]]
    assert record_note(trust.context, "waiting", "audio", 2) is None
    assert "waiting" not in trust.recommend("r0").index
    assert trust.select(5).attrs["notes"] == ["1 of the team have no approved work that counts."]
