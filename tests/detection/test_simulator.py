import numpy as np
import pandas as pd
import pytest

from tests.detection import markets
from tests.detection.worlds import market, network
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM
from trusttrace.models.simulation.attacks import FAMILIES, Ring
from trusttrace.models.simulation.pairs import pairs_of
from trusttrace.models.simulation.simulator import plan, plant


@pytest.fixture(scope="module")
def honest():
    return network(market())


def by_id(graph):
    ends = [graph.requesters[graph.requester], graph.workers[graph.worker]]
    return pairs_of(graph).drop(columns=["requester", "worker"]).set_index(ends)


def planted(honest, family, seed=0):
    rng = np.random.default_rng(seed)
    return plant(honest, plan(honest, [family], 0.1, rng), rng)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_adds_approved_spam_and_leaves_the_real_pairs_alone(honest, family):
    world = planted(honest, family)
    real, grown = by_id(honest), by_id(world.network)
    pd.testing.assert_frame_equal(grown.loc[real.index], real)
    spam = world.workers.index[world.workers["identity"] == SPAM]
    record = grown.groupby(level=1).sum().loc[spam]
    assert len(spam) >= 4
    assert record["favourable"].sum() / record["decided"].sum() > 0.75
    assert (world.workers.loc[spam, "ring"] >= 0).all()
    assert (world.workers.loc[honest.workers, "identity"] == HONEST).mean() > 0.5


def test_a_seed_gives_the_same_world(honest):
    first, again, other = (by_id(planted(honest, "pattern-c", seed).network) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_pattern_c_has_the_attack_edges_and_approval_asked_for(honest):
    plan = Ring(workers=100, bribed=0.25, attack_edges=0.3, grey_workers=0.2)
    world = plant(honest, [plan], np.random.default_rng(0))
    graph = world.network
    of_spam = world.workers["identity"].to_numpy()[graph.worker] == SPAM
    bribed = world.requesters["identity"].to_numpy()[graph.requester] == GREY
    assert bribed[of_spam].mean() == pytest.approx(0.3, abs=0.04)
    assert graph.trusted[of_spam].mean() == pytest.approx(0.9, abs=0.03)
    assert (world.workers["identity"] == GREY).sum() == 20


@pytest.mark.parametrize(
    ("schedule", "longest", "of_one_worker"), [("burst", 0.1, 0.1), ("waves", 120, 0.25), ("ramp", 120, 120)]
)
def test_a_ring_keeps_to_its_schedule(schedule, longest, of_one_worker):
    ring = Ring(workers=20, schedule=schedule)
    world = plant(markets.network_of(markets.crowd()), [ring], np.random.default_rng(0))
    network = world.network
    own = world.workers["planted"].to_numpy()[network.worker] & network.trusted
    days = pd.Series(network.first_time[own] / markets.DAY)
    assert longest / 4 < np.ptp(days) <= longest
    assert of_one_worker / 4 < days.groupby(network.worker[own]).agg(np.ptp).max() <= of_one_worker
