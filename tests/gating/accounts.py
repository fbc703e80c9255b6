"""Accounts with made-up rows."""

import pandas as pd

from trusttrace.graph.screening import publishing, runs, verdicts


def rows(role="worker", **fields):
    """Lookup rows as they come back from the graph. Each field is a dict by id."""
    table = pd.DataFrame(fields).reindex(columns=list(dict.fromkeys([*fields, "verdict"])))
    table["verdict"] = table["verdict"].astype("str").fillna("honest")
    return verdicts.unpack(verdicts.pack(table, role), role)


def set_verdicts(trust, role="worker", **fields):
    """Store these rows as if a screen had given them."""
    packed = verdicts.pack(pd.DataFrame(fields), role)
    with runs.recorded(graph := trust.context.graph, {}):
        publishing.set_rows(graph.write, role, packed.to_dict())


def write_settings(trust, text):
    trust.context.workspace.create()
    trust.context.workspace.settings.write_text(text)
