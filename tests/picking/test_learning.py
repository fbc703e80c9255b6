import shutil
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from trusttrace.jobs.picking import learning
from trusttrace.models.recommender import blend
from trusttrace.models.recommender.trees import Trees, filled, fitted_estimator

PAIRS = pd.DataFrame({"requester": ["r1", "r2", "r3", "nobody"], "worker": ["w1", "w5", "nobody", "w2"]})


def work(count, seed, day="2025-01-01"):
    rng = np.random.default_rng(seed)
    requester, worker = rng.integers(20, size=count), rng.integers(30, size=count)
    return pd.DataFrame(
        {
            "id": [f"t{seed}-{n}" for n in range(count)],
            "requester": [f"r{n}" for n in requester],
            "worker": [f"w{n}" for n in worker],
            "status": np.where(rng.random(count) < 0.6 + worker / 80, "approved", "rejected"),
            "time": pd.Timestamp(day, tz="UTC") + pd.to_timedelta(rng.integers(99, size=count), unit="D"),
            "task_type": rng.choice(["audio", "survey"], count),
        }
    )


@pytest.fixture
def trainings(monkeypatch):
    """A list that grows with each training, on graphs that would be too small for trees."""
    done = []

    def counted(opinions):
        done.append(trees := blend.learnt_trees(opinions))
        assert trees is not None
        return trees

    monkeypatch.setattr(blend, "FEWEST_PAIRS", 100)
    monkeypatch.setattr(blend, "FOLDS", 2)
    monkeypatch.setattr(learning, "learnt_trees", counted)
    return done


def answers(trust):
    predicted = trust.predict(PAIRS, "audio")["predicted"].tolist()
    return predicted, trust.recommend("r1", 5, "audio").to_csv()


def afresh(trust):
    shutil.rmtree(trust.context.workspace.cache)
    return answers(trust)


@pytest.mark.parametrize("outcome", [np.sign, np.tanh])
def test_the_kept_trees_predict_as_scikit_learn_does(outcome):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 5)).round(1).astype(np.float32)
    wanted = outcome(rows[:, 0] * rows[:, 1] + 0.001) / 2 + 0.5
    rows[rng.random(rows.shape) < 0.1] = np.nan
    estimator = fitted_estimator(rows[:400], wanted[:400], 1 + rng.random(400))
    theirs = (
        estimator.predict_proba(filled(rows))[:, 1] if outcome is np.sign else estimator.predict(filled(rows))
    )
    np.testing.assert_allclose(Trees.of(estimator).predict(rows), theirs, rtol=1e-12)


@pytest.mark.parametrize("same_ids", [False, True])
def test_a_lost_or_damaged_model_only_costs_time(trust, trainings, same_ids):
    rows = work(500, 0)
    trust.screen(rows.replace({"r7": "w7", "r8": "w8"}), same_ids=same_ids)
    first = answers(trust)
    assert answers(trust) == first and len(trainings) == 1
    cache = trust.context.workspace.cache
    for file in [*cache.glob("trees/*"), *cache.glob("recommender/*")]:
        content = bytearray(file.read_bytes())
        content[len(content) // 2 : len(content) // 2 + 200] = bytes(range(200))
        file.write_bytes(content)
    assert answers(trust) == first and len(trainings) == 2


def test_new_work_counts_at_once_and_retrains_only_after_a_screen(trust, trainings):
    pending = work(40, 1, "2025-06-01").assign(
        requester="r1", worker="w1", status="pending", task_type="audio"
    )
    trust.screen(pd.concat([work(500, 0), pending]))
    with trust.context.using(half_life_days=60):
        before = answers(trust)
        newcomers = work(30, 2, "2025-06-01").replace({"r0": "a", "w0": "b", "survey": "art"})
        trust.load(pd.concat([pending.assign(status="rejected"), newcomers]))
        after = answers(trust)
        assert after[0][0] < before[0][0] - 0.2 and len(trainings) == 1
        assert afresh(trust) == after and len(trainings) == 2
        trust.screen()
        assert answers(trust) != after and len(trainings) == 3
        trust.screen()
        answers(trust)
        assert len(trainings) == 3


def test_labels_erasures_and_edits_in_cypher_reach_the_model(trust, trainings):
    trust.screen(work(500, 0).replace({"w9": "erased-person"}))
    edit = "MATCH (:Requester {id: 'r4'})-[t:TRANSACTED]->() SET t.outcome = 0.0"
    changes = [
        lambda: trust.label("r5", "spam", role="requester"),
        lambda: trust.context.graph.run(edit, write=True),
        lambda: trust.forget("erased-person"),
    ]
    seen = [answers(trust)]
    for change in changes:
        change()
        seen.append(answers(trust))
        assert seen[-1] not in seen[:-1]
    assert len(trainings) == 1 + len(changes)
    files = [file for file in trust.context.workspace.cache.rglob("*") if file.is_file()]
    assert files and not any(b"erased-person" in file.read_bytes() for file in files)
    assert afresh(trust) == seen[-1]


def test_the_model_is_renewed_when_a_date_in_the_future_may_come_to_count(trust, monkeypatch):
    ahead = datetime.now(UTC) + timedelta(days=3)
    trust.screen(pd.concat([work(50, 0), work(1, 1).assign(time=ahead)]))
    reads, read_market = [], learning.read_market
    monkeypatch.setattr(learning, "read_market", lambda *a, **k: reads.append(1) or read_market(*a, **k))
    answers(trust)
    assert len(reads) == 1
    monkeypatch.setattr(learning, "time", lambda: ahead.timestamp() - 3600)
    trust.recommend("r1")
    assert len(reads) == 2
