"""What each finder finds. `test_sybils.py` and `test_proportion.py` have the verdicts that follow."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.detection.markets import DAY, HOUR, START, block, crowd, edges_of, identifiers, scene_of
from trusttrace.analytics.detection.finders.every import FINDERS
from trusttrace.analytics.detection.finders.identifiers import SelfDealing
from trusttrace.analytics.detection.finders.lockstep import Lockstep
from trusttrace.analytics.detection.finders.timing import SIGNS, Scripts
from trusttrace.analytics.detection.findings import Support
from trusttrace.analytics.detection.neighbours import NEIGHBOURS, neighbours_of


def rows_of(finder, scene):
    rows = finder(scene).rows
    return rows.set_axis(scene.edges.ids(finder.role)[rows["account"]].astype("str"))


def plain_neighbours(frame):
    """The similarity of every pair that shares enough workers, from its definition."""
    met, raters = frame.groupby("requester")["worker"].agg(set), frame["worker"].value_counts()

    def surprise(workers):
        return sum(np.log((len(met) + 1) / raters[worker]) for worker in workers)

    return {
        (one, other): surprise(shared) / surprise(met[one] | met[other])
        for one, other in permutations(met.index, 2)
        if len(shared := met[one] & met[other]) >= 3
    }


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 200))
def test_neighbours_match_a_plain_version(seed, size):
    rng = np.random.default_rng(seed)
    ends = {"requester": rng.integers(14, size=size), "worker": rng.integers(12, size=size)}
    frame = pd.DataFrame(ends).astype("str").assign(outcome=1.0 * (rng.random(size) < 0.9))
    edges = edges_of(frame := frame.drop_duplicates(["requester", "worker"]))
    found = neighbours_of(edges)
    own, other = np.nonzero(found.similarity)[0], found.requester[found.similarity > 0]
    pairs = zip(edges.requesters[own], edges.requesters[other], strict=True)
    similarity = dict(zip(pairs, found.similarity[found.similarity > 0], strict=True))
    assert similarity == pytest.approx(plain_neighbours(frame), abs=1e-4)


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
    assert (is_ring[found.requester] & (found.similarity > 0))[is_ring].sum() == 20 * NEIGHBOURS


def test_nothing_depends_on_the_ids_or_the_order_of_rows():
    frame = pd.concat(
        [crowd(workers=60), block("s", 70, "t", 40, density=0.9), block("u", 70, "v", 4, span=0)]
    )
    renamed = frame.assign(**{role: frame[role].str[::-1] for role in ("requester", "worker")})

    one, other = scene_of(frame), scene_of(renamed.sample(frac=1, random_state=0))
    for finder in FINDERS:
        before, after = (rows_of(finder, scene)["strength"].groupby(level=0).max() for scene in (one, other))
        assert after.rename(lambda name: name[::-1]).to_dict() == pytest.approx(before.to_dict(), abs=1e-6)


def signs(frame, prefix):
    """The mean strength of each sign of a script, among the workers whose ids start so."""
    scene = scene_of(frame)
    workers = scene.edges.workers[scene.edges.workers.str.startswith(prefix)]
    return rows_of(Scripts, scene)[list(SIGNS)].reindex(workers, fill_value=0).mean()


def test_a_script_shows_its_signs():
    found = signs(pd.concat([crowd(), block("s", 5, "t", 12, repeats=3, span=2 * HOUR, seconds=3)]), "t")
    assert min(found["burst"], found["quick_work"]) > 2.5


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
    assert not signs(frame, "t").any() and not signs(frame, "w").any()


def test_quick_decisions_are_those_that_a_requester_grants_to_few():
    favoured = block("s", 3, "t", 4, repeats=3, span=HOUR)
    elsewhere = pd.concat([block(f"s{i}", 1, "w", 5).assign(requester=f"s{i}") for i in range(3)])
    frame = pd.concat([crowd(), elsewhere, favoured.assign(decided_at=favoured["time"] + 1)])
    assert signs(frame, "t")["quick_decisions"] > 3
    automatic = frame["decided_at"].mask(frame["requester"].str.startswith("s"), frame["time"] + 1)
    assert signs(frame.assign(decided_at=automatic), "t")["quick_decisions"] == 0


def dealing(frame, *uses, **options):
    return dict(rows_of(SelfDealing, scene_of(frame, pd.concat(uses), **options)).get("belief", {}))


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
    scene = scene_of(frame, identifiers("device", ["r"], []))
    assert all((finder(scene).rows["supports"] == Support.DOUBT).all() for finder in FINDERS)
    assert Lockstep(scene).rows.empty
