"""Large loads are written on two connections at once, and leave what one connection would."""

import pandas as pd
import pytest
from neo4j import Transaction
from neo4j.exceptions import SessionExpired

from tests.support import content, counts, work
from trusttrace import UnavailableError
from trusttrace.graph import pairs
from trusttrace.graph.loading import loads


@pytest.fixture
def part(monkeypatch):
    def from_now_on():
        monkeypatch.setattr(pairs, "WORTH_PARTING", 1)
        monkeypatch.setattr(pairs, "BATCH_PAIRS", 40)

    return from_now_on


def test_loads_and_a_rescale_give_the_same_graph(trust, wipe, part):
    rated = work(600).drop(columns="status").assign(rating=lambda rows: 1 + rows.index % 5)

    def graph():
        trust.load(rated[:400], scale="1:5")
        trust.load(rated[200:].assign(rating=lambda rows: 6 - rows["rating"]), scale="1:5")
        trust.rescale("0:5")
        return content(trust.context.graph)

    expected = graph()
    sums = trust.query(
        "MATCH ()-[e:TRUSTS|DISTRUSTS]->() RETURN sum(e.approved) AS approved, sum(e.decided) AS decided"
    )
    ratings = pd.concat([rated["rating"][:200], 6 - rated["rating"][200:]])
    assert sums.iloc[0].tolist() == pytest.approx([ratings.sum() / 5, 600])
    wipe()
    part()
    assert graph() == expected


def test_when_one_connection_fails_the_load_is_taken_back(trust, part, monkeypatch):
    trust.load(work(50))
    before, create, batches = content(trust.context.graph), loads.create_transactions, []

    def failing(batch, run):
        batches.append(batch)
        if len(batches) == 3:
            raise UnavailableError("cut off")
        create(batch, run)

    part()
    monkeypatch.setattr(loads, "create_transactions", failing)
    with pytest.raises(UnavailableError, match="cut off"):
        trust.load(work(2000, seed=1))
    assert sum(map(len, batches)) < 1000
    assert counts(trust, "transactions") == (50,)
    assert content(trust.context.graph) == before


def test_a_batch_whose_commit_was_not_heard_of_is_written_once(trust, wipe, monkeypatch):
    trust.load(work())
    expected, create, leave, written = (
        content(trust.context.graph),
        loads.create_transactions,
        Transaction.__exit__,
        [],
    )
    wipe()

    def unheard(transaction, *error):
        leave(transaction, *error)
        if written == [1]:
            raise SessionExpired("the answer was lost")

    monkeypatch.setattr(loads, "create_transactions", lambda *own: create(*own) or written.append(1))
    monkeypatch.setattr(Transaction, "__exit__", unheard)
    trust.load(work())
    assert written == [1, 1]
    assert content(trust.context.graph) == expected


def test_a_writer_that_loses_its_lock_in_a_transaction_commits_nothing(trust):
    trust.load(work(5))

    def losing(run):
        run("loading/create_nodes", "worker", rows=[{"id": "late"}], initial={})
        graph._writer.lock._lost = True

    with trust.context.writing() as graph, pytest.raises(UnavailableError):
        graph.transact(losing)
    assert trust.query("MATCH (w:Worker {id: 'late'}) RETURN w.id").empty
