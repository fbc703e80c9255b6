"""The Python face: each job as a method."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import Any, Self

from trusttrace.jobs.context import Context


class _Verb:
    """The function of the same name in jobs/MODULE.py. It is imported at first use, since some are heavy."""

    def __init__(self, module: str) -> None:
        self._module = f"trusttrace.jobs.{module}"

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, engine: "Engine | None", owner: type) -> Callable[..., Any]:
        job = getattr(import_module(self._module), self._name)
        return job if engine is None else MethodType(job, engine.context)


class Engine:
    """Takes paths or DataFrames, and returns DataFrames indexed by your own ids."""

    def __init__(self, workspace: str | Path | None = None, uri: str | None = None, **settings: Any) -> None:
        self.context = Context(workspace, uri, **settings)

    def close(self) -> None:
        """Drop the connection. A managed Neo4j stays up until it has been idle for a while."""
        self.context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    load = _Verb("load")
    screen = _Verb("screen")
    score = _Verb("score")
    status = _Verb("status")
    query = _Verb("query")
