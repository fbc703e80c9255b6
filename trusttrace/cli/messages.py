"""Messages and progress on standard error. Without a terminal there is no progress line."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from trusttrace.progress import log

# The driver would print its own account of an error, beside ours.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that a terminal doesn't obey them."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._progress = ""

    def emit(self, record: logging.LogRecord) -> None:
        text = ""
        if hasattr(record, "progress"):
            self._progress = f"{record.progress} …" if record.progress else ""
        elif record.levelno >= logging.INFO:
            text = "".join(printable(line) + "\n" for line in record.getMessage().split("\n"))
        if sys.stderr.isatty():
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            text = f"\r\x1b[K{text}{printable(self._progress)[: width - 1]}"
        sys.stderr.write(text)
        sys.stderr.flush()


@contextmanager
def shown_messages() -> Iterator[None]:
    handler, level = _Handler(), log.level
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
