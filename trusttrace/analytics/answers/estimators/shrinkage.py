"""Effects that are normal around zero, with a spread that is learnt from the effects themselves."""

import numpy as np

# The spread given at the start counts as this many well-measured effects.
PRIOR_EFFECTS = 4
# How many times that spread the learnt one may be.
WIDEST = 4


class Effects:
    def __init__(self, size: int, spread: float) -> None:
        self.value = np.zeros(size)
        self.variance = self._prior_variance = spread**2
        self.doubt = np.full(size, self.variance)  # each value's own variance

    def step(self, slope: np.ndarray, curve: np.ndarray, pace: float = 1.0) -> None:
        """One Newton step, given the log-likelihood's slope and minus its second derivative."""
        self.doubt = 1 / (curve + 1 / self.variance)
        self.value += pace * np.clip((slope - self.value / self.variance) * self.doubt, -1, 1)
        measured = curve @ self.doubt
        variance = (self.value @ self.value + PRIOR_EFFECTS * self._prior_variance) / (
            measured + PRIOR_EFFECTS
        )
        self.variance = min(variance, WIDEST**2 * self._prior_variance)
