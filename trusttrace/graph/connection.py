"""A connection to Neo4j that runs named statements, retries temporary errors and explains the others."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import neo4j
import pandas as pd
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from trusttrace.errors import BusyError, DatabaseError, InputError, TrustTraceError, UnavailableError
from trusttrace.graph.statements import batches, records, statement
from trusttrace.progress import advance

Result = TypeVar("Result")
Record = dict[str, Any]

RETRY_DELAYS = (0.2, 1.0, 3.0)

# Running out of memory is a TransientError too, so the class alone doesn't tell what is worth retrying.
_TEMPORARY = (
    "DeadlockDetected",
    "EquivalentSchemaRule",
    "IndexWithNameAlreadyExists",
    "IndexAlreadyExists",
    "NotALeader",
    "LeaderSwitch",
    "Outdated",
    "DatabaseUnavailable",
)
_GAVE_UP_WAITING = ("LockClientStopped", "LockAcquisitionTimeout", "TransactionTimedOut", "Terminated")


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None = None


def has_code(error: BaseException | None, codes: Sequence[str]) -> bool:
    return isinstance(error, Neo4jError) and any(code in (error.code or "") for code in codes)


class _Writer(threading.local):
    lock: neo4j.Transaction | None = None


class Graph:
    """Safe to share between threads."""

    def __init__(self, address: Address, retry_delays: Sequence[float] = RETRY_DELAYS) -> None:
        self.address = address
        self._retry_delays = retry_delays
        self._writer = _Writer()
        try:
            self.driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=10,
            )
        except (ConfigurationError, ValueError) as error:
            raise InputError(
                "--uri must look like bolt://host:7687 or neo4j+s://host, with the user and password in "
                "NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error

    def close(self) -> None:
        self.driver.close()

    def session(self, write: bool = False) -> neo4j.Session:
        return self.driver.session(
            database=self.address.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self.driver.execute_query_bookmark_manager,
        )

    def read(self, name: str, /, role: str | None = None, **parameters: Any) -> list[Record]:
        return self.run(statement(name, role), parameters)

    def write(self, name: str, /, role: str | None = None, **parameters: Any) -> list[Record]:
        return self.run(statement(name, role), parameters, write=True)

    def write_rows(
        self, name: str, frame: pd.DataFrame, /, role: str | None = None, **parameters: Any
    ) -> None:
        """Write a table in batches, each its own transaction, as the parameter `$rows`."""
        done = 0
        for batch in batches(frame):
            self.write(name, role, rows=records(batch), **parameters)
            advance(done := done + len(batch), len(frame))

    def write_together(self, steps: Sequence[tuple[str, Record]]) -> None:
        """Run several named statements, each with its parameters, in one transaction."""

        def work(session: neo4j.Session) -> None:
            with session.begin_transaction() as transaction:
                for name, parameters in steps:
                    transaction.run(statement(name, parameters.get("role")), parameters).consume()

        self._retrying(work, write=True)

    def run(self, text: str, parameters: Record | None = None, write: bool = False) -> list[Record]:
        def work(session: neo4j.Session) -> list[Record]:
            result = session.run(text, parameters)
            names = result.keys()
            # Record.data() would walk every item of every list.
            return [dict(zip(names, tuple.__iter__(record), strict=True)) for record in result]

        return self._retrying(work, write)

    @contextmanager
    def writer_lock(self, wait_seconds: float) -> Iterator[None]:
        """Be the one writer. The lock is an open transaction, so it ends with our connection."""
        session = self.session(write=True)
        try:
            try:
                # A timeout limits the wait but would also end the hold, so it goes on a first try.
                with session.begin_transaction(timeout=max(wait_seconds, 0.5)) as trial:
                    trial.run(statement("schema/lock")).consume()
                    trial.rollback()
                self._writer.lock = session.begin_transaction(timeout=0)
                self._writer.lock.run(statement("schema/lock")).consume()
            except (Neo4jError, DriverError) as error:
                if has_code(error, _GAVE_UP_WAITING):
                    raise busy(wait_seconds) from error
                raise self.explained(error) from error
            yield
        finally:
            self._writer.lock = None
            with suppress(Neo4jError, DriverError):
                session.close()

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
                lost = isinstance(error, DriverError) and error.is_retryable()
                delay = next(delays, None) if lost or has_code(error, _TEMPORARY) else None
                if delay is None:
                    raise self.explained(error) from error
                time.sleep(delay)

    def _confirm_lock(self) -> None:
        """A writer whose lock went with its connection must stop: another may have taken over."""
        if self._writer.lock is not None:
            try:
                self._writer.lock.run("RETURN 1").consume()
            except (Neo4jError, DriverError) as error:
                raise self.explained(DriverError("the connection dropped while writing.")) from error


def needs_restart(error: DatabaseError) -> bool:
    """Whether the database has failed for good though its server answers, as after a full disk."""
    return has_code(error.__cause__, ["TransactionStartFailed", "DatabaseUnavailable"])


def busy(wait_seconds: float) -> BusyError:
    return BusyError(
        f"Another job is still writing to this graph after {wait_seconds:g} s. "
        "Try again later, or raise the wait_seconds setting."
    )
