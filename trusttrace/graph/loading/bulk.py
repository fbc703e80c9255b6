"""A first load through Neo4j's bulk importer, into a store of its own that is swapped in when whole."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather

from trusttrace.analytics.detection.score_model import NONE_ARRANGED
from trusttrace.analytics.kernels.decisions import pair_code
from trusttrace.analytics.network.bipartite import ROLES, positions
from trusttrace.graph.loading.changes import Changes, FirstScreen
from trusttrace.graph.loading.import_tables import CHUNK_ROWS, ImportTables
from trusttrace.graph.loading.loads import record_of
from trusttrace.graph.loading.records import Load, next_id
from trusttrace.graph.pairs import PAIR
from trusttrace.graph.schema import FORMAT_VERSION
from trusttrace.graph.screening import publishing, runs, verdicts
from trusttrace.graph.screening.arranged import MARKS
from trusttrace.graph.server.importer import Importer
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.graph.statements import LABELS
from trusttrace.machine import release_memory, thread_count
from trusttrace.options import Role
from trusttrace.progress import step

PIECE_ROWS = 1_000_000

Judge = Callable[[Changes], FirstScreen]


def import_all(server: ManagedServer, changes: Changes, judge: Judge | None, earlier: Sequence[Load]) -> None:
    """Replace the server's empty store with one that holds `changes`, and the records of `earlier` undone loads.

    The verdicts of `judge` become those of the first run, which the caller must finish.
    """
    library = server.library()
    with server.scratch_home() as home, ThreadPoolExecutor(thread_count()) as pool:
        importer = Importer(home)
        files = _Files(ImportTables(importer), changes, next_id(earlier), home / "transactions")
        writing = [pool.submit(files.write_facts)]  # they needn't wait for the verdicts
        packed, arranged = judge(changes) if judge else (None, NONE_ARRANGED)
        release_memory()
        with step("Preparing the import"):
            writing.append(pool.submit(files.write_transactions, arranged))
            run = files.write_run() if packed else None
            for role in ROLES:
                accounts = files.given(role)
                if packed:
                    accounts["lookup"] = packed[role].array
                for start in range(0, len(accounts), CHUNK_ROWS):
                    writing.append(
                        pool.submit(files.write_accounts, role, accounts[start:][:CHUNK_ROWS], run)
                    )
            files.write_records(earlier)
            for job in writing:
                job.result()
        release_memory()
        with step("Importing"):
            importer.run(library, "actual", "import the rows")
        server.adopt(home)


class _Files:
    """What a load writes over Bolt, and a screen after it, as tables for the importer."""

    def __init__(self, tables: ImportTables, changes: Changes, load: int, aside: Path) -> None:
        """It moves the transactions out of `changes` and into the folder `aside`, to leave a screen their memory."""
        self._tables, self._changes, self._load = tables, changes, load
        self._transactions = changes.numbered
        self.ids = {
            "task": changes.ids("task"),
            "worker": self._transactions.workers,
            "requester": self._transactions.requesters,
            "identifier": pd.Index(changes.identifiers.get("hash", [])).unique(),
        }
        self._first = {role: tables.reserve(len(ids)) for role, ids in self.ids.items()}
        rows = changes.transactions.rows
        self._pieces = self._set_aside(rows.drop(columns=PAIR).dropna(axis="columns", how="all"), aside)
        changes.transactions.rows = rows.filter(["task_type"])  # the cache takes the rest from `numbered`
        del rows
        release_memory()

    def _set_aside(self, rows: pd.DataFrame, folder: Path) -> list[Path]:
        """By requester, as the importer wants them, and in pieces, so that they are never all in memory again."""
        work, pieces = self._transactions, []
        rows = rows.assign(requester=work.requester, worker=work.worker)
        table = pa.Table.from_pandas(rows, preserve_index=False).combine_chunks()
        order = np.argsort(work.requester, kind="stable")
        folder.mkdir()
        for start in range(0, len(order), PIECE_ROWS):
            pieces.append(piece := folder / f"{start}.arrow")
            pyarrow.feather.write_feather(table.take(order[start:][:PIECE_ROWS]), piece, "uncompressed")
        return pieces

    def given(self, role: str) -> pd.DataFrame:
        """Every node of one kind, in the order of their numbers, with what the files say of it."""
        nodes, edit = pd.DataFrame({"id": self.ids[role]}), self._changes.nodes.get(role)
        return nodes.merge(edit.rows, on="id", how="left") if edit else nodes

    def write_facts(self) -> None:
        """All that is neither an account, a transaction nor a record."""
        tables, changes = self._tables, self._changes
        tables.nodes("Task", self._first["task"], self.given("task"))
        self._write_trust_edges()
        if len(rows := changes.answers.rows):
            ends = self._numbers("worker", rows["worker"]), self._numbers("task", rows["task_id"])
            answers = rows.drop(columns=["worker", "task_id"]).assign(load=self._load)
            tables.relationships("ANSWERED", *ends, answers)
        if len(uses := changes.identifiers):
            tables.nodes(
                "Identifier", self._first["identifier"], uses.drop_duplicates("hash")[["kind", "hash"]]
            )
            for role, own in uses.groupby("role"):
                ends = self._numbers(role, own["id"]), self._numbers("identifier", own["hash"])
                tables.relationships("USES", *ends, own[[]].assign(load=self._load))

    def write_transactions(self, arranged: pd.DataFrame) -> None:
        marked = pd.Index(pair_code(*(positions(arranged[role], self.ids[role]) for role in PAIR)))
        for piece in self._pieces:
            facts = pd.read_feather(piece).assign(load=np.int32(self._load))
            piece.unlink()
            requester, worker = (facts.pop(role).to_numpy() for role in PAIR)
            place = marked.get_indexer(pair_code(requester, worker))
            facts = facts.assign(
                **{name: arranged[name].array.take(place, allow_fill=True) for name in MARKS}
            )
            ends = self._first["requester"] + requester, self._first["worker"] + worker
            self._tables.relationships("TRANSACTED", *ends, facts)

    def write_run(self) -> int:
        return self._tables.node(
            "Run", {"id": runs.FIRST, "outcome": "running", "started": pd.Timestamp.now("UTC")}
        )

    def write_accounts(self, role: Role, accounts: pd.DataFrame, run: int | None) -> None:
        """A stretch of `given`'s rows. With a run they have a `lookup`, and end as `publishing` leaves them."""
        first = self._first[role] + accounts.index[0]
        if run is None:
            self._tables.nodes(LABELS[role], first, accounts.assign(**verdicts.UNSCREENED_NODE))
            return
        table = publishing.node_properties(accounts["lookup"], role)
        tags = table["verdict"].map({"spam": "Spam", "grey": "Grey"})
        self._tables.nodes(LABELS[role], first, accounts.drop(columns="lookup").join(table), tags)
        changes = publishing.verdict_changes("unknown", table.reset_index(drop=True))
        self._tables.relationships("CHANGED", np.full(len(changes), run), first + changes.index, changes)

    def write_records(self, earlier: Sequence[Load]) -> None:
        """Those of the loads, the marker and the lock."""
        tables, now = self._tables, pd.Timestamp.now("UTC")
        for load in earlier:
            if load.outcome == "undone":
                times = {"started": load.properties["started"].to_native(), "finished": load.finished}
                tables.node("Load", load.properties | times | {"unreported": None})
        done = {"id": self._load, "outcome": "done", "started": now, "finished": now}
        tables.node("Load", record_of(self._changes) | done)
        marker = {"id": "graph", "format_version": FORMAT_VERSION, "missing_schema": "{}"}
        tables.node("TrustTrace", asdict(self._changes.after) | marker)
        tables.node("TrustTrace", {"id": "lock"})

    def _numbers(self, role: str, ids: pd.Series) -> np.ndarray:
        return self._first[role] + positions(ids, self.ids[role])

    def _write_trust_edges(self) -> None:
        # A screen's own sums won't do: they may be weighted by age, or leave out what is before --since.
        network = self._transactions.network()
        sums = pd.DataFrame(
            {
                "approved": network.approved,
                "decided": network.decided.astype(np.int64),
                "direct_trust": network.direct_trust,
            }
        )
        requester, worker = (
            self._first["requester"] + network.requester,
            self._first["worker"] + network.worker,
        )
        for kind, among in (("TRUSTS", network.trusted), ("DISTRUSTS", ~network.trusted)):
            self._tables.relationships(kind, requester[among], worker[among], sums[among])
