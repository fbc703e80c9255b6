"""From what was read of the graph to the evidence that a screen judges by."""

from dataclasses import replace

import pandas as pd

from trusttrace.analytics.detection.early_warning import early_warning
from trusttrace.analytics.detection.finders.pasting import written_work
from trusttrace.analytics.network.bipartite import Network, Transactions
from trusttrace.analytics.network.recency import Timeline, Window
from trusttrace.jobs.judging.evidence import Evidence
from trusttrace.jobs.judging.reading import Read, read, read_with
from trusttrace.jobs.session.context import Context
from trusttrace.machine import release_memory
from trusttrace.progress import log, step
from trusttrace.settings import Settings
from trusttrace.window import window


def gather(context: Context, transactions: Transactions | None = None) -> Evidence:
    """A caller that has the transactions at hand spares their export."""
    graph = context.graph
    found = replace(read(graph), transactions=transactions) if transactions else read_with(graph, None)
    return evidence_of(found, context.settings)


def evidence_of(found: Read, settings: Settings, network: Network | None = None) -> Evidence:
    """It takes the transactions out of `found`, to free their memory. With a `network` it needs none."""
    decline = span = texts = None
    if network is None:
        transactions, found.transactions = found.transactions, None
        assert transactions
        network, decline, span = weighed(transactions, settings, found.arrivals)
        texts = written_work(transactions, span)
        del transactions
        release_memory()
    findings = answer_findings(found.answers, settings) if len(found.answers) else None
    known = found.verified, found.labels, found.identifiers
    return Evidence(network, *known, findings, decline, found.decided_rings, span, texts)


def report_implausible(timeline: Timeline) -> None:
    if timeline.implausible:
        log.warning(
            "%s transactions have a date in the future or otherwise implausible, and count as undated.",
            f"{timeline.implausible:,}",
        )


def weighed(
    transactions: Transactions, settings: Settings, arrivals: dict[int, float] | None = None
) -> tuple[Network, pd.DataFrame, Window]:
    report_implausible(timeline := Timeline.of(transactions.time))
    span = Window(timeline, *window(settings), settings.half_life_days, arrivals or {})
    with step("Summing pairs"):
        network = span.network(transactions)
    with step("Looking for declines"):
        return network, early_warning(transactions, span.as_of, timeline, arrivals=span.arrivals), span


def answer_findings(answers: pd.DataFrame, settings: Settings) -> pd.DataFrame | None:
    from trusttrace.analytics.answers.spam.findings import find_answer_spam

    since, as_of = window(settings)
    seconds = (answers["time"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    outside = (since is not None and ~(seconds >= since)) | (seconds > (as_of or float("inf")))
    with step("Checking answers"):
        return None if outside.all() else find_answer_spam(answers[~outside].reset_index(drop=True))
