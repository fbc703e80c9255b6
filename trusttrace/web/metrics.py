"""What Prometheus scrapes. No label ever holds a user's id."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from trusttrace.jobs.serving.score_copy import ScoreCopy

_BUCKETS = (0.0002, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10)


class Metrics(Collector):
    def __init__(self, scores: ScoreCopy) -> None:
        self._scores = scores
        self._registry = CollectorRegistry()
        self._registry.register(self)
        seconds = Histogram(
            "trusttrace_request_seconds",
            "Time to answer a request.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=self._registry,
        )
        self._series = cache(seconds.labels)

    def count(self, route: str, status: int, seconds: float) -> None:
        self._series(route, status).observe(seconds)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("trusttrace_stale", "1 while Neo4j can't be reached.", self._scores.is_stale)
        if (held := self._scores.held) is None:
            return
        if held.run and held.finished:
            yield GaugeMetricFamily("trusttrace_run", "The run that lookups answer from.", int(held.run))
            ended = held.finished.timestamp()
            yield GaugeMetricFamily("trusttrace_run_finished_timestamp_seconds", "When it finished.", ended)
        accounts = GaugeMetricFamily(
            "trusttrace_accounts", "Accounts by verdict.", labels=["role", "verdict"]
        )
        for key, count in held.verdict_counts.items():
            accounts.add_metric(key, count)
        yield accounts

    def text(self) -> bytes:
        return generate_latest(self._registry)
