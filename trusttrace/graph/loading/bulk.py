"""A large first load through Neo4j's bulk importer, into a store of its own that is swapped in when whole."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trusttrace.analytics.network.bipartite import Network, positions
from trusttrace.graph.loading.changes import Changes
from trusttrace.graph.loading.loads import record_of
from trusttrace.graph.loading.records import Load, next_id
from trusttrace.graph.schema import FORMAT_VERSION
from trusttrace.graph.screening import runs, verdicts
from trusttrace.graph.server.java import LIST_SEPARATOR, run_importer
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.graph.statements import LABELS
from trusttrace.options import Role
from trusttrace.progress import step

_CHUNK_ROWS = 500_000
_TYPES = {"f": "double", "i": "long", "u": "long", "b": "boolean", "M": "datetime"}


class _Files:
    """The importer's CSV files. We number the nodes, which spares it mapping their ids."""

    def __init__(self, folder: Path) -> None:
        self.arguments: list[str] = []
        self.longest_row = 0
        self.has_line_breaks = False
        self._folder = folder
        self._nodes = 0

    def nodes(self, label: str, properties: pd.DataFrame, tags: pd.Series | None = None) -> int:
        """Write nodes, perhaps with a second label each, and return the number of the first."""
        first = self._nodes
        self._nodes += len(properties)
        more = {} if tags is None else {":LABEL": tags.astype("str")}
        self._write(f"--nodes={label}", {":ID": np.arange(first, self._nodes)} | more, properties)
        return first

    def node(self, label: str, properties: Mapping[str, Any]) -> int:
        return self.nodes(
            label, pd.DataFrame([{name: value for name, value in properties.items() if value is not None}])
        )

    def relationships(self, kind: str, start: np.ndarray, end: np.ndarray, properties: pd.DataFrame) -> None:
        # In the order of their starts, a requester's edges lie together in the store.
        order = np.argsort(start, kind="stable")
        self._write(f"--relationships={kind}", {":START_ID": start, ":END_ID": end}, properties, order)

    def _write(
        self,
        option: str,
        structure: Mapping[str, Any],
        properties: pd.DataFrame,
        order: np.ndarray | None = None,
    ) -> None:
        if not len(properties):
            return
        columns = {name: pa.array(values) for name, values in structure.items()}
        row_bytes = 0
        for name, column in properties.dropna(axis="columns", how="all").items():
            kind, values = _typed(column)
            columns[f"{name}:{kind}"] = values
            if pa.types.is_large_string(values.type):
                row_bytes += pc.max(pc.binary_length(values)).as_py()
                self.has_line_breaks |= pc.any(pc.match_substring_regex(values, "[\r\n]")).as_py()
        self.longest_row = max(self.longest_row, row_bytes)
        table = pa.table(columns).combine_chunks()
        order = np.arange(len(table)) if order is None else order
        name = f"{len(self.arguments)}.csv"
        with (self._folder / name).open("wb") as file:
            for start in range(0, len(table), _CHUNK_ROWS):
                chunk = table.take(order[start : start + _CHUNK_ROWS])
                pyarrow.csv.write_csv(chunk, file, pyarrow.csv.WriteOptions(include_header=not start))
        self.arguments.append(f"{option}={name}")


def _typed(column: pd.Series) -> tuple[str, pa.Array]:
    """The importer's name for a column's type, and the values as it reads them."""
    if column.dtype == object and isinstance(items := column.iloc[0], list):
        kind = "double[]" if items and isinstance(items[0], float) else "string[]"
        return kind, pa.array([LIST_SEPARATOR.join(map(str, items))], pa.large_string())
    kind = _TYPES.get(column.dtype.kind, "string")
    if kind == "datetime":
        text = pa.array(pd.to_datetime(column, utc=True).dt.tz_localize(None)).cast(pa.string())
        return kind, pc.binary_join_element_wise(pc.utf8_replace_slice(text, 10, 11, "T"), "Z", "")
    values = pa.array(column.astype("str") if kind == "string" else column, from_pandas=True)
    return kind, values.cast(pa.large_string()) if kind == "string" else values


def import_all(
    server: ManagedServer, changes: Changes, packed: Mapping[Role, pd.Series], earlier: Sequence[Load]
) -> None:
    """Replace the server's empty store with one that holds `changes`, and the records of `earlier` undone loads.

    Verdict rows in `packed` become those of the first run, which the caller must finish.
    """
    library = server.library()
    with server.scratch_home() as home:
        files = _Files(home)
        with step("Preparing the import"):
            _write_files(files, changes, packed, next_id(earlier))
            for load in earlier:
                if load.outcome == "undone":
                    times = {"started": load.properties["started"].to_native(), "finished": load.finished}
                    files.node("Load", load.properties | times | {"unreported": None})
        with step("Importing"):
            arguments = ["--id-type=actual", *files.arguments]
            run_importer(
                library, home, arguments, files.longest_row, files.has_line_breaks, "import the rows"
            )
        server.adopt(home)


def _write_files(files: _Files, changes: Changes, packed: Mapping[Role, pd.Series], load: int) -> None:
    now, transactions = pd.Timestamp.now("UTC"), changes.numbered
    ids = {"requester": transactions.requesters, "worker": transactions.workers, "task": changes.ids("task")}

    def given(role: str) -> pd.DataFrame:
        nodes = pd.DataFrame({"id": ids[role]})
        return nodes.merge(changes.nodes[role].rows, on="id", how="left") if role in changes.nodes else nodes

    first = {"task": files.nodes("Task", given("task"))}
    if packed:
        run = files.node("Run", {"id": runs.FIRST, "outcome": "running", "started": now})
        for role, rows in packed.items():
            first[role] = _write_screened(files, role, given(role), rows.reindex(ids[role]), run)
    else:
        for name in ("worker", "requester"):
            first[name] = files.nodes(LABELS[name], given(name).assign(**verdicts.UNSCREENED_NODE))

    def numbers(role: str, column: pd.Series) -> np.ndarray:
        return first[role] + positions(column, ids[role])

    facts = changes.transactions.rows.drop(columns=["requester", "worker"]).assign(load=load)
    ends = first["requester"] + transactions.requester, first["worker"] + transactions.worker
    files.relationships("TRANSACTED", *ends, facts)
    _write_trust_edges(files, transactions.network(), first["requester"], first["worker"])
    if len(rows := changes.answers.rows):
        ends = numbers("worker", rows["worker"]), numbers("task", rows["task_id"])
        files.relationships("ANSWERED", *ends, rows.drop(columns=["worker", "task_id"]).assign(load=load))
    if len(uses := changes.identifiers):
        identifiers = uses.drop_duplicates("hash")[["kind", "hash"]]
        first["identifier"] = files.nodes("Identifier", identifiers)
        ids["identifier"] = pd.Index(identifiers["hash"])
        for role, own in uses.groupby("role"):
            ends = numbers(role, own["id"]), numbers("identifier", own["hash"])
            files.relationships("USES", *ends, own[[]].assign(load=load))

    files.node("Load", record_of(changes) | {"id": load, "outcome": "done", "started": now, "finished": now})
    marker = {"id": "graph", "format_version": FORMAT_VERSION, "missing_schema": "{}"}
    files.node("TrustTrace", asdict(changes.after) | marker)
    files.node("TrustTrace", {"id": "lock"})


def _write_screened(files: _Files, role: Role, given: pd.DataFrame, packed: pd.Series, run: int) -> int:
    """Nodes and changes of verdict as cypher/screening/verdicts/publish.cypher leaves them."""
    lookup = packed.reset_index(drop=True) + runs.FIRST
    table = verdicts.node_properties(lookup, role)
    tags = table["verdict"].map({"spam": "Spam", "grey": "Grey"})
    first = files.nodes(LABELS[role], given.join(table), tags)
    changed = np.flatnonzero(table["verdict"] != "unknown")
    change = table[["verdict", "reason"]].iloc[changed].rename(columns={"verdict": "to"})
    files.relationships(
        "CHANGED", np.full(len(changed), run), first + changed, change.assign(**{"from": "unknown"})
    )
    return first


def _write_trust_edges(files: _Files, network: Network, first_requester: int, first_worker: int) -> None:
    sums = pd.DataFrame(
        {
            "approved": network.approved,
            "decided": network.decided.astype(np.int64),
            "direct_trust": network.direct_trust,
        }
    )
    for kind, among in (("TRUSTS", network.trusted), ("DISTRUSTS", ~network.trusted)):
        ends = first_requester + network.requester[among], first_worker + network.worker[among]
        files.relationships(kind, *ends, sums[among])
