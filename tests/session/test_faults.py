"""After any fault, a rerun gives the graph of an undisturbed run. benchmarks/session/faults.py does many more."""

import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from neo4j.exceptions import Neo4jError

import trusttrace
from tests.session.relay import dropping_relay
from tests.support import content, counts, work
from trusttrace import BusyError, UnavailableError
from trusttrace.graph import connection, schema
from trusttrace.graph.loading import records

KILLED_AFTER = """
import os, signal, sys, trusttrace
from trusttrace.graph.connection import Graph

write, transact = Graph.write, Graph.transact

def write_and_die(graph, name, *arguments, **parameters):
    result = write(graph, name, *arguments, **parameters)
    if name == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    return result

def transact_and_die(graph, work):
    names = []
    result = transact(graph, lambda run: work(lambda name, *a, **p: names.append(name) or run(name, *a, **p)))
    if sys.argv[2] in names:
        os.kill(os.getpid(), signal.SIGKILL)
    return result

Graph.write, Graph.transact = write_and_die, transact_and_die
getattr(trusttrace.open(), sys.argv[1])(*sys.argv[3:])
"""


def killed(verb, statement, *arguments):
    ended = subprocess.run([sys.executable, "-c", KILLED_AFTER, verb, statement, *map(str, arguments)])
    assert ended.returncode == -signal.SIGKILL


@pytest.fixture
def days(market, tmp_path):
    """Yesterday's work, and a file that decides its pending part and brings a ring."""
    honest, ring = market
    decided = honest[honest["status"] == "pending"].assign(status="approved")
    pd.concat([decided, ring]).to_csv(today := tmp_path / "today.csv", index=False)
    return honest, today


def test_a_client_killed_in_a_load_its_undoing_and_a_screen(trust, wipe, days):
    yesterday, today = days
    trust.screen(yesterday)
    before = content(trust.context.graph)
    trust.screen(today)
    expected = content(trust.context.graph)
    wipe()
    trust.screen(yesterday)

    killed("load", "loading/refresh_pairs", today)
    killed("status", "loading/undo/set_conventions")
    with trusttrace.open() as reader:
        assert content(reader.context.graph) == before
    killed("screen", "screening/verdicts/set", today)
    with trusttrace.open() as reader:
        assert reader.query("MATCH (n:Spam|Superseded) RETURN n").empty
    trust.screen(today)
    assert content(trust.context.graph) == expected
    assert trust.runs()["outcome"].tolist() == ["published", "interrupted", "published"]
    assert (trust.changes().query("role == 'worker'")["change"] == "new spam").sum() == 15


def test_an_erasure_that_was_killed_is_finished_by_the_next_command(trust, market):
    trust.load(market[1])
    killed("forget", "loading/forget/edges", "x1")
    with trusttrace.open() as reader:
        assert "x1" not in repr(content(reader.context.graph)).split('"')


@pytest.mark.parametrize("statement", ["loading/undo/set_conventions", "loading/undo/finish"])
def test_an_interrupted_undo_run_again_takes_back_no_other_load(trust, statement):
    trust.load(work(20))
    before = content(trust.context.graph)
    trust.load(work(20, seed=1))
    killed("undo", statement)
    assert counts(trust, "transactions") == (20,)
    assert trust.undo().index.tolist() == [2]
    assert content(trust.context.graph) == before
    assert trust.undo().index.tolist() == [1]


def test_ctrl_c_gives_one_line_and_undo_after_it_spares_the_load_before(trust, tmp_path):
    trust.load(work(20))
    work(10_000, seed=1).to_csv(file := tmp_path / "large.csv", index=False)
    command = [sys.executable, "-m", "trusttrace", "load", file]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore Ctrl-C
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as client:
        while client.poll() is None and len(records.listed(trust.context.graph)) < 2:
            time.sleep(0.02)
        client.send_signal(signal.SIGINT)
        assert [line.split(".")[0] for line in client.stderr] == ["Interrupted"]
    assert client.returncode == 130
    assert trust.undo().index.tolist() == [2]
    assert counts(trust, "transactions") == (20,)


def test_the_writers_lock_does_not_fall_silent(trust, neo4j_address, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_SECONDS", 0.1)
    with (
        dropping_relay(neo4j_address.uri, idle_seconds=2) as uri,
        trusttrace.open(uri=uri) as balanced,
        balanced.context.writing(),
    ):
        time.sleep(3)  # a long computation
        balanced.load(work(5))
    assert counts(trust, "transactions") == (5,)


@pytest.mark.parametrize(
    ("code", "is_retried"),
    [
        ("ClientError.General.ForbiddenOnReadOnlyDatabase", True),
        ("ClientError.Security.AuthorizationExpired", True),
        ("ClientError.Cluster.NotALeader", True),
        ("TransientError.Transaction.LeaseExpired", True),
        ("TransientError.Transaction.DeadlockDetected", True),
        ("TransientError.General.MemoryPoolOutOfMemoryError", False),
        ("TransientError.General.TransactionMemoryLimit", False),
        ("ClientError.Statement.SyntaxError", False),
    ],
)
def test_which_errors_are_retried(code, is_retried):
    assert connection.is_temporary(Neo4jError._hydrate_neo4j(code=f"Neo.{code}", message="")) == is_retried


def test_a_dropped_connection_is_named_and_its_load_taken_back(trust, neo4j_address, days):
    yesterday, today = days
    trust.load(today)
    before, stored = content(trust.context.graph), counts(trust, "transactions")
    with (
        dropping_relay(neo4j_address.uri, after_bytes=200_000) as uri,
        trusttrace.open(uri=uri) as cut_off,
        pytest.raises(UnavailableError, match="No connection to Neo4j"),
    ):
        cut_off.load(yesterday)
    assert content(trust.context.graph) != before
    assert counts(trust, "transactions") == stored
    assert content(trust.context.graph) == before


def test_other_data_on_the_server_stays_untouched(trust, shared_graph, market):
    shared_graph.run(
        "CREATE (:Person {id: 'x1'})-[:TRUSTS {load: 1}]->(:Person)-[:USES {load: 1}]->(:Tool)", write=True
    )
    theirs = content(shared_graph)
    trust.screen(market[1])
    trust.forget("x1")
    trust.undo()
    assert theirs <= content(shared_graph)


def test_a_graph_is_not_read_before_its_upgrade(trust, shared_graph):
    trust.load(work(5))
    with trust.context.writing(), trusttrace.open(wait_seconds=0) as reader:
        shared_graph.run("MATCH (marker:TrustTrace {id: 'graph'}) SET marker.format_version = 1", write=True)
        with pytest.raises(BusyError):
            reader.status()
    assert counts(trust, "transactions") == (5,)
    assert schema.format_of(shared_graph) == schema.FORMAT_VERSION


def test_a_writer_on_a_cluster_starts_from_the_last_writers_commits(neo4j_address, shared_graph, wipe):
    with closing(
        connection.Graph(replace(neo4j_address, uri=neo4j_address.uri.replace("bolt", "neo4j")))
    ) as routed:
        schema.prepare(routed)
        with shared_graph.session(write=True) as other:
            other.run("CREATE (:Note)").consume()
            latest = other.last_bookmarks().raw_values
        with routed.writer_lock(5):
            assert latest <= set(routed._bookmarks.get_bookmarks())
