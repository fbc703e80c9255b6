"""The three identities, as the model, the simulator and people's labels number them."""

import numpy as np

from trusttrace.options import Role

HONEST, GREY, SPAM = range(3)
IDENTITIES = ("honest", "grey", "spam")
UNKNOWN = -1

Labels = dict[Role, np.ndarray]
"""For each node, the identity that a person gave it, or UNKNOWN."""

Beliefs = dict[Role, np.ndarray]
"""For each node, the chance of each identity."""


def with_labels(beliefs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A person's label takes the place of the model's belief."""
    return np.where((labels != UNKNOWN)[:, None], np.eye(3, dtype=beliefs.dtype)[labels], beliefs)
