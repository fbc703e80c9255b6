"""`truth`: the true answers and the workers' expertise, from files or from the graph."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, get_args

import pandas as pd

from trusttrace.analytics.answers.expertise import DECAY
from trusttrace.analytics.answers.inference import KIND_OF, Inference, Method
from trusttrace.analytics.answers.sheet import Kind, Sheet, sheet_of
from trusttrace.errors import InputError
from trusttrace.graph.connection import Graph
from trusttrace.ingest.batch import Source
from trusttrace.ingest.sources import list_files
from trusttrace.jobs.answering.analysis import analyse, check_decay
from trusttrace.jobs.answering.history import from_files, from_graph, with_known
from trusttrace.jobs.answering.task_domains import Grouping, domains_of
from trusttrace.jobs.context import Context
from trusttrace.jobs.loading.options import read_options
from trusttrace.jobs.score import some
from trusttrace.progress import log, step

Shown = Literal["tasks", "workers", "unread"]


def truth(
    context: Context,
    *sources: Source | Iterable[Source],
    kind: Kind | None = None,
    known: Source | None = None,
    method: Method = "default",
    show: Shown = "tasks",
    decay: float = DECAY,
    embedding: str | Path | None = None,
    gamma: float | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each task. With sources nothing is stored; without, the graph's answers are used and updated.

    `show="workers"` returns expertise by worker and domain, and `"unread"` the answers that are no numbers.
    `reading` takes `load`'s options for reading a file.
    """
    _check(kind, method, show, known)
    check_decay(decay)
    grouping, options = Grouping(embedding, gamma), read_options(**reading)
    with nullcontext() if sources else context.writing() as graph:
        files = [file for given in sources for file in list_files(given)]
        history = from_graph(graph) if graph else from_files(files, options)
        if history.answers.empty:
            raise InputError(
                "The graph holds no answers. Load some, or name a file: `trusttrace truth FILE`."
            )
        if known is not None:
            history = with_known(history, known, options)
        sheet = sheet_of(history.answers, kind or KIND_OF[method])
        unread = history.answers[sheet.unread].sort_values(["task_id", "worker", "value"])
        _say_kinds(sheet, unread)
        domains = domains_of(sheet.tasks, history.domains, grouping)
        inference, spam = analyse(history, sheet, domains, decay, method)
        if graph:
            _store(graph, inference)
    if ties := inference.tasks["tied"].sum():
        log.warning("%s tasks are tied. Each got the first of its best labels, and is marked.", f"{ties:,}")

    parts = [name for name in ("project", "question") if sheet.tasks[name].nunique(dropna=False) > 1]
    if show == "unread":
        return unread.set_index("task")[[*parts, "worker", "value"]].rename(columns={"value": "answer"})
    if show == "workers":
        workers = inference.expertise.set_index("worker")
        return workers if spam is None else workers.join(spam[["spam", "reason"]])
    table = inference.tasks.join(sheet.tasks[["task", *parts]]).set_index("task")
    table = table[[*table.columns[:3], *parts, *inference.tasks.columns[3:]]]
    return table if sheet.numeric.any() else table.drop(columns=["low", "high"])


def _check(kind: Kind | None, method: Method, show: Shown, known: Source | None) -> None:
    for name, value, allowed in (
        ("kind", kind or "numeric", Kind),
        ("method", method, Method),
        ("show", show, Shown),
    ):
        if value not in get_args(allowed):
            raise InputError(f"--{name} must be one of {', '.join(get_args(allowed))}, not {value!r}.")
    if kind and KIND_OF[method] not in (None, kind):
        raise InputError(f"--method {method} is for {KIND_OF[method]} answers, not {kind} ones.")
    if known is not None and method != "default":
        raise InputError(f"--method {method} takes no known answers. Leave out --method or --known.")


def _say_kinds(sheet: Sheet, unread: pd.DataFrame) -> None:
    if len(unread) and not len(sheet.votes.task):
        words = some(unread["value"].unique().tolist(), 3)
        raise InputError(f"No answer is a number: they are such as {words}. Use --kind categorical.")
    if not len(sheet.votes.task):
        raise InputError("Every answer is blank.")
    for kind, tasks in (
        ("numeric", sheet.tasks[sheet.numeric]),
        ("categorical", sheet.tasks[~sheet.numeric]),
    ):
        if len(tasks):
            questions = sorted(tasks["question"].dropna().unique())
            named = f" ({some(questions)})" if questions else ""
            log.info(
                "Read the answers to %s tasks as %s%s. --kind overrides this.", f"{len(tasks):,}", kind, named
            )
    if len(unread):
        log.warning(
            "%s answers are not numbers and were left out: %s. --show unread lists them.",
            f"{len(unread):,}",
            some([value[:40] for value in unread["value"].unique()], 5),
        )
    if len(lost := sheet.tasks["task"][sheet.tasks["known"].notna() & (sheet.votes.known < 0)]):
        log.warning(
            "The known answers of these tasks are not numbers and were left out: %s.", some(lost.tolist())
        )


def _store(graph: Graph, inference: Inference) -> None:
    with step("Storing truths"):
        graph.write_rows("answers/store_truths", inference.tasks.drop(columns="answers").reset_index())
        levels = inference.expertise.round(3).astype(object).groupby("worker").agg(list)
        graph.write_rows("answers/store_expertise", levels.reset_index())
        graph.write("answers/clear_expertise")
    log.info(
        "Stored the truths of %s tasks and the expertise of %s workers.",
        f"{len(inference.tasks):,}",
        f"{len(levels):,}",
    )
