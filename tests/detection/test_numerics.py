"""Credibility, records and groups against plain, dense versions."""

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import norm, poisson
from sklearn import metrics
from sklearn.metrics import f1_score

from tests.detection.worlds import market, named, network, rows, teams
from trusttrace.analytics.detection.groups import Dealings, Groups
from trusttrace.analytics.detection.louvain import communities
from trusttrace.analytics.detection.outsiders import log_bayes_factor
from trusttrace.analytics.detection.platform import Platform
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.credibility import credibility
from trusttrace.analytics.trust.records import Arranged, Records, Voters
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.analytics.trust.trust_score import auc, log_loss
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
    trust = np.maximum(trust, 0.36 * ((met.sum(axis=1) >= 10) & (met > trusts).any(axis=1)))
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
def test_credibility_equals_its_plain_definition(seed):
    graph, anchors = network(market(seed, requesters=12, workers=25, count=70)), np.array([0, 1])
    edges = LocalEdges(graph)
    tallies, nobody = tally_both(edges), np.zeros(len(graph.workers), bool)
    earned = credibility(
        edges, tallies, anchors, anchors, np.ones(len(graph.requesters), bool), nobody
    ).credibility
    np.testing.assert_allclose(np.sqrt(earned), np.sqrt(plain_credibility(graph, anchors)), atol=0.05 + 1e-9)


def dealings_of(graph):
    edges = LocalEdges(graph)
    tallies = tally_both(edges)
    nobody = np.zeros(len(graph.requesters), bool)
    return Dealings(Platform.of(edges, tallies, nobody), Decisions.of(vars(graph)))


@settings(max_examples=20)
@given(SEEDS)
def test_a_record_equals_its_plain_definition(seed):
    rng, graph = np.random.default_rng(seed), network(market(seed, requesters=15, workers=25, count=120))
    innocent, inside, passing = rng.random((3, len(graph.requesters))) < [[0.8], [0.3], [0.4]]
    weight, closed, edges = rng.random(len(innocent)), rng.random(len(graph.workers)) < 0.3, LocalEdges(graph)
    chance = rng.random(len(graph.worker)) * (rng.random(len(graph.worker)) < 0.3)
    arranged = Arranged(*(each[chance > 0] for each in (graph.requester, graph.worker, chance)))
    record = Records(
        edges, tally_both(edges), Voters(innocent, inside, passing, weight), closed, 0.1, arranged
    ).of()
    for worker in range(len(graph.workers)):
        pairs = graph.worker == worker
        cast = dict(zip(graph.requester[pairs], (graph.favourable / graph.decided)[pairs], strict=True))
        cast = {
            r: v
            for r, v in cast.items()
            if innocent[r] and not (closed[worker] and (passing[r] or (inside[r] and v > 0.5)))
        }
        free = dict(zip(graph.requester[pairs], 1 - chance[pairs], strict=True))
        allowed = 2 * 0.1 / 0.9 * (sum(free[r] for r in cast if not passing[r]) + 1)
        alike = {
            r: sum(free[s] for s in cast if passing[s] and (cast[s] > 0.5) == (cast[r] > 0.5)) for r in cast
        }
        votes = {r: free[r] * (min(allowed / alike[r], 1) if passing[r] else 1) for r in cast}
        expected = sum(votes.values()), sum(votes[r] * cast[r] * weight[r] for r in cast)
        np.testing.assert_allclose(
            (record.votes[worker], record.credible_approvals[worker]), expected, atol=1e-6
        )


@settings(max_examples=20)
@given(SEEDS)
def test_insiders_are_as_defined(seed):
    graph = network(market(seed, requesters=30, workers=60, count=300), rows(named("r", 3), named("x", 9)))
    group = np.where(
        graph.workers.str.startswith("x"), 0, np.random.default_rng(seed).integers(-1, 6, len(graph.workers))
    )
    groups = Groups(dealings_of(graph), group.astype(np.int32))
    member, expected = group[:, None] == np.arange(groups.count), set()
    met, decided, approved = (dense(graph, x) for x in (1, graph.decided, graph.favourable))
    own = decided @ member >= decided.sum(axis=1, keepdims=True) / 2
    for requester, number in zip(*np.nonzero(pairs := met @ member), strict=True):
        by_chance = (met[requester].sum() - 1) * pairs[~own[:, number], number].sum() / met.sum()
        more = pairs[requester, number] - 1
        devoted = more > 0 and more >= 3 * by_chance and poisson.sf(more - 1, by_chance) < 0.01
        friendly = approved[requester] @ member[:, number] >= 0.6 * (decided[requester] @ member[:, number])
        if (own[requester, number] or devoted) and friendly:
            expected.add((requester, number))
    assert (
        set(zip(groups.tie_requester[groups.insider], groups.tie_group[groups.insider], strict=True))
        == expected
    )


@settings(max_examples=20)
@given(st.integers(1, 40), st.floats(0, 1), st.floats(0.06, 0.6), st.integers(1, 30))
def test_the_bayes_factor_equals_its_integral(votes, rejected, usual, workers):
    def likelihood(shift):
        chance = expit(logit(usual) + shift)
        return (chance**rejected * (1 - chance) ** (1 - rejected)) ** votes

    shifts = np.arange(-3, 6.6, 0.25)
    honest = np.average(likelihood(shifts), weights=norm.pdf(shifts, 0, np.sqrt(0.16 + 1.44 / workers)))
    found = log_bayes_factor(*(np.array([float(x)]) for x in (votes, rejected, usual, workers)))
    assert np.isclose(found[0], np.log(likelihood(shifts[shifts >= 1.5]).mean() / honest))


@settings(max_examples=10)
@given(SEEDS)
def test_communities_are_about_as_modular_as_those_of_networkx(seed):
    graph = network(teams(seed, count=6, inside=0.7))
    approvals, requesters = dense(graph, graph.favourable), len(graph.requesters)
    gains = approvals - np.outer(approvals.sum(axis=1), approvals.sum(axis=0)) / approvals.sum()

    def modularity(of_workers):
        return (gains @ (of_workers[:, None] == np.unique(of_workers))).max(axis=1).sum()

    theirs = np.zeros(sum(approvals.shape), int)
    peer = nx.bipartite.from_biadjacency_matrix(sparse.csr_array(approvals))
    for number, nodes in enumerate(nx.community.louvain_communities(peer, seed=0)):
        theirs[list(nodes)] = number
    *_, ours = communities(sparse.csr_array(approvals))
    assert modularity(ours) >= 0.9 * modularity(theirs[requesters:])


@settings(max_examples=20)
@given(SEEDS)
def test_auc_and_log_loss_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    chance, (yes, no) = rng.choice([0.1, 0.4, 0.8], 12), rng.random((2, 12))
    rows = {"y_true": np.repeat([1, 0], 12), "sample_weight": np.append(yes, no)}
    assert np.isclose(auc(chance, yes, no), metrics.roc_auc_score(y_score=np.tile(chance, 2), **rows))
    assert np.isclose(
        log_loss(chance, yes, no), metrics.log_loss(rows.pop("y_true"), np.tile(chance, 2), **rows)
    )


@settings(max_examples=20)
@given(SEEDS)
def test_the_best_cut_is_the_best_of_all_cuts(seed):
    rng = np.random.default_rng(seed)
    actual, suspicion = np.append(rng.random(20) < 0.3, True), rng.integers(6, size=21)
    best = max(f1_score(actual, suspicion >= cut) for cut in set(suspicion))
    assert np.isclose(at_best_cut(actual, suspicion)[1].f, best)
