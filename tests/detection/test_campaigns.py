"""Bought and bombed ratings, and the honest events that resemble them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.detection.shops import DAYS, START, devices, named, ratings, screened, site, strangers
from trusttrace.analytics.detection.campaigns.ratings import EXTREME, UP, Ratings
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.sketches import bands, sketches

SITE = site()
REAL = SITE.groupby("worker")["rating"].mean()
NEW = named("new", 30)
BOMB = ratings(NEW, "s1", 1, (355, 358))


def flagged(found):
    workers = found.workers
    return set(workers.index[workers["verdict"].isin(["grey", "spam"]) | workers["attacked"]])


def hidden(found):
    pairs = found.score_model.arranged.query("arranged >= 0.5")
    return set(zip(pairs["requester"], pairs["worker"], strict=True))


def parts(found):
    return found.members.groupby("part")["id"].agg(set).to_dict()


def pool(table, stars, days, sellers):
    members = np.random.default_rng(1).choice(table["requester"].unique(), 50, replace=False)
    return pd.concat(
        ratings(strangers(table, seller, 22, members, seed), seller, stars, days(seed), seed)
        for seed, seller in enumerate(sellers)
    )


def test_bought_ratings_are_left_out_and_their_ring_names_who_gains():
    found = screened(SITE, ratings(NEW, "s1", 5, (100, 110)).assign(reward=2.0))
    seller, (ring,) = found.workers.loc["s1"], found.rings.to_dict("records")
    assert flagged(found) == {"s1"} and seller["verdict"] == "grey" and 30 <= seller["arranged"] <= 33
    assert seller["rating"] > REAL["s1"] + 0.3 and seller["fair_rating"] == pytest.approx(
        REAL["s1"], abs=0.05
    )
    assert seller["trust_score"] == pytest.approx(screened(SITE).workers.loc["s1", "trust_score"], abs=0.02)
    assert hidden(found) >= {(rater, "s1") for rater in NEW}
    assert (parts(found)["shill"], parts(found)["gainer"]) == (set(NEW), {"s1"})
    assert (ring["at_stake"], ring["first_day"], ring["last_day"]) == (60, "2024-04-08", "2024-04-19")


def test_a_campaign_in_approvals_with_only_days_is_found():
    both = pd.concat([SITE, ratings(named("new", 45), "s1", 5, (100, 103))])
    found = screened(both.assign(rating=np.where(both["rating"] == 5, 5, 1), time=both["time"].dt.floor("D")))
    assert flagged(found) == {"s1"}


def test_a_second_wave_is_found_too():
    waves = ratings(NEW, "s1", 5, (50, 53)), ratings(named("later", 20), "s1", 5, (300, 303))
    assert screened(SITE, *waves).workers.loc["s1", "arranged"] == 50


@pytest.mark.parametrize("dated", [True, False])
def test_a_pool_of_real_buyers_is_found_however_slowly_it_works(dated):
    larger = site(sellers=200)
    bought = pool(larger, 5, lambda _: (0, DAYS), clients := named("s", 8))
    both = pd.concat([larger, bought])
    found = screened(both if dated else both.assign(time=np.nan))
    pairs = set(zip(bought["requester"], bought["worker"], strict=True))
    assert set(clients) >= flagged(found) == parts(found)["gainer"] and len(flagged(found)) >= 7
    assert len(pairs & hidden(found)) > 0.65 * max(len(pairs), len(hidden(found)))


@pytest.mark.parametrize("event", ["crowd", "new crowd", "decline", "improvement", "variants"])
def test_an_honest_event_is_no_campaign(event):
    later = (SITE["worker"] == "s1") & (SITE["time"] > START + pd.Timedelta(days=220))
    tables = {
        "crowd": [SITE, ratings(strangers(SITE, "s1", 60), "s1", None, (100, 103))],
        "new crowd": [SITE, ratings(named("new", 60), "s1", None, (100, 103))],
        "decline": [SITE.assign(rating=SITE["rating"].mask(later, 1))],
        "improvement": [SITE.assign(rating=SITE["rating"].mask(later, 5))],
        "variants": [SITE, *(SITE.query("worker == 's1'").assign(worker=name) for name in named("size", 4))],
    }
    found = screened(*tables[event])
    assert not flagged(found) and not hidden(found)


def test_a_products_variants_make_no_ring_of_its_raters():
    reviews = ratings(named("fan", 12), "", 5, (0, DAYS)).assign(rating=[5] * 11 + [4])
    variants = [reviews.assign(worker=name) for name in named("colour", 12)]
    assert not hidden(screened(SITE, *variants))
    assert hidden(screened(SITE, *(each.assign(rating=5) for each in variants)))


def test_a_rivals_low_ratings_do_not_make_real_praise_look_bought():
    praise = ratings(strangers(SITE, "liked", 25), "liked", 5, (100, 140))
    found = screened(
        SITE,
        praise,
        ratings(named("new", 40), "liked", 1, (0, DAYS)),
        identifiers=devices(named("new", 40), 10),
    )
    assert found.workers.loc["liked", ["verdict", "attacked", "fair_rating"]].tolist() == [
        "honest",
        True,
        pytest.approx(5, abs=0.1),
    ]


def test_a_regular_is_no_suspect_for_one_rating_in_a_surge():
    raters = strangers(SITE, "s1", 35)
    found = screened(SITE, ratings(raters, "s1", 5, (100, 104)))
    assert flagged(found) == {"s1"} and parts(found)["bribed"] >= set(raters[:1])
    assert (found.requesters.loc[raters, "verdict"] == "grey").mean() < 0.2


def test_a_burst_of_complaints_counts_and_waits_for_a_person():
    regulars = strangers(SITE, "s1", 10)
    found = screened(SITE, BOMB, ratings(regulars, "s1", 1, (355, 358)))
    seller = found.workers.loc["s1"]
    assert seller["attacked"] and seller["early_warning"] and seller["fair_rating"] == seller["rating"]
    assert not hidden(found) and "grey" not in set(found.requesters["verdict"])
    assert parts(found) == {"rater": set(NEW), "witness": set(regulars), "target": {"s1"}}


def test_bombs_from_shared_devices_are_left_out_at_once_but_no_refund_is():
    found = screened(
        SITE, BOMB.assign(status=["refunded"] * 3 + ["approved"] * 27), identifiers=devices(NEW, 10)
    )
    seller = found.workers.loc["s1"]
    assert seller["attacked"] and seller["verdict"] == "honest"
    assert hidden(found) == {(rater, "s1") for rater in NEW[3:]}


def test_a_bomb_raises_no_warning_and_hides_none():
    regulars = ratings(strangers(SITE, "s1", 12), "s1", 1, (359, 360))
    for real, warned in ((regulars[:0], False), (regulars, True)):
        found = screened(SITE, BOMB, real, identifiers=devices(NEW, 10))
        assert found.workers.loc["s1", "early_warning"] == warned
        assert hidden(found) == {(rater, "s1") for rater in NEW}


def test_a_pools_bombs_are_left_out_but_not_the_complaints_of_a_serial_cheats_victims():
    bombs = pool(SITE, 1, lambda seed: (100 + 10 * seed, 105 + 10 * seed), targets := named("s", 8))
    found = screened(SITE, bombs)
    assert flagged(found) == set(targets) and len(hidden(found)) > 0.8 * len(bombs)
    ends = SITE["worker"].map(bombs.groupby("worker")["time"].min())
    found = screened(SITE[~(SITE["time"] > ends)], bombs)
    assert flagged(found) == set(targets) and not hidden(found)


def test_copied_text_ties_bombers_but_a_stock_phrase_does_not():
    stock = "The parcel never came and nobody answers my messages"
    texts = pd.Series(np.where(SITE["rating"] <= 2, stock, None))
    copied = pd.Series(
        [f"Total scam, fake goods, stay well away from this seller if you can {n}" for n in range(30)]
    )
    for bombs, least, most in ((copied, 22, 30), (pd.Series([stock] * 30), 0, 0)):
        found = screened(SITE.assign(sketch=sketches(texts)), BOMB.assign(sketch=sketches(bombs)))
        assert least <= len(hidden(found)) <= most and found.workers.loc["s1", "attacked"]


def test_an_account_that_shares_a_payout_or_two_identifiers_with_spam_goes_to_review():
    shared = {"s1": ["payout"], "s2": ["device"], "s3": ["phone", "email"]}
    uses = [
        ("worker", id, kind, kind)
        for seller, kinds in shared.items()
        for kind in kinds
        for id in (seller, "s0")
    ]
    uses = pd.DataFrame(uses, columns=["role", "id", "kind", "hash"])
    assert not flagged(screened(SITE, identifiers=uses))
    found = screened(SITE, identifiers=uses, labels={"worker": pd.Series({"s0": "spam"})})
    assert flagged(found) == {"s1", "s3"} and "email and phone" in found.workers.loc["s3", "reason"]


WORDS = st.lists(st.sampled_from(["a", "bb", "é", "7", "shop"]), max_size=9)


@settings(max_examples=25)
@given(st.lists(WORDS, max_size=6))
def test_a_sketch_depends_on_its_own_runs_of_words_alone(texts):
    found = sketches(pd.Series([" ".join(words) for words in texts], dtype="str"))
    for words, sketch in zip(texts, found, strict=True):
        (alone,) = sketches(pd.Series(["  ,".join(words).upper() + "!"]))
        assert alone == sketch if len(words) >= 6 else np.isnan(sketch)


def test_a_band_agrees_as_often_as_the_texts_overlap_foretells():
    words = np.random.default_rng(0).integers(10**6, size=(2000, 13)).astype(str)
    first, second = (sketches(pd.Series(map(" ".join, part))) for part in (words[:, :-1], words[:, 1:]))
    assert np.mean(np.equal(bands(first), bands(second))) == pytest.approx((9 / 11) ** 3, abs=0.03)


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.integers(0, 4)] * 4), min_size=1, max_size=40, unique_by=lambda row: row[:2]))
def test_the_clock_and_the_order_of_ratings_are_those_of_plain_counting(rows):
    table = pd.DataFrame(rows, columns=["requester", "worker", "outcome", "time"]).eval(
        "outcome = outcome / 4"
    )
    network, none = Transactions.from_frame(table).network(), np.zeros(0, int)
    found = Ratings(Decisions.of(vars(network)), len(network.workers), none, none)
    assert list(zip(found.worker, found.times[found.tick], strict=True)) == sorted(
        zip(network.worker, network.first_time, strict=True)
    )
    top = table[table["outcome"] == 1]
    plain = [(top["time"] < time).sum() for time in [*sorted(set(table["time"])), np.inf]]
    assert found.clock(found.beyond(UP, EXTREME)).tolist() == plain
