"""Workers whose answers are random, constant, impossibly fast or copied. `analytics/answers/spam/` finds them."""

import numpy as np
import pandas as pd
from scipy.special import logit

from trusttrace.analytics.detection.findings import Findings, Support, no_rows
from trusttrace.analytics.detection.rulings import Part


class Answers(Findings):
    kind, role = "copying", "worker"

    def find(self) -> pd.DataFrame:
        if (found := self.scene.answers) is None:
            return no_rows()
        rows = found.assign(account=self.scene.edges.workers.get_indexer(found.index))
        rows = rows[rows["judged"] & (rows["account"] >= 0)]
        return rows.assign(
            strength=logit(rows["probability"].clip(1e-9, 1 - 1e-9)),
            supports=np.where(rows["spam"], Support.SPAM, Support.DOUBT),
        )

    def circles(self, rows: pd.DataFrame) -> np.ndarray:
        return rows["ring"].fillna(-1).to_numpy(int)

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        return (rows["reason"],)

    def summary(self, rows: pd.DataFrame) -> str:
        return "give the same wrong answers." if rows["ring"].notna().any() else ""
