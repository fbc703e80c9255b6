"""The trust score, reach and ring grouping against plain, dense versions."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from tests.detection.worlds import market, named, network, rows
from trusttrace.analytics.detection.locality import locality
from trusttrace.analytics.detection.rings import Suspects, find_rings
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.analytics.trust.trust_score import credibility, trust_scores
from trusttrace.models.training.measures import at_best_cut

SEEDS = st.integers(0, 10_000)


def dense(graph, values):
    matrix = np.zeros((len(graph.requesters), len(graph.workers)))
    matrix[graph.requester, graph.worker] = values
    return matrix


def row_means(matrix):
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)


def plain_credibility(graph, anchors):
    trusts, met = dense(graph, graph.trusted), dense(graph, 1)
    votes = dense(graph, graph.favourable / graph.decided)
    reach, rounds = np.zeros(len(trusts)), []
    reach[anchors] = trusts.sum() / max(trusts[anchors].sum(), 1)
    for _ in range(4):
        rounds.append(reach := row_means(trusts) @ row_means(trusts.T) @ reach)
    trust = np.minimum(2 * np.mean(rounds, axis=0), 1) * (1 - 0.9 / met.sum(axis=1))
    trust[anchors] = 1
    agreement = []
    for requester in range(len(trusts)):
        gaps = counted = 0
        for worker in np.flatnonzero(met[requester]):
            others = np.delete(trust * met[:, worker], requester)
            if others.sum() > 0:
                consensus = np.average(np.delete(votes[:, worker], requester), weights=others)
                gaps += min(others.sum(), 1) * abs(votes[requester, worker] - consensus)
                counted += min(others.sum(), 1)
        agreement.append(1 - gaps / (counted + 1))
    earned = trust * agreement
    earned[anchors] = 1
    return earned


@settings(max_examples=20)
@given(SEEDS)
def test_the_trust_score_equals_its_plain_definition(seed):
    graph, anchors = network(market(seed, requesters=12, workers=25, count=70)), np.array([0, 1])
    edges = LocalEdges(graph)
    tallies, nobody = tally_both(edges), np.zeros(len(graph.workers), bool)
    earned = credibility(edges, tallies, anchors, True, np.ones(len(graph.requesters)), nobody).credibility
    np.testing.assert_allclose(np.sqrt(earned), np.sqrt(plain_credibility(graph, anchors)), atol=0.05 + 1e-9)
    weight, votes = earned @ dense(graph, 1), earned @ dense(graph, graph.favourable / graph.decided)
    expected = (votes + round(votes.sum() / weight.sum(), 2)) / (weight + 1)
    np.testing.assert_allclose(trust_scores(edges, tallies, earned).score, expected)


def test_the_random_projection_estimates_the_edges_within_reach():
    graph = network(market(), rows(named("s", 4), named("x", 5)))
    edges, trusts = LocalEdges(graph), dense(graph, graph.trusted)
    approved = trusts.any(axis=0)
    walks = row_means(trusts.T)[approved] @ row_means(trusts)
    exact = -np.log(walks**2 @ (1 / np.maximum(trusts.sum(axis=0), 1)))
    estimate = locality(edges, tally_both(edges)).volume["worker"][approved, 0]
    assert np.isclose(np.exp(exact.min()), 20)
    assert np.abs(estimate - exact).mean() < 0.25


def rings_of(*frames, identifiers=None):
    graph = network(*frames)
    spam, shills = np.ones(len(graph.workers), bool), np.ones(len(graph.requesters), bool)
    found = find_rings(graph, Suspects(spam, ~spam, shills, ~shills), identifiers)
    return {frozenset(members) for members in graph.workers.groupby(found.worker).values()}


def test_a_stray_approval_does_not_join_two_rings():
    first, second = named("a", 6), named("b", 6)
    both = rows(named("s", 5), first), rows(named("t", 5), second), rows(["s0"], ["b0"])
    assert rings_of(*both) == {frozenset(first), frozenset(second)}


def test_a_shared_payout_account_joins_two_small_rings():
    pairs = rows(["s"], ["a"]), rows(["t"], ["b"])
    shared = pd.DataFrame({"role": "worker", "id": ["a", "b"], "kind": "payout", "hash": "1"})
    assert len(rings_of(*pairs)) == 2
    assert rings_of(*pairs, identifiers=shared) == {frozenset("ab")}


@settings(max_examples=20)
@given(SEEDS)
def test_the_best_cut_is_the_best_of_all_cuts(seed):
    rng = np.random.default_rng(seed)
    actual, suspicion = np.append(rng.random(20) < 0.3, True), rng.integers(6, size=21)
    best = max(f1_score(actual, suspicion >= cut) for cut in set(suspicion))
    assert np.isclose(at_best_cut(actual, suspicion)[1].f, best)
