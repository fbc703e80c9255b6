"""One recorded run: assess the graph, hold the result if it is implausible, and else publish it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.errors import HeldError, InputError
from trusttrace.graph import facts
from trusttrace.graph.connection import Graph, Run
from trusttrace.graph.evidence.runs import backlog
from trusttrace.graph.screening import rings, runs, score_model, verdicts
from trusttrace.jobs.loading.posting.drain import drain
from trusttrace.jobs.screening.assess import Assessment, assess
from trusttrace.jobs.screening.gathering import gather
from trusttrace.jobs.screening.outcome import Earlier, Outcome, noteworthy
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.sizing import require_room_to_screen
from trusttrace.options import Role
from trusttrace.options.screening import Detector
from trusttrace.progress import step

RECORDED_SETTINGS = {"threshold", "since", "as_of", "half_life_days", "cluster", "cluster_folder"}


@dataclass(frozen=True)
class Screened:
    run: str | None  # None for a dry run
    assessment: Assessment
    outcome: Outcome
    changes: pd.DataFrame  # since the last published run
    labelled: dict[Role, pd.Series]  # the packed rows of those whom a person has labelled

    def rows(self, role: Role) -> pd.DataFrame:
        """Everyone's row with every field, as a lookup would read it."""
        side = self.outcome.sides[role]
        return verdicts.unpack(self.labelled[role].reindex(side.packed.index).fillna(side.packed), role)


def labelled_rows(graph: Graph | None) -> dict[Role, pd.Series]:
    if graph is None:
        return {role: pd.Series(dtype="str") for role in ROLES}
    return {role: verdicts.read_packed(graph, role, facts.labels(graph, role).index) for role in ROLES}


def _judged(context: Context, method: Detector) -> tuple[Assessment, Outcome]:
    graph, settings = context.graph, context.settings
    if settings.cluster:
        from trusttrace.jobs.screening.cluster.assessing import assess_on_cluster

        assessing = partial(assess_on_cluster, context, method)
    else:
        require_room_to_screen(context, facts.counts(graph))
        assessing = partial(assess, gather(context), context.workspace.models, settings.threshold, method)
    with ThreadPoolExecutor(1) as pool:
        earlier = pool.submit(Earlier.of, graph)  # Neo4j reads these while we compute
        assessment = assessing()
    del assessing  # it holds the edges
    with step("Comparing with the last run"):
        labels = {role: facts.labels(graph, role) for role in ROLES}
        return assessment, Outcome(assessment, earlier.result(), labels)


def _publish(assessment: Assessment, outcome: Outcome, run_id: str, run: Run) -> None:
    rings.publish(outcome.rings, outcome.earlier_rings, run_id, run)
    score_model.publish(assessment.score_model, run)


def run_screen(
    context: Context,
    method: Detector,
    timings: dict[str, float],
    imported: Screened | None = None,
    accepted: dict[str, Any] | None = None,
) -> Screened:
    """The caller is the writer. `imported` is a screen whose verdicts came in with a bulk import."""
    if not imported:
        drain(context)
    graph, settings = context.graph, context.settings
    counts = facts.counts(graph)
    if not counts["transactions"] + counts["answers"]:
        raise InputError("The graph holds no transactions or answers. Give `screen` a file.")
    previous = None if imported else runs.last_published(graph)[0]
    how = {"method": method, "settings": settings.model_dump_json(include=RECORDED_SETTINGS)}
    begun = runs.FIRST if imported else accepted["id"] if accepted else None
    with runs.recorded(graph, timings, begun, **how) as recording:
        run, record = recording.id, recording.record
        assessment, outcome = (
            (imported.assessment, imported.outcome) if imported else _judged(context, method)
        )
        record |= outcome.counts | {
            "model": assessment.model,
            "anchors": list(assessment.anchors),
            "anchors_verified": bool(assessment.anchors_verified),
            "new_rings": outcome.new_rings,
            "digest": outcome.digest,
            **(assessment.score_check._asdict() if assessment.score_check else {}),
        }
        reviewed = accepted is not None and accepted["digest"] == outcome.digest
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
            recording.last_step = partial(_publish, assessment, outcome, run)
            recording.warnings = outcome.new_warnings
            for role, side in () if imported else outcome.sides.items():
                verdicts.publish(graph, role, side.packed, side.stored, run)
            record |= backlog(graph).rows[0]
    if imported:  # which judged the files alone
        drain(context)
    changes = noteworthy(imported.changes) if imported else runs.changes(graph, previous, run)
    return Screened(
        run, assessment, outcome, changes, imported.labelled if imported else labelled_rows(graph)
    )
