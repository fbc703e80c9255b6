"""What only a managed server does. Each start takes seconds, so these tests share one workspace."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

import trusttrace
from tests.loading.sequences import Sequence, served
from tests.posting.posting import post, queue
from tests.support import content, counts, files_holding, small_marketplace, table, work
from trusttrace import HeldError, InputError, UnavailableError
from trusttrace.graph import schema
from trusttrace.graph.loading import bulk, loads
from trusttrace.graph.screening import verdicts
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.graph.server.process import end
from trusttrace.jobs.session.waking import wake

SMALL = {"heap_mib": 512, "page_cache_mib": 64}
DETAILED = table(
    """
    id requester worker status   task answer device country known
    a  ann       007    pending  q1   cat    d1     NZ      cat
    b  ann       Zoë    approved q1   dog    d1     -       cat
    """
).assign(task_type=['two\nlines, "quoted" \\', "=1+1"], time=["2025-01-02T03:04:05.678Z", None])
TEXTS = ["ends\\", '\\"', '"opens', "nul\x00", "\ufeffmark", "a\rb", "a\tb", "a\x1fb", "\N{GRINNING FACE}"]
AWKWARD = pd.DataFrame(
    {"requester": "ann", "worker": [f"<{text}>" for text in TEXTS], "status": "approved", "task_type": TEXTS}
).assign(
    reward=[1e-320, 1e22, 0.1 + 0.2] * 3, time=["1999-12-31T23:59:59.5Z", "2025-01-02T03:04:05Z", None] * 3
)
EVERY_TYPE = """
CREATE (:Theirs:Too {
  text: 'a "b",\\n c\\\\', blank: '', padded: ' x ', none: [], texts: ['a;b', '', 'c'],
  whole: [1, -2], big: 9007199254740993,
  real: 0.1, endless: 1.0 / 0, flag: false, day: date('2026-03-01'), local: localdatetime('2026-03-01T10:00'),
  zoned: datetime('2026-03-01T10:00:00.123456789[Europe/Paris]'), offset: datetime('2026-03-01T10:00+05:30'),
  clock: time('10:00+01:00'), span: duration('P1M2DT3.5S'), place: point({latitude: 1.5, longitude: 2.5})
})-[:KNOWS {since: 2026, time: datetime('2026-03-01T10:00[Europe/Paris]'), decided_at: 'never'}]->()
"""


def first_screen(trust):
    return trust.screen(
        *small_marketplace(), DETAILED, AWKWARD, keep="country", link="device", verified=["r1"]
    )


def without_reviews(graph):
    """Whose ids are random."""
    return {fact: count for fact, count in graph.items() if not {"Review", "ABOUT"} & set(fact[:2])}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """An engine on a workspace of its own, and the graph that the bulk importer left there."""
    with trusttrace.open(tmp_path_factory.mktemp("managed") / "wörk space", salt="salt", **SMALL) as engine:
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(bulk, "PIECE_ROWS", 1000)
                first_screen(engine)
            assert counts(engine, "transactions")[0] > 2000  # so there were several pieces
            yield engine, content(engine.context.graph)
        finally:
            engine.context.server.stop(grace_seconds=0)


@pytest.fixture
def managed(imported):
    return imported[0]


def test_the_importer_gives_the_graph_that_bolt_gives(imported, trust):
    managed, graph = imported
    assert "Importing" in managed.runs()["timings"].iloc[-1]
    with trusttrace.open(salt="salt") as over_bolt:
        first_screen(over_bolt)
        assert without_reviews(content(over_bolt.context.graph)) == without_reviews(graph)
        for engine in (managed, over_bolt):
            assert engine.reviews()[["identity", "model_verdict"]].to_numpy().tolist() == [["r1", "unknown"]]
        for role, id in (("worker", "x1"), ("worker", "w1"), ("requester", "s1")):
            histories = [engine.history(id, role).drop(columns="time") for engine in (managed, over_bolt)]
            pd.testing.assert_frame_equal(*histories)


def test_no_commit_of_ours_counts_as_somebody_elses(imported):
    """On a new store, so it fails for a name that cypher/schema/names.cypher lacks."""
    managed, _ = imported
    graph, (_, ring) = managed.context.graph, small_marketplace()

    def state():
        names = graph.run("CALL db.propertyKeys() YIELD propertyKey RETURN propertyKey")
        return graph.stamp().outside, sorted(row["propertyKey"] for row in names)

    assert verdicts.kept_rows(graph, graph.stamp(), "worker") is not None
    before = state()
    post(managed, work(5, seed=30))
    managed.label("x2", "spam", note="seen")
    managed.screen(ring.iloc[:9].assign(status="rejected"))
    assert state() == before


def test_only_its_owner_on_this_machine_can_reach_it(managed):
    server = managed.context.server
    listening = [
        each.laddr.ip for each in server.process().net_connections() if each.status == psutil.CONN_LISTEN
    ]
    assert listening in (["127.0.0.1"], ["::ffff:127.0.0.1"])
    assert server.password not in " ".join(server.process().cmdline())
    assert not any(path.stat().st_mode & 0o077 for path in (server.home, server.password_file))


def test_a_lookup_waits_for_the_server_that_it_woke(managed, cli, monkeypatch):
    server, launches, launch = managed.context.server, [], ManagedServer._launch
    monkeypatch.setattr(ManagedServer, "_launch", lambda self: launches.append(1) or launch(self))
    managed.stop()
    wake(managed.context.workspace.root)
    assert server.process() and not server.ready_uri()
    assert "spam" in cli("--workspace", managed.context.workspace.root, "score", "x1").stdout.split()
    assert len(launches) == 1


def test_two_jobs_started_together_both_count(managed, tmp_path):
    (before,) = counts(managed, "transactions")
    command = [sys.executable, "-m", "trusttrace", "--workspace", managed.context.workspace.root, "load"]
    for name, seeds in (("a.csv", [10, 11]), ("b.csv", [11, 12])):
        pd.concat(work(100, seed) for seed in seeds).to_csv(tmp_path / name, index=False)
    jobs = [subprocess.Popen([*command, tmp_path / name]) for name in ("a.csv", "b.csv")]
    assert [job.wait() for job in jobs] == [0, 0]
    assert counts(managed, "transactions") == (before + 300,)


def test_a_server_killed_in_a_load_comes_back_without_it(managed, monkeypatch):
    before, put = content(managed.context.graph), loads.put

    def put_and_kill(*arguments, **options):
        put(*arguments, **options)
        if process := managed.context.server.process():
            end(process, grace_seconds=0)

    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="No connection to Neo4j"):
        patch.setattr(loads, "put", put_and_kill)
        managed.load(work(100, seed=20))
    assert content(managed.context.graph) == before


def test_a_backup_outlives_its_workspace(managed, tmp_path):
    workspace, backup = managed.context.workspace, tmp_path / "backup.zip"
    managed.label("w1", "spam", note="seen")
    managed.save_query("everyone", "MATCH (w:Worker) RETURN w.id")
    workspace.settings.write_text("threshold = 0.6\n")
    (before,) = counts(managed, "transactions")
    queue(managed, work(5, seed=31))
    managed.backup(backup)
    assert counts(managed, "transactions") == (before + 5,)
    graph, runs, history = content(managed.context.graph), managed.runs(), managed.history("w1")
    with pytest.raises(InputError, match="--force"):
        managed.restore(backup)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(InputError, match="not a whole"):
        managed.restore(tmp_path / "cut.zip", force=True)

    managed.stop()
    shutil.rmtree(workspace.root)
    managed.restore(backup)
    assert content(managed.context.graph) == graph
    pd.testing.assert_frame_equal(managed.runs(), runs)
    pd.testing.assert_frame_equal(managed.history("w1"), history)
    assert "everyone" in managed.queries().index
    assert workspace.settings.read_text() == "threshold = 0.6\n"


def test_an_erased_person_stays_out_of_restores_and_new_backups(managed, tmp_path):
    # Neo4j packs a short id into fewer bits than its letters, where a search of the bytes would miss it.
    gone, workspace = "Gone-Person+" + "xq" * 30, managed.context.workspace
    rows = work(40, seed=30).assign(worker=[gone, "stays"] * 20, ip="203.0.113.9")
    rows.loc[:1, "status"] = "maybe"
    rows.to_csv(file := tmp_path / f"{gone}.csv", index=False)
    managed.load(file, skip_bad_rows=True)
    managed.label("stays", "spam", note=f"a friend of {gone}")
    managed.context.graph.run(EVERY_TYPE, write=True)
    managed.context.graph.run("CREATE INDEX theirs FOR (n:Theirs) ON (n.text)", write=True)
    managed.backup(old := tmp_path / "old.zip")
    assert files_holding(gone, old) == ["neo4j.dump"]
    assert len(files_holding(gone, workspace.bad_rows)) == 1

    managed.forget(gone)
    erased, made = content(managed.context.graph), schema.statements_made(managed.context.graph)
    managed.restore(old, force=True)
    assert content(managed.context.graph) == erased
    assert gone not in repr(managed.context.graph.run("MATCH (n) RETURN properties(n)"))
    assert files_holding(gone, workspace.root)
    with suppress(HeldError):
        managed.screen()
    assert files_holding(gone, workspace.root) == []
    erased = content(managed.context.graph)
    managed.context.server.store.wiped = 0
    managed.backup(new := tmp_path / "new.zip")
    assert files_holding(gone, new, workspace.root) == []
    assert content(managed.context.graph) == erased  # the store is now the copy that the backup made
    assert schema.statements_made(managed.context.graph) == made


def test_a_sequence_with_a_backup_and_a_restore_holds_what_a_plain_model_says(managed, tmp_path, monkeypatch):
    monkeypatch.setattr("trusttrace.graph.server.process.CAN_STOP_CLEANLY", False)  # as on Windows
    with served(managed) as (api, service):
        sequence = Sequence(managed, api, service, tmp_path, managed=True)
        for step in (
            lambda: sequence.begin(dated=False, sql_has_ids=True, door="post", pick=1),
            sequence.backup,
            lambda: sequence.post([0, 1], 47, ids=True, tasks=False, cut=True, at_once=True),
            lambda: sequence.label(0, "spam"),
            sequence.restore,
        ):
            step()
            sequence.the_graph_and_the_cache_agree_with_the_model()
            sequence.both_lookups_agree_with_the_model()
    (saved,) = managed.context.workspace.bad_rows.iterdir()
    assert managed.load(saved, scale="1:5")[["new", "updated"]].to_numpy().tolist() == [[1, 2]]


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_a_backup_of_each_format_opens_and_its_server_stops_when_idle(tmp_path, version):
    with trusttrace.open(tmp_path / "workspace", idle_minutes=0.03, **SMALL) as trust:
        try:
            trust.restore(Path(__file__).with_name(f"format-{version}.zip"))
            assert counts(trust, "transactions", "answers", "workers", "last_run") == (2231, 1, 266, "1")
            assert schema.format_of(trust.context.graph) == schema.FORMAT_VERSION
            assert trust.score("x1", "w1")["verdict"].tolist() == ["spam", "grey"]
            assert (
                verdicts.field(verdicts.read_packed(trust.context.graph, "worker"), "label")["w1"] == "grey"
            )
            assert trust.reviews()["note"].tolist() == ["seen"]
            assert len(trust.rings()) == 1
            assert trust.load(DETAILED, keep="country", link="device")["new"].tolist() == [0]
            assert counts(trust, "workers") == (266,)  # the erased worker stays erased
            trust.undo()
            assert counts(trust, "transactions") == (2230,)
            process = trust.context.server.process()
            trust.close()
            process.wait(timeout=60)
            assert trust.context.server.ready_uri() is None
        finally:
            trust.context.server.stop(grace_seconds=0)
