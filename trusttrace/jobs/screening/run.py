"""One recorded run: assess the graph, hold the result if it is implausible, and else publish it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.errors import HeldError, InputError
from trusttrace.graph import facts
from trusttrace.graph.connection import Run
from trusttrace.graph.evidence.runs import NO_BACKLOG, backlog
from trusttrace.graph.loading import posted
from trusttrace.graph.screening import arranged, publishing, rings, runs, score_model, verdicts
from trusttrace.jobs.judging.assess import Assessment
from trusttrace.jobs.judging.judging import judged
from trusttrace.jobs.judging.reading import read_with
from trusttrace.jobs.screening.head_start import HeadStart
from trusttrace.jobs.screening.outcome import Earlier, Outcome
from trusttrace.jobs.screening.repeat import Basis, how
from trusttrace.jobs.screening.screened import Screened, noteworthy
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.sizing import require_room_to_screen
from trusttrace.jobs.session.wording import words_of
from trusttrace.machine import release_memory
from trusttrace.options.screening import Detector
from trusttrace.progress import step


def _outcome(context: Context, method: Detector, begun: HeadStart | None, run: str) -> Outcome:
    graph, settings = context.graph, context.settings
    assessing: Callable[[], Assessment]
    if begun:
        assessing = begun.assessment
    elif settings.cluster:
        from trusttrace.jobs.screening.cluster.assessing import assess_on_cluster

        assessing = partial(assess_on_cluster, context, method)
    else:
        require_room_to_screen(context, facts.counts(graph))  # before they are read
        assessing = partial(judged, context, settings, method, read_with(graph, None))
    with ThreadPoolExecutor(1) as pool, graph.planning(*publishing.STATEMENTS, ("screening/runs/end", None)):
        earlier = pool.submit(Earlier.of, graph)  # Neo4j reads these while we compute
        assessment = assessing()
    with step("Comparing with the last run"):
        labels = {role: facts.labels(graph, role) for role in ROLES}
        return Outcome(assessment, earlier.result(), labels, words_of(context), settings.rules, run)


def _is_as_reviewed(context: Context, outcome: Outcome, held: dict[str, Any]) -> bool:
    """Posts never stop, so after nothing but posts it may differ by less than would ever hold a run."""
    if held["digest"] == outcome.digest:
        return True
    if not posted.is_all_since(context.graph, held["finished"]):
        return False
    counts = ("spam", "grey", "distrusted", "new_spam", "cleared")
    return all(abs(outcome.counts[name] - held[name]) <= context.settings.hold_minimum for name in counts)


def _publish(outcome: Outcome, run_id: str, run: Run) -> None:
    rings.publish(outcome.rings, outcome.earlier.rings, run_id, run)
    score_model.publish(outcome.score_model, run)


def run_screen(
    context: Context,
    method: Detector,
    timings: dict[str, float],
    imported: Outcome | None = None,
    early: HeadStart | None = None,
    accepted: dict[str, Any] | None = None,
) -> Screened:
    """The caller is the writer. `imported` is an outcome whose verdicts came in with a bulk import."""
    graph, settings, basis = context.graph, context.settings, Basis(context, method)
    previous = None
    if not imported:
        counts = facts.counts(graph)
        if not counts["transactions"] + counts["answers"]:
            raise InputError("The graph holds no transactions or answers. Give `screen` a file.")
        previous, _ = runs.last_published(graph)
    begun = runs.FIRST if imported else accepted["id"] if accepted else None
    with runs.recorded(graph, timings, begun, **how(context, method)) as recording:
        run, record = recording.id, recording.record
        outcome = imported or _outcome(context, method, early, run)
        release_memory()
        record |= outcome.record
        reviewed = accepted is not None and _is_as_reviewed(context, outcome, accepted)
        if previous and not reviewed and (reason := outcome.reason_to_hold(settings)):
            since_then = "The graph has changed since you saw it. " if accepted else ""
            raise HeldError(
                f"{since_then}Run {run} is held: {reason}. The last verdicts stand. "
                "`trusttrace screen --dry-run` shows whose would change, "
                "and `trusttrace runs accept` publishes it."
            )
        if reviewed:
            record["accepted"] = True
        with step("Writing verdicts"):
            recording.last_step = partial(_publish, outcome, run)
            recording.warnings = outcome.new_warnings
            if not imported:
                for role, side in outcome.sides.items():
                    publishing.publish(graph, role, side.records.changed, run)
                arranged.publish(graph, outcome.score_model.arranged, outcome.earlier.arranged, run)
            # Before a first run no review is of a verdict, and a new server is slow to plan the count.
            has_backlog = previous or record["spam"] + record["grey"]
            record |= backlog(graph).rows[0] if has_backlog else NO_BACKLOG
    release_memory()
    rows = {role: side.records.packed for role, side in outcome.sides.items()}
    window = outcome.score_model.window
    # A label may have come too late for these verdicts, as while the importer's constraints were being built.
    if (not early or early.saw_all_reviews()) and all(
        side.labels.to_dict() == facts.labels(graph, role).to_dict() for role, side in outcome.sides.items()
    ):
        basis.remember(recording, rows, bool(window and window.timeline.implausible))
    release_memory()
    changes = noteworthy(outcome.changes())
    packed = {role: verdicts.under_labels(graph, role, own) for role, own in rows.items()}
    return Screened(run, record, packed, changes, outcome.new_rings)
