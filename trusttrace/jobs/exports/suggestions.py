"""A suggestion for each pending submission, from the submission itself and from who made it.

reject      the rules block its account, or it is spam that they don't allow
review      the rules send its account to review, or something flags it: its answers, its speed, or the other party
approve     nothing does, or a person has labelled its account honest and the rules allow it
"""

import pandas as pd

from trusttrace.analytics.answers.submissions import check_submissions
from trusttrace.errors import InputError
from trusttrace.graph import exports, facts
from trusttrace.graph.connection import Graph
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.values.choices import as_sets
from trusttrace.jobs.answers.history import from_graph, with_known
from trusttrace.options import Role, Source
from trusttrace.options.gating import BY_VERDICT

EVIDENCE = ["answers", "compared", "agreement", "known", "known_right", "seconds", "usual_seconds"]


def _answers(graph: Graph, known: Source | None) -> pd.DataFrame:
    if not facts.counts(graph)["answers"]:
        if known is not None:
            raise InputError(
                "--known has nothing to check: the graph holds no answers. Load them with --answers."
            )
        return pd.DataFrame()
    history = from_graph(graph)
    return as_sets((history if known is None else with_known(history, known, ReadOptions())).answers)[0]


def _checks(graph: Graph, pending: pd.DataFrame, known: Source | None) -> pd.DataFrame:
    """By key. Work is held against its own kind: the same requester's, in the same batch and of the same type."""
    work = pd.concat([pending, exports.decided_beside(graph, pending)], ignore_index=True)
    kind = work.groupby(["requester", "batch", "task_type"], dropna=False).ngroup()
    checks = check_submissions(work.assign(batch=kind), _answers(graph, known))
    # A download that lacks its statuses, or a graph from an earlier release, holds work under way as pending.
    is_download = work["platform"].isin(["prolific", "toloka"])
    untimed = is_download & work["seconds"].isna() & (work["seconds"].groupby(kind).transform("count") > 0)
    unsure = checks.index.isin(work["key"][untimed]) & checks["flag"].isna()
    return checks.assign(
        flag=checks["flag"].mask(unsure, "It has no time taken, so it may not have been handed in.")
    )


def _verdicts(pending: pd.DataFrame, role: str) -> pd.Series:
    return pending[f"{role}_label"].fillna(pending[f"{role}_verdict"]).fillna("unknown")


def _verdict_flags(pending: pd.DataFrame, role: str, flagged: list[str]) -> pd.Series:
    verdict = _verdicts(pending, role)
    sentence = f"The {role} is " + verdict + (": " + pending[f"{role}_reason"]).fillna(".")
    return sentence.where(verdict.isin(flagged))


def _account_flags(pending: pd.DataFrame, role: Role, account: pd.DataFrame) -> pd.Series:
    """Why the rules don't allow the account. Where its verdict is why, that has its own reason."""
    by_verdict = _verdict_flags(pending, role, ["spam", "grey", "distrusted"])
    by_rule = "The rule " + account["rule"] + " says to " + account["decision"] + f" the {role}."
    return (
        by_verdict.where(account["rule"].isin(BY_VERDICT))
        .fillna(by_rule)
        .mask(account["decision"] == "allow")
    )


def suggest(
    graph: Graph, pending: pd.DataFrame, role: Role, known: Source | None, accounts: pd.DataFrame
) -> pd.DataFrame:
    """`pending` with EVIDENCE, `flags` and `suggestion`. `accounts` has the decision on each account in `role`.

    Each row also gets its account's `verdict`, `label`, `account_decision` and `rule`.
    """
    checks = _checks(graph, pending, known) if len(pending) else pd.DataFrame(columns=[*EVIDENCE, "flag"])
    checks = checks.reindex(pending["key"]).set_axis(pending.index)
    account = accounts[["decision", "rule"]].reindex(pending[role]).set_axis(pending.index)
    other = "requester" if role == "worker" else "worker"
    flags = _account_flags(pending, role, account)
    for more in (_verdict_flags(pending, other, ["spam"]), checks["flag"].astype("str")):
        flags = (flags + " " + more).fillna(flags).fillna(more)
    verdict, label = _verdicts(pending, role), pending[f"{role}_label"]
    is_cleared = (label == "honest") & (account["decision"] == "allow")
    suggestion = pd.Series("review", pending.index, "str").mask(flags.isna() | is_cleared, "approve")
    return pending.assign(
        **checks[EVIDENCE],
        flags=flags,
        suggestion=suggestion.mask(is_rejectable(verdict, account["decision"]), "reject"),
        verdict=verdict,
        label=label,
        account_decision=account["decision"],
        rule=account["rule"],
    )


def is_rejectable(verdict: pd.Series, decision: pd.Series) -> pd.Series:
    """Whom --model-verdicts rejects and blocks."""
    return (decision == "block") | ((verdict == "spam") & (decision == "review"))
