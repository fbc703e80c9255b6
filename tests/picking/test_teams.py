from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.picking import teams as simulation
from trusttrace.analytics.selection.nsga import nsga_front
from trusttrace.analytics.selection.teams import best_team, blended, exact_front


def dominated(points, by):
    gains = by[:, None] - points[None]
    return ((gains >= -1e-12).all(axis=2) & (gains > 1e-12).any(axis=2)).any(axis=0)


@given(st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 9), st.sampled_from([1, 3, 1000]))
def test_the_front_matches_a_search_of_every_team(seed, workers, size, levels):
    size = min(size, workers)
    scores = np.random.default_rng(seed).integers(levels + 1, size=(workers, 2)) / levels
    every = scores[list(combinations(range(workers), size))].mean(axis=1)
    front = exact_front(scores, size)
    assert not dominated(front[:, :2], every).any()
    for balance in np.linspace(0, 1, 41):
        assert blended(front[:, :2], balance).max() == pytest.approx(blended(every, balance).max())
    for *means, balance in front:
        assert scores[best_team(scores, size, balance)].mean(axis=0) == pytest.approx(means)


@pytest.mark.parametrize("levels", [5, 10**6])
def test_narrowing_a_large_pool_loses_no_corner(levels):
    scores = np.random.default_rng(0).integers(levels, size=(3000, 2)) / levels
    front = exact_front(scores, 300)[:, :2]
    for balance in np.linspace(0, 1, 201):
        assert blended(front, balance).max() == pytest.approx(
            np.sort(blended(scores, balance))[-300:].mean(), abs=1e-9
        )


@pytest.mark.parametrize(("workers", "size"), [(60, 10), (4, 1), (4, 4)])
def test_nsga_keeps_teams_whole_and_comes_near_the_front_but_never_passes_it(workers, size):
    scores = np.random.default_rng(0).random((workers, 2))
    teams, front = nsga_front(scores, size, 40), exact_front(scores, size)[:, :2]
    means = scores[teams].mean(axis=1)
    assert {len(set(team)) for team in teams} == {size}
    assert not dominated(front, means).any()
    assert blended(means, 0.5).max() > 0.9 * blended(front, 0.5).max()


def test_the_thesis_simulation_gives_an_honest_team():
    work, behaviour = simulation.simulate(0)
    assert (behaviour[best_team(simulation.trust(work), 100, 0.5)] == "honest").sum() >= 96
