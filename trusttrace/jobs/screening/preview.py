"""What a screen would give, new files included, with nothing written: for a dry run, or a bulk import."""

from trusttrace.graph.connection import Graph
from trusttrace.graph.loading.changes import Changes
from trusttrace.graph.screening import verdicts
from trusttrace.jobs.judging.judging import judged
from trusttrace.jobs.judging.reading import read_with
from trusttrace.jobs.screening.outcome import Earlier, Outcome
from trusttrace.jobs.screening.screened import Screened
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.wording import words_of
from trusttrace.options.screening import Detector
from trusttrace.progress import step


def preview(
    context: Context,
    graph: Graph | None,
    method: Detector,
    changes: Changes | None,
    verified: list[str] | None,
    run: str = "",
) -> Outcome:
    """`graph` is None where `changes` are all there is."""
    found, settings = read_with(graph, changes, verified), context.settings
    assessment = judged(context, settings, method, found)
    with step("Comparing with the last run"):
        return Outcome(
            assessment,
            Earlier.of(graph),
            found.labels,
            words_of(context, changes.after if changes else None),
            settings.rules,
            run,
        )


def unpublished(outcome: Outcome, graph: Graph | None) -> Screened:
    packed = {
        role: verdicts.under_labels(graph, role, side.records.packed) if graph else side.records.packed
        for role, side in outcome.sides.items()
    }
    return Screened(None, outcome.record, packed, outcome.changes(), outcome.new_rings)
