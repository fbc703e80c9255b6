"""The default prediction of a requester's approval of a worker.

    stranger  = trees(biases, like-minded witnesses, both profiles, the task type)
    predicted = (the pair's own approvals + k * stranger) / (its decided work + k)

The trees learn from the network itself: a tenth of the pairs is hidden at a time, and predicted from the
rest. k is the variance within a pair over the variance between pairs that the biases leave unexplained.
"""

from collections.abc import Callable

import numpy as np

from trusttrace.analytics.recommend.opinions import UNTYPED, Opinions
from trusttrace.analytics.recommend.pair_features import FORMULA, PairFeatures
from trusttrace.progress import advance

FOLDS = 10
MOST_EXAMPLES = 80_000
FEWEST_PAIRS = 2_000
"""Trees need this many. Below it, the biases and the like-minded witnesses are simply added up."""
OTHER_TYPES = 0.25
"""What the pair's own work counts for when it was of another type."""
MISSING = -9.0


class Blend:
    def __init__(self, opinions: Opinions) -> None:
        self._opinions = opinions
        learnable = opinions.heard.sum() >= FEWEST_PAIRS
        self._stranger = _trees(*_examples(opinions)) if learnable else lambda rows: rows[:, FORMULA]
        self._phantoms = _phantoms(opinions)
        self.features = PairFeatures(opinions)

    def predict(
        self, requester: np.ndarray, worker: np.ndarray, task_type: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The predictions, and the features behind them. Pairs of one requester should come together."""
        rows = self.features.rows(requester, worker, task_type)
        stranger = self._stranger(rows).astype(float).clip(0, 1) if len(rows) else np.zeros(0)
        approved, decided = self._opinions.record(requester, worker)
        in_type = self._opinions.record(requester, worker, task_type)
        share = np.where(task_type == UNTYPED, 1, OTHER_TYPES)
        # However much work of other types there is, it can't settle how this type will go.
        share = share / (1 + (task_type != UNTYPED) * share * (decided - in_type[1]) / self._phantoms)
        approved, decided = (
            own + share * (x - own) for x, own in zip((approved, decided), in_type, strict=True)
        )
        return (approved + self._phantoms * stranger) / (decided + self._phantoms), rows


def _phantoms(opinions: Opinions) -> float:
    if np.isnan(opinions.noise):
        return 1.0
    decided, residual = opinions.network.decided[opinions.heard], opinions.residual[opinions.heard]
    between = np.mean(residual**2 - opinions.noise / np.maximum(decided, 1))
    return float(np.clip(opinions.noise / max(between, 1e-6), 0.5, 20))


def _examples(opinions: Opinions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Hidden pairs, whole and type by type: features from the rest, outcomes and weights."""
    network, cells = opinions.network, opinions.cells
    pairs = np.random.default_rng(0).permutation(np.flatnonzero(opinions.heard))
    wanted = min(len(pairs), MOST_EXAMPLES * len(pairs) // (len(pairs) + opinions.heard[cells.pair].sum()))
    folds = np.array_split(pairs[:wanted], max(round(FOLDS * wanted / len(pairs)), 1))
    examples = []
    for done, fold in enumerate(folds):
        advance(done, len(folds))
        typed = np.isin(cells.pair, fold)
        whole = fold, np.full(len(fold), UNTYPED), network.approved[fold], network.decided[fold]
        joined = [np.append(a, b[typed]) for a, b in zip(whole, cells, strict=True)]
        pair, task_type, approved, decided = (x[np.argsort(joined[0], kind="stable")] for x in joined)
        rest = PairFeatures(opinions.without(fold))
        rows = rest.rows(network.requester[pair], network.worker[pair], task_type)
        examples.append((rows, approved / decided, decided / (decided + 2)))
    rows, outcome, weight = map(np.concatenate, zip(*examples, strict=True))
    return rows, outcome, weight


def _trees(rows: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    def filled(rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num(rows, nan=MISSING)

    options = {
        "max_iter": 200,
        "learning_rate": 0.06,
        "max_leaf_nodes": int(np.clip(len(rows) // 800, 4, 31)),
        "max_features": 0.3,
        "early_stopping": False,
        "random_state": 0,
    }
    weights = None if np.ptp(weight) == 0 else weight / weight.mean()
    if np.array_equal(np.unique(outcome), [0, 1]):
        # Log loss keeps the best workers apart, where squared error would put them all at 1.
        classifier = HistGradientBoostingClassifier(l2_regularization=5, **options)
        classifier.fit(filled(rows), outcome, weights)
        return lambda rows: classifier.predict_proba(filled(rows))[:, 1]
    regressor = HistGradientBoostingRegressor(l2_regularization=5, **options).fit(
        filled(rows), outcome, weights
    )
    return lambda rows: regressor.predict(filled(rows))
