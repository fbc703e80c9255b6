"""Alerts of the early warnings that a server finds between screens, gathered so that they don't flood a channel."""

import math
import threading
import time
from typing import Any

import pandas as pd

from trusttrace.jobs.alerts.messages import Alert, change_data, change_lines
from trusttrace.jobs.alerts.webhook import Webhook
from trusttrace.jobs.session.context import Context

GATHER_SECONDS = 2.0
APART_SECONDS = 60.0
RETRY_SECONDS = 3600.0
REPEAT_SECONDS = 24 * 3600.0
"""A warning may come and go with each transaction, so a worker is named once in this time."""


class LiveAlerts:
    """It does nothing where no webhook is set."""

    def __init__(self, context: Context) -> None:
        self._webhook = Webhook(context.workspace, context.settings) if context.settings.webhook else None
        self._warned_at: dict[str, float] = {}
        self._waiting: list[dict[str, Any]] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._sender = threading.Thread(target=self._keep_sending, daemon=True)
        if self._webhook:
            self._sender.start()

    def warn(self, workers: pd.DataFrame) -> None:
        """Note the lookup rows, by id, of those who have just got an early warning. It returns at once."""
        if not self._webhook:
            return
        rows = workers[["reason", "trust_score", "decision"]].rename_axis("id").reset_index()
        now = time.monotonic()
        with self._lock:
            for row in rows.to_dict("records"):
                if now - self._warned_at.get(row["id"], -math.inf) >= REPEAT_SECONDS:
                    self._warned_at[row["id"]] = now
                    self._waiting.append({"change": "early warning", "role": "worker", **row})

    def close(self) -> None:
        """Send what is waiting, and stop."""
        self._closed.set()
        if self._webhook:
            self._sender.join()

    def _keep_sending(self) -> None:
        pause = GATHER_SECONDS
        while not self._closed.wait(pause):
            pause = APART_SECONDS if self._waiting else GATHER_SECONDS
            self._send_waiting()
        self._send_waiting()

    def _send_waiting(self) -> None:
        with self._lock:
            rows, self._waiting = self._waiting, []
        if not (rows and self._webhook):
            return
        changes = pd.DataFrame(rows)
        headline = "early warnings, from work that no screen has seen yet."
        has_arrived = self._webhook.send(
            Alert("live.early_warning", headline, change_lines(changes), change_data(changes))
        )
        now = time.monotonic()
        with self._lock:
            if not has_arrived:
                self._waiting[:0] = [row for row in rows if now - self._warned_at[row["id"]] < RETRY_SECONDS]
            self._warned_at = {id: at for id, at in self._warned_at.items() if now - at < REPEAT_SECONDS}
