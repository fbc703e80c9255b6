"""Random effects: values that are normal around zero, with a variance that is learnt from the values.

This is empirical Bayes. An effect with little evidence stays near zero, and if the effects turn out alike,
all are held closer to zero. The variance follows MacKay's update ("Bayesian interpolation", 1992):

    variance = Σ value² / Σ (the share of each value that the data determine)

>>> effects = RandomEffects(2, spread=1)
>>> effects.step(slope=np.array([1.0, 9.0]), curve=np.array([1.0, 9.0]))  # 1 and 9 observations of 1
>>> effects.value.tolist()
[0.5, 0.9]
"""

import numpy as np

# The spread given at the start counts as this many well-determined effects.
PRIOR_EFFECTS = 4
# How many times that spread the learnt one may be.
WIDEST = 4


class RandomEffects:
    def __init__(self, size: int, spread: float) -> None:
        self.value = np.zeros(size)
        self.variance = self._prior_variance = spread**2
        self.uncertainty = np.full(size, self.variance)  # each value's posterior variance

    def step(self, slope: np.ndarray, curve: np.ndarray, pace: float = 1.0) -> None:
        """One Newton step, given the log-likelihood's slope and minus its second derivative."""
        self.uncertainty = 1 / (curve + 1 / self.variance)
        self.value += pace * np.clip((slope - self.value / self.variance) * self.uncertainty, -1, 1)
        determined = curve @ self.uncertainty
        variance = (self.value @ self.value + PRIOR_EFFECTS * self._prior_variance) / (
            determined + PRIOR_EFFECTS
        )
        self.variance = min(variance, WIDEST**2 * self._prior_variance)
