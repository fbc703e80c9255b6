"""Seeded sequences of commands, each checked against a plain model of what the graph should hold.

A made-up platform knows which piece of work each row is. Its files don't always say: they come with or without
ids and tasks, with exact or rounded times, in any order, and overlap.
"""

import copy
import random
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import pandas as pd

from trusttrace import InputError

PEOPLE = {
    "requester": [f"requester-{name}" for name in "abc"],
    "worker": [f"worker-{name}" for name in "uvwxyz"],
}
TO_THE_DAY = "%Y-%m-%d"
EXACT_TIMES = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M"]


@dataclass(frozen=True)
class Work:
    id: int
    requester: str
    worker: str
    time: datetime
    status: str = "pending"


@dataclass(frozen=True)
class Export:
    rows: frozenset
    columns: tuple
    by_day: bool


@dataclass
class Model:
    work: dict = field(default_factory=dict)  # by id
    loads: list = field(default_factory=list)  # each with the work before it, and its files as (name, export)
    labels: dict = field(default_factory=dict)

    def is_stale(self, name, export):
        files = [file for _, files in self.loads for file in files]
        own = [earlier for earlier_name, earlier in files if earlier_name == name]
        return any(earlier == export for _, earlier in files) and own[-1:] in ([], [export])

    def take(self, export):
        for row in export.rows:
            if row.id not in self.work or row.status != "pending":
                self.work[row.id] = row


class Sequence:
    """With `dates_only`, files may give no more than the day. Then a pair works once a day, or nobody could tell."""

    def __init__(self, trust, folder, seed):
        self.trust, self.folder, self.random = trust, folder, random.Random(seed)
        self.dates_only = seed % 2 == 1
        self.platform, self.files, self.model, self.erased = [], {}, Model(), set()
        self.saved, self.days, self.done = None, 0, Counter()
        self.load()

    def step(self, name):
        getattr(self, name)()
        self.done[name] += 1
        self.check()

    def run(self, steps, backups=False):
        weights = {"load": 4, "export_again": 4, "save_again": 3, "undo": 2, "forget": 1, "label": 1}
        weights |= {"backup": 1, "restore": 1} if backups else {}
        for name in self.random.choices(list(weights), list(weights.values()), k=steps):
            self.step(name)

    def load(self):
        """A new day's work."""
        day, self.days = datetime(2026, 3, 1) + timedelta(self.days), self.days + 1
        pairs = [(requester, worker) for requester in PEOPLE["requester"] for worker in PEOPLE["worker"]]
        pairs = self.random.sample(pairs, 6) if self.dates_only else self.random.choices(pairs[::3], k=8)
        for pair, minute in zip(pairs, self.random.sample(range(1, 1440), len(pairs)), strict=True):
            time = day + timedelta(minutes=minute, seconds=self.random.randrange(1, 60))
            status = self.random.choice(["pending", "approved", "rejected"])
            self.platform.append(Work(len(self.platform), *pair, time, status))
        self._export(last_days=1)

    def export_again(self):
        """The last few days, with some work decided or overturned since."""
        for at in self.random.sample(range(len(self.platform)), 3):
            self.platform[at] = replace(
                self.platform[at], status=self.random.choice(["approved", "rejected"])
            )
        self._export(self.random.randint(1, 3))

    def save_again(self):
        """An earlier file, through a spreadsheet, perhaps under another name."""
        name = self.random.choice(sorted(self.files))
        self._load(self.random.choice([name, f"copy of {name}"]), self.files[name])

    def _export(self, last_days):
        rows = frozenset(row for row in self.platform if row.time.day > self.days - last_days)
        columns = tuple(name for name in ("id", "task") if self.random.random() < 0.5)
        name = self.random.choice(["latest", f"export-{len(self.files)}"])
        self._load(name, Export(rows, columns, self.dates_only and self.random.random() < 0.7))

    def _load(self, name, export):
        self.files[name], file, model = export, self.folder / f"{name}.csv", self.model
        rows = sorted(export.rows, key=lambda row: row.id)
        table = pd.DataFrame(self.random.sample(rows, len(rows)))
        written = TO_THE_DAY if export.by_day else self.random.choice(EXACT_TIMES)
        table = table.assign(task="task-" + table["id"].astype(str), time=table["time"].dt.strftime(written))
        columns = ["requester", "worker", "status", "time", *export.columns]
        table[columns].to_csv(file, index=False, lineterminator=self.random.choice(["\n", "\r\n"]))
        before = dict(model.work)
        try:
            self.trust.load(file)
        except InputError as error:
            assert self.dates_only and "--append" in str(error)
            self.done["refused"] += 1
            return
        if not model.is_stale(name, export):
            model.take(export)
        if len(self.trust.loads()) > len(model.loads):
            model.loads.append((before, []))
        if model.loads:
            model.loads[-1][1].append((name, export))

    def undo(self):
        if self.model.loads:
            self.trust.undo()
            self.model.work = self.model.loads.pop()[0]

    def _present(self, role):
        return sorted({getattr(row, role) for row in self._expected()})

    def forget(self):
        role = self.random.choice(["worker", "worker", "requester"])
        if len(present := self._present(role)) > 2:
            self.trust.forget(id := self.random.choice(present))
            self.erased.add(id)

    def label(self):
        if present := self._present("worker"):
            worker, label = self.random.choice(present), self.random.choice(["spam", "honest"])
            self.trust.label(worker, label, note=f"like {self.random.choice(present)}")
            self.model.labels[worker] = label

    def backup(self):
        self.trust.backup(self.folder / "backup.zip")
        self.saved = copy.deepcopy(self.model)

    def restore(self):
        if self.saved:
            self.trust.restore(self.folder / "backup.zip", force=True)
            self.model = copy.deepcopy(self.saved)

    def _expected(self):
        return [row for row in self.model.work.values() if not self.erased & {row.requester, row.worker}]

    def check(self):
        def found(query):
            return Counter(tuple(row.values()) for row in self.trust.context.graph.run(query))

        work = self._expected()
        assert found("MATCH (r)-[t:TRANSACTED]->(w) RETURN r.id, w.id, t.time.day, t.status") == Counter(
            (row.requester, row.worker, row.time.day, row.status) for row in work
        )
        decided = Counter((row.requester, row.worker) for row in work if row.status != "pending")
        approved = Counter((row.requester, row.worker) for row in work if row.status == "approved")
        assert found(
            "MATCH (r)-[e:TRUSTS|DISTRUSTS]->(w) RETURN r.id, w.id, e.approved, e.decided"
        ) == Counter((*pair, approved[pair], count) for pair, count in decided.items())
        assert found("MATCH (w:Worker) WHERE w.label IS NOT NULL RETURN w.id, w.label") == Counter(
            (worker, label) for worker, label in self.model.labels.items() if worker not in self.erased
        )
        everything = "MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)"
        stored = repr(self.trust.context.graph.run(everything))
        assert not [id for id in self.erased if id in stored]
