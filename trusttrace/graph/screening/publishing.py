"""Writing verdicts. A person's label goes on top of the model's row, which is then kept in `overruled`."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.graph.connection import Graph, Record, Run
from trusttrace.graph.screening.verdicts import FIELDS, LABELLED, UNSCREENED, field, unpack
from trusttrace.graph.statements import BATCH_ROWS, batches, records
from trusttrace.options import Role
from trusttrace.options.evidence import SUSPECT
from trusttrace.progress import advance

STATEMENTS = [(f"screening/verdicts/{name}", role) for role in ROLES for name in ("set", "lock", "retag")]

WRITERS = 2
"""Neo4j works on a transaction with one thread. These batches have no account in common, so none waits for another."""


def node_properties(lookup: pd.Series, role: Role) -> pd.DataFrame:
    table = unpack(lookup, role).astype({"percentile": float, "early_warning": "boolean"})
    return table.assign(early_warning=table["early_warning"].where(table["run"].notna()), lookup=lookup)


def labelled(model: str, label: str) -> str:
    """The packed row that shows under this label."""
    row = dict(zip(FIELDS, model.split("\t"), strict=True))
    if label == "spam":
        row |= {"spam_probability": "1", "trust_score": "0", "percentile": "0"}
    elif label != "grey":
        row["spam_probability"] = "0"
    if label == "honest" and row["verdict"] in SUSPECT:
        # Its approvals now count as real: its approval rate, shrunk, until the next screen scores and ranks it.
        row["percentile"] = ""
        if row["approval_rate"] and row["trust_score"]:
            partners = int(row["requesters"])
            shrunk = (float(row["approval_rate"]) * partners + 0.5) / (partners + 1)
            row["trust_score"] = str(round(max(shrunk, float(row["trust_score"])), 3))
    reason = f"{LABELLED}{label} by a person. The model says {row['verdict']}: {row['reason']}"
    return "\t".join((row | {"verdict": label, "reason": reason}).values())


def set_rows(run: Run, role: Role, models: Mapping[str, str | None], run_id: str | None = None) -> None:
    """Give each id the model's packed row, or with None keep its stored one, under the account's label."""
    found = run("screening/verdicts/lock", role, ids=list(models), unscreened=UNSCREENED)
    if not found:
        return
    for node in found:
        model = models[node["id"]] or node["model"]
        node["lookup"], node["overruled"] = (
            (labelled(model, node["label"]), model) if node["label"] else (model, None)
        )
    nodes = pd.DataFrame(found, dtype="str").set_index("id")
    new = node_properties(nodes["lookup"], role).assign(overruled=nodes["overruled"])
    run("screening/verdicts/set", role, ids=new.index.tolist(), properties=records(new))
    changes = pd.DataFrame(
        {"id": new.index, "from": nodes["verdict"], "to": new["verdict"], "reason": new["reason"]}
    )
    if len(changes := changes[changes["from"] != changes["to"]]):
        run("screening/verdicts/retag", role, rows=records(changes), run=run_id)


def publish(graph: Graph, role: Role, packed: pd.Series, stored: pd.Series, run: str) -> pd.Series:
    """Write the rows from `pack` that differ from the stored ones, and return everyone's stored row.

    Until the run ends, `take_back` undoes it.
    """
    before = stored.reindex(packed.index)
    differs = packed != before.str.rstrip("0123456789")
    after = (packed + run).where(differs, before)
    rows, done = pd.DataFrame({"model": after[differs], "before": before[differs]}), 0

    def write(batch: pd.DataFrame) -> int:
        graph.transact(partial(_replace, role, batch, run))
        return len(batch)

    with graph.helpers(WRITERS) as pool:
        for count in pool.map(write, batches(rows, BATCH_ROWS // WRITERS)):
            advance(done := done + count, len(rows))
    return after


def _replace(role: Role, batch: pd.DataFrame, run_id: str, run: Run) -> None:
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
