import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.network.recency import DAY, Timeline, weights
from trusttrace.errors import InputError

START = 1_200_000_000.0
YEAR_2105 = 4_260_000_000.0


def log(days, outcomes=1.0):
    time = START + DAY * np.array(days, float)
    return Transactions.from_frame(
        pd.DataFrame({"requester": "r", "worker": "w", "outcome": outcomes, "time": time})
    )


def test_no_option_means_no_weights():
    assert weights(log([0, 1])) is None


def test_age_counts_from_the_newest_plausible_time_and_undated_work_weighs_the_average():
    transactions = log([0, 10, 20, np.nan, (YEAR_2105 - START) / DAY, -START / DAY])
    assert weights(transactions, half_life_days=10) == pytest.approx(
        [0.25, 0.5, 1] + [1.75 / 3] * 3, abs=1e-5
    )
    assert Timeline.of(transactions.time).implausible == 2


def test_a_window_leaves_out_earlier_later_and_undated_work():
    chosen = weights(log([0, 10, 20, 30, np.nan]), since=START + 10 * DAY, as_of=START + 20 * DAY)
    assert chosen.tolist() == [0, 1, 1, 0, 0]


def test_an_old_record_does_not_shield_an_account_that_has_turned():
    transactions = log([*range(100), *range(400, 405)], [1.0] * 100 + [0.0] * 5)
    assert transactions.network().trusted.all()
    assert not transactions.network(weights(transactions, half_life_days=30)).trusted.any()


def test_very_old_work_keeps_its_direct_trust():
    transactions = log([0], [0.55])
    network = transactions.network(weights(transactions, half_life_days=1, as_of=START + 3000 * DAY))
    assert network.direct_trust.tolist() == [0.55]


def test_one_stray_date_does_not_age_the_rest_but_a_return_to_work_does():
    days = np.arange(2000) % 100
    assert Timeline.of(log([*days, 3000]).time).newest == START + 99 * DAY
    assert Timeline.of(log([*days, *[3000] * 10]).time).newest == START + 3000 * DAY


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.sampled_from([np.nan, 0.0, YEAR_2105]) | st.floats(START, 1.5e9)), st.integers(1, 4))
def test_shares_join_into_the_timeline_of_the_whole(times, shares):
    time = np.array(times, float)
    joined = Timeline.joined(Timeline.of(time[share::shares]) for share in range(shares))
    assert joined.newest == max((t for t in times if START <= t <= 1.5e9), default=None)
    assert joined.implausible == sum(t in (0.0, YEAR_2105) for t in times)


@pytest.mark.parametrize(
    ("days", "options", "message"),
    [
        ([np.nan], {"half_life_days": 3}, "need dates"),
        ([0], {"half_life_days": 0}, "above zero"),
        ([0], {"since": START + DAY}, "no work to judge"),
        ([0], {"as_of": START - 1}, "no work to judge"),
    ],
)
def test_options_that_cannot_apply_are_refused(days, options, message):
    with pytest.raises(InputError, match=message):
        weights(log(days), **options)
