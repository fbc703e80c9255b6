"""The published methods against plain versions, on small networks."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from tests.trust import plain
from trusttrace.analytics.baselines.fraudar import dense_blocks, fraudar
from trusttrace.analytics.baselines.rev2 import rev2
from trusttrace.analytics.baselines.sybilrank import sybilrank


@settings(max_examples=30)
@given(plain.small_graphs)
def test_fraudar_finds_a_block_at_least_half_as_dense_as_any(rows):
    network = plain.network_of(rows)
    trusts = np.zeros((len(network.requesters), len(network.workers)))
    trusts[network.requester, network.worker] = network.trusted
    weights = trusts / np.log(trusts.sum(axis=0) + 5)

    def density(requesters, workers):
        return np.array(requesters) @ weights @ np.array(workers) / max(sum(requesters) + sum(workers), 1)

    subsets = (product([0, 1], repeat=size) for size in trusts.shape)
    densest = max(density(*block) for block in product(*subsets))
    blocks = list(dense_blocks(network, 1))
    assert len(blocks) == trusts.any()
    for members, found in blocks:
        assert found == pytest.approx(density(members["requester"], members["worker"]))
        assert densest / 2 <= found <= densest + 1e-9


def test_fraudar_ranks_two_planted_blocks_by_their_density():
    blocks = [
        (f"{n}r{r}", f"{n}w{w}", 1) for n, size in (("a", 9), ("b", 6)) for r, w in np.ndindex(size, size)
    ]
    network = plain.network_of(plain.random_graph(0, 60, 60, 0.04) + blocks)
    for role, ids in (("worker", network.workers), ("requester", network.requesters)):
        assert "".join(ids[np.argsort(-fraudar(network)[role])[:15]].str[0]) == "a" * 9 + "b" * 6


def test_sybilrank_is_a_short_random_walk_over_degree():
    rows = plain.random_graph(1, 12, 14, 0.3)
    network, graph = plain.network_of(rows), nx.Graph([row[:2] for row in rows if row[2] >= 0.5])
    trust, steps = {node: float(node == "r0") for node in graph}, []
    for _ in range(6):
        trust = {node: sum(trust[far] / graph.degree[far] for far in graph[node]) for node in graph}
        steps.append({node: -value / graph.degree[node] for node, value in trust.items()})
    found = sybilrank(network, np.array([0]))
    assert found["worker"] == pytest.approx([steps[4].get(id, 0) for id in network.workers])
    assert found["requester"] == pytest.approx([steps[5].get(id, 0) for id in network.requesters])


def test_rev2_finds_the_requester_who_rates_against_everyone():
    rows = [(f"r{r}", f"w{w}", float((w < 3) != (r == 0))) for r, w in np.ndindex(6, 5)]
    goodness, fairness = rev2(plain.network_of(rows))
    assert np.sign(goodness).tolist() == [1, 1, 1, -1, -1]
    assert fairness[0] < 0.4 < 0.7 < fairness[1:].min()
