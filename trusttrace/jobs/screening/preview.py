"""A dry run: what a screen would change, new files included, with nothing written."""

from dataclasses import replace

import pandas as pd

from trusttrace.analytics.network import Transactions
from trusttrace.graph import exports
from trusttrace.graph.changes import Changes, Edit
from trusttrace.graph.connection import Graph
from trusttrace.jobs.assess import Evidence, assess
from trusttrace.jobs.context import Context
from trusttrace.jobs.evidence import answer_findings, gather, weighed
from trusttrace.jobs.screening.outcome import ROLES, Outcome
from trusttrace.jobs.screening.run import Screened, labelled_rows


def preview(context: Context, method: str, changes: Changes | None, verified: list[str] | None) -> Screened:
    graph = context.graph if context.has_graph() or not changes else None
    evidence = _with(changes, graph, context) if changes else gather(context)
    if verified is not None:
        evidence = replace(evidence, verified=verified)
    assessment = assess(evidence, context.workspace.models, context.settings.threshold, method)
    outcome = Outcome(assessment, graph, dict(evidence.labels))
    return Screened(None, assessment, outcome, outcome.changes(), labelled_rows(graph))


def _edited(stored: pd.DataFrame | None, edit: Edit) -> pd.DataFrame:
    if stored is not None and len(edit.overwritten):
        stored = stored[~stored["key"].isin(edit.overwritten["key"])]
    return pd.concat([stored if stored is not None and len(stored) else None, edit.rows], ignore_index=True)


def _with(changes: Changes, graph: Graph | None, context: Context) -> Evidence:
    """The evidence as it would be after the load."""
    facts = _edited(graph and exports.transaction_facts(graph), changes.transactions)
    answers = _edited(graph and exports.answers(graph), changes.answers)
    if "task" in changes.nodes:
        tasks = changes.nodes["task"].rows.drop(columns="domain", errors="ignore")
        tasks = tasks.rename(columns={"given_domain": "domain"}).set_index("id")
        if graph:
            tasks = tasks.combine_first(exports.tasks(graph).set_index("task_id"))
        answers = answers.drop(columns=tasks.columns, errors="ignore").join(tasks, on="task_id")
    after = changes.after
    transactions = Transactions.from_frame(facts, after.threshold, bool(after.same_ids))
    workers = transactions.workers.union(pd.Index(answers["worker"].unique(), dtype="str"))
    numbers = workers.get_indexer(transactions.workers)[transactions.worker].astype("int32")
    network, decline = weighed(replace(transactions, workers=workers, worker=numbers), context.settings)
    return Evidence(
        network,
        verified=exports.verified(graph) if graph else [],
        labels={role: exports.labels(graph, role) if graph else pd.Series(dtype="str") for role in ROLES},
        identifiers=pd.concat([graph and exports.identifiers(graph), changes.identifiers]),
        answer_findings=answer_findings(answers.sort_values("key"), context.settings),
        decline=decline,
    )
