"""Correcting a classifier for labels that are richer in spam than the graph is, as an analyst's usually are.

    corrected belief(identity) ~ belief(identity) * its share of all workers / its share of the labels

The shares among all workers are unknown, and are found by expectation-maximisation (EM): the E step corrects the
beliefs with the shares so far, and the M step takes the shares from those beliefs.

Source: Saerens, Latinne and Decaestecker, "Adjusting the Outputs of a Classifier to New a Priori Probabilities",
Neural Computation 14(1), 2002.
"""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.identities import HONEST

ROUNDS = 50


def odds_factors(unlabelled: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """What to multiply each identity's belief by, given the `unlabelled` workers' beliefs and the label counts.

    It never makes anyone more suspect. Here half of the labels are spam, but few of the other workers look it:

    >>> beliefs = np.array([[0.9, 0.0, 0.1]] * 95 + [[0.1, 0.0, 0.9]] * 5)
    >>> odds_factors(beliefs, labelled=np.array([10, 0, 10])).round(2)
    array([1.  , 0.  , 0.13])
    """
    factors = np.ones(len(labelled))
    for _ in range(ROUNDS):
        corrected = unlabelled * factors
        counts = labelled + ratio(corrected, corrected.sum(axis=1, keepdims=True)).sum(axis=0)
        factors = ratio(counts, labelled)
    return np.minimum(factors / factors[HONEST], 1)
