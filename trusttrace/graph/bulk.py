"""A large first load through Neo4j's bulk importer, into a store of its own that is swapped in when whole."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from trusttrace.analytics.network import Transactions
from trusttrace.graph.changes import UNSCREENED_NODE, Changes
from trusttrace.graph.java import run_admin
from trusttrace.graph.loads import record_of
from trusttrace.graph.schema import FORMAT_VERSION
from trusttrace.graph.server import ManagedServer
from trusttrace.graph.statements import LABELS
from trusttrace.progress import step

LOAD = 1
_CHUNK_ROWS = 500_000
_LIST_SEPARATOR = "\x1f"
_TYPES = {"f": "double", "i": "long", "u": "long", "b": "boolean", "M": "datetime"}


class _Files:
    """The importer's CSV files. We number the nodes, which spares it mapping their ids."""

    def __init__(self, folder: Path) -> None:
        self.arguments: list[str] = []
        self.longest_row = 0
        self.has_line_breaks = False
        self._folder = folder
        self._nodes = 0

    def nodes(self, label: str, properties: pd.DataFrame) -> int:
        """Write nodes, and return the number of the first."""
        first = self._nodes
        self._nodes += len(properties)
        self._write(f"--nodes={label}", {":ID": np.arange(first, self._nodes)}, properties)
        return first

    def node(self, label: str, properties: Mapping[str, Any]) -> None:
        self.nodes(
            label, pd.DataFrame([{name: value for name, value in properties.items() if value is not None}])
        )

    def relationships(self, kind: str, start: np.ndarray, end: np.ndarray, properties: pd.DataFrame) -> None:
        # In the order of their starts, a requester's edges lie together in the store.
        order = np.argsort(start, kind="stable")
        self._write(f"--relationships={kind}", {":START_ID": start, ":END_ID": end}, properties, order)

    def _write(
        self,
        option: str,
        numbers: dict[str, np.ndarray],
        properties: pd.DataFrame,
        order: np.ndarray | None = None,
    ) -> None:
        if not len(properties):
            return
        columns = {name: pa.array(values) for name, values in numbers.items()}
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
        return kind, pa.array([_LIST_SEPARATOR.join(map(str, items))], pa.large_string())
    kind = _TYPES.get(column.dtype.kind, "string")
    if kind == "datetime":
        text = pa.array(pd.to_datetime(column, utc=True).dt.tz_localize(None)).cast(pa.string())
        return kind, pc.binary_join_element_wise(pc.utf8_replace_slice(text, 10, 11, "T"), "Z", "")
    values = pa.array(column.astype("str") if kind == "string" else column, from_pandas=True)
    return kind, values.cast(pa.large_string()) if kind == "string" else values


def import_all(server: ManagedServer, changes: Changes) -> Transactions:
    """Replace the server's empty store with one that holds `changes`, and return its transactions."""
    library = server.library()
    with server.scratch_home() as home:
        files = _Files(home)
        with step("Preparing the import"):
            transactions = _write_files(files, changes)
        arguments = ["database", "import", "full", "neo4j", "--id-type=actual", *files.arguments]
        arguments += [f"--multiline-fields={str(files.has_line_breaks).lower()}", "--array-delimiter=U+001F"]
        arguments += [f"--read-buffer-size={max(4 * 2**20, 4 * files.longest_row)}"]
        with step("Importing"):
            run_admin(library, home, arguments, "import the transactions")
        server.adopt(home)
    return transactions


def _write_files(files: _Files, changes: Changes) -> Transactions:
    ids = {role: changes.ids(role) for role in LABELS}
    first = {}
    for role, label in LABELS.items():
        nodes = pd.DataFrame({"id": ids[role]}).assign(**({} if role == "task" else UNSCREENED_NODE))
        if role in changes.nodes:
            nodes = nodes.merge(changes.nodes[role].rows, on="id", how="left")
        first[role] = files.nodes(label, nodes)

    def numbers(role: str, column: pd.Series) -> np.ndarray:
        return pc.index_in(pa.array(column), pa.array(ids[role])).to_numpy()

    rows, stored = changes.transactions.rows, changes.after
    requester, worker = numbers("requester", rows["requester"]), numbers("worker", rows["worker"])
    facts = rows.drop(columns=["requester", "worker"]).assign(load=LOAD)
    files.relationships("TRANSACTED", first["requester"] + requester, first["worker"] + worker, facts)
    transactions = Transactions(
        ids["requester"],
        ids["worker"],
        stored.threshold,
        bool(stored.same_ids),
        requester,
        worker,
        outcome=rows["outcome"].to_numpy(float),
        time=((rows["time"].dt.floor("ms") - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy(
            float
        ),
        reward=rows["reward"].to_numpy(float),
    )
    network = transactions.network()
    sums = pd.DataFrame(
        {
            "approved": network.approved,
            "decided": network.decided.astype(np.int64),
            "direct_trust": network.direct_trust,
        }
    )
    for kind, among in (("TRUSTS", network.trusted), ("DISTRUSTS", ~network.trusted)):
        ends = first["requester"] + network.requester[among], first["worker"] + network.worker[among]
        files.relationships(kind, *ends, sums[among])

    if len(rows := changes.answers.rows):
        ends = (
            first["worker"] + numbers("worker", rows["worker"]),
            first["task"] + numbers("task", rows["task_id"]),
        )
        files.relationships("ANSWERED", *ends, rows.drop(columns=["worker", "task_id"]).assign(load=LOAD))
    if len(uses := changes.identifiers):
        identifiers = uses.drop_duplicates("hash")[["kind", "hash"]]
        first["identifier"], ids["identifier"] = (
            files.nodes("Identifier", identifiers),
            pd.Index(identifiers["hash"]),
        )
        for role, own in uses.groupby("role"):
            ends = (
                first[role] + numbers(role, own["id"]),
                first["identifier"] + numbers("identifier", own["hash"]),
            )
            files.relationships("USES", *ends, own[[]].assign(load=LOAD))

    now = pd.Timestamp.now("UTC")
    files.node("Load", record_of(changes) | {"id": LOAD, "outcome": "done", "started": now, "finished": now})
    files.node("TrustTrace", asdict(stored) | {"id": "graph", "format_version": FORMAT_VERSION})
    files.node("TrustTrace", {"id": "lock"})
    return transactions
