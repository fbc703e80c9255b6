"""The cache never changes a result: not when it is deleted or damaged, nor when the graph changes behind it."""

import shutil

import numpy as np
import pandas as pd
import pytest

import trusttrace
from tests.support import files_holding, work
from trusttrace.graph import facts
from trusttrace.graph.cache import transactions
from trusttrace.graph.connection import Graph


def seen(graph):
    """What a job sees of the transactions, in one order."""
    found = facts.transactions(graph, task_types=True, durations=True)
    names = ["requester", "worker", "outcome", "time", "reward", "seconds", "delay", "task_type"]
    table = pd.DataFrame({name: getattr(found, name) for name in names})
    return list(found.requesters), list(found.workers), table.sort_values(names, ignore_index=True)


@pytest.fixture
def exports(monkeypatch):
    """Counts how often a graph with a cache is read over Bolt."""
    made, export = [], facts.exported_columns

    def counted(graph):
        made.extend([graph] if graph.workspace else [])
        return export(graph)

    monkeypatch.setattr(facts, "exported_columns", counted)
    return made


@pytest.fixture
def check(trust, shared_graph):
    def compare():
        (*ids, cached), (*true_ids, true) = seen(trust.context.graph), seen(shared_graph)
        assert ids == true_ids
        pd.testing.assert_frame_equal(cached, true, check_exact=True)

    return compare


def rich(count, seed):
    rows, rng = work(count, seed, workers=40 + 5 * seed), np.random.default_rng(seed)
    delay = pd.to_timedelta(rng.integers(1, 10**10, count), unit="us")
    return rows.assign(
        decided_at=(rows["time"] + delay).where(rows["status"] != "pending"),
        seconds=rng.integers(1, 99, count),
        task_type=rng.choice(["a", f"b{seed}", None], count),
    )


def test_loads_extend_the_cache(trust, check, exports, monkeypatch):
    monkeypatch.setattr(transactions, "MOST_LOADS", 3)
    first, twins = rich(200, 0), work(1, 9).loc[[0, 0, 0]].assign(id=["a", "b", "c"], status="pending")
    trust.load(first.iloc[:100])
    trust.load(first.iloc[:2].assign(status="pending", id=["y", "z"]))
    trust.load(first.iloc[:2].assign(id=["y", "z"]))
    check()
    exports.clear()
    later = [
        first,
        twins,
        twins.iloc[:2].assign(status="rejected"),
        first.assign(status=first["status"].replace("pending", "approved")),
        *(rich(30, seed) for seed in range(1, 5)),
        work(20, 5, requesters=30),
    ]
    for number, rows in enumerate(later):
        trust.load(rows)
        assert len(list(trust.context.workspace.cache.glob("loads/*"))) <= 3
        if number % 4 == 0:
            check()
    assert not exports


@pytest.mark.parametrize(
    "change",
    [
        "MATCH ()-[t:TRANSACTED]->() WITH t LIMIT 1 SET t.outcome = 0.25",
        "MATCH (w:Worker {id: 'w1'}) SET w.id = 'renamed'",
        "MATCH ()-[t:TRANSACTED]->() WITH t LIMIT 1 DELETE t",
    ],
)
def test_a_change_in_cypher_is_seen_even_if_our_own_writes_follow(trust, check, shared_graph, change):
    trust.load(work())
    check()
    shared_graph.run(change, write=True)
    trust.load(work(5, 1))
    check()


def test_a_change_in_the_middle_of_a_load_is_seen(trust, check, shared_graph, monkeypatch):
    trust.load(work())
    check()
    write_rows = Graph.write_rows

    def meddled(graph, name, *arguments, **parameters):
        write_rows(graph, name, *arguments, **parameters)
        if name == "loading/refresh_pairs":
            shared_graph.run("MATCH ()-[t:TRANSACTED]->() SET t.reward = 7.0", write=True)

    monkeypatch.setattr(Graph, "write_rows", meddled)
    trust.load(work(5, 1))
    check()


def test_what_another_machine_does_is_seen(trust, check, tmp_path):
    trust.load(work())
    with trusttrace.open(tmp_path / "elsewhere") as other:
        for change in (lambda: other.load(work(9, 1)), other.undo, lambda: other.forget("w1")):
            check()
            change()
    check()


def test_a_damaged_or_deleted_cache_only_costs_time(trust, check, exports):
    trust.load(rich(40, 0))
    check()
    (file,) = (trust.context.workspace.cache / "transactions").iterdir()
    whole = file.read_bytes()
    for place in np.random.default_rng(0).integers(0, len(whole), 12):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :])
        check()
    exports.clear()
    for damage in (lambda: file.write_bytes(whole[:-50]), lambda: shutil.rmtree(file.parent)):
        damage()
        check()
        check()
    assert len(exports) == 2


def test_forgetting_empties_the_cache(trust, check):
    trust.load(work().replace("w1", "somebody-private"))
    check()
    assert files_holding("somebody-private", trust.context.workspace.root)
    trust.forget("somebody-private")
    assert not files_holding("somebody-private", trust.context.workspace.root)
