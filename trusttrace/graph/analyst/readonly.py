"""Runs an analyst's query: checked first, then in a READ transaction, under a deadline of our own.

Neo4j's own timeout is looked at only between rows, so one long expression can outlive it for ever.
"""

import logging
import re
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

import neo4j
from neo4j.exceptions import BrokenRecordError, DriverError, Neo4jError

from trusttrace.errors import DatabaseError, InputError, TrustTraceError
from trusttrace.graph.analyst import guard
from trusttrace.graph.connection import Address, Graph, Result, has_code
from trusttrace.graph.values import Flattener

_CHOKED_SECONDS = 10
_TERMINATE_TRIES = 6
_OVERDUE = ("TransactionTimedOut", "Terminated")
_TOO_LARGE = ("OutOfMemory", "MemoryLimit", "StackOverFlow")
_MISTAKEN = (
    "ClientError.Statement",
    "ClientError.Procedure",
    "TransactionStartFailed",
    "AccessMode",
    "Forbidden",
)
_POSITION = re.compile(r"\(line (\d+), column \d+ \(offset: \d+\)\)")

# We report Neo4j's warnings ourselves. With no handler, Python would also print the driver's copy of each.
logging.getLogger("neo4j.notifications").addHandler(logging.NullHandler())


class DeadlineError(TrustTraceError):
    """A query didn't finish in its time."""

    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The query did not finish within its {seconds:g} s. Narrow it, or raise the timeout."
        )


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    cut: bool  # there were more rows than the limit
    seconds: float
    nodes: list[dict[str, Any]]  # every node and relationship in the rows, once
    edges: list[dict[str, Any]]
    warnings: list[str]


def run(
    address: Address,
    cypher: str,
    parameters: Mapping[str, Any],
    timeout: float,
    limit: int,
    abandoned: Callable[[str], object],
    cancelled: Future[None] | None = None,
) -> Answer:
    """Answer or fail within `timeout` seconds. A query left running is passed to `abandoned`, by its mark.

    Settling `cancelled` ends the query.
    """
    guard.check_text(cypher)
    mark = secrets.token_hex(8)
    answer = _in_background(
        address, lambda graph: _fetch(graph, cypher, dict(parameters), timeout, limit, mark)
    )
    awaited: list[Future[Any]] = [answer, cancelled] if cancelled else [answer]
    try:
        if not wait(awaited, timeout, FIRST_COMPLETED).done:
            raise DeadlineError(timeout)
        if answer.done():
            return answer.result()
        _terminate(address, mark, answer)
        raise InputError("The query was cancelled.")
    finally:
        if not answer.done():  # overdue, or the caller was interrupted
            abandoned(mark)


def _terminate(address: Address, mark: str, answer: Future[Answer]) -> None:
    for _ in range(_TERMINATE_TRIES):  # at the first try, its transaction may not have begun
        _in_background(address, lambda graph: graph.read("analyst/terminate", mark=mark))
        if wait([answer], 0.5).done:
            return


def is_running(address: Address, mark: str) -> bool:
    """Whether the query with this mark is still at work. A server too choked to say counts as a yes."""
    found = _in_background(address, lambda graph: graph.read("analyst/running", mark=mark)[0]["running"])
    try:
        return found.result(_CHOKED_SECONDS)
    except (TimeoutError, DatabaseError):
        return True


def _in_background(address: Address, work: Callable[[Graph], Result]) -> Future[Result]:
    """Work on a thread and a connection of its own, which it can keep for ever without holding anyone up."""
    outcome: Future[Result] = Future()

    def settle() -> None:
        try:
            with closing(Graph(address, retry_delays=())) as graph:
                outcome.set_result(work(graph))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return outcome


def check(graph: Graph, cypher: str, timeout: float) -> None:
    """Refuse a query that `run` would refuse, without running it."""
    guard.check_text(cypher)
    try:
        with graph.session() as session, session.begin_transaction(timeout=timeout) as transaction:
            _check_plan(transaction, cypher, {})
    except (Neo4jError, DriverError) as error:
        raise _explained(graph, error, timeout) from error


def _check_plan(transaction: neo4j.Transaction, cypher: str, parameters: dict[str, Any]) -> list[str]:
    """Refuse a plan that does more than read. Return Neo4j's warnings of labels and properties that it lacks."""
    summary = transaction.run(f"EXPLAIN\n{cypher}", parameters).consume()
    guard.check_plan(summary.query_type, summary.plan)
    return [
        status.status_description.partition(". ")[2] or status.status_description  # less the name of its kind
        for status in summary.gql_status_objects
        if status.classification == neo4j.NotificationClassification.UNRECOGNIZED
    ]


def _fetch(
    graph: Graph, cypher: str, parameters: dict[str, Any], timeout: float, limit: int, mark: str
) -> Answer:
    started = time.perf_counter()
    flattener = Flattener()
    try:
        # Leaving the session rolls the transaction back.
        with graph.session(warnings=True) as session:
            transaction = session.begin_transaction({"trusttrace_query": mark}, timeout)
            warnings = list(dict.fromkeys(_check_plan(transaction, cypher, parameters)))
            result = transaction.run(cypher, parameters)
            records = iter(result)
            rows = [[flattener.flatten(value) for value in record] for record in islice(records, limit)]
            cut = next(records, None) is not None
            columns = list(result.keys())
    except (Neo4jError, DriverError) as error:
        raise _explained(graph, error, timeout) from error
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"A parameter or a result can't pass between Python and Neo4j: {error}") from error
    return Answer(columns, rows, cut, time.perf_counter() - started, *flattener.subgraph(), warnings)


def _explained(graph: Graph, error: Exception, timeout: float) -> TrustTraceError:
    if isinstance(error, BrokenRecordError):
        return InputError(f"Python can't hold a value in the result; return it with toString(). {error}")
    if isinstance(error, Neo4jError):
        if has_code(error, _OVERDUE):
            return DeadlineError(timeout)
        if has_code(error, _TOO_LARGE):
            return InputError("The query needs more memory than Neo4j allows one. Narrow it, or add a LIMIT.")
        if has_code(error, _MISTAKEN):
            return InputError(f"Neo4j can't run the query: {_without_prefix(error.message or '')}")
    return graph.explained(error)


def _without_prefix(message: str) -> str:
    """Count lines as the user does, without the line that `_check_plan` puts in front."""
    return _POSITION.sub(lambda found: f"(line {max(int(found[1]) - 1, 1)})", message)
