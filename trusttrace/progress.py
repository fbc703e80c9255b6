"""Messages and progress. They go to the `trusttrace` logger, which each face shows in its own way."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("trusttrace")

_timings: ContextVar[dict[str, float] | None] = ContextVar("timings", default=None)
_step: ContextVar[str | None] = ContextVar("step", default=None)


def _show(text: str | None) -> None:
    log.debug("%s", text, extra={"progress": text})


@contextmanager
def step(name: str) -> Iterator[None]:
    """Show `name` while a long step runs, and add its seconds to the timings being recorded."""
    token = _step.set(name)
    started = time.perf_counter()
    _show(name)
    try:
        yield
    finally:
        _step.reset(token)
        _show(_step.get())
        if (timings := _timings.get()) is not None:
            timings[name] = round(timings.get(name, 0.0) + time.perf_counter() - started, 3)


def advance(done: int, total: int) -> None:
    """Say how far the current step has come."""
    if name := _step.get():
        _show(f"{name}: {done:,} of {total:,}")


@contextmanager
def recorded_timings() -> Iterator[dict[str, float]]:
    """Collect the seconds of every step that ends inside the block."""
    timings: dict[str, float] = {}
    token = _timings.set(timings)
    try:
        yield timings
    finally:
        _timings.reset(token)
