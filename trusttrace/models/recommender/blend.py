"""The default prediction of a requester's approval of a worker.

    prior     = boosted trees over the pair's features, as if the two had never met
    predicted = (the pair's own approvals + k * prior) / (its decided work + k)

The trees learn from the network itself: a tenth of the pairs is hidden at a time, and predicted from the
rest. The prior count k is the variance within a pair over the variance between pairs that the biases leave
unexplained, as in empirical Bayes.
"""

from typing import NamedTuple

import numpy as np

from trusttrace.analytics.recommend.opinions import UNTYPED, Opinions, TypedWork
from trusttrace.analytics.recommend.pair_features import Features, PairFeatures
from trusttrace.models.recommender.trees import Trees
from trusttrace.progress import advance

FOLDS = 10
MOST_EXAMPLES = 80_000
FEWEST_PAIRS = 2_000
"""Trees need this many. Below it, the features' baseline is the prior."""
OTHER_TYPES = 0.25
"""What the pair's own work counts for when it was of another type."""


class _Examples(NamedTuple):
    features: np.ndarray
    outcome: np.ndarray
    weight: np.ndarray


class Blend(NamedTuple):
    features: PairFeatures
    trees: Trees | None
    prior_count: float

    @classmethod
    def of(cls, opinions: Opinions, trees: Trees | None) -> "Blend":
        """The trees know nobody by name, so they may have learnt from an earlier state of the network."""
        return cls(PairFeatures.fitted(opinions), trees, _prior_count(opinions))

    @property
    def opinions(self) -> Opinions:
        return self.features.opinions

    def predict(
        self, requester: np.ndarray, worker: np.ndarray, task_type: np.ndarray
    ) -> tuple[np.ndarray, Features]:
        """The predictions, and the features behind them. Pairs of one requester should come together."""
        features = self.features.of(requester, worker, task_type)
        prior = self.trees.predict(features.matrix) if self.trees else features.baseline
        in_all = self.opinions.record(requester, worker)
        in_type = self.opinions.record(requester, worker, task_type)
        elsewhere = in_all.decided - in_type.decided
        share = np.where(task_type == UNTYPED, 1, OTHER_TYPES)
        # However much work of other types there is, it can't settle how this type will go.
        share = share / (1 + (task_type != UNTYPED) * share * elsewhere / self.prior_count)
        approved = in_type.approved + share * (in_all.approved - in_type.approved)
        decided = in_type.decided + share * elsewhere
        prior_approvals = self.prior_count * prior.astype(float).clip(0, 1)
        return (approved + prior_approvals) / (decided + self.prior_count), features


def learnt_trees(opinions: Opinions) -> Trees | None:
    return Trees.fitted(*_examples(opinions)) if opinions.reliable.sum() >= FEWEST_PAIRS else None


def _prior_count(opinions: Opinions) -> float:
    if np.isnan(opinions.noise):
        return 1.0
    decided, residual = opinions.network.decided[opinions.reliable], opinions.residual[opinions.reliable]
    between = np.mean(residual**2 - opinions.noise / np.maximum(decided, 1))
    return float(np.clip(opinions.noise / max(between, 1e-6), 0.5, 20))


def _examples(opinions: Opinions) -> _Examples:
    """Training examples: each hidden pair, whole and type by type, with features from the other pairs."""
    network, typed = opinions.network, opinions.typed_work
    pairs = np.random.default_rng(0).permutation(np.flatnonzero(opinions.reliable))
    wanted = min(len(pairs), MOST_EXAMPLES * len(pairs) // (len(pairs) + opinions.reliable[typed.pair].sum()))
    folds = np.array_split(pairs[:wanted], max(round(FOLDS * wanted / len(pairs)), 1))
    examples = []
    for done, fold in enumerate(folds):
        advance(done, len(folds))
        whole = TypedWork(fold, np.full(len(fold), UNTYPED), network.approved[fold], network.decided[fold])
        in_fold = np.isin(typed.pair, fold)
        work = TypedWork(*(np.append(a, b[in_fold]) for a, b in zip(whole, typed, strict=True)))
        order = np.argsort(work.pair, kind="stable")
        pair, task_type, approved, decided = (column[order] for column in work)
        rest = PairFeatures.fitted(opinions.without(fold))
        features = rest.of(network.requester[pair], network.worker[pair], task_type)
        examples.append(_Examples(features.matrix, approved / decided, decided / (decided + 2)))
    return _Examples(*map(np.concatenate, zip(*examples, strict=True)))
