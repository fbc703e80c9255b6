"""Verbs that work from the answers themselves."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from trusttrace.api.verbs import Verbs, verb
from trusttrace.options import Source, Sources
from trusttrace.options.answers import DECAY, PER_TASK, AllocationTable, Estimator, Kind, TruthTable
from trusttrace.options.loading import Reading

if TYPE_CHECKING:
    import pandas as pd


class AnswerVerbs(Verbs):
    @verb
    def truth(
        self,
        *sources: Sources,
        kind: Kind | None = None,
        known: Source | None = None,
        method: Estimator = "default",
        show: TruthTable = "tasks",
        decay: float = DECAY,
        embedding: str | Path | None = None,
        gamma: float | None = None,
        **reading: Unpack[Reading],
    ) -> "pd.DataFrame":
        """Find each task's true answer. With files it stores nothing; without, it uses the graph and stores.

        Args:
            sources (FILE...): Files, folders, or - for standard input. In Python, DataFrames too.
            kind: Default: recognised for each question. categorical takes free text for labels too.
            known (FILE): Known answers: task,truth.
            method: Any but the default is the plain published estimator, with no check for spam.
            show: The truths, the workers' expertise, or the answers that are not numbers.
            decay: What a worker's record keeps of its weight with each later batch.
            embedding (MODEL|FOLDER|tfidf): How texts are compared. Default: a sentence embedding with the
                embeddings extra, else tfidf.
            gamma: Group texts afresh, up to this share of the largest distance. Default: chosen for you.

        Returns:
            By task: `truth`, `confidence`, `domain`, `kind`, for numbers `low` and `high`, `answers`, `tied`,
            `votes`, and the task's inputs as `input.NAME` or its `text`. For the workers: `domain`,
            `expertise`, `answers`, `spam` and `reason`. For the unread: `worker` and `answer`.

        Example:
            trust.truth("answers.csv")["truth"]
        """
        from trusttrace.jobs.answers.truth import truth

        return truth(self.context, sources, kind, known, method, show, decay, embedding, gamma, reading)

    @verb
    def allocate(
        self,
        tasks: Source,
        workers: Source,
        *,
        history: Sources | None = None,
        per_task: int = PER_TASK,
        show: AllocationTable = "assignments",
        seed: int = 0,
        decay: float = DECAY,
        embedding: str | Path | None = None,
        gamma: float | None = None,
    ) -> "pd.DataFrame":
        """Give tasks to the workers who know their domain best, within each one's capacity.

        Args:
            tasks: A table of task,text,duration.
            workers (FILE): A table of worker,capacity, in the same unit.
            history (FILE): Earlier answers. Default: those in the graph.
            per_task: Answers wanted for a task. 0 uses all the capacity.
            show: Who does what, or what each task has and lacks.
            seed: Draws lots among equal workers.
            decay: What a worker's record keeps of its weight with each later batch.
            embedding (MODEL|FOLDER|tfidf): How texts are compared. Default: a sentence embedding with the
                embeddings extra, else tfidf.
            gamma: Group texts afresh, up to this share of the largest distance. Default: chosen for you.

        Returns:
            By task, a row for each `worker` given it: `domain`, `expertise`, `duration` and `needs_more`.
            For the tasks: `domain`, `answers`, `confidence`, `assigned` and `needs_more`.

        Example:
            trust.allocate("tasks.csv", "workers.csv", per_task=5)
        """
        from trusttrace.jobs.answers.allocate import allocate

        return allocate(
            self.context,
            tasks,
            workers,
            history=history,
            per_task=per_task,
            show=show,
            seed=seed,
            decay=decay,
            embedding=embedding,
            gamma=gamma,
        )
