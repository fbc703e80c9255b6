"""The combiner: from the measures of each finding to two chances.

    arranged  that the pairs which it concerns were no independent opinions
    guilt     that its account is spam

Each finder has a small perceptron. Its weights keep the signs that the finder declares, so more evidence never
lowers a chance. An account is spam unless every kind of evidence against it is a false alarm (a noisy-OR):

    chance of spam = 1 - product over the finders of (1 - guilt of the account's strongest finding)

`models/training/combining.py` fits all the perceptrons together, on that formula.
"""

import numpy as np
from scipy.special import expit

from trusttrace.analytics.detection.findings import Findings

Combiner = dict[str, dict[str, np.ndarray]]
"""The weights, by the name of the finder's class."""


def chances(combiner: Combiner, findings: Findings) -> np.ndarray:
    """Rows x (arranged, guilt). A finder with no measures may give the second its own log-odds, as `blame`."""
    rows = findings.rows
    if not findings.measures():
        return expit(np.column_stack([rows["strength"], rows.get("blame", rows["strength"])]))
    weights = combiner[type(findings).__name__]
    # Nothing is known beyond the range that it was fitted on.
    inputs = rows[findings.measures()].to_numpy(float).clip(weights["low"], weights["high"])
    inputs = (inputs - weights["mean"]) / weights["scale"]
    hidden = np.tanh(inputs @ weights["first"] + weights["first_bias"])
    hidden = np.tanh(hidden @ weights["second"] + weights["second_bias"])
    return expit(hidden @ weights["last"] + inputs @ weights["direct"] + weights["last_bias"])
