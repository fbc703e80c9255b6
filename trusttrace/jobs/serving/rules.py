"""The rules set against everyone's row: what those in force decide, and what others would."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from trusttrace.jobs.gating.rulebook import Rulebook
from trusttrace.jobs.serving.lookup_rows import lookup_rows
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role
from trusttrace.options.gating import Decision, in_order, is_built_in
from trusttrace.progress import log
from trusttrace.settings import read_rules


def rules_in_force(context: Context) -> pd.DataFrame:
    """A query that fails is an error here, so that this also checks the rules."""
    rulebook = Rulebook.of(context).required_whole() if context.has_graph() else None
    rows = []
    for role in get_args(Role):
        decided = (
            rulebook.decided(lookup_rows(context, role), role)["rule"].value_counts() if rulebook else {}
        )
        rows += [
            {
                "role": role,
                "rule": rule.name,
                "decision": rule.decision,
                "accounts": decided.get(rule.name, 0),
            }
            | {"built_in": is_built_in(rule), "when": rule.when, "query": rule.query}
            for rule in in_order(context.settings.rules, role)
        ]
    return pd.DataFrame(rows).astype({"when": "str", "query": "str"})


def try_rules(context: Context, candidate: str | Path | Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    rules = read_rules(candidate)
    context.require_graph()
    tried, in_force = Rulebook.of(context, rules).required_whole(), Rulebook.of(context).with_warnings()
    parts = []
    for role in get_args(Role):
        rows = lookup_rows(context, role)
        after = tried.decided(rows, role).rename(columns={"decision": "to"})
        after["from"] = in_force.decided(rows, role)["decision"]
        changed = after[after["from"] != after["to"]]
        parts.append(changed.rename_axis("id").reset_index().assign(role=role))
        for (was, now), count in changed[["from", "to"]].value_counts().items():
            log.info("From %s to %s: %s of %s %ss.", was, now, f"{count:,}", f"{len(rows):,}", role)
        deciding = set(after["rule"].unique())
        for rule in rules:
            if rule.role == role and rule.name not in deciding:
                log.warning("The rule %r would decide nobody now.", rule.name)
    changes = pd.concat(parts, ignore_index=True)
    if changes.empty:
        log.info("No decision would change.")
    strictness = changes["to"].map(get_args(Decision).index)
    changes = changes.loc[strictness.sort_values(ascending=False, kind="stable").index]
    columns = ["role", "id", "from", "to", "rule", "verdict", "trust_score", "transactions"]
    return changes[columns].reset_index(drop=True)
