"""Queued posts as one batch, in which each row has the key of the transaction that it is.

A file is matched with the graph by what all of its rows show together. Posts can be cut up in any way, so here
each row speaks for itself, and times are exact. Two rows of one pair are the same transaction if they have

    one id; or, where either has none,
    one task and one time (a row with a task needs no time), or
    a task that occurs just twice, first pending and then decided.

As in a file, equal rows of one post are separate, unless they have an id. A row with no id, task or time of day
is known only by its post: it is the same when that post comes again.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from trusttrace.analytics.outcomes import WAITING
from trusttrace.graph.loading.changes import is_among
from trusttrace.graph.loading.loads import PAIR
from trusttrace.ingest.batch import Batch, ReadOptions, Scale
from trusttrace.ingest.errors import no_options
from trusttrace.ingest.formats.grid import Grid
from trusttrace.ingest.questions import together
from trusttrace.ingest.tables import keys
from trusttrace.ingest.tables.plain import read_plain
from trusttrace.ingest.tables.scale import off_scale, parse_scale, scale_text
from trusttrace.ingest.text import quoted
from trusttrace.jobs.loading.matching import times
from trusttrace.jobs.loading.matching.pairing import pair_off
from trusttrace.jobs.session.post_queue import Post

NAME = "(posted)"


def read_table(name: str, table: pd.DataFrame, scale: Scale | None = None) -> Batch:
    options = ReadOptions(scale=scale)
    with no_options():
        batch = read_plain(Grid(name, "JSON", table), options)
        together([batch], options)
    return batch


class Posted:
    """`batch` has the rows of all the posts, in their order."""

    def __init__(self, posts: Sequence[Post], stored_scale: Sequence[float] | None) -> None:
        parts = [post.rows() for post in posts]
        table = pd.DataFrame([row for rows in parts for row in rows]).dropna(axis="columns", how="all")
        self.table = table.reindex(columns=table.columns.union([*PAIR, "status"]))
        number = np.repeat(np.arange(len(posts)), list(map(len, parts)))
        self._posts = pd.DataFrame([(post.digest, post.scale) for post in posts], columns=["digest", "scale"])
        self._posts = self._posts.astype("str").take(number).reset_index(names="number")
        batch = read_table(NAME, self.table)
        self.batch = _with_keys(batch, _own_keys(batch.transactions, self._posts))
        scale = stored_scale or next(iter(self._posts["scale"][batch.transactions["rating"].notna()]), None)
        self.scale = parse_scale(scale) if scale else None

    def placed(self, stored: pd.DataFrame) -> tuple[Batch, pd.Series]:
        """The batch with the keys to store and without the rows that clash; and by row, why each of those does.

        `stored` has the transactions that these may be.
        """
        rows = self.batch.transactions
        problems = pd.concat([_reused_ids(rows, stored), self._off_scale()])
        batch = self.batch
        if len(problems := problems[~problems.index.duplicated()]):
            batch = _without(batch, problems.index)
        for find in (_stored_under_another_key, _decided_later):
            if len(same := find(batch.transactions, stored)):
                own = batch.transactions["key"]
                batch = _with_keys(batch, own.map(same).astype("str").fillna(own))
        # Conventions mark a batch whose keys are final, as those of our own export are.
        return replace(batch, conventions={"posted": True}), problems

    def _off_scale(self) -> pd.Series:
        ratings = self.batch.transactions["rating"].dropna()
        if ratings.empty or not self.scale:
            return pd.Series(dtype="str")
        ratings = ratings.where(self._posts["scale"] == scale_text(self.scale), np.inf)
        problem = f"the graph's ratings are on another scale, {scale_text(self.scale)}"
        return pd.Series(problem, off_scale(ratings, self.scale)[0].index, "str")


def _is_vague(rows: pd.DataFrame) -> pd.Series:
    return rows["id"].isna() & rows["task"].isna() & (times.steps(rows["time"]) == times.DAY)


def _own_keys(rows: pd.DataFrame, posts: pd.DataFrame) -> pd.Series:
    """The keys that each post would have alone. Read together, equal rows were numbered across the posts."""
    if rows["id"].notna().all():
        return rows["key"]
    parts = rows["key"].str.partition(".")
    stem = parts[0].mask(
        _is_vague(rows), keys.hashed("n:", *(rows[name] for name in [*PAIR, "time"]), posts["digest"])
    )
    in_order = stem.loc[parts[2].replace("", "0").astype(int).sort_values().index]
    count = in_order.groupby([posts["number"], in_order]).cumcount().sort_index()
    return stem.where(rows["id"].notna() | (count == 0), stem + "." + count.astype("str"))


def _with_keys(batch: Batch, new: pd.Series) -> Batch:
    answers, old = batch.answers, batch.transactions["key"]
    if len(answers):
        held_by = answers["transaction"].map(new.groupby(old).last()).astype("str")
        answers = answers.assign(transaction=held_by)
        answers = answers.drop_duplicates(["transaction", "task_id", "value"], keep="last")
        answers = answers.assign(key=keys.answer_keys(answers))
    return replace(batch, transactions=batch.transactions.assign(key=new), answers=answers)


def _without(batch: Batch, labels: pd.Index) -> Batch:
    rows, answers = batch.transactions.drop(labels), batch.answers
    own = rows[["key", "worker"]].drop_duplicates().rename(columns={"key": "transaction"})
    return replace(batch, transactions=rows, answers=answers.merge(own))


def _reused_ids(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.Series:
    """An id stays with the worker who had it first."""
    both = pd.concat([stored[["key", "worker"]], rows[["key", "worker"]]], ignore_index=True)
    first = (
        both.groupby("key", sort=False)["worker"].transform("first").iloc[len(stored) :].set_axis(rows.index)
    )
    ids = rows["id"][rows["worker"] != first]
    return ids.map(lambda id: f"the id {quoted(id)} is that of another worker's transaction").astype("str")


def _stored_under_another_key(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.Series:
    """By a row's key, that of the stored transaction that it is."""
    if keys.keyed_by(pd.concat([stored["key"], rows["key"]])) == "id":
        return pd.Series(dtype="str")
    new = rows[~_is_vague(rows)].drop_duplicates("key").sort_values("key")
    old, found = stored.sort_values("key"), []
    undated = new["time"].isna() & new["task"].notna()
    for which, alike in (
        (new["id"].notna(), ["id"]),
        (new["time"].notna(), ["task", "time"]),
        (undated, ["task"]),
    ):
        pairs = pair_off(new[which], old, [*PAIR, *alike])
        own, theirs = (side.loc[pairs[name]].reset_index() for side, name in ((new, "new"), (old, "old")))
        fits = own["id"].isna() | theirs["id"].isna() | (own["id"] == theirs["id"])
        found.append(theirs["key"][fits].set_axis(own["key"][fits]))
    same = pd.concat(found)
    return same[~same.index.duplicated() & ~is_among(same.index.to_series(), stored["key"]).to_numpy()]


def _decided_later(rows: pd.DataFrame, stored: pd.DataFrame) -> pd.Series:
    """By the key of one row of a task that was pending and then decided, that of the other."""
    if not rows["task"].count() or (rows["id"].notna().all() and stored["id"].notna().all()):
        return pd.Series(dtype="str")
    columns = ["key", *PAIR, "task", "id", "time", "status"]
    both = pd.concat([stored[columns].assign(is_new=False), rows[columns].assign(is_new=True)])
    both = both.assign(waits=both["status"].isin(WAITING)).dropna(subset="task")
    work = both.groupby([*PAIR, "task", "key"]).agg(
        id=("id", "first"), time=("time", "max"), waits=("waits", "all"), is_new=("is_new", "all")
    )
    work = work.reset_index("key")[work.groupby(level=[*PAIR, "task"]).transform("size").to_numpy() == 2]
    two = work[work["waits"]].join(work[~work["waits"]].add_suffix("_decided"), how="inner")
    two = two[(two["id"].isna() | two["id_decided"].isna()) & ~(two["time"] >= two["time_decided"])]
    decided_is_new = two[two["is_new_decided"]]
    pending_is_late = two[two["is_new"] & ~two["is_new_decided"]]
    return pd.concat(
        [
            decided_is_new["key"].set_axis(decided_is_new["key_decided"]),
            pending_is_late["key_decided"].set_axis(pending_is_late["key"]),
        ]
    )
