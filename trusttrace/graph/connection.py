"""A connection to Neo4j that runs named statements, retries temporary errors and explains the others."""

import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import neo4j
import pandas as pd
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from trusttrace.errors import BusyError, DatabaseError, InputError, TrustTraceError, UnavailableError
from trusttrace.graph.commits import Entry, Stamp, stamp_of
from trusttrace.graph.statements import batches, records, rehearsal, statement
from trusttrace.progress import advance
from trusttrace.workspace import Workspace

Result = TypeVar("Result")
Record = dict[str, Any]
Run = Callable[..., list[Record]]
"""Runs a named statement: `run(name, role=None, **parameters)`."""

RETRY_DELAYS = (0.2, 1.0, 3.0)

_STAMP_TRIES = 5

IDLE_SECONDS = 30.0
"""Load balancers drop a connection that has been silent for a minute or more."""

# The driver calls these retryable, but the same statement would only run out of memory again.
_OUT_OF_MEMORY = ("OutOfMemory", "MemoryLimit", "StackOverFlow")
# Two first jobs can race to create one constraint. The loser's next try finds it made.
_SCHEMA_RACES = ("EquivalentSchemaRule", "IndexWithNameAlreadyExists", "IndexAlreadyExists")
_GAVE_UP_WAITING = ("LockClientStopped", "LockAcquisitionTimeout", "TransactionTimedOut", "Terminated")
# These can't share a transaction with the tally, so they count as somebody else's commits.
_COMMITS_BY_ITSELF = re.compile(r"\bIN TRANSACTIONS\b|^DROP ")


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None = None


def has_code(error: BaseException | None, codes: Sequence[str]) -> bool:
    return isinstance(error, Neo4jError) and any(code in (error.code or "") for code in codes)


def is_temporary(error: Neo4jError | DriverError) -> bool:
    return (error.is_retryable() and not has_code(error, _OUT_OF_MEMORY)) or has_code(error, _SCHEMA_RACES)


class _HeldLock:
    """The open transaction that holds the writer's lock. A thread keeps its connection from idling."""

    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction
        self._in_use = threading.Lock()
        self._released = threading.Event()
        self._lost = False
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def is_held(self) -> bool:
        with self._in_use:
            try:
                if not (self._lost or self._released.is_set()):
                    self._transaction.run("RETURN 1").consume()
            except (Neo4jError, DriverError):
                self._lost = True
            return not self._lost

    def release(self) -> None:
        with self._in_use:
            self._released.set()

    def _keep_alive(self) -> None:
        while not self._released.wait(IDLE_SECONDS) and self.is_held():
            pass


class _Writer(threading.local):
    lock: _HeldLock | None = None
    transaction: Run | None = None  # see `atomically`
    tries: int = 0  # of the latest transaction


class Graph:
    """Safe to share between threads. Without a `workspace`, nothing is cached."""

    def __init__(
        self,
        address: Address,
        retry_delays: Sequence[float] = RETRY_DELAYS,
        workspace: Workspace | None = None,
    ) -> None:
        self.address = address
        self.workspace = workspace
        self._retry_delays = retry_delays
        self._writer = _Writer()
        self._forget_bookmarks()
        try:
            self.driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
                liveness_check_timeout=IDLE_SECONDS,
            )
        except (ConfigurationError, ValueError) as error:
            raise InputError(
                "--uri must look like bolt://host:7687 or neo4j+s://host, with the user and password in "
                "NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error

    def _forget_bookmarks(self) -> None:
        """They make a cluster's followers wait for our commits. A restored server would wait for them for ever."""
        is_routed = self.address.uri.lower().startswith("neo4j")
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager() if is_routed else None

    def close(self) -> None:
        self.driver.close()

    def session(self, write: bool = False, warnings: bool = False, fetch_size: int = 1000) -> neo4j.Session:
        return self.driver.session(
            fetch_size=fetch_size,
            notifications_min_severity="WARNING" if warnings else None,
            database=self.address.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
        )

    def read(self, name: str, /, role: str | None = None, **parameters: Any) -> list[Record]:
        return self.run(statement(name, role), parameters)

    def write(self, name: str, /, role: str | None = None, **parameters: Any) -> list[Record]:
        if _COMMITS_BY_ITSELF.search(text := statement(name, role)):
            return self.run(text, parameters, write=True)
        return self.transact(lambda run: run(name, role, **parameters))

    def write_rows(
        self, name: str, frame: pd.DataFrame, /, role: str | None = None, **parameters: Any
    ) -> None:
        """Write a table in batches, each its own transaction, as the parameter `$rows`."""
        self.transact_all(
            lambda batch, run: run(name, role, rows=records(batch), **parameters),
            [[batches(frame)]],
            len(frame),
        )

    def transact(self, work: Callable[[Run], Result]) -> Result:
        """Call `work` with a function that runs named statements, all in one transaction."""
        if self._writer.transaction:
            return work(self._writer.transaction)

        def attempt(session: neo4j.Session) -> Result:
            entry = Entry()
            self._writer.tries += 1
            with session.begin_transaction() as transaction:

                def run(name: str, /, role: str | None = None, **parameters: Any) -> list[Record]:
                    entry.note(name, role, parameters)
                    return transaction.run(statement(name, role), parameters).data()

                result = work(run)
                transaction.run(statement("schema/count_commit"), entry.parameters()).consume()
                self._confirm_lock()  # from here on, a new writer's `fence` waits for us
                return result

        self._writer.tries = 0
        return self._retrying(attempt, write=True)

    @property
    def is_in_transaction(self) -> bool:
        return self._writer.transaction is not None

    @property
    def is_retrying(self) -> bool:
        """If so, an earlier try at this transaction may have been committed without our hearing of it."""
        return self._writer.tries > 1

    def fence(self) -> None:
        """Wait for a dead writer's last commit. Ours take turns, as each locks the tally."""
        self.transact(lambda run: None)

    def transact_all(
        self,
        work: Callable[[pd.DataFrame, Run], object],
        turns: Iterable[Sequence[Iterable[pd.DataFrame]]],
        rows: int,
    ) -> None:
        """A transaction for each batch. A turn's series of batches run side by side, and all stop if one fails."""
        stopped, sizes = threading.Event(), []

        def write(series: Iterable[pd.DataFrame]) -> None:
            for batch in series:
                if stopped.is_set():
                    return
                self.transact(partial(work, batch))
                sizes.append(len(batch))
                advance(sum(sizes), rows)

        for turn in turns:
            if len(turn) == 1:
                write(turn[0])
                continue
            with self.helpers(len(turn)) as pool:
                try:
                    for done in as_completed([pool.submit(copy_context().run, write, each) for each in turn]):
                        done.result()
                except BaseException:
                    stopped.set()
                    raise

    def atomically(self, work: Callable[[], None]) -> None:
        """Call `work`, whose writes are all committed together. Its reads don't see them."""

        def joined(run: Run) -> None:
            self._writer.transaction = run
            try:
                work()
            finally:
                self._writer.transaction = None

        self.transact(joined)

    def run(self, text: str, parameters: Record | None = None, write: bool = False) -> list[Record]:
        def work(session: neo4j.Session) -> list[Record]:
            result = session.run(text, parameters)
            names = result.keys()
            # Record.data() would walk every item of every list.
            return [dict(zip(names, tuple.__iter__(record), strict=True)) for record in result]

        return self._retrying(work, write)

    def stamp(self) -> Stamp | None:
        """None if it can't be told, as while commits come faster than it can be read."""

        def attempt(session: neo4j.Session) -> Stamp | None:
            def tally() -> Record:
                return session.run(statement("schema/tally")).single(strict=True)["tally"]

            before = tally()
            for _ in range(_STAMP_TRIES):
                bookmarks = session.last_bookmarks().raw_values
                # A session waits for its bookmark, so this read sees every commit that the bookmark counts.
                if (after := tally()) == before:
                    return stamp_of(before, bookmarks)
                before = after
            return None

        return self._retrying(attempt, write=False)

    def stream(self, name: str, /) -> Iterator[neo4j.Record]:
        """The records of a result that may not fit in memory. It is not retried."""
        try:
            with self.session() as session:
                yield from session.run(statement(name))
        except (Neo4jError, DriverError) as error:
            raise self.explained(error) from error

    @contextmanager
    def writer_lock(self, wait_seconds: float) -> Iterator[None]:
        """Be the one writer. The lock is an open transaction, so it ends with our connection."""
        session = self.session(write=True)
        try:
            try:
                session.run(*rehearsal("schema/lock")).consume()  # planning must not count as waiting
                # A timeout limits the wait but would also end the hold, so it goes on a first try.
                with session.begin_transaction(timeout=max(wait_seconds, 0.5)) as trial:
                    trial.run(statement("schema/lock")).consume()
                    trial.rollback()
                holder = session.begin_transaction(timeout=0)
                holder.run(statement("schema/lock")).consume()
                self._writer.lock = _HeldLock(holder)
                # The leader's bookmark, or a follower might still lack what the last writer committed.
                self.run("RETURN 1", write=True)
            except (Neo4jError, DriverError) as error:
                if has_code(error, _GAVE_UP_WAITING):
                    raise busy(wait_seconds) from error
                raise self.explained(error) from error
            yield
        finally:
            if self._writer.lock:
                self._writer.lock.release()
            self._writer.lock = None
            with suppress(Neo4jError, DriverError):
                session.close()

    @contextmanager
    def planning(self, *statements: tuple[str, str | None]) -> Iterator[None]:
        """During the block, have another core plan these statements, each a name and a role.

        A server that has just started takes up to a second over each. The plans only save time, so errors are left
        for the statements themselves to meet.
        """

        def plan(name: str, role: str | None) -> None:
            with suppress(Neo4jError, DriverError), self.session(write=True) as session:
                session.run(*rehearsal(name, role)).consume()

        pool = ThreadPoolExecutor(1)
        try:
            for each in statements:
                pool.submit(plan, *each)
            yield
        finally:
            pool.shutdown(cancel_futures=True)

    def helpers(self, count: int) -> ThreadPoolExecutor:
        """Threads that write under the calling thread's lock, and stop with it."""
        return ThreadPoolExecutor(
            count, initializer=setattr, initargs=(self._writer, "lock", self._writer.lock)
        )

    def explained(self, error: Exception) -> TrustTraceError:
        """Our error for one of the driver's."""
        uri = self.address.uri
        if isinstance(error, AuthError) or has_code(error, ["AuthenticationRateLimit"]):
            return DatabaseError(
                f"Neo4j at {uri} refused the password of user {self.address.username}. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        if isinstance(error, Neo4jError) and not has_code(error, ["DatabaseUnavailable"]):
            return DatabaseError(f"Neo4j at {uri} failed: {error.message} ({error.code})")
        cause = (error.message if isinstance(error, Neo4jError) else str(error)) or "no reason given"
        return UnavailableError(
            f"No connection to Neo4j at {uri}: {cause.splitlines()[0].rstrip(':.')}. "
            "Run the command again once it is up; unfinished work is undone or finished then."
        )

    def _retrying(self, work: Callable[[neo4j.Session], Result], write: bool) -> Result:
        delays = iter(self._retry_delays)
        while True:
            if write:
                self._confirm_lock()
            try:
                with self.session(write) as session:
                    return work(session)
            except (Neo4jError, DriverError) as error:
                may_be_restored = isinstance(error, DriverError) or has_code(
                    error, ["Bookmark", "DatabaseUnavailable"]
                )
                if may_be_restored and not self._writer.lock:
                    self._forget_bookmarks()
                delay = next(delays, None) if is_temporary(error) else None
                if delay is None:
                    raise self.explained(error) from error
                time.sleep(delay)

    def _confirm_lock(self) -> None:
        """A writer whose lock went with its connection must stop: another may have taken over."""
        if self._writer.lock and not self._writer.lock.is_held():
            raise self.explained(DriverError("the connection dropped while writing."))


def needs_restart(error: DatabaseError) -> bool:
    """Whether the database has failed for good though its server answers, as after a full disk."""
    return has_code(error.__cause__, ["TransactionStartFailed", "DatabaseUnavailable"])


def busy(wait_seconds: float) -> BusyError:
    return BusyError(
        f"Another job is still writing to this graph after {wait_seconds:g} s. "
        "Try again later, or raise the wait_seconds setting."
    )
