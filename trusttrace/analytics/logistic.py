"""Logistic regression for a few columns. scikit-learn's takes no fractional labels, and is slow to import."""

import numpy as np
from scipy.special import expit


def logistic_regression(
    design: np.ndarray,
    labels: np.ndarray,
    penalty: np.ndarray,
    weight: np.ndarray | float = 1.0,
    prior: np.ndarray | float = 0.0,
) -> np.ndarray:
    """The coefficients, by Newton's method. `penalty` is each one's, on its squared distance from `prior`.

    >>> design = np.array([[1.0, 0], [1, 1]])
    >>> expit(design @ logistic_regression(design, np.array([0.5, 0.9]), np.full(2, 1e-6))).round(3)
    array([0.5, 0.9])
    """
    coefficients = np.zeros(design.shape[1]) + prior
    for _ in range(30):
        chance = expit(design @ coefficients)
        curvature = (design.T * (weight * chance * (1 - chance))) @ design + np.diag(penalty)
        slope = design.T @ (weight * (labels - chance)) - penalty * (coefficients - prior)
        step = np.linalg.solve(curvature, slope)
        coefficients += step / max(1.0, np.abs(step).max())  # a full step can overshoot
        if np.abs(step).max() < 1e-7:
            break
    return coefficients
