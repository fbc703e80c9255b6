"""The Python face: each job as a method."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import Any, Self

from trusttrace.jobs.context import Context


class _Verb:
    """A function in jobs/MODULE.py, by default of the same name. It is imported at first use."""

    def __init__(self, module: str, name: str = "") -> None:
        self._module = f"trusttrace.jobs.{module}"
        self._name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = self._name or name

    def __get__(self, engine: "Engine | None", owner: type) -> Callable[..., Any]:
        job = getattr(import_module(self._module), self._name)
        if engine is None:
            return job
        engine.context.check_again()
        return MethodType(job, engine.context)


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
    loads = _Verb("corrections")
    undo = _Verb("corrections")
    rescale = _Verb("corrections")
    forget = _Verb("corrections")

    screen = _Verb("screen")
    score = _Verb("score")
    verdicts = _Verb("score", "verdict_table")
    status = _Verb("status")
    runs = _Verb("runs")
    accept = _Verb("runs")
    changes = _Verb("runs")
    history = _Verb("runs")

    explain = _Verb("explain")
    rings = _Verb("rings")
    related = _Verb("related")
    trust = _Verb("trust")
    trust_paths = _Verb("trust")
    similar = _Verb("similar")
    store_similar = _Verb("similar")
    query = _Verb("query")
    queries = _Verb("query")
    save_query = _Verb("query")
    report = _Verb("report")

    label = _Verb("label")
    label_ring = _Verb("label", "review_ring")
    reviews = _Verb("label")
    reverse = _Verb("label")
    reverse_ring = _Verb("label")
    train = _Verb("train")
    evaluate = _Verb("evaluate")

    truth = _Verb("truth")
    allocate = _Verb("allocate")
    select = _Verb("select")
    recommend = _Verb("recommend")
    predict = _Verb("predict")
    trial = _Verb("trial")

    export_transactions = _Verb("export_transactions")
    export_graph = _Verb("export_graph")
    export_decisions = _Verb("export_decisions")
    export_wtm = _Verb("matrices", "wtm")
    export_wtv = _Verb("matrices", "wtv")

    start = _Verb("database")
    stop = _Verb("database")
    backup = _Verb("backup")
    restore = _Verb("backup")
