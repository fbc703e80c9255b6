"""A transaction's outcome, from its status and its rating. A row may have either, or both.

    rejected, refunded or charged back    0, whatever the rating
    else, with a rating                   (rating - low) / (high - low)
    else, approved                        1
    else                                  none: the work is undecided

cypher/loading/rescale.cypher repeats the second line.

>>> rows = pd.DataFrame({"status": ["approved", "approved", "refunded", "pending"], "rating": [None, 2, 5, None]})
>>> outcomes(rows["status"], rows["rating"], (1, 5)).tolist()
[1.0, 0.25, 0.0, nan]
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

WAITING = ["pending", "started"]
CLOSED = ["returned", "expired"]
REVERSED = ["refunded", "chargeback"]
UNPAID = ["rejected", *REVERSED]
DECIDED = ["approved", *UNPAID]


def outcomes(
    status: pd.Series, rating: pd.Series | None = None, scale: Sequence[float] | None = None
) -> pd.Series:
    """Without ratings and their scale, the outcomes of the statuses alone."""
    outcome = pd.Series(np.where(status == "approved", 1.0, np.nan), status.index)
    if rating is not None and scale:
        outcome = ((rating - scale[0]) / (scale[1] - scale[0])).fillna(outcome)
    return outcome.mask(status.isin(UNPAID), 0.0)
