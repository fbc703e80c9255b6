"""Lockstep, timing and self-dealing, as evidence. `test_sybils.py` has the verdicts that they give."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.detection.markets import DAY, HOUR, START, block, crowd, edges_of, identifiers
from trusttrace.analytics.detection.coordination import neighbours as search
from trusttrace.analytics.detection.coordination.findings import find_coordination
from trusttrace.analytics.detection.coordination.self_dealing import self_dealing
from trusttrace.analytics.detection.coordination.sketches import sketch, structural_hashes


def neighbours_of(edges, role="requester"):
    return search.nearest_neighbours(sketch(edges, role, structural_hashes(edges)))


def plain_neighbours(frame):
    """Every pair that shares enough partners: its similarity and its synchrony, from the definitions."""
    met = {
        name: dict(zip(own["worker"], own["time"], strict=True))
        for name, own in frame[frame["outcome"] == 1].groupby("requester")
    }
    accounts = frame["requester"].nunique()
    raters = {worker: [name for name in met if worker in met[name]] for worker in set(frame["worker"])}
    compared = {name for name in met if sum(len(raters[worker]) > 1 for worker in met[name]) >= 3}

    def surprise(workers):
        return sum(np.log((accounts + 1) / len(raters[worker])) for worker in workers)

    def evidence(one, other, worker):
        gaps = np.array([abs(met[name][worker] - met[one][worker]) for name in compared & {*raters[worker]}])
        chance = (gaps <= DAY).sum() / (gaps <= 30 * DAY).sum()
        return np.log(0.2 + 0.8 * (abs(met[one][worker] - met[other][worker]) <= DAY) / chance)

    return {
        (one, other): (
            surprise(shared) / surprise(met[one] | met[other]),
            sum(evidence(one, other, worker) for worker in shared),
        )
        for one, other in permutations(met, 2)
        if len(shared := met[one].keys() & met[other].keys()) >= 3
    }


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 200))
def test_neighbours_match_a_plain_version(seed, size):
    rng = np.random.default_rng(seed)
    ends = {"requester": rng.integers(14, size=size), "worker": rng.integers(12, size=size)}
    time = START + DAY * rng.choice([0, 1, 3, 9, 70], size)
    frame = pd.DataFrame(ends).astype("str").assign(outcome=1.0 * (rng.random(size) < 0.9), time=time)
    frame = frame.drop_duplicates(["requester", "worker"])
    edges = edges_of(frame)
    found, expected = neighbours_of(edges), plain_neighbours(frame)
    pairs = list(zip(edges.requesters[found.account], edges.requesters[found.neighbour], strict=True))
    assert set(pairs) == set(expected)
    assert found.similarity == pytest.approx([expected[pair][0] for pair in pairs], abs=1e-4)
    for name, synchrony in zip(edges.requesters, found.synchrony, strict=True):
        own = [evidence for (one, _), (_, evidence) in expected.items() if one == name]
        assert synchrony == pytest.approx(sorted(own + [0] * search.GROUP)[-search.GROUP], abs=1e-4)


def test_twins_are_found_behind_hubs_and_camouflage():
    rng = np.random.default_rng(0)
    hubs = [(f"r{i}", f"hub{hub}") for i in range(3000) for hub in rng.choice(30, 3, replace=False)]
    ring = [(f"s{i}", f"hub{hub}") for i in range(20) for hub in range(8)]
    camouflage = [(f"s{i}", f"own{i}") for i in range(20)]
    edges = edges_of(
        pd.DataFrame(hubs + ring + camouflage, columns=["requester", "worker"]).assign(outcome=1)
    )
    found = neighbours_of(edges)
    is_ring = np.asarray(edges.requesters.str.startswith("s"))
    assert (is_ring[found.account] & is_ring[found.neighbour]).sum() == 20 * search.NEIGHBOURS


def test_nothing_depends_on_the_ids_or_the_order_of_rows():
    frame = pd.concat(
        [crowd(workers=60), block("s", 70, "t", 40, density=0.9), block("u", 70, "v", 4, span=0)]
    )
    renamed = frame.assign(**{role: frame[role].str[::-1] for role in ("requester", "worker")})

    def table(frame, role, name):
        edges = edges_of(frame)
        found = find_coordination(edges)
        timing = found.timing[role]
        columns = found.lockstep[role].chance, timing.synchrony.strength, timing.arrival.strength
        return pd.DataFrame(np.column_stack(columns), edges.ids(role).map(name)).sort_index()

    for role in ("requester", "worker"):
        other = table(renamed.sample(frac=1, random_state=0), role, lambda name: name[::-1])
        pd.testing.assert_frame_equal(table(frame, role, str), other, atol=1e-9)


def strengths(frame, role, prefix):
    """The mean strength of each sign of timing, among the accounts whose ids start so."""
    edges = edges_of(frame)
    timing, chosen = find_coordination(edges).timing[role], edges.ids(role).str.startswith(prefix)
    return {name: sign.strength[chosen].mean() for name, sign in timing.signs.items()}


def test_a_script_shows_its_signs():
    script = block("s", 5, "t", 12, repeats=3, span=2 * HOUR, seconds=3)
    found = strengths(pd.concat([crowd(), script]), "worker", "t")
    assert min(found["arrival"], found["burst"], found["quick_work"]) > 2.5
    assert found["synchrony"] == 0  # its requesters deal with nobody at any other time


@pytest.mark.parametrize(
    "habit",
    [
        lambda frame: frame.assign(decided_at=frame["time"] + 1),
        lambda frame: frame.assign(decided_at=START + 400 * DAY),
        lambda frame: frame.assign(
            time=frame["time"] // DAY * DAY, decided_at=frame["decided_at"] // DAY * DAY
        ),
        lambda frame: frame.assign(time=START),
        lambda frame: frame.assign(seconds=2),
    ],
    ids=["auto-approval", "one batch", "days only", "one date for all", "tiny tasks"],
)
def test_a_platforms_habits_are_no_sign(habit):
    frame = habit(pd.concat([crowd(), block("s", 5, "t", 12, repeats=6)]))
    for role, prefix in (("requester", "s"), ("worker", "t"), ("worker", "w")):
        assert max(strengths(frame, role, prefix).values()) < 2


def test_those_who_are_there_when_the_data_begins_did_not_arrive():
    assert strengths(block("s", 5, "t", 12, repeats=100), "worker", "t")["arrival"] == 0


def test_quick_decisions_are_those_that_a_requester_grants_to_few():
    favoured = block("r", 3, "t", 4, repeats=3)
    frame = pd.concat([crowd(), favoured.assign(decided_at=favoured["time"] + 5)])
    assert strengths(frame, "worker", "t")["quick_decisions"] > 3
    automatic = frame["decided_at"].mask(frame["requester"].isin(favoured["requester"]), frame["time"] + 5)
    assert strengths(frame.assign(decided_at=automatic), "worker", "t")["quick_decisions"] == 0


def dealing(frame, *uses, **options):
    edges = edges_of(frame, **options)
    found = self_dealing(edges, pd.concat(uses))
    return dict(zip(edges.workers[found["worker"]], found["belief"], strict=True))


def test_only_a_requester_paying_its_own_identifier_is_self_dealing():
    frame = pd.concat([crowd(), block("s", 1, "t", 2), block("u", 2, "v", 10), block("x", 1, "y", 3)])
    found = dealing(
        frame,
        identifiers("payout", ["s0"], ["t0"]),
        identifiers("payout", [], [f"v{i}" for i in range(10)]),  # an agency
        identifiers("device", ["s0"], ["w1"]),  # they never deal
        identifiers("ip_address", ["x0"], ["y0", "y1", "y2"]),  # an office
        identifiers("device", frame["requester"].unique(), frame["worker"].unique()),  # "unknown"
    )
    assert found == {"t0": pytest.approx(1, abs=0.05)}


def test_more_mules_do_not_make_a_payout_account_common():
    frame = pd.concat([crowd(workers=3000), block("s", 1, "t", 25)])
    own = pd.DataFrame({"role": "worker", "id": frame["worker"].unique(), "kind": "payout"}).assign(
        hash=lambda d: d["id"]
    )
    assert len(dealing(frame, own, identifiers("payout", ["s0"], [f"t{i}" for i in range(25)]))) == 25


@pytest.mark.parametrize("requesters", [1, 300])
def test_a_kind_that_is_shared_by_chance_is_not_believed(requesters):
    frame, rng = crowd(requesters), np.random.default_rng(0)
    postcodes = [
        pd.DataFrame({"role": role, "id": ids, "kind": "postcode", "hash": rng.integers(150, size=len(ids))})
        for role in ("requester", "worker")
        for ids in [frame[role].unique()]
    ]
    beliefs = dealing(frame, *postcodes).values()
    assert beliefs and max(beliefs) < 0.5


def test_with_same_ids_an_account_does_not_deal_with_itself():
    frame = pd.DataFrame({"requester": list("aabc"), "worker": list("abca"), "outcome": 1})
    assert dealing(frame, identifiers("device", ["a"], ["a"]), same_ids=True) == {}
    assert dealing(frame, identifiers("device", ["a", "b"], ["a", "b"]), same_ids=True).keys() == {"b"}


@pytest.mark.parametrize("outcome", [np.nan, 0, 1])
def test_one_transaction_shows_nothing(outcome):
    frame = pd.DataFrame({"requester": ["r"], "worker": "w", "outcome": outcome, "time": START})
    found = find_coordination(edges_of(frame), identifiers("device", ["r"], []))
    assert found.lockstep["requester"].chance.tolist() == [0]
    assert found.self_dealers["worker"].belief.tolist() == [0]
