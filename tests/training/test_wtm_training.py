"""export wtm, train --wtm and screen --method wtm, on a toy graph with four rings."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit
from sklearn.metrics import f1_score

import trusttrace
from tests.training.toy import edges_of, toy_work
from trusttrace.analytics.trust.wtm import Layout, trust_matrices
from trusttrace.jobs.training.wtm_file import read_matrices, require_same_graph
from trusttrace.models.training.holdout import held_out_groups, ring_mates
from trusttrace.models.wtm.classifier import FILE, load_classifier
from trusttrace.models.wtm.prior import odds_factors
from trusttrace.models.wtm.training import trained_weights

EPOCHS = 15


def labels_of(workers):
    return pd.DataFrame({"worker": workers, "identity": np.where(workers.str[0] == "x", "spam", "honest")})


@pytest.fixture(scope="module")
def edges():
    return edges_of(toy_work())


@pytest.fixture(scope="module")
def table(edges):
    return trust_matrices(edges, Layout()).table().reset_index()


@pytest.fixture
def loaded(trust, edges, tmp_path):
    trust.load(toy_work(), scale="0:1")
    labels_of(edges.workers[::2]).to_csv(tmp_path / "labels.csv", index=False)


def spam_f(trust, cli):
    """On the unlabelled half, by the tags in the graph. A run that moves many verdicts waits to be accepted."""
    if cli("screen", "--method", "wtm").exit_code == 3:
        trust.accept()
    found = trust.query("MATCH (w:Worker) RETURN w.id AS id, w:Spam AS spam ORDER BY id")[1::2]
    return f1_score(found["id"].str[0] == "x", found["spam"])


def test_three_commands_find_the_rings_and_shuffled_matrices_do_not(trust, cli, loaded, tmp_path):
    assert cli("export", "wtm", "--out", "wtm.parquet").exit_code == 0
    trained = cli(
        "train", "--wtm", "wtm.parquet", "--labels", "labels.csv", "--epochs", EPOCHS, "--out", "c.csv"
    )
    assert trained.exit_code == 0, trained.stderr
    curve = pd.read_csv(tmp_path / "c.csv", index_col="epoch")
    assert curve.index[-1] == EPOCHS
    assert curve["held_out_loss"].iloc[-1] < curve["held_out_loss"].iloc[0] / 2
    assert (trust.context.workspace.root / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert spam_f(trust, cli) > 0.95
    assert trust.runs()["model"].iloc[0].startswith("wtm-")
    measured = trust.evaluate(labels_of(trust.verdicts().index), method="wtm").loc["trusttrace"].iloc[0]
    assert measured["actual"] == 24 and measured["f"] > 0.95

    wtm = pd.read_parquet(tmp_path / "wtm.parquet")
    workers = wtm["worker"].unique()
    wtm["worker"] = wtm["worker"].map(
        dict(zip(workers, np.random.default_rng(0).permutation(workers), strict=True))
    )
    wtm.to_csv(tmp_path / "shuffled.csv", index=False)
    trained = cli("train", "--wtm", "shuffled.csv", "--labels", "labels.csv", "--epochs", EPOCHS)
    assert "shuffled" in trained.stderr
    assert "Don't rely on this model" in trained.stderr
    assert spam_f(trust, cli) < 0.4


def test_the_published_recipe_trains_on_random_groups_of_these_requesters_only(
    trust, loaded, edges, tmp_path
):
    curve = trust.train(trust.export_wtm(hops=1, groups=5), tmp_path / "labels.csv", 3, published=True)
    assert curve["loss"].iloc[-1] < curve["loss"].iloc[0]
    classifier = load_classifier(trust.context.workspace.models)
    assert (classifier.layout, classifier.published) == (Layout(1, 5), True)
    np.testing.assert_allclose(classifier.beliefs(edges).sum(axis=1), 1, rtol=1e-5)
    with pytest.raises(trusttrace.InputError, match="requesters have changed"):
        classifier.beliefs(edges_of(toy_work().replace("r1", "newcomer")))


def test_mistakes_are_named_and_no_model_is_left(trust, cli, loaded, table, edges, tmp_path):
    table.to_parquet(tmp_path / "wtm.parquet")
    labels = labels_of(edges.workers)
    labels.assign(identity="spam").to_csv(tmp_path / "one.csv", index=False)
    labels.rename(columns={"worker": "requester"}).to_csv(tmp_path / "raters.csv", index=False)
    for arguments, message in [
        (["--wtm", "wtm.parquet", "--labels", "one.csv"], "all of one class"),
        (["--wtm", "wtm.parquet"], "too few labels"),
        (["--wtm", "wtm.parquet", "--labels", "raters.csv"], "named worker"),
        (["--wtm", "labels.csv", "--labels", "labels.csv"], "no hop column"),
        (["--wtm", "wtm.parquet", "--epochs", 0], "number of epochs"),
        (["--wtm", "wtm.parquet", "--plot", "curve.txt"], "must end in .png"),
        (["--labels", "labels.csv"], "go with --wtm"),
    ]:
        result = cli("train", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr
    assert not (trust.context.workspace.models / FILE).exists()
    result = cli("screen", "--method", "wtm")
    assert (result.exit_code, trust.runs().empty) == (2, True)
    assert "train --wtm" in result.stderr


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda table: table.drop(columns="penalty_reach_3"), "lacks 'penalty_reach_3'"),
        (lambda table: table.assign(age=1), "no part of a WTM: 'age'"),
        (lambda table: table.drop(index=4), "one row for each worker and each hop"),
        (lambda table: pd.concat([table, table[:3]]), "one row for each worker and each hop"),
        (lambda table: table.assign(hop=table["hop"] + 2), "not from 0 to 3"),
        (lambda table: table.assign(positive_reach_1=np.nan), "missing or out of range"),
        (lambda table: table.assign(positive_reach_1=-1), "missing or out of range"),
        (lambda table: table.replace("w7", "stranger"), "another graph.*'stranger'"),
    ],
)
def test_a_file_of_another_shape_or_graph_is_refused(edges, table, damage, message):
    with pytest.raises(trusttrace.InputError, match=message):
        require_same_graph("The table", read_matrices(damage(table)), edges)


def test_a_graph_that_has_grown_is_told_from_another_with_the_same_ids(table, caplog):
    matrices = read_matrices(table)
    require_same_graph("The table", matrices, edges_of(pd.concat([toy_work(), toy_work(1)[:90]])))
    assert "changed a little" in caplog.text
    with pytest.raises(trusttrace.InputError, match="another graph"):
        require_same_graph("The table", matrices, edges_of(toy_work(2)))


def test_a_file_as_people_save_it_gives_the_same_matrices(table, tmp_path):
    table.to_csv(tmp_path / "numbered.csv")
    table.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(tmp_path / "mixed.csv", index=False)
    table.to_csv(tmp_path / "european.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    for name in ("numbered", "mixed", "european"):
        np.testing.assert_array_equal(
            read_matrices(tmp_path / f"{name}.csv").cells, read_matrices(table).cells
        )


def test_ring_mates_are_held_out_together(edges):
    identity = np.where(edges.workers.str[0] == "x", 2, 0)
    held_out = pd.Series(held_out_groups(identity, ring_mates(edges, identity), 0.25, seed=3), edges.workers)
    share = held_out.groupby(edges.workers.str.extract(r"(w|x\d)", expand=False)).mean()
    assert sorted(share.round(2)) == [0, 0, 0, 0.25, 1]


def test_every_layer_learns_and_the_seed_decides():
    rng = np.random.default_rng(0)
    wtm, identity = rng.random((40, 8, 2), np.float32), rng.integers(3, size=40)
    state = torch.random.get_rng_state()
    first, again, longer, other = (
        trained_weights(wtm, identity, epochs, seed, False)
        for epochs, seed in ((1, 0), (1, 0), (2, 0), (1, 1))
    )
    assert torch.equal(state, torch.random.get_rng_state())
    for name, _ in trusttrace.CLnet6(wtm.shape[1:]).named_parameters():
        assert np.array_equal(first[name], again[name])
        assert not np.allclose(first[name], longer[name], atol=1e-3)
        assert not np.allclose(first[name], other[name], atol=1e-3)


def test_beliefs_are_corrected_to_the_graphs_own_share_of_spam():
    """Spam is 5% of the workers and half of the labels, and one normal measurement tells it from the honest."""
    rng = np.random.default_rng(0)
    chance = expit(2 * rng.normal(np.where(rng.random(20_000) < 0.05, 1, -1)))
    beliefs = np.column_stack([1 - chance, 0 * chance, chance])
    assert odds_factors(beliefs, np.array([10, 0, 10]))[2] == pytest.approx(0.05 / 0.95, rel=0.1)
    assert odds_factors(beliefs[:, ::-1], np.array([10, 0, 10]))[2] == 1


def test_a_damaged_model_file_is_refused(tmp_path):
    (tmp_path / FILE).write_bytes(b"not a model")
    with pytest.raises(trusttrace.InputError, match="not a model from `train --wtm`"):
        load_classifier(tmp_path)
