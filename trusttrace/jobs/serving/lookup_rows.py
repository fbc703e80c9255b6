"""Accounts' rows as a lookup finds them, for the commands that apply the rules to many at once."""

from collections.abc import Sequence

import pandas as pd

from trusttrace.graph.screening import verdicts
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role


def lookup_rows(context: Context, role: Role, ids: Sequence[str] | None = None) -> pd.DataFrame:
    """Every field of these accounts, or of everyone, by id."""
    return verdicts.unpack(verdicts.read_packed(context.graph, role, ids), role)
