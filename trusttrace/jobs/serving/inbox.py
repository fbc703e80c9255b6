"""A server's end of the queue: posts go in together, one commit for all that wait, and drain in the background."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from trusttrace.errors import BusyError, TrustTraceError, UnavailableError
from trusttrace.jobs.loading.posting.drain import ROWS_AT_ONCE, drain_oldest
from trusttrace.jobs.serving.helper import Helper
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.post_queue import Post, PostQueue
from trusttrace.progress import log

GATHER_SECONDS = 1.0
TURN_SECONDS = 0.1
"""Between two loads of a backlog, so that a job that waits to write gets its turn."""
LAST_SECONDS = 10.0
"""How long a server that is stopping goes on loading."""


class _Drain:
    def __init__(self, context: Context) -> None:
        self._context, self._queue = context, PostQueue(context.workspace)

    def once(self) -> None:
        with self._context.writing(wait_seconds=0):
            drain_oldest(self._context, self._queue)


class Inbox:
    def __init__(self, context: Context, on_post: Callable[[], None]) -> None:
        self.queue = PostQueue(context.workspace)
        self._most_rows, self._on_post = context.settings.post_backlog, on_post
        self._committer = ThreadPoolExecutor(1)  # its own, or slow requests could hold up every post
        self._waiting: list[Post] = []
        self._next_commit: asyncio.Future[None] | None = None
        self._committing = asyncio.Lock()
        self._helper = Helper(_Drain, context)
        self._closed = threading.Event()
        self._drainer = threading.Thread(target=self._keep_draining, daemon=True)
        self._problem: str | None = None

    async def take(self, post: Post) -> None:
        """Returns once it is on disk."""
        self._waiting.append(post)
        self._next_commit = self._next_commit or asyncio.ensure_future(self._commit())
        await asyncio.shield(self._next_commit)

    async def _commit(self) -> None:
        async with self._committing:
            posts, self._waiting, self._next_commit = self._waiting, [], None
            await asyncio.wrap_future(self._committer.submit(self.queue.add, posts, self._most_rows))
        self._on_post()

    def start(self) -> None:
        self._drainer.start()

    def close(self) -> None:
        """What is still queued then waits for the next server, screen or backup."""
        self._committer.shutdown()
        self._closed.set()
        self._drainer.join(LAST_SECONDS)
        self._helper.close()
        self.queue.close()

    def _keep_draining(self) -> None:
        while True:
            is_last = self._closed.is_set()
            if self._drained_once() >= ROWS_AT_ONCE:
                time.sleep(TURN_SECONDS)
            elif is_last:
                return
            else:
                self._closed.wait(GATHER_SECONDS)

    def _drained_once(self) -> int:
        """How many rows were waiting, or 0 if they must go on waiting."""
        try:
            if backlog := self.queue.backlog():
                self._helper.call(_Drain.once)
        except (BusyError, UnavailableError):
            return 0
        except TrustTraceError as error:
            if self._problem != str(error):
                log.warning("Posted rows stay in the queue, since they can't be loaded now: %s", error)
            self._problem = str(error)
            return 0
        self._problem = None
        return backlog
