"""The published methods, for `screen --method`. Their beliefs are the verdicts, with no test by outsiders."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from trusttrace.analytics.detection.findings import Findings, Support, rows_where
from trusttrace.analytics.detection.identities import HONEST, SPAM
from trusttrace.analytics.detection.rulings import Part


class TrustMatrices(Findings):
    kind, role = "approval", "worker"

    def find(self) -> pd.DataFrame:
        belief = self.scene.beliefs["worker"].astype(float)
        strength, blame = logit(np.clip([1 - belief[:, HONEST], belief[:, SPAM]], 0, 1))
        return rows_where(belief[:, HONEST] < 1, strength=strength, blame=blame, supports=Support.SPAM)

    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        likeness = "CLnet-6, trained on people's labels, finds its trust matrix like those of suspect workers"
        return likeness, ": its chance of spam is ", 100 * expit(rows["blame"]), "%."


class CrowdDefense(TrustMatrices):
    def sentence(self, rows: pd.DataFrame) -> tuple[Part, ...]:
        return ("Not admitted by CrowdDefense: one of its three trust values is below the mean.",)
