"""Compiling kernels with numba, once for each user and not once for each run."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, free of the interpreter's lock so that threads can share out the blocks."""
    try:
        return numba.njit(function, nogil=True, cache=True)
    except RuntimeError:  # neither the package nor the home is writable
        folder = _private_folder()
        if folder:
            numba.config.CACHE_DIR = str(folder)
        return numba.njit(function, nogil=True, cache=folder is not None)


def _private_folder() -> Path | None:
    """A temporary folder that only this user can write, since what is cached there gets executed."""
    try:
        folder = Path(tempfile.gettempdir(), f"trusttrace-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    return folder if status.st_uid == os.getuid() and not status.st_mode & 0o077 else None
