"""Fitting the combiner, on worlds that CLnet-6 has not trained on. `detection/combiner.py` has its formula."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.combiner import Combiner
from trusttrace.analytics.detection.detect import accomplices, weigh
from trusttrace.analytics.detection.finders.every import FINDERS
from trusttrace.analytics.detection.findings import Findings, Scene
from trusttrace.analytics.detection.identities import SPAM, Beliefs
from trusttrace.models.detector.model import Model, Weights
from trusttrace.models.detector.suspicion import by_model
from trusttrace.models.training.curriculum import Example
from trusttrace.options import Role

HIDDEN = 24
RATE, BATCH = 0.02, 2000
SAMPLE = 400
"""About this many accounts of each identity are sampled from a world, and weighted to stand for the rest."""


class _Rows(NamedTuple):
    """One finder's findings, in all the worlds."""

    inputs: np.ndarray
    account: np.ndarray  # numbered across the worlds
    arranged: np.ndarray  # the share of the pairs that it concerns


class Lessons(NamedTuple):
    """The training data for one role."""

    rows: dict[type[Findings], _Rows]
    is_spam: np.ndarray
    weight: np.ndarray


class _Perceptron(nn.Module):
    def __init__(self, finder: type[Findings], inputs: np.ndarray) -> None:
        super().__init__()
        signs = [1] * len(finder.raising) + [-1] * len(finder.lowering) + [0] * len(finder.context)
        self.signs, size = torch.tensor(signs, dtype=torch.float32)[:, None], len(signs)
        low, high = np.quantile(inputs, [0.0005, 0.9995], axis=0)
        self.scaling = {
            "low": low,
            "high": high,
            "mean": inputs.mean(axis=0),
            "scale": inputs.std(axis=0).clip(0.05),
        }
        shapes = {
            "first": (size, HIDDEN),
            "second": (HIDDEN, HIDDEN),
            "last": (HIDDEN, 2),
            "direct": (size, 2),
        }
        self.free = nn.ParameterDict({name: torch.randn(shape) / shape[0] for name, shape in shapes.items()})
        self.free.update(
            {f"{name}_bias": torch.randn(shapes[name][1]) for name in ("first", "second", "last")}
        )

    def layers(self) -> dict[str, Tensor]:
        """With the signs that make it monotone."""
        layers = dict(self.free.items())
        for name in ("first", "direct"):
            layers[name] = torch.where(self.signs == 0, layers[name], layers[name].abs() * self.signs)
        return layers | {name: layers[name].abs() for name in ("second", "last")}

    def scaled(self, inputs: np.ndarray) -> Tensor:
        low, high, mean, scale = self.scaling.values()
        return torch.tensor((inputs.clip(low, high) - mean) / scale, dtype=torch.float32)

    def forward(self, inputs: Tensor) -> Tensor:
        layers = self.layers()
        hidden = torch.tanh(inputs @ layers["first"] + layers["first_bias"])
        hidden = torch.tanh(hidden @ layers["second"] + layers["second_bias"])
        return hidden @ layers["last"] + inputs @ layers["direct"] + layers["last_bias"]

    def weights(self) -> Weights:
        values = {name: layer.detach().numpy() for name, layer in self.layers().items()} | self.scaling
        return {name: np.ascontiguousarray(value, np.float32) for name, value in values.items()}


def with_combiner(model: Model, source: Iterable[Example], steps: int) -> Model:
    """Workers' finders come first, as accomplices are found by the workers' chances."""
    examples, found, rng = list(source), [], np.random.default_rng(0)
    for example in examples:
        features, labels = example.features, example.labels
        beliefs = by_model(model, features, labels).beliefs
        scene = Scene(
            features.edges,
            features.survey.with_suspects(features.edges, beliefs),
            _with_odds_moved(beliefs, rng),
        )
        found.append([finder(scene) for finder in FINDERS if finder.measures()])
    combiner = fitted(lessons("worker", examples, found), steps)
    for example, own in zip(examples, found, strict=True):
        weighed = [weigh(combiner, each) for each in own if each.role == "worker"]
        own.append(accomplices(own[0].scene, weighed, example.labels["worker"], 0.5))
    return replace(model, combiner={**combiner, **fitted(lessons("requester", examples, found), steps)})


def _with_odds_moved(beliefs: Beliefs, rng: np.random.Generator) -> Beliefs:
    """CLnet-6 underrates attacks that it has never seen, and overrates honest shapes that it has never seen.

    These worlds hold neither, so in some its odds are moved.
    """
    shift = np.exp(rng.uniform(0, 8) * rng.choice([-1, 0, 1], p=[0.4, 0.5, 0.1]) * np.array([0, 1, 1]))
    odds = {role: (belief + 1e-6) * shift for role, belief in beliefs.items()}
    return {role: each / each.sum(axis=1, keepdims=True) for role, each in odds.items()}


def lessons(role: Role, examples: Sequence[Example], found: Sequence[Sequence[Findings]]) -> Lessons:
    rng, count = np.random.default_rng(0), 0
    rows: dict[type[Findings], list[_Rows]] = {}
    accounts = []
    for example, every in zip(examples, found, strict=True):
        identity, own = example.identity[role], [each for each in every if each.role == role]
        is_found = np.isin(np.arange(len(identity)), np.concatenate([each.rows["account"] for each in own]))
        is_found &= example.weight[role] > 0
        chance = np.minimum(SAMPLE / np.bincount(identity, is_found).clip(1), 1)[identity]
        kept = is_found & (rng.random(len(chance)) < chance)
        number = count + kept.cumsum() - 1
        for findings in own:
            table = findings.rows[kept[findings.rows["account"]]]
            row, pairs = findings.concerned(table)
            truth = ratio(
                np.bincount(row, np.isin(pairs.code, example.arranged), len(table)),
                np.bincount(row, None, len(table)),
            )
            inputs = table[findings.measures()].to_numpy(np.float32)
            rows.setdefault(type(findings), []).append(_Rows(inputs, number[table["account"]], truth))
        accounts.append((identity[kept] == SPAM, (example.weight[role] / chance)[kept]))
        count += kept.sum()
    joined = {finder: _Rows(*map(np.concatenate, zip(*parts, strict=True))) for finder, parts in rows.items()}
    return Lessons(joined, *map(np.concatenate, zip(*accounts, strict=True)))


def fitted(taught: Lessons, steps: int) -> Combiner:
    torch.manual_seed(0)
    networks = {
        finder: _Perceptron(
            finder,
            rows.inputs if len(rows.inputs) else np.zeros((1, len(finder.measures()))),
        )
        for finder, rows in taught.rows.items()
    }
    count = len(taught.weight) // BATCH + 1
    batches = [_Batch(taught, networks, number, count) for number in range(count)]
    optimiser = torch.optim.AdamW(nn.ModuleList(networks.values()).parameters(), RATE, weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps, pct_start=0.1)
    for batch in islice(cycle(batches), steps):
        optimiser.zero_grad()
        batch.loss().backward()
        optimiser.step()
        schedule.step()
    return {finder.__name__: network.weights() for finder, network in networks.items()}


class _Batch:
    """Every `count`-th account, from the one with this `number`."""

    def __init__(
        self, taught: Lessons, networks: Mapping[type[Findings], _Perceptron], number: int, count: int
    ) -> None:
        self._is_spam = torch.tensor(taught.is_spam[number::count])
        self._weight = torch.tensor(taught.weight[number::count] / taught.weight.mean(), dtype=torch.float32)
        self._parts = []
        for finder, network in networks.items():
            inputs, account, arranged = (
                each[taught.rows[finder].account % count == number] for each in taught.rows[finder]
            )
            self._parts.append(
                (
                    network,
                    network.scaled(inputs),
                    torch.tensor(account // count),
                    torch.tensor(arranged).float(),
                )
            )

    def loss(self) -> Tensor:
        """The negative log-likelihood of each account's identity under the noisy-OR, and of its arranged pairs."""
        loss, surprise = torch.zeros_like(self._weight), torch.full_like(self._weight, 1e-7)
        for network, inputs, account, arranged in self._parts:
            by_pairs, by_account = network(inputs).unbind(1)
            misses = nn.functional.binary_cross_entropy_with_logits(by_pairs, arranged, reduction="none")
            none = torch.zeros_like(loss)
            loss = loss + none.scatter_reduce(0, account, misses, "mean", include_self=False)
            surprise = surprise + none.scatter_reduce(0, account, nn.functional.softplus(by_account), "amax")
        # `surprise` is -log(1 - the chance of spam).
        return self._weight @ (
            loss + torch.where(self._is_spam, -torch.log(-torch.expm1(-surprise)), surprise)
        )
