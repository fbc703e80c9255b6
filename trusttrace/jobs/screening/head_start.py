"""Judging what a load will make of the graph while Neo4j is still writing it."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import TYPE_CHECKING

from trusttrace.graph.commits import Stamp
from trusttrace.graph.loading import loads
from trusttrace.graph.loading.changes import Changes
from trusttrace.jobs.judging.reading import Read, read_with
from trusttrace.jobs.session.context import Context
from trusttrace.options.screening import Detector
from trusttrace.settings import Settings

if TYPE_CHECKING:
    from trusttrace.jobs.judging.assess import Assessment


class HeadStart:
    def __init__(self, context: Context, method: Detector, verified: list[str] | None) -> None:
        self._context, self._method, self._verified = context, method, verified
        self._judging: list[Future[Assessment]] = []
        self._before: Stamp | None = None
        self._after: Stamp | None = None

    @contextmanager
    def during(self, changes: Changes) -> Iterator[None]:
        """The block writes `changes`, as the one writer."""
        context, graph = self._context, self._context.graph
        if changes and loads.is_foreseeable(changes) and not context.settings.cluster:
            self._before, pool = graph.stamp(), ThreadPoolExecutor(1)
            found = read_with(graph, changes, self._verified)
            self._judging.append(pool.submit(copy_context().run, self._assessed, found, context.settings))
            pool.shutdown(wait=False)
        yield
        if self._judging:
            self._after = graph.stamp()

    def _assessed(self, found: Read, settings: Settings) -> "Assessment":
        from trusttrace.jobs.judging.judging import judged  # slow to import

        return judged(self._context, settings, self._method, found)

    def holds(self) -> bool:
        """Whether it has begun, and no other writer has come between. The caller is the writer again."""
        before, after, now = self._before, self._after, self._context.graph.stamp()
        if not (self._judging and before and after and now):
            return False
        return before.outside == after.outside and after.of("facts") == now.of("facts")

    def saw_all_reviews(self) -> bool:
        now = self._context.graph.stamp()
        return bool(self._before and now and self._before.of("reviews") == now.of("reviews"))

    def assessment(self) -> "Assessment":
        return self._judging.pop().result()
