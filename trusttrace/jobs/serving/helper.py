"""A process that does some of a server's work. In a thread, it would take turns with the lookups for Python's lock."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from trusttrace.errors import BusyError, TrustTraceError, UnavailableError
from trusttrace.jobs.session.context import Context
from trusttrace.progress import log
from trusttrace.settings import Settings

State = TypeVar("State")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

# The helpers of a fork server share the memory of their imports. It is safe only on Linux.
_PROCESSES: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_PROCESSES.set_forkserver_preload(["trusttrace.jobs.serving.new_work"])


class Helper(Generic[State]):
    """It starts at the first call, and again if it has died. It ends with us, however we end."""

    def __init__(self, make: Callable[[Context], State], context: Context) -> None:
        self._start_with = make, context.workspace.root, context.settings, dict(os.environ)
        self._process: Any = None
        self._is_closed = False

    def call(
        self,
        method: Callable[Concatenate[State, Arguments], Result],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        """Call a method of the helper's own object, from one thread at a time."""
        if self._is_closed:
            raise UnavailableError("The server is stopping.")
        try:
            if not (self._process and self._process.is_alive()):
                self._start()
            self._pipe.send((method, arguments, named))
            result, warnings = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise UnavailableError("A process of the server has ended. Another takes its place.") from error
        for warning in warnings:
            log.warning("%s", warning)
        if isinstance(result, TrustTraceError):
            raise result
        return result

    def close(self) -> None:
        self._is_closed = True
        if self._process:
            self._process.kill()
            self._process.join()

    def _start(self) -> None:
        self._pipe, theirs = _PROCESSES.Pipe()
        with theirs:
            process = _PROCESSES.Process(target=_answer, args=(theirs, *self._start_with), daemon=True)
            process.start()
        self._process = process


def _answer(
    pipe: Connection,
    make: Callable[[Context], object],
    root: Path,
    settings: Settings,
    variables: dict[str, str],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, and the server knows when to end us
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    os.environ.clear()
    os.environ.update(variables)
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    log.addHandler(logged := BufferingHandler(sys.maxsize))
    log.setLevel(logging.WARNING)
    state = None
    while True:
        try:
            method, arguments, named = pipe.recv()
        except EOFError:
            return
        try:
            state = state or make(Context(root, patient=False, already_read=settings))
            result = method(state, *arguments, **named)
        except (BusyError, UnavailableError) as error:
            result = error
        except Exception as error:  # not every kind can be pickled
            result = TrustTraceError(
                str(error) if isinstance(error, TrustTraceError) else traceback.format_exc()
            )
        pipe.send((result, [record.getMessage() for record in logged.buffer]))
        logged.flush()


def _end_with_the_server() -> None:
    """Even in the midst of a call, which may hold the writer's lock."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
