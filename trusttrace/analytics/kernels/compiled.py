"""Compiling kernels with numba, once for each user and not once for each run."""

from collections.abc import Callable
from typing import Any

import numba
from platformdirs import user_cache_path


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, free of the interpreter's lock so that threads can share out the blocks."""
    config: Any = numba.config
    chosen = config.CACHE_DIR  # NUMBA_CACHE_DIR
    config.CACHE_DIR = chosen or str(user_cache_path("trusttrace") / "kernels")
    try:
        return numba.njit(function, nogil=True, cache=True)
    except RuntimeError:  # there is nowhere to write
        return numba.njit(function, nogil=True)
    finally:
        config.CACHE_DIR = chosen
