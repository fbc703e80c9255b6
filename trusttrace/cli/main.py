"""The command line's entry, and how a failure or Ctrl-C ends. It imports the rest once it can catch those."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import NoReturn

from trusttrace.errors import TrustTraceError

INTERRUPTED = 130
TIDY_SECONDS = 2.0
"""How long an interrupted command gets to remove its scratch files. The graph needs no tidying."""


@contextmanager
def _ending_on_ctrl_c() -> Iterator[None]:
    """End with one line on Ctrl-C, even if a library wraps, prints or swallows the KeyboardInterrupt."""
    pressed = False

    def leave(status: int = INTERRUPTED) -> NoReturn:
        os._exit(status)

    def interrupt(*_: object) -> None:
        nonlocal pressed
        if pressed:
            leave()
        pressed = True
        clear = "\r\x1b[K" if os.isatty(2) else ""
        os.write(2, f"{clear}Interrupted. Nothing is lost, and you can run the command again.\n".encode())
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        threading.Timer(TIDY_SECONDS, leave).start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except SystemExit as ending:
        if pressed and not ending.code:  # `serve` exits cleanly on Ctrl-C
            sys.stdout.flush()
            leave(0)
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the work is over
        if pressed:
            leave()


def _collect_less_garbage() -> None:
    """Searching the libraries' objects for cycles, as they load and again at exit, takes a third of a second."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> None:
    """With `arguments` it runs inside another program, whose signals and memory it leaves alone."""
    in_background = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    handles_ctrl_c = arguments is None and not in_background
    if arguments is None:
        _collect_less_garbage()
        # Arrow's allocator would hold on to freed memory, which NumPy can't use: 200 MB at ten million rows.
        os.environ.setdefault("MIMALLOC_PURGE_DELAY", "0")
    with _ending_on_ctrl_c() if handles_ctrl_c else nullcontext():
        from trusttrace.machine import limit_threads

        limit_threads()
        _run(arguments)


def _run(arguments: Sequence[str] | None) -> None:
    from trusttrace.cli.app import app
    from trusttrace.cli.messages import shown_messages
    from trusttrace.progress import log

    with shown_messages():
        try:
            app(arguments, prog_name="trusttrace")
        except TrustTraceError as error:
            log.error("Error: %s", error)
            sys.exit(error.exit_code)
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            log.error("Error: %s%s", error.strerror or error, place)
            sys.exit(1)
        except MemoryError:
            log.error("Error: out of memory. Free some, or use a larger machine or `screen --cluster`.")
            sys.exit(1)
