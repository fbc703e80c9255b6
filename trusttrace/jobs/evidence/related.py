"""Likely accomplices of some accounts. A score ranks leads for a person, and is never a verdict."""

from collections.abc import Iterable

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph.evidence import accounts
from trusttrace.graph.screening import verdicts
from trusttrace.ids import MOST_IDS, as_ids, not_in_graph
from trusttrace.jobs.session.context import Context
from trusttrace.options import Role


def related(context: Context, ids: Iterable[object], role: Role, top: int) -> pd.DataFrame:
    seeds = list(dict.fromkeys(as_ids(ids)))
    if not 0 < len(seeds) <= MOST_IDS:
        raise InputError(f"Give from 1 to {MOST_IDS:,} ids, not {len(seeds):,}.")
    if top < 0:
        raise InputError(f"--top is a number of leads, so it can't be {top}.")
    known = verdicts.read_packed(context.graph, role, seeds).index
    if unknown := [id for id in seeds if id not in known]:
        raise not_in_graph(role, unknown, "--role says which side an id is on.")
    leads = accounts.related(context.graph, role, seeds, top).rows
    return pd.DataFrame(leads, columns=list(accounts.Lead.__annotations__)).set_index("id")
