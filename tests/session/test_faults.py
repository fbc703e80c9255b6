"""After any fault, a rerun gives the graph of an undisturbed run. benchmarks/session/faults.py does many more."""

import signal
import subprocess
import sys

import pandas as pd
import pytest

import trusttrace
from tests.session.relay import dropping_relay
from tests.support import content, counts
from trusttrace import UnavailableError

KILLED_AFTER = """
import os, signal, sys, trusttrace
from trusttrace.graph.connection import Graph

write = Graph.write

def write_and_die(graph, name, *arguments, **parameters):
    result = write(graph, name, *arguments, **parameters)
    if name == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    return result

Graph.write = write_and_die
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
    killed("screen", "screening/verdicts/publish", today)
    trust.screen(today)
    assert content(trust.context.graph) == expected
    assert trust.runs()["outcome"].tolist() == ["published", "interrupted", "published"]
    assert (trust.changes().query("role == 'worker'")["change"] == "new spam").sum() == 15


def test_an_erasure_that_was_killed_is_finished_by_the_next_command(trust, market):
    trust.load(market[1])
    killed("forget", "loading/forget/edges", "x1")
    with trusttrace.open() as reader:
        assert "x1" not in repr(content(reader.context.graph)).split('"')


def test_a_dropped_connection_is_named_and_its_load_taken_back(trust, neo4j_address, days):
    yesterday, today = days
    trust.load(today)
    before, stored = content(trust.context.graph), counts(trust, "transactions")
    with (
        dropping_relay(neo4j_address.uri, after_bytes=400_000) as uri,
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
