"""Acting together is ordinary, and guilt is in proportion and one's own."""

import numpy as np
import pandas as pd
import pytest

from tests.detection.markets import HOUR, START, block, crowd, identifiers, network_of
from tests.detection.test_sybils import named, screened, suspects
from trusttrace.analytics.detection.finders.every import FINDERS
from trusttrace.analytics.detection.findings import Findings, Support, rows_where
from trusttrace.jobs.judging import detectors
from trusttrace.jobs.judging.assess import assess
from trusttrace.jobs.judging.evidence import Evidence


def arranged(found):
    return found.score_model.arranged.set_index(["requester", "worker"])["arranged"]


def test_one_order_from_a_household_is_discounted_and_accuses_nobody():
    market, order = crowd(), block("spouse", 1, "w", 1)
    found = screened(market, order, uses=[identifiers("device", ["spouse0"], ["w0"])])
    assert suspects(found) == set() and found.rings.empty
    assert arranged(found).to_dict() == {("spouse0", "w0"): pytest.approx(1, abs=0.06)}
    assert found.workers.loc["w0", "verdict"] == "honest"
    without = screened(market).workers.loc["w0", "trust_score"]
    assert found.workers.loc["w0", "trust_score"] == pytest.approx(without, abs=0.003)


def test_buyers_on_one_device_are_grey_with_the_seller_whose_record_they_made():
    buyers = [f"s{i}" for i in range(15)]
    found = screened(crowd(), block("s", 15, "w", 1), uses=[identifiers("device", buyers, [])])
    assert suspects(found) == {*buyers, "w0"}
    assert found.workers.loc["w0", "verdict"] == "grey"
    assert "with 14 other accounts" in found.requesters.loc["s0", "reason"]
    assert set(arranged(found).index) == {(buyer, "w0") for buyer in buyers}


def sale(approval):
    """Ninety buyers take the same five offers, whose sellers have other buyers too."""
    orders = block("s", 90, "w", 5, span=6 * HOUR)
    outcome = np.random.default_rng(0).random(len(orders)) < approval
    return crowd(requesters=3000, workers=100, each=120, approval=0.8), orders.assign(outcome=1.0 * outcome)


def test_a_crowd_is_suspect_only_if_it_withholds_the_rejections_that_others_give():
    assert suspects(screened(*sale(approval=0.8))) == set()
    assert set(named(screened(*sale(approval=1)).requesters, "s")["verdict"]) == {"grey"}


def test_a_reason_counts_all_the_workers_that_raters_share():
    reasons = named(screened(crowd(approval=1), block("s", 30, "w", 45)).requesters, "s")["reason"]
    assert reasons.str.contains("also deals with 45 of its 45 workers").all()


def test_a_reason_calls_only_the_credible_credible():
    found = screened(crowd(), block("s", 30, "w", 8), block("r", 40, "w", 1))
    requesters = found.requesters.loc[[f"r{i}" for i in range(40)], "credibility"]
    voters = {*requesters.index, *crowd().query("worker == 'w0'")["requester"]}
    assert (
        f"with {len(voters) + 30} requesters, and {len(voters)} of those count"
        in found.workers.loc["w0", "reason"]
    )


def test_a_buyer_who_takes_its_money_back_everywhere_is_told_apart_from_a_scams_victims():
    market = crowd().assign(status=lambda work: np.where(work["outcome"], "approved", "rejected"))
    taken_back = pd.concat([block("abuser", 1, "w", 12), block("r", 40, "scam", 4, density=0.8)])
    found = screened(market, taken_back.assign(outcome=0.0, status="refunded"))
    assert suspects(found) == {"abuser0"}
    assert "a refund or chargeback ended 12 of its 12 decided" in found.requesters.loc["abuser0", "reason"]


class Midnight(Findings):
    kind, role = "timing", "worker"

    def find(self):
        early = self.scene.edges.sum("worker", lambda block: block.first_time < START - HOUR / 2)
        return rows_where(early > 0, strength=4.0, supports=self.most)

    def concerns(self, row, pairs):
        return pairs.first_time < START - HOUR / 2

    def sentence(self, rows):
        return ("It began too early.",)


@pytest.mark.parametrize(
    ("most", "verdict"), [(Support.SPAM, "spam"), (Support.GREY, "grey"), (Support.DOUBT, "unknown")]
)
def test_a_new_finder_takes_one_class_and_gets_no_more_than_it_supports(monkeypatch, most, verdict):
    monkeypatch.setattr(Midnight, "most", most, raising=False)
    monkeypatch.setitem(detectors._FINDERS, "clnet", (*FINDERS, Midnight))
    work = pd.concat([crowd(), block("r", 6, "early", 1).assign(time=START - HOUR)])
    found = assess(Evidence(network_of(work)))
    assert found.workers.loc["early0", "verdict"] == verdict
    assert found.workers.loc["early0", "reason"].startswith("It began too early.")
    assert (found.workers.loc["early0", "spam_probability"] >= 0.5) == (verdict == "spam")
    assert {(f"r{i}", "early0") for i in range(6)} == set(arranged(found).index)
