"""Boosted trees as plain arrays. scikit-learn fits them, but can save them only as a pickle, and is slow to import.

>>> rows = np.arange(100, dtype=np.float32)[:, None]
>>> trees = Trees.fitted(rows, outcome=rows[:, 0] >= 50, weight=np.ones(100))
>>> trees.predict(np.array([[10], [90]], np.float32)).round().tolist()
[0.0, 1.0]
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from trusttrace.analytics.kernels.compiled import compiled

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

MISSING = -9.0
BINS = 255

# The names are scikit-learn's. `left` and `right` count from the tree's root.
NODE = np.dtype(
    [
        ("value", float),
        ("num_threshold", float),
        ("feature_idx", np.uint16),
        ("left", np.uint16),
        ("right", np.uint16),
        ("is_leaf", bool),
    ]
)


class Trees(NamedTuple):
    nodes: np.ndarray  # of type NODE, tree after tree
    roots: np.ndarray
    baseline: float
    log_odds: bool  # whether their sum is that, or the outcome itself

    @classmethod
    def fitted(cls, rows: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> "Trees":
        return cls.of(fitted_estimator(rows, outcome, weight))

    @classmethod
    def of(cls, estimator: "BaseEstimator") -> "Trees":
        # There is no public way to the trees. A test holds our predictions to the estimator's own.
        trees = [tree.nodes[list(NODE.names or ())].astype(NODE) for (tree,) in estimator._predictors]
        roots = np.cumsum([0, *map(len, trees[:-1])])
        baseline = estimator._baseline_prediction.item()
        return cls(np.concatenate(trees), roots, baseline, log_odds=hasattr(estimator, "classes_"))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        total = _summed_leaves(self.nodes, self.roots, self.baseline, filled(rows))
        return 1 / (1 + np.exp(-total)) if self.log_odds else total


def filled(rows: np.ndarray) -> np.ndarray:
    return np.nan_to_num(rows, nan=MISSING)


def fitted_estimator(rows: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> "BaseEstimator":
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    # Log loss keeps the best workers apart, where squared error would put them all at 1.
    is_binary = np.array_equal(np.unique(outcome), [0, 1])
    estimator = (HistGradientBoostingClassifier if is_binary else HistGradientBoostingRegressor)(
        max_iter=200,
        learning_rate=0.06,
        max_leaf_nodes=int(np.clip(len(rows) // 800, 4, 31)),
        max_bins=BINS,
        max_features=0.3,
        l2_regularization=5,
        early_stopping=False,
        random_state=0,
    )
    if np.ptp(weight) == 0:
        return estimator.fit(filled(rows), outcome)
    # scikit-learn takes five times as long to find weighted quantiles as to fit, unless there is nothing to bin.
    return estimator.fit(np.apply_along_axis(_binned, 0, filled(rows)), outcome, weight / weight.mean())


def _binned(column: np.ndarray) -> np.ndarray:
    """Each value as the nearest of at most BINS quantiles."""
    if len(np.unique(column)) <= BINS:
        return column
    points = np.unique(np.quantile(column, np.linspace(0, 1, BINS), method="nearest"))
    return points[np.searchsorted((points[:-1] + points[1:]) / 2, column)]


@compiled
def _summed_leaves(nodes: np.ndarray, roots: np.ndarray, baseline: float, rows: np.ndarray) -> np.ndarray:
    total = np.full(len(rows), baseline)
    for i, row in enumerate(rows):
        for root in roots:
            node = nodes[root]
            while not node["is_leaf"]:
                goes_left = row[node["feature_idx"]] <= node["num_threshold"]
                node = nodes[root + (node["left"] if goes_left else node["right"])]
            total[i] += node["value"]
    return total
