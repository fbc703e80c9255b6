import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trust import plain
from trusttrace.analytics.similarity.explicit import NOBODY, Similarity
from trusttrace.analytics.similarity.implicit import implicit_by_paths, implicit_by_walks, implicit_of_nearest

quick = settings(max_examples=40, deadline=None, derandomize=True)


def named(network, others, values):
    return dict(zip(network.requesters[others], values, strict=True))


def nearest_by_id(network, similarity):
    return lambda r: named(network, *similarity.nearest(network.requesters.get_loc(r)))


@quick
@given(plain.small_graphs, st.sampled_from(["trust", "distrust"]), st.integers(1, 3))
def test_both_similarities_equal_brute_force(rows, kind, hops):
    network = plain.network_of(rows)
    similarity = Similarity(network, kind)
    everyone = similarity.all_nearest()
    implicit = implicit_of_nearest(everyone)
    for number, requester in enumerate(network.requesters):
        found = named(network, *similarity.explicit(number))
        assert found == pytest.approx(plain.explicit(rows, 0.5, requester, kind))
        found = implicit_by_paths(nearest_by_id(network, similarity), requester, hops)
        assert found == pytest.approx(plain.implicit(rows, 0.5, requester, hops, kind))
        filled = everyone.others[number] != NOBODY
        found = named(network, everyone.others[number, filled], implicit[number, filled])
        expected = plain.implicit(rows, 0.5, requester, 2, kind)
        assert found == pytest.approx(
            {other: expected[other] for other in plain.explicit(rows, 0.5, requester, kind)}
        )


@pytest.mark.parametrize("signs_only", [False, True])
def test_the_nearest_are_the_top_of_all_and_ties_go_by_id(signs_only):
    rows = [
        (r, w, round(value) if signs_only else value) for r, w, value in plain.random_graph(2, 80, 30, 0.15)
    ]
    similarity = Similarity(plain.network_of(rows))
    everyone = similarity.all_nearest(3)
    for number, (others, values) in enumerate(zip(*everyone, strict=True)):
        ranked = sorted(zip(*similarity.explicit(number), strict=True), key=lambda each: (-each[1], each[0]))
        assert list(zip(others, values, strict=True)) == [*ranked, *[(NOBODY, 0)] * 3][:3]


def test_agreement_stands_in_where_nothing_varies():
    rows = [("a", "w1", 1), ("a", "w2", 1), ("b", "w1", 1), ("b", "w2", 1)]
    assert Similarity(plain.network_of(rows)).explicit(0)[1] == pytest.approx([1 / (1 + np.exp(-1))])


def test_walks_agree_with_paths_within_their_error():
    network = plain.network_of(plain.random_graph(1, 30, 40, 0.2))
    nearest = nearest_by_id(network, Similarity(network))
    exact, walked = implicit_by_paths(nearest, "r0", 3), implicit_by_walks(nearest, "r0", 3, 20_000)
    errors = [(walked[other][0] - value) / walked[other][1] for other, value in exact.items()]
    assert len(errors) > 20
    assert 0.5 < np.sqrt(np.mean(np.square(errors))) < 1.6


def test_sampling_at_hubs_drops_candidates_but_counts_every_shared_worker():
    rows = [(f"r{r}", f"w{w}", value) for r in range(40) for w, value in enumerate([1, 0.9, 0.6, 0])]
    network = plain.network_of(rows)
    others, values = Similarity(network, hub_sample=5).explicit(3)
    assert 4 <= len(others) <= 5
    assert values == pytest.approx(1 / (1 + np.exp(-1)))
