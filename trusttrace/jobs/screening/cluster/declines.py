"""Early warning on a cluster: one model, learnt here from the usual sample, judges every share."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from distributed import Future

from trusttrace.analytics.detection.decline_risk import DeclineModel, History, Parties, stride
from trusttrace.analytics.detection.early_warning import early_warning, history_of
from trusttrace.analytics.kernels.dask_edges import Cluster, task
from trusttrace.analytics.network.bipartite import Transactions
from trusttrace.analytics.network.recency import Timeline, Window


def _length(as_of: float | None, timeline: Timeline, share: Transactions) -> int:
    return len(history_of(share, as_of, timeline).time)


def _sample(as_of: float | None, timeline: Timeline, every: int, first: int, share: Transactions) -> History:
    history = history_of(share, as_of, timeline)
    history = history._replace(worker=history.worker + first)
    return history.rows(history.worker % every == 0)


def early_warnings(
    cluster: Cluster,
    shares: Sequence[Future],
    bounds: Sequence[int],
    parties: Parties,
    threshold: float,
    window: Window,
) -> pd.DataFrame:
    """What `early_warning` gives for the whole. Share `i` has the workers from `bounds[i]` on."""
    as_of, timeline, model = window.as_of, window.timeline, None
    if length := sum(cluster.results([task(partial(_length, as_of, timeline), share) for share in shares])):
        draw = partial(_sample, as_of, timeline, stride(length))
        samples = cluster.results([task(draw, *each) for each in zip(bounds, shares, strict=False)])
        model = DeclineModel(History(*map(np.concatenate, zip(*samples, strict=True))), parties, threshold)
    warn = partial(early_warning, as_of=as_of, timeline=timeline, model=model, arrivals=window.arrivals)
    return pd.concat(cluster.results([task(warn, share) for share in shares]))
