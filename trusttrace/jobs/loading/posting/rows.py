"""Queued posts as one batch, and what loading them changes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from trusttrace.analytics import times
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading.changes import Changes
from trusttrace.graph.loading.erasure import Erased
from trusttrace.graph.pairs import PAIR
from trusttrace.ingest.batch import Batch, ReadOptions
from trusttrace.ingest.errors import no_options
from trusttrace.ingest.formats.grid import Grid
from trusttrace.ingest.questions import together
from trusttrace.ingest.tables import keys
from trusttrace.ingest.tables.plain import read_plain
from trusttrace.ingest.tables.scale import off_scale, parse_scale, scale_text
from trusttrace.jobs.loading.arrivals import Arrival, Origin
from trusttrace.jobs.loading.matching import by_row
from trusttrace.jobs.loading.plan import Choices, plan
from trusttrace.jobs.loading.posting.linking import LINKS, with_links
from trusttrace.jobs.session.post_queue import Post

NAME = "(posted)"


def read_table(name: str, table: pd.DataFrame, options: ReadOptions) -> Batch:
    with no_options():
        batch = read_plain(Grid(name, "JSON", table), options)
        together([batch], options)
    return batch


class Posted:
    """`batch` has the rows of all the posts, in their order."""

    def __init__(self, posts: Sequence[Post], stored_scale: Sequence[float] | None) -> None:
        parts = [post.rows() for post in posts]
        table = pd.DataFrame([row for rows in parts for row in rows]).dropna(axis="columns", how="all")
        self.table = table.reindex(columns=table.columns.union([*PAIR, "status"]).difference(LINKS))
        number = np.repeat(np.arange(len(posts)), list(map(len, parts)))
        self._posts = pd.DataFrame([(post.digest, post.scale) for post in posts], columns=["digest", "scale"])
        self._posts = self._posts.astype("str").take(number).reset_index(names="number")
        batch = with_links(read_table(NAME, self.table, ReadOptions()), table)
        self.batch = by_row.with_keys(batch, _own_keys(batch.transactions, self._posts))
        scale = stored_scale or next(iter(self._posts["scale"][batch.transactions["rating"].notna()]), None)
        self.scale = parse_scale(scale) if scale else None

    def planned(self, graph: Graph, erased: Erased) -> tuple[Changes, pd.Series]:
        """What they change; and by row, why each is refused that clashes with the graph."""
        off_scale = self._off_scale()
        arrival = Arrival(by_row.without(self.batch, off_scale.index), origin=Origin(self._posts["number"]))
        planned = plan([arrival], graph, Choices(scale=self.scale), "", erased)  # they come hashed
        return planned.changes, pd.concat([planned.refused, off_scale])

    def _off_scale(self) -> pd.Series:
        ratings = self.batch.transactions["rating"].dropna()
        if ratings.empty or not self.scale:
            return pd.Series(dtype="str")
        ratings = ratings.where(self._posts["scale"] == scale_text(self.scale), np.inf)
        problem = f"the graph's ratings are on another scale, {scale_text(self.scale)}"
        return pd.Series(problem, off_scale(ratings, self.scale)[0].index, "str")


def _own_keys(rows: pd.DataFrame, posts: pd.DataFrame) -> pd.Series:
    """The keys that each post would have alone. Read together, equal rows were numbered across the posts."""
    if rows["id"].notna().all():
        return rows["key"]
    parts = rows["key"].str.partition(".")
    is_known_by_post = posts["digest"].notna() & is_vague(rows)
    stem = parts[0].mask(
        is_known_by_post, keys.hashed("n:", *(rows[name] for name in [*PAIR, "time"]), posts["digest"])
    )
    in_order = stem.loc[parts[2].replace("", "0").astype(int).sort_values().index]
    count = in_order.groupby([posts["number"], in_order]).cumcount().sort_index()
    return stem.where(rows["id"].notna() | (count == 0), stem + "." + count.astype("str"))


def is_vague(rows: pd.DataFrame) -> pd.Series:
    """Whether a row has no id or task, and no time or that of a midnight."""
    return rows["id"].isna() & rows["task"].isna() & (times.steps(rows["time"]) == times.DAY)
