"""`truth`: the true answers and the workers' expertise, from files or from the graph."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from trusttrace.analytics.answers.encoding.encoded import Encoded, encode
from trusttrace.analytics.answers.inference import KIND_OF, Inference
from trusttrace.analytics.answers.tallies import vote_tallies
from trusttrace.errors import InputError
from trusttrace.graph.answers import store_expertise, store_truths
from trusttrace.graph.connection import Graph
from trusttrace.ids import some
from trusttrace.jobs.answers.analysis import analyse, check_decay, how_read
from trusttrace.jobs.answers.history import from_files, from_graph, with_known, with_sets
from trusttrace.jobs.answers.task_domains import Grouping, domains_of
from trusttrace.jobs.answers.task_inputs import task_inputs
from trusttrace.jobs.loading.options import read_options
from trusttrace.jobs.session.context import Context
from trusttrace.options import Source, Sources
from trusttrace.options.answers import Estimator, Kind, TruthTable
from trusttrace.options.loading import Reading
from trusttrace.progress import log, step


def truth(
    context: Context,
    sources: Sequence[Sources],
    kind: Kind | None,
    known: Source | None,
    method: Estimator,
    show: TruthTable,
    decay: float,
    embedding: str | Path | None,
    gamma: float | None,
    reading: Reading,
) -> pd.DataFrame:
    """With sources nothing is stored. Without, the graph's answers are used, and the result is stored."""
    _check(kind, method, known)
    check_decay(decay)
    grouping, options = Grouping(embedding, gamma), read_options(reading)
    with nullcontext() if sources else context.writing() as graph:
        files = [file for given in sources for file in _listed(given)]
        history = from_graph(graph) if graph else from_files(files, options)
        if history.answers.empty:
            raise InputError(
                "The graph holds no answers. Load some, or name a file: `trusttrace truth FILE`."
            )
        if known is not None:
            history = with_known(history, known, options)
        text_as_labels, kind = kind == "categorical", kind or KIND_OF[method]
        history = with_sets(history, numeric=kind == "numeric")
        encoded = encode(history.answers, kind, text_as_labels)
        unread = history.answers[encoded.unread].sort_values(["task_id", "worker", "value"])
        _say_kinds(encoded, unread)
        domains = domains_of(encoded.tasks, history.domains, grouping)
        inference, spam = analyse(history, encoded, domains, decay, method)
        if graph:
            _store(graph, inference)
    if ties := inference.tasks["tied"].sum():
        log.warning("%s tasks are tied. Each got the first of its best labels, and is marked.", f"{ties:,}")

    parts = [name for name in ("project", "question") if encoded.tasks[name].nunique(dropna=False) > 1]
    if show == "unread":
        return unread.set_index("task")[[*parts, "worker", "value"]].rename(columns={"value": "answer"})
    if show == "workers":
        workers = inference.expertise.set_index("worker")
        return workers if spam is None else workers.join(spam[["spam", "reason"]])
    found, first = inference.tasks, ["truth", "confidence", "domain"]
    rest = found.drop(columns=first if encoded.numeric.any() else [*first, "low", "high"])
    votes, inputs = vote_tallies(encoded).rename("votes"), task_inputs(history.answers, encoded.tasks["text"])
    table = pd.concat([found[first], encoded.tasks[parts], rest, votes, inputs], axis="columns")
    return table.set_index(encoded.tasks["task"])


def _listed(sources: Sources) -> list[Source]:
    return [sources] if isinstance(sources, str | Path | pd.DataFrame) else list(sources)


def _check(kind: Kind | None, method: Estimator, known: Source | None) -> None:
    if kind and KIND_OF[method] not in (None, kind):
        raise InputError(f"--method {method} is for {KIND_OF[method]} answers, not {kind} ones.")
    if known is not None and method != "default":
        raise InputError(f"--method {method} takes no known answers. Leave out --method or --known.")


def _say_kinds(encoded: Encoded, unread: pd.DataFrame) -> None:
    if len(unread) and not len(encoded.votes.task):
        words = some(unread["value"].unique().tolist(), 3)
        raise InputError(f"No answer is a number: they are such as {words}. Use --kind categorical.")
    if not len(encoded.votes.task):
        raise InputError("Every answer is blank.")
    for kind, tasks in (
        ("numeric", encoded.tasks[encoded.numeric]),
        ("categorical", encoded.tasks[~encoded.numeric & ~encoded.free]),
    ):
        if len(tasks):
            log.info("%s. --kind overrides this.", how_read(tasks, kind))
    if len(unread):
        log.warning(
            "%s answers are not numbers and were left out: %s. --show unread lists them.",
            f"{len(unread):,}",
            some([value[:40] for value in unread["value"].unique()], 5),
        )
    is_lost = encoded.tasks["known"].notna() & (encoded.votes.known < 0) & ~encoded.free
    if len(lost := encoded.tasks["task"][is_lost]):
        log.warning(
            "The known answers of these tasks are not numbers and were left out: %s.", some(lost.tolist())
        )


def _store(graph: Graph, inference: Inference) -> None:
    with step("Storing truths"):
        store_truths(graph, inference.tasks)
        store_expertise(graph, inference.expertise)
    log.info(
        "Stored the truths of %s tasks and the expertise of %s workers.",
        f"{len(inference.tasks):,}",
        f"{inference.expertise['worker'].nunique():,}",
    )
