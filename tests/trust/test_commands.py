import json

import numpy as np
import pandas as pd
import pytest

from tests.trust import plain
from trusttrace.jobs.trust.matrices import wtm
from trusttrace.jobs.trust.pair import trust as pair_trust
from trusttrace.jobs.trust.similar import similar, store_similar


def load(trust, rows, **options):
    trust.load(pd.DataFrame(rows, columns=["requester", "worker", "rating"]), scale="0:1", **options)


def printed(cli, *arguments):
    result = cli(*arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_the_thesis_example_by_all_three_routes(trust, cli):
    load(trust, plain.THESIS, trust_threshold=0.9)
    for method in ("exact", "cypher"):
        rows = printed(cli, "trust", "r1", "wt", "--hops", 1, "--method", method)
        assert list(rows[1]) == ["hop", "trace", "positive", "penalty", "total", "pheromone", "sot"]
        assert list(rows[1].values()) == pytest.approx([1, 3.5 / 12, 6, 2.5, 12, 1, 1 / 7])
    walked = printed(cli, "trust", "r1", "wt", "--hops", 1, "--method", "walk")[1]
    assert abs(walked["trace"] - 0.2917) < 4 * walked["stderr"] < 0.02
    paths = printed(cli, "trust", "r1", "wt", "--hops", 1, "--paths")
    assert sorted((*path["path"], path["pheromone"]) for path in paths) == [
        ("r1", "w1", "r2", "wt", 1),
        ("r1", "w2", "r3", "wt", -1),
        ("r1", "w3", "r4", "wt", 1),
    ]


@pytest.fixture
def rows(trust):
    """Several random graphs side by side, so that one load serves them all."""
    rows = [
        (f"{requester}-{seed}", f"{worker}-{seed}", value)
        for seed in range(4)
        for requester, worker, value in plain.random_graph(seed, 5, 5, 0.4 + 0.1 * seed)
    ]
    load(trust, rows)
    return rows


def test_cypher_and_the_kernel_equal_enumeration(trust, rows):
    for requester, worker, _ in rows[::7]:
        worker = next(w for _, w, _ in reversed(rows) if w[-1] == worker[-1] and w <= worker)
        sums = [plain.path_sums(rows, 0.5, requester, hop) for hop in range(4)]
        expected = [
            [
                positive[worker],
                penalty[worker],
                total,
                laid[worker],
                plain.sot(rows, 0.5, requester, worker, hop),
            ]
            for hop, (positive, penalty, laid, total, _) in enumerate(sums)
        ]
        for method in ("exact", "cypher"):
            table = pair_trust(trust.context, requester, worker, 3, method)
            np.testing.assert_allclose(table.iloc[:, 1:], expected, atol=1e-9, err_msg=method)


def test_similar_equals_brute_force(trust, rows):
    compared = 0
    for requester in sorted({row[0] for row in rows})[::2]:
        own = [row for row in rows if row[0][-1] == requester[-1]]
        for kind in ("trust", "distrust"):
            for method in ("exact", "cypher"):
                table = similar(trust.context, requester, method=method, kind=kind)
                explicit = table["similarity"][table["similarity"] > 0].to_dict()
                assert explicit == pytest.approx(plain.explicit(own, 0.5, requester, kind))
                assert table["implicit"].to_dict() == pytest.approx(
                    plain.implicit(own, 0.5, requester, 2, kind)
                )
                assert table["similarity"].is_monotonic_decreasing
                compared += len(table)
    assert compared > 40


def test_similar_all_replaces_what_it_stored_before(trust, cli, rows):
    store_similar(trust.context)
    assert cli("similar", "--all", "--limit", 1).exit_code == 0
    stored = trust.context.graph.run(
        "MATCH (r)-[s:SIMILAR]->(o) RETURN r.id AS id, o.id AS requester, s.similarity AS similarity, "
        "s.implicit AS implicit"
    )
    assert len(stored) == len({row["id"] for row in stored}) > 10
    for row in stored[::4]:
        assert printed(cli, "similar", row.pop("id"), "--limit", 1) == [pytest.approx(row)]


def test_exported_matrices_and_vectors(trust, cli):
    load(trust, plain.THESIS, trust_threshold=0.9)
    one_each = wtm(trust.context, hops=1, groups=4).loc[("wt", 1)]
    traces = [pair_trust(trust.context, r, "wt", 1)["trace"][1] for r in ("r1", "r2", "r3", "r4")]
    assert sorted(one_each) == pytest.approx(sorted(traces))
    assert len(printed(cli, "export", "wtm")) == 6 * 3
    assert cli("label", "r1", "verified", "--role", "requester").exit_code == 0
    vectors = {row["worker"]: row for row in printed(cli, "export", "wtv", "--hops", 1)}
    assert vectors["wt"]["verified"] == pytest.approx(1 / 7)


def test_mistakes_are_named(trust, cli):
    load(trust, plain.THESIS)
    for arguments, message in [
        (["trust", "nobody", "wt"], "no requester 'nobody'"),
        (["trust", "r1", "r2", "--method", "cypher"], "no worker 'r2'"),
        (["trust", "r1", "wt", "--hops", 4], "from 0 to 3"),
        (["trust", "r1", "wt", "--walks", 0], "number of walks"),
        (["similar"], "or --all"),
        (["similar", "w1"], "no requester 'w1'"),
        (["export", "wtm", "--groups", 0], "number of groups"),
    ]:
        result = cli(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr
