"""When a planted ring acts. On an undated network it stays undated.

platform  each pair copies the times of a real one, so time tells nothing
burst     all of the ring's approvals fall within two hours
waves     its accomplices go to one worker after another, each within a few hours
ramp      its accounts start one by one and spread their work from then on, which avoids any burst
"""

from typing import Literal, get_args

import numpy as np
import pandas as pd

Schedule = Literal["platform", "burst", "waves", "ramp"]
SCHEDULES: tuple[Schedule, ...] = get_args(Schedule)
BURST_SECONDS, WAVE_SECONDS = 2 * 3600, 6 * 3600


def scheduled(
    pairs: pd.DataFrame, schedule: Schedule, span: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """The first and last time of each of a ring's own pairs, within the platform's `span`."""
    if schedule == "platform":
        return pairs[["first_time", "last_time"]].to_numpy()
    start, end = span

    def one_for_each(role: str) -> np.ndarray:
        number, accounts = pd.factorize(pairs[role])
        return rng.uniform(start, end, len(accounts))[number]

    if schedule == "ramp":
        opens = (start + np.maximum(one_for_each("requester"), one_for_each("worker"))) / 2
        length = end - opens
    else:
        opens = (
            one_for_each("worker") if schedule == "waves" else np.full(len(pairs), rng.uniform(start, end))
        )
        length = np.minimum(WAVE_SECONDS if schedule == "waves" else BURST_SECONDS, end - opens)
    times = np.sort(opens[:, None] + length[:, None] * rng.random((len(pairs), 2)), axis=1).round()
    return np.where(pairs["decided"].to_numpy()[:, None] > 1, times, times[:, :1])
