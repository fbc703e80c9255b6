"""A toy graph with four rings."""

import numpy as np
import pandas as pd

from trusttrace.analytics.kernels.edges import LocalEdges
from trusttrace.analytics.network.bipartite import Transactions


def toy_work(seed=0):
    """Honest workers `w…`, and four rings in which the shills `s…` approve the spam workers `x…`."""
    rng = np.random.default_rng(seed)
    rows = [(f"r{r}", f"w{w}", rng.random() < 0.9) for r, w in rng.integers([80, 240], size=(1800, 2))]
    for ring, worker in np.ndindex(4, 12):
        rows += [(f"s{ring}-{shill}", f"x{ring}-{worker}", True) for shill in rng.permutation(8)[:6]]
        rows += [
            (f"r{r}", f"x{ring}-{worker}", approved)
            for r, approved in zip(rng.choice(80, 2), (1, 0), strict=True)
        ]
    return pd.DataFrame(rows, columns=["requester", "worker", "rating"]).astype({"rating": int})


def edges_of(work):
    return LocalEdges(Transactions.from_frame(work.rename(columns={"rating": "outcome"})).network())
