"""Throwaway raters: accounts that rate once or for a day, far from others' view, at workers who draw many such.

    log odds = PRIOR + 0.3 * brevity + deviation + COMPANY_WEIGHT * company

brevity    log((days since it appeared + 30) / (days from its first to its last rating + 0.1)), less the median.
           The 30 days are a newcomer's time to come back
deviation  the mean gap between its ratings and its workers' mean ratings
company    how far passers-by are commoner among its workers' other requesters than they are anywhere. It
           fades where they are the platform's ordinary requesters

Most such raters are honest, so this orders the review queue and stays too weak for any verdict.
"""

import numpy as np
import pandas as pd
from scipy.special import logit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.findings import Findings, Support, no_rows, rows_where
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.network.recency import DAY

PRIOR, MOST = -3.2, -1.6
COMPANY_WEIGHT = 2.5


class Throwaways(Findings):
    kind, role = "timing", "requester"

    def find(self) -> pd.DataFrame:
        edges, platform = self.scene.edges, self.scene.platform
        tally, raters = platform.tallies["requester"], platform.tallies["worker"].pairs
        if not (dated := ~np.isnan(tally.first)).any():
            return no_rows()
        age = (np.nanmax(tally.first + tally.tenure) - tally.first) / DAY
        brevity = np.log((age + 30) / (tally.tenure / DAY + 0.1))
        (deviation,) = edges.run(
            "requester", _deviation, other=[ratio(edges.sum("worker", "direct_trust"), raters)]
        )
        passing = edges.sum("worker", None, platform.passing.astype(float))
        usual = (passing.sum() + 1) / (raters.sum() + 2)
        excess = logit((passing + 10 * usual) / (raters + 10)) - logit(usual)
        company = ratio(edges.sum("requester", None, excess), tally.pairs) * max(1 - platform.passing_odds, 0)
        evidence = 0.3 * (brevity - np.nanmedian(brevity)) + deviation + COMPANY_WEIGHT * company
        return rows_where(dated, strength=np.minimum(PRIOR + evidence, MOST), supports=Support.DOUBT)


def _deviation(block: Block, mean: np.ndarray) -> tuple[np.ndarray]:
    return (ratio(block.sum(np.abs(block.direct_trust - mean[block.other])), block.degree),)
