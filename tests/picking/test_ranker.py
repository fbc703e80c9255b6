import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.recommend.crowdrec import CrowdRec
from trusttrace.analytics.recommend.opinions import UNTYPED, Opinions
from trusttrace.analytics.recommend.pair_features import PairFeatures
from trusttrace.analytics.recommend.triads import triad_features
from trusttrace.analytics.selection.eligibility import Eligibility
from trusttrace.models.recommender import ranker as ranking
from trusttrace.models.recommender.ranker import Ranker


def two_tastes(pairs, people=100, seed=0):
    """A ±1 log in which a requester approves the workers of its own parity, so that biases tell nothing."""
    rng = np.random.default_rng(seed)
    requester, worker = np.divmod(rng.choice(people**2, pairs, replace=False), people)
    outcome = ((requester + worker) % 2 == 0) ^ (rng.random(pairs) < 0.05)
    return (
        pd.DataFrame({"requester": requester, "worker": worker}).astype("str").assign(outcome=1.0 * outcome)
    )


def opinions_of(frame, unreliable=(), same_ids=False):
    reliable = ~frame["requester"].isin(unreliable).to_numpy()
    return Opinions.of(Transactions.from_frame(frame, same_ids=same_ids), reliable)


def predicted(ranker, pairs):
    network = ranker.opinions.network
    numbers = network.requesters.get_indexer(pairs["requester"]), network.workers.get_indexer(pairs["worker"])
    types = ranker.opinions.task_types.get_indexer(pairs.get("task_type", [""] * len(pairs)))
    return ranker.predict(*numbers, types)


@pytest.mark.parametrize(("method", "pairs"), [("blend", 1900), ("blend", 2600), ("crowdrec", 2600)])
def test_taste_is_learnt_from_a_log_of_plus_and_minus_one(method, pairs):
    frame = two_tastes(pairs)
    hidden = frame[frame["requester"].isin(map(str, range(12)))][:60]
    ranker = Ranker.learnt(opinions_of(frame.drop(hidden.index)), method)
    guess = predicted(ranker, hidden)
    assert ((guess > 0.5) == hidden["outcome"]).mean() > 0.8
    assert ranker.rank(0, UNTYPED, np.zeros(100, bool), 3, "").empty


@pytest.mark.parametrize("pairs", [500, 2100])
def test_neither_unreliable_requesters_nor_the_order_of_rows_move_a_prediction(pairs):
    frame, asked = two_tastes(pairs), two_tastes(200, seed=1)
    ring = pd.DataFrame(
        [(f"{s}s", str(w), 1.0 * (w % 5 > 0)) for s in range(30) for w in range(40)], columns=frame.columns
    )
    attacked = opinions_of(pd.concat([ring, frame]).sample(frac=1, random_state=0), ring["requester"])
    assert (
        predicted(Ranker.learnt(attacked), asked).tolist()
        == predicted(Ranker.learnt(opinions_of(frame)), asked).tolist()
    )


def test_a_pair_s_own_record_and_the_task_type_count():
    rows = [(f"r{r}", w, t, float(w == t)) for r in range(6) for w in "ab" for t in "ab" for _ in range(3)]
    rows += [("harsh", "a", "a", 0.0)] * 9 + [("harsh", "b", "b", 1.0)] * 9 + [("new", "c", "a", 1.0)]
    ranker = Ranker.learnt(
        opinions_of(pd.DataFrame(rows, columns=["requester", "worker", "task_type", "outcome"]))
    )
    asked = [("new", "a", "a"), ("new", "a", "b"), ("harsh", "a", "a"), ("nobody", "nobody", "")]
    skilled, unskilled, rejected, strangers = predicted(
        ranker, pd.DataFrame(asked, columns=["requester", "worker", "task_type"])
    )
    assert skilled > 0.7 > 0.4 > max(unskilled, rejected)
    assert strangers == pytest.approx(ranker.opinions.biases.mean, abs=1e-4)


def test_a_shortlist_finds_what_judging_everyone_would(monkeypatch):
    ranker = Ranker.learnt(opinions_of(two_tastes(1900)))
    monkeypatch.setattr(ranking, "SHORTLIST", 10)
    requester = ranker.opinions.network.requesters.get_loc("4")
    pool = np.ones(100, bool)
    pool[ranker.opinions.network.worker[ranker.opinions.pairs_of(requester)]] = False
    table = ranker.rank(requester, UNTYPED, pool, 5, "")
    assert [int(worker) % 2 for worker in table.index] == [0] * 5
    assert table["predicted"].is_monotonic_decreasing


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 60))
def test_the_kernels_match_plain_counting(seed, pairs):
    frame = two_tastes(pairs, people=8, seed=seed)
    opinions = opinions_of(frame, same_ids=True)
    network = opinions.network
    sign = {(r, w): bool(outcome) for r, w, outcome in frame.itertuples(index=False) if r != w}
    requester, worker = np.divmod(
        np.arange(len(network.requesters) * len(network.workers)), len(network.workers)
    )
    features = PairFeatures.fitted(opinions)
    rows = features.of(requester, worker, np.full(len(worker), UNTYPED)).neighbours
    triads = triad_features(requester, worker, features.people)
    for row, triad, r, w in zip(
        rows, triads, network.requesters[requester], network.workers[worker], strict=True
    ):
        like_minded = []
        for s in (s for s in network.requesters if s != r and (s, w) in sign):
            differ = [sign[r, x] != sign[s, x] for x in network.workers if (r, x) in sign and (s, x) in sign]
            like_minded += [sign[s, w]] if sum(differ) < len(differ) / 4 else []
        assert (row["like_minded"], row["like_minded_approving"]) == (len(like_minded), sum(like_minded))
        expected = np.zeros((2, 2, 2, 2))
        for x in network.requesters:
            for side, theirs in enumerate([(x, w), (w, x)]):
                for way, mine in enumerate([(r, x), (x, r)]):
                    if theirs in sign and mine in sign:
                        expected[side, way, 1 - sign[mine], 1 - sign[theirs]] += 1
        assert triad["triads"].tolist() == expected.tolist()
        np.testing.assert_equal(triad["return_margin"], sign.get((w, r), np.nan) - 0.5)


def test_crowdrec_follows_equation_6_11_through_an_implicit_neighbour():
    rates = {
        "a": {"1": 0.9, "2": 0.7},
        "b": {"1": 1.0, "2": 0.6, "3": 0.9, "4": 0.7},
        "c": {"3": 0.8, "4": 0.55, "5": 0.9},
    }
    rates["stranger"] = {"6": 1.0}
    rows = [(r, w, rate) for r, row in rates.items() for w, rate in row.items()]
    model = CrowdRec(opinions_of(pd.DataFrame(rows, columns=["requester", "worker", "outcome"])))
    reached, implicit = model.sub_network(0)
    guess, neighbours = model.predict(0, UNTYPED)
    assert reached.tolist() == [1, 2]
    assert implicit[0, 0] > implicit[1, 0] > 0
    assert guess[4] == pytest.approx(0.8 + (0.9 - 0.75))
    assert guess[2] == pytest.approx(0.8 + np.average([0.9 - 0.8, 0.8 - 0.75], weights=implicit[:, 0]))
    assert neighbours[:6].tolist() == [1, 1, 2, 2, 1, 0]
    assert np.isnan(guess[5])


def test_who_is_reliable_and_who_is_offered():
    pairs = [("honest", "grey"), ("unknown", "grey"), ("unknown", "fine"), ("grey", "fine"), ("spam", "fine")]
    pairs += [
        ("late", "fine"),
        ("two-faced", "fine"),
        ("honest", "two-faced"),
        ("honest", "spam"),
        ("honest", "late"),
    ]
    frame = pd.DataFrame(pairs, columns=["requester", "worker"]).assign(outcome=1.0)
    workers = pd.Series({"grey": "grey", "fine": "honest", "two-faced": "spam", "spam": "honest"})
    requesters = pd.Series(
        {name: name for name in ("honest", "unknown", "grey", "spam")} | {"two-faced": "honest"}
    )
    eligibility = Eligibility.of(Transactions.from_frame(frame, same_ids=True), workers, requesters)
    assert eligibility.reliable.tolist() == [True, False, True, False, False, False, False, True, True, True]
    assert eligibility.verdict.index[eligibility.offered].tolist() == ["fine", "grey"]


def test_a_few_rave_ratings_do_not_outrank_long_records():
    rows = [(f"r{r}", f"w{w}", 0.6) for r in range(60) for w in range(12)]
    rows += [(f"r{r}", "raved", 1.0) for r in range(4)]
    ranker = Ranker.learnt(opinions_of(pd.DataFrame(rows, columns=["requester", "worker", "outcome"])))
    stranger, fan = ranker.opinions.network.requesters.get_indexer(["r59", "r0"])
    everyone = np.ones(13, bool)
    assert "raved" not in ranker.rank(stranger, UNTYPED, everyone, 10, "").index
    assert ranker.rank(stranger, UNTYPED, everyone, 13, "").index[0] == "raved"
    assert ranker.rank(fan, UNTYPED, everyone, 10, "").index[0] == "raved"


def test_the_only_specialist_is_offered_however_thin_its_record():
    rows = [(f"r{r}", f"w{w}", "survey", float((r + w) % 4 > 0)) for r in range(80) for w in range(12)]
    rows += [(f"r{r}", "specialist", "audio", 1.0) for r in range(4)]
    opinions = opinions_of(pd.DataFrame(rows, columns=["requester", "worker", "task_type", "outcome"]))
    best = Ranker.learnt(opinions).rank(-1, opinions.task_types.get_loc("audio"), np.ones(13, bool), 1, "")
    assert best.index.tolist() == ["specialist"]
