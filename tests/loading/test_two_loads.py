"""What the graph holds after two files that may or may not be about the same work."""

import os
from pathlib import Path

import pandas as pd
import pytest

import trusttrace
from tests.support import content, counts, table, work
from trusttrace import InputError
from trusttrace.jobs.loading.arrivals import oldest_first
from trusttrace.jobs.loading.matching import candidates

MARCH_2, MARCH_3, MARCH_4 = "2026-03-02", "2026-03-03", "2026-03-04"
MOMENT = "2026-03-22 10:00:31"
DOWNLOAD = table("HITId AssignmentId WorkerId AssignmentStatus\nH1 A1 bob Approved\nH1 A2 cy Rejected")


def rows(count, status, **columns):
    return pd.DataFrame({"requester": "ann", "worker": "bob", "status": [status] * count, **columns})


def both(*parts):
    return pd.concat(parts, ignore_index=True)


def held(trust):
    return counts(trust, "approved", "rejected", "undecided")


SETTLED = {
    "saved by a spreadsheet": (
        rows(1, "approved", time=MOMENT),
        rows(1, "approved", time="3/22/2026 10:00"),
        (1, 0, 0),
    ),
    "saved by a spreadsheet, and overturned": (
        rows(1, "approved", time=MOMENT),
        rows(1, "rejected", time="3/22/2026 10:00"),
        (0, 1, 0),
    ),
    "the original after the spreadsheet's": (
        rows(1, "approved", time="3/22/2026 10:00"),
        both(rows(1, "approved", time=MOMENT), rows(1, "rejected", time="2026-03-22 10:00:45")),
        (1, 1, 0),
    ),
    "later in a minute that began with work": (
        rows(2, "approved", time=["2026-03-22 09:00:07", "2026-03-22 10:00:00"]),
        rows(1, "approved", time=MOMENT),
        (3, 0, 0),
    ),
    "gains an id": (rows(1, "approved", date=MARCH_2), rows(1, "approved", date=MARCH_2, id="7"), (1, 0, 0)),
    "loses its id": (rows(1, "approved", time=MOMENT, id="7"), rows(1, "approved", time=MOMENT), (1, 0, 0)),
    "gains a date": (rows(1, "approved", task="t"), rows(1, "approved", task="t", date=MARCH_2), (1, 0, 0)),
    "gains its first column": (rows(1, "approved"), rows(1, "approved", date=MARCH_2), (1, 0, 0)),
    "decided on a later day": (
        rows(1, "pending", task="t", date=MARCH_2),
        rows(1, "rejected", task="t", date=MARCH_4),
        (0, 1, 0),
    ),
    "pending on an earlier day": (
        rows(1, "rejected", task="t", date=MARCH_4),
        rows(1, "pending", task="t", date=MARCH_2),
        (0, 1, 0),
    ),
    "an id decided on a later day": (
        rows(1, "pending", id="1", date=MARCH_2),
        rows(1, "rejected", id="1", date=MARCH_4),
        (0, 1, 0),
    ),
    "a job that runs for days": (
        rows(1, "pending", task="t", date=MARCH_2),
        rows(2, "approved", task="t", date=[MARCH_3, MARCH_4]),
        (2, 0, 1),
    ),
    "a task overturned": (rows(1, "approved", task="t"), rows(1, "rejected", task="t"), (0, 1, 0)),
    "a day's work decided": (
        rows(5, "pending", date=MARCH_2),
        both(rows(2, "approved", date=MARCH_2), rows(1, "rejected", date=MARCH_2)),
        (2, 1, 2),
    ),
    "a day exported again with more": (
        rows(2, "approved", date=MARCH_2),
        both(rows(2, "approved", date=MARCH_2), rows(1, "rejected", date=MARCH_2)),
        (2, 1, 0),
    ),
    "another day": (rows(5, "approved", date=MARCH_2), rows(3, "rejected", date=MARCH_3), (5, 3, 0)),
    "dated work after an undated history": (
        rows(3, "approved", worker=["bob", "cy", "di"]),
        rows(3, "approved", worker=["bob", "ed", "flo"], date=MARCH_2),
        (6, 0, 0),
    ),
}

# The last two are what the graph holds with --append, and with --replace.
IN_DOUBT = {
    "one pair and day": (
        rows(5, "approved", date=MARCH_2),
        rows(3, "rejected", date=MARCH_2),
        (5, 3, 0),
        (0, 3, 0),
    ),
    "one pair, day and decision": (
        rows(5, "approved", date=MARCH_2),
        rows(3, "approved", date=MARCH_2),
        (8, 0, 0),
        (3, 0, 0),
    ),
    "one job": (rows(5, "approved", job="j"), rows(5, "rejected", job="j"), (5, 5, 0), (0, 5, 0)),
    "ids that restart": (
        rows(1, "approved", id="1", date=MARCH_2),
        rows(1, "rejected", id="1", date=MARCH_3),
        (1, 1, 0),
        (0, 1, 0),
    ),
    "a day's other shift": (
        rows(2, "approved", worker=["bob", "cy"], date=MARCH_2),
        rows(2, "approved", worker=["bob", "di"], date=MARCH_2),
        (4, 0, 0),
        (3, 0, 0),
    ),
    "one shift's start": (
        rows(5, "approved", time="2026-03-02 09:00"),
        rows(3, "rejected", time="2026-03-02 09:00"),
        (5, 3, 0),
        (0, 3, 0),
    ),
}


@pytest.mark.parametrize("case", SETTLED)
def test_what_the_files_settle(trust, wipe, case):
    first, second, expected = SETTLED[case]
    trust.load(first)
    trust.load(second)
    assert held(trust) == expected
    one_by_one = content(trust.context.graph)
    assert trust.load(second)[["new", "updated"]].sum().sum() == 0
    wipe()
    trust.load(first, second)
    assert content(trust.context.graph) == one_by_one


@pytest.mark.parametrize("case", IN_DOUBT)
def test_what_they_do_not_settle_is_asked_about(trust, case):
    first, second, appended, replaced = IN_DOUBT[case]
    with pytest.raises(InputError, match=r"row 1 .*--append.*--replace.*overlap"):
        trust.load(first, second)
    trust.load(first)
    before = content(trust.context.graph)
    with pytest.raises(InputError, match="--append"):
        trust.load(second)
    for overlap, expected in (("append", appended), ("replace", replaced)):
        with trusttrace.open(overlap=overlap) as nightly:
            for _ in range(2):  # as a scheduler's retry would
                nightly.load(second)
                assert held(trust) == expected
        trust.undo()
        assert content(trust.context.graph) == before


def test_ids_that_restart_are_found_again_when_their_work_is_decided(trust):
    days = [
        rows(2, "pending", id=["1", "2"], worker=workers, date=day)
        for workers, day in ((["bob", "cy"], MARCH_2), (["bob", "di"], MARCH_3))
    ]
    trust.load(days[0])
    with pytest.raises(InputError, match=r"given to work by both 'di' and 'cy'.*--append"):
        trust.load(days[1])
    trust.load(days[1], append=True)
    trust.load(days[1].assign(status="approved"))
    assert held(trust) == (2, 0, 2)


@pytest.mark.parametrize("columns", [["id"], ["time"], ["date"], ["task"], ["task", "date"]])
def test_overlapping_exports_give_the_graph_of_the_last(trust, wipe, columns):
    everything = work(400, requesters=3, workers=8, days=6)
    everything = everything.assign(date=everything["time"].dt.date.astype(str), task=everything["id"])
    day, wanted = everything["time"].dt.day, ["requester", "worker", "status", *columns]
    for last in (2, 4):  # each has three days, of which the last is still pending
        status = everything["status"].mask(day == last, "pending")
        trust.load(everything.assign(status=status)[day.between(last - 2, last)][wanted])
    trust.load(everything[day >= 4][wanted])
    found = "MATCH (r)-[t:TRANSACTED]->(w) RETURN r.id, w.id, t.status, t.time, t.task"
    in_parts = sorted(map(repr, trust.context.graph.run(found)))
    wipe()
    trust.load(everything[wanted])
    assert in_parts == sorted(map(repr, trust.context.graph.run(found)))


@pytest.mark.parametrize("extra", [{}, {"requester": "ann", "status": "approved"}])
def test_answers_count_once_too(trust, extra):
    given = pd.DataFrame({"worker": ["bob", "cy"], "task": "q", "answer": "cat", "time": MOMENT})
    trust.load(given.assign(**extra))
    trust.load(given.assign(**extra, time="3/22/2026 10:00", answer=["cat", "dog"]))
    trust.load(given.assign(requester="ann", status="approved", id=["1", "2"], answer=["cat", "dog"]))
    found = trust.query(
        "MATCH (w)-[a:ANSWERED]->() RETURN a.value AS value, a.time.second AS second ORDER BY w.id"
    )
    assert found.to_numpy().tolist() == [["cat", 31], ["dog", 31]]


def save(path, status, line_end="\n", seconds_old=60):
    (path := Path(path)).parent.mkdir(exist_ok=True)
    rows(1, status, id="1").to_csv(path, index=False, lineterminator=line_end)
    changed = path.stat().st_mtime - seconds_old
    os.utime(path, (changed, changed))
    return path


@pytest.mark.parametrize(
    "oldest_to_newest",
    [
        {"export-9.csv": 50, "export-10.csv": 10},
        {"export-9.csv": 10, "export-10.csv": 50},  # copied
        {"results.csv": 50, "final.csv": 10},
        {"results.csv": 10, "results (1).csv": 10.5},
        {"31-12-2025.csv": 50, "01-01-2026.csv": 10},
    ],
)
def test_a_folder_is_read_oldest_first(tmp_path, oldest_to_newest):
    files = [save(tmp_path / name, "approved", seconds_old=age) for name, age in oldest_to_newest.items()]
    assert oldest_first(files) == oldest_first(files[::-1]) == files


@pytest.mark.parametrize("by_folder", [True, False])
def test_an_old_file_says_nothing_twice_but_a_file_can_change_back(trust, tmp_path, by_folder):
    inbox = tmp_path / "inbox"
    for name, status, line_end, expected in [
        ("old", "rejected", "\n", (0, 1, 0)),
        ("x", "approved", "\n", (1, 0, 0)),
        ("old", "rejected", "\r\n", (1, 0, 0)),
        ("copy of old", "rejected", "\r", (1, 0, 0)),
        ("x", "rejected", "\n", (0, 1, 0)),
        ("x", "approved", "\n", (1, 0, 0)),
    ]:
        file = save(inbox / f"{name}.csv", status, line_end)
        trust.load(inbox if by_folder else file)
        assert held(trust) == expected, (name, status)
    trust.load(inbox / "old.csv", replace=True)
    assert held(trust) == (0, 1, 0)


def test_the_old_rows_of_a_file_that_grows_say_nothing_twice(trust, tmp_path):
    trust.load(log := save(tmp_path / "log.csv", "rejected"))
    trust.load(save(tmp_path / "appeals.csv", "approved"))
    for id in "23":
        log.write_text(log.read_text() + f"ann,cy,rejected,{id}\n")
        trust.load(log)
    assert held(trust) == (1, 2, 0)


def test_a_file_of_bare_rows_can_grow(trust, tmp_path):
    (file := tmp_path / "edges.csv").write_text("requester,worker,status\n")
    for rows, new in [("a,x,yes\na,y,no\n", 2), ("a,y,yes\nb,x,yes\n", 2), ("a,x,yes\n", 1)]:
        file.write_text(file.read_text() + rows)
        assert trust.load(file)[["new", "updated"]].to_numpy().tolist() == [[new, 0]]
    assert counts(trust) == (5, 4, 1, 0)


@pytest.mark.parametrize("without", [[], ["id"]])
def test_reading_the_whole_graph_finds_what_looking_rows_up_does(trust, monkeypatch, without):
    rows = work(200).assign(note="kept").drop(columns=without)
    fresh = rows[50:].replace({"status": {"pending": "approved"}}).drop(columns="note")
    trust.load(rows[:150], keep="note")
    before, results = content(trust.context.graph), []
    for many in (10**6, 0):
        monkeypatch.setattr(candidates, "MANY_ROWS", many)
        results.append((trust.load(fresh).to_dict(), content(trust.context.graph)))
        trust.undo()
        assert content(trust.context.graph) == before
    assert results[0] == results[1]


def test_a_download_stays_with_its_requester(trust, tmp_path):
    DOWNLOAD[:1].to_csv(tmp_path / "first.csv", index=False)
    DOWNLOAD.to_csv(tmp_path / "later.csv", index=False)
    trust.load(tmp_path / "first.csv", requester="acme")
    trust.load(tmp_path)
    assert trust.query("MATCH (r:Requester) RETURN r.id AS id")["id"].tolist() == ["acme"]
    assert counts(trust, "transactions") == (2,)


def test_another_installation_of_label_studio_is_refused_until_it_is_named(trust):
    first = table("annotation_id annotator id lead_time created_at\n1 1 1 3 2026-03-01T10:00:31Z")
    trust.load(first)
    trust.load(first.assign(annotator="eve@example.com"))  # the same annotation, as other exports name her
    other = first.assign(created_at="2026-04-05T11:00:12Z")
    with pytest.raises(InputError, match="--installation"):
        trust.load(other)
    trust.load(other, installation="lab")
    assert counts(trust, "transactions", "workers") == (2, 2)


def test_a_few_ratings_leave_the_threshold_and_many_move_it_aloud(trust, wipe, caplog):
    ratings = work(100, seed=1).drop(columns="status").assign(rating=4)
    trust.load(work(50), ratings[:1], scale="1:5")
    assert counts(trust, "trust_threshold") == (0.7,)
    wipe()
    trust.load(work(50))
    trust.load(ratings[:1], scale="1:5")
    assert counts(trust, "trust_threshold") == (0.7,)
    trust.load(ratings)
    assert counts(trust, "trust_threshold") == (0.5,)
    assert "moves from 0.7 to 0.5" in caplog.text
