"""The model's layers, its file, and training on toy worlds."""

import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import load_file, save_file

from tests.detection.worlds import market, named, network, ring
from trusttrace.analytics.detection.identities import UNKNOWN
from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.trust.tallies import tally_both
from trusttrace.errors import InputError
from trusttrace.jobs.screening.assess import Evidence, assess, numbered
from trusttrace.models.detector.clnet import CLnet6
from trusttrace.models.detector.features import VERSION, model_inputs, profile_topics
from trusttrace.models.detector.model import SHIPPED, load, logits
from trusttrace.models.training import tuning
from trusttrace.models.training.curriculum import lessons
from trusttrace.models.training.fitting import train


@pytest.fixture(scope="module")
def graph():
    return network(market(), *(ring(name, seed) for seed, name in enumerate("abc")))


@pytest.fixture(scope="module")
def inputs(graph):
    edges = LocalEdges(graph)
    return model_inputs(edges, tally_both(edges), np.zeros(0, int))


def test_screening_runs_the_same_layers_as_training(inputs):
    weights, profile = load().stages[0], inputs.profile["worker"]
    assert profile.shape[1] == len(profile_topics())
    layers = CLnet6.from_weights(weights)
    expected = layers(torch.from_numpy(inputs.wtm), torch.from_numpy(profile)).detach().numpy()
    np.testing.assert_allclose(logits(weights, profile, inputs.wtm), expected, atol=1e-3)


def test_a_model_trained_from_nothing_finds_plain_rings(graph):
    model = train(lessons([], ["pattern-a"], 16, seed=0), steps=60)
    chance = assess(Evidence(graph), model).workers["spam_probability"]
    planted = chance.index.str.contains("-")
    assert chance[planted].median() > 0.5
    assert chance[~planted].quantile(0.99) < 0.5


def test_a_pickle_is_refused_and_not_run(tmp_path):
    class Touches:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (path := tmp_path / "trained.safetensors").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(InputError, match="not a safetensors model"):
        load(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("value", [np.zeros(2, np.float32), np.full(3, np.nan, np.float32)])
def test_a_file_with_other_layers_is_refused(tmp_path, value):
    save_file(load_file(SHIPPED) | {"1/perceptron.4.bias": value}, tmp_path / "m", {"inputs": VERSION})
    with pytest.raises(InputError, match="does not hold the layers"):
        load(tmp_path / "m")


def test_a_stale_model_with_no_labels_gives_way_to_the_shipped_one(graph, tmp_path):
    save_file(load_file(SHIPPED), tmp_path / "trained.safetensors", {"inputs": "0"})
    assert assess(Evidence(graph), tmp_path).model == load().name
    assert [path.name for path in tmp_path.iterdir()] == ["trained.stale"]


def test_ring_mates_stay_on_one_side_of_the_split(graph, inputs):
    spam = [worker for name in "abc" for worker in named(f"{name}-w", 20)]
    told = pd.concat([pd.Series("spam", spam), pd.Series("honest", named("w", 60))])
    labels = numbered(Evidence(graph, labels={"worker": told}))[0]["worker"]
    group = tuning.ring_mates(inputs, labels, np.zeros(len(graph.requesters), bool))
    test = tuning.held_out(labels, group, np.arange(len(labels)), taught=np.zeros(0))
    assert sorted(pd.Series(test, graph.workers)[spam].groupby(lambda id: id[0]).mean()) == [0, 0, 1]
    assert not test[labels == UNKNOWN].any()
