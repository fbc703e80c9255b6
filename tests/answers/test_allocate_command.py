import json

import numpy as np
import pandas as pd
import pytest

import trusttrace
from tests.support import small_marketplace, table
from trusttrace.errors import InputError

TEXTS = {"bird": "How many birds sit on branch {}?", "car": "Estimate the price of used car {} in euros"}
WORKERS = pd.DataFrame({"worker": ["bird", "car", "guesser", "w1", "w2", "w3"], "capacity": 10})
COMING = pd.DataFrame(
    {"task": list(TEXTS), "text": [text.format("zz") for text in TEXTS.values()], "duration": 1}
)


def history():
    """`bird` and `car` are each expert at their own subject and poor at the other."""
    rng, rows = np.random.default_rng(0), []
    for subject, text in TEXTS.items():
        for number in range(60):
            truth = rng.uniform(20, 80)
            for worker in WORKERS["worker"]:
                noise = 0.3 if worker == subject else 5 if worker in TEXTS else 2
                answer = rng.uniform(20, 80) if worker == "guesser" else rng.normal(truth, noise)
                rows.append((f"{subject}{number}", worker, round(answer, 2), text.format(number)))
    return pd.DataFrame(rows, columns=["task", "worker", "answer", "text"])


@pytest.fixture
def allocate(tmp_path):
    with trusttrace.open(tmp_path / "unused") as engine:
        yield lambda *tables, **options: engine.allocate(*tables, embedding="tfidf", **options)


def test_experts_get_their_domain_and_spam_gets_nothing(allocate):
    assert allocate(COMING, WORKERS, history=history(), per_task=1)["worker"].tolist() == ["bird", "car"]
    everyone = allocate(COMING, WORKERS, history=history(), per_task=0)
    assert set(everyone["worker"]) == set(WORKERS["worker"]) - {"guesser"}


def test_answered_tasks_get_only_what_they_lack(allocate):
    past = table("task worker answer\nfull w1 x\nfull w2 x\nfull w3 x\npart w1 x\npart w2 x")
    tasks, workers = table("task duration\nfull 1\npart 1\nnew 1"), WORKERS[WORKERS["worker"] >= "w"]
    found = allocate(tasks, workers, history=past)
    assert found.groupby("task")["worker"].sum().to_dict() == {"new": "w1w2w3", "part": "w3"}


def test_with_no_history_it_draws_lots_and_says_what_is_short(cli, tmp_path):
    (tmp_path / "tasks.csv").write_text("task,text,duration\na,,2\nb,,2\nlong,,9\n")
    (tmp_path / "workers.csv").write_text("worker,capacity\n007,4\nNA,2\nidle,0\n")
    arguments = "allocate", "tasks.csv", "--workers", "workers.csv", "--per-task", 1, "--format", "json"
    result = cli(*arguments)
    given = json.loads(result.stdout)
    assert [row["task"] for row in given] == ["a", "b"] and {row["worker"] for row in given} <= {"007", "NA"}
    assert (
        "at random" in result.stderr and "more answers than these workers can give: 'long'" in result.stderr
    )
    assert [row["needs_more"] for row in json.loads(cli(*arguments, "--show", "tasks").stdout)] == [0, 0, 1]
    assert not (tmp_path / ".trusttrace").exists()


def test_the_graphs_answers_domains_and_labels_are_used(trust):
    trust.load(history())
    domains = trust.truth(embedding="tfidf")["domain"]
    found = trust.allocate(COMING, WORKERS, per_task=1, embedding="tfidf")
    assert found["worker"].tolist() == ["bird", "car"]
    assert found["domain"].tolist() == domains[["bird0", "car0"]].tolist()
    trust.label("bird", "spam")
    assert "bird" not in set(trust.allocate(COMING, WORKERS, per_task=0, embedding="tfidf")["worker"])


def test_a_ring_in_a_graph_that_was_never_screened_gets_no_work(trust):
    trust.load(pd.concat(small_marketplace()))
    workers = table("worker capacity\nx0 5\nx1 5\nw0 5\nnewcomer 5")
    assert set(trust.allocate(COMING, workers, per_task=0, embedding="tfidf")["worker"]) == {"w0", "newcomer"}


@pytest.mark.parametrize(
    ("tasks", "workers", "message"),
    [
        ("task duration\nt 0", "worker capacity\nw 1", "duration must be above 0"),
        ("task duration\nt 1", "worker capacity\nw -1", "capacity must be 0 or more"),
        ("task duration\nt 1\nt 2", "worker capacity\nw 1", "listed twice"),
        ("task duration\nt soon", "worker capacity\nw 1", "soon"),
        ("task duration\nt 1", "worker age\nw 1", "capacity"),
    ],
)
def test_mistakes_are_named(allocate, tasks, workers, message):
    with pytest.raises(InputError, match=message):
        allocate(table(tasks), table(workers))
