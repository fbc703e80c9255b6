"""Compiling kernels with numba, once for each user and not once for each run.

numba renews a cached kernel only when the kernel's own file changes. But it compiles in the kernels and
constants of other files too, and stale code checks no bounds. So a kernel's cache folder is named after the
text of its module and of every module of ours that this one imports, directly or not.
"""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

_IMPORT = re.compile(r"^from (trusttrace[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _imported_by(file: Path, root: Path) -> list[Path]:
    modules = [
        root.joinpath(*package.split("."), *submodule)
        for package, names in _IMPORT.findall(file.read_text(encoding="utf-8"))
        for submodule in [[], *([name] for name in re.findall(r"\w+", names))]
    ]
    files = [path for module in modules for path in (module.with_suffix(".py"), module / "__init__.py")]
    return [path for path in files if path.is_file()]


@cache
def source_digest(file: Path, root: Path = Path(__file__).parents[3]) -> str:
    """`root` is the folder that holds our package."""
    files = [file]
    for reached in files:  # which grows as imports are found
        files += [path for path in dict.fromkeys(_imported_by(reached, root)) if path not in files]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, free of the interpreter's lock so that threads can share out the blocks."""
    config: Any = numba.config
    chosen = config.CACHE_DIR  # NUMBA_CACHE_DIR
    folder = Path(chosen) if chosen else user_cache_path("trusttrace") / "kernels"
    config.CACHE_DIR = str(folder / source_digest(Path(inspect.getfile(function))))
    try:
        return numba.njit(function, nogil=True, cache=True)
    except RuntimeError:  # there is nowhere to write
        return numba.njit(function, nogil=True)
    finally:
        config.CACHE_DIR = chosen
