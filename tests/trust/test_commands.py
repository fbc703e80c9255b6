import json

import numpy as np
import pandas as pd
import pytest

from tests.trust import plain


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

    asked = ["--param", "requester=r1", "--param", "hops=1"]
    assert printed(cli, "query", "trust-trace", *asked, "--param", "worker=wt") == rows
    assert printed(cli, "query", "sot", *asked) == printed(
        cli, "trust", "r1", "--hops", 1, "--method", "cypher"
    )
    assert printed(cli, "query", "implicit-similarity", *asked) == printed(
        cli, "similar", "r1", "--hops", 1, "--method", "cypher"
    )
    assert "@include" not in cli("query", "sot", "--show").stdout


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
            table = trust.trust(requester, worker, 3, method)
            np.testing.assert_allclose(table.iloc[:, 1:], expected, atol=1e-9, err_msg=method)


def test_every_route_ranks_the_workers_by_their_sot(trust, cli, rows):
    listed = []
    for requester, hops in [("r0-0", 3), ("r1-1", 2), ("r2-2", 1), ("r3-3", 0), ("r4-3", 3)]:
        own = [row for row in rows if row[0][-1] == requester[-1]]
        sot = pd.Series({w: plain.sot(own, 0.5, requester, w, hops) for _, w, _ in own}).round(12)
        expected = sot[sot != 0].sort_index().sort_values(ascending=False, kind="stable")
        listed.append(len(expected))
        for method in ("exact", "cypher"):
            ranked = trust.trust(requester, hops=hops, method=method)["sot"]
            assert ranked.index.tolist() == expected.index.tolist()
            np.testing.assert_allclose(ranked, expected, atol=1e-9)
        walked = trust.trust(requester, hops=hops, method="walk", walks=20_000).loc[expected.index]
        assert ((walked["sot"] - expected).abs() <= 4 * walked["stderr"] + 1e-9).all()
    assert min(listed) == 0 < 3 < max(listed)
    assert [row["worker"] for row in printed(cli, "trust", requester, "--hops", 3, "--limit", 2)] == list(
        expected.index[:2]
    )


def test_the_library_lists_every_path_with_its_pheromone(trust, rows):
    for requester, worker, _ in rows[::11]:
        listed = trust.query("pheromone", requester=requester, worker=worker, hops=3, top=10_000)
        expected = [
            values
            for hop in range(4)
            for end, values in plain.paths(rows, 0.5, requester, hop)
            if end == worker
        ]
        assert sorted(listed["direct_trust"]) == sorted(expected)
        by_hop = listed.groupby("hop")["pheromone"].sum().reindex(range(4), fill_value=0)
        np.testing.assert_allclose(by_hop, trust.trust(requester, worker, 3)["pheromone"], atol=1e-9)


def test_implicit_similarity_steps_only_to_the_nearest_in_cypher_too(trust):
    load(trust, plain.random_graph(0, 45, 8, 0.7))
    for hops in (1, 3):
        exact, cypher = (trust.similar("r1", hops, method).sort_index() for method in ("exact", "cypher"))
        assert (exact["similarity"] > 0).sum() > 20
        pd.testing.assert_frame_equal(cypher, exact, atol=1e-9)


def test_similar_equals_brute_force(trust, rows):
    compared = 0
    for requester in sorted({row[0] for row in rows})[::2]:
        own = [row for row in rows if row[0][-1] == requester[-1]]
        for kind in ("trust", "distrust"):
            for method in ("exact", "cypher"):
                table = trust.similar(requester, method=method, kind=kind)
                explicit = table["similarity"][table["similarity"] > 0].to_dict()
                assert explicit == pytest.approx(plain.explicit(own, 0.5, requester, kind))
                assert table["implicit"].to_dict() == pytest.approx(
                    plain.implicit(own, 0.5, requester, 2, kind)
                )
                assert table["similarity"].is_monotonic_decreasing
                compared += len(table)
    assert compared > 40


def test_similar_all_replaces_what_it_stored_before(trust, cli, rows):
    trust.store_similar()
    assert cli("similar", "--all", "--limit", 1).exit_code == 0
    stored = trust.context.graph.run(
        "MATCH (r)-[s:SIMILAR]->(o) RETURN r.id AS id, o.id AS requester, s.similarity AS similarity, "
        "s.implicit AS implicit"
    )
    assert len(stored) == len({row["id"] for row in stored}) > 10
    for row in stored[::4]:
        assert printed(cli, "similar", row.pop("id"), "--limit", 1) == [pytest.approx(row)]


def test_similar_all_follows_new_work_and_mends_edges_edited_by_hand(trust, rows):
    def stored():
        found = trust.context.graph.run(
            "MATCH (r)-[s:SIMILAR]->(o) RETURN r.id AS requester, o.id AS similar, s.similarity AS similarity, "
            "s.implicit AS implicit"
        )
        return sorted(tuple(row.values()) for row in found)

    before = trust.store_similar(3)
    trust.context.graph.run(
        "MATCH (r)-[s:SIMILAR]->(o) WITH r, s, o LIMIT 4 CREATE (r)-[:SIMILAR]->(o) REMOVE s.implicit",
        write=True,
    )
    load(trust, [("late", worker, value) for _, worker, value in rows[:6]])
    after = trust.store_similar(3)
    assert stored() == sorted(after.itertuples(name=None)) != sorted(before.itertuples(name=None))


def test_exported_matrices_and_vectors(trust, cli):
    load(trust, plain.THESIS, trust_threshold=0.9)
    one_each = trust.export_wtm(hops=1, groups=4).loc[("wt", 1)]
    traces = [trust.trust(r, "wt", 1)["trace"][1] for r in ("r1", "r2", "r3", "r4")]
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
        (["trust", "nobody"], "no requester 'nobody'"),
        (["trust", "r1", "--paths"], "needs a worker"),
        (["similar"], "or --all"),
        (["similar", "w1"], "no requester 'w1'"),
        (["export", "wtm", "--groups", 0], "number of groups"),
    ]:
        result = cli(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr


def test_a_screen_stores_each_workers_trust_vector(trust):
    load(trust, plain.random_graph(0, 20, 30, 0.3))
    trust.screen(verified=["r1", "r2"])
    stored = trust.query(
        "MATCH (w:Worker) RETURN w.wtv_verified AS verified, w.wtv_active AS active, w.wtv_ordinary AS ordinary "
        "ORDER BY w.id"
    )
    np.testing.assert_allclose(stored, trust.export_wtv()[stored.columns], rtol=5e-4)
