"""Writing verdicts. A person's label goes on top of the model's row, which is then kept in `overruled`."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.graph.connection import Graph, Record, Run
from trusttrace.graph.screening.verdicts import UNSCREENED, field, pack, unpack
from trusttrace.graph.statements import BATCH_ROWS, batches, records
from trusttrace.options import Role

STATEMENTS = [(f"screening/verdicts/{name}", role) for role in ROLES for name in ("set", "lock", "retag")]

WRITERS = 2
"""Neo4j works on a transaction with one thread. These batches have no account in common, so none waits for another."""


def node_properties(lookup: pd.Series, role: Role) -> pd.DataFrame:
    """What either writer gives the nodes that have these records."""
    return unpack(lookup, role, empty_flag=None).astype({"percentile": float}).assign(lookup=lookup)


def verdict_changes(before: pd.Series | str, nodes: pd.DataFrame) -> pd.DataFrame:
    """What either writer records of those `nodes` whose verdict is not that `before`."""
    changes = pd.DataFrame({"from": before, "to": nodes["verdict"], "reason": nodes["reason"]})
    return changes[changes["from"] != changes["to"]]


def under_label(table: pd.DataFrame, label: pd.Series) -> pd.DataFrame:
    """The figures that a person's verdict settles. The other scores have no formula but the screen's."""
    table = table.copy()
    table.loc[label == "spam", ["spam_probability", "trust_score", "percentile"]] = [1, 0, 0]
    table.loc[label.isin(["honest", "distrusted"]), "spam_probability"] = 0
    return table


def _labelled(models: pd.Series, label: pd.Series, role: Role) -> pd.Series:
    table = unpack(models, role, empty_flag=None)
    reason = "Labelled " + label + " by a person. The model says " + table["verdict"] + ": " + table["reason"]
    return pack(under_label(table, label).assign(label=label, verdict=label, reason=reason), role)


def set_rows(run: Run, role: Role, models: Mapping[str, str | None], run_id: str | None = None) -> None:
    """Give each id the model's packed row, or with None keep its stored one, under the account's label."""
    found = run("screening/verdicts/lock", role, ids=list(models), unscreened=UNSCREENED)
    if not found:
        return
    nodes = pd.DataFrame(found, dtype="str").set_index("id")
    lookup = model = pd.Series(models, dtype="str").reindex(nodes.index).fillna(nodes["model"])
    if (has_label := nodes["label"].notna()).any():
        lookup = model.mask(has_label, _labelled(model[has_label], nodes["label"][has_label], role))
    new = node_properties(lookup, role).assign(overruled=model.where(has_label))
    run("screening/verdicts/set", role, ids=new.index.tolist(), properties=records(new))
    if len(changes := verdict_changes(nodes["verdict"], new).rename_axis("id").reset_index()):
        run("screening/verdicts/retag", role, rows=records(changes), run=run_id)


def publish(graph: Graph, role: Role, rows: pd.DataFrame, run: str) -> None:
    """Write each id's `model` record in place of the one `before`. Until the run ends, `take_back` undoes it."""
    cuts = pairwise(np.linspace(0, len(rows), WRITERS + 1, dtype=int))
    series = [batches(rows.iloc[first:stop], BATCH_ROWS // WRITERS) for first, stop in cuts]
    graph.transact_all(partial(_replace, role, run), [series], len(rows))


def _replace(role: Role, run_id: str, batch: pd.DataFrame, run: Run) -> None:
    old = batch["before"][batch["before"] != UNSCREENED]
    run("screening/verdicts/journal", run=run_id, side=role, ids=old.index.tolist(), before=old.tolist())
    # Most accounts keep their verdict and have no label, and for them the figures that moved are enough.
    in_full = field(batch["model"], "verdict") != field(batch["before"], "verdict")
    in_full |= batch["before"] == UNSCREENED
    if not in_full.all():
        ids, changed = _changed_properties(role, batch[~in_full])
        (written,) = run("screening/verdicts/set", role, ids=ids, properties=changed)
        in_full |= batch.index.isin(written["labelled"])
    if in_full.any():
        set_rows(run, role, batch["model"][in_full].to_dict(), run_id)


def _changed_properties(role: Role, rows: pd.DataFrame) -> tuple[list[str], list[Record]]:
    """The ids in some order, and for each the properties that differ."""
    new, old = (node_properties(rows[name], role) for name in ("model", "before"))
    differs = (new != old).fillna(True).to_numpy(bool) & (new.notna() | old.notna()).to_numpy()
    table, ids, changes = pa.Table.from_pandas(new, preserve_index=False), [], []
    for places in rows.groupby(differs @ 2 ** np.arange(differs.shape[1])).indices.values():
        ids += rows.index[places].tolist()
        changes += table.select(list(new.columns[differs[places[0]]])).take(places).to_pylist()
    return ids, changes


def take_back(graph: Graph, role: Role, run: str) -> None:
    """Restore the rows that an unpublished run wrote. It can be repeated."""
    journal = graph.read("screening/verdicts/journalled", run=run, side=role)
    before = {id: row for part in journal for id, row in zip(part["ids"], part["rows"], strict=True)}
    ids = graph.read("screening/verdicts/written_by", role, run=run)[0]["ids"]
    for batch in batches(pd.DataFrame({"model": [before.get(id, UNSCREENED) for id in ids]}, ids)):
        graph.transact(partial(set_rows, role=role, models=batch["model"].to_dict()))
