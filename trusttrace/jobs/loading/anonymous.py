"""Files with no id, task or time, where nothing tells a repeated row from new work for the same pair."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import stored
from trusttrace.graph.loading.loads import PAIR
from trusttrace.ingest.batch import Batch
from trusttrace.ingest.tables.keys import ANONYMOUS, hashed, renumbered
from trusttrace.ingest.text import arrow, buffers

Repeats = Literal["append", "replace"] | None


def fingerprint(batch: Batch) -> str:
    """The same for the same rows, in any order and however the file was saved."""
    rows = batch.transactions
    codes, values = pd.factorize(rows["rating"], sort=True)
    ratings = pd.array([*map(repr, values.tolist()), ""], dtype="str").take(codes)
    hashes = hashed("", rows["key"], rows["status"], pd.Series(ratings, rows.index))
    words = (
        np.frombuffer(buffers(arrow(hashes))[1], np.uint8).reshape(len(rows), -1)[:, :16].copy().view("<u8")
    )
    return hashlib.sha256(words.sum(axis=0, dtype="<u8").tobytes()).hexdigest()[:32]


def _among(rows: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(rows[PAIR]).isin(pd.MultiIndex.from_frame(pairs[PAIR]))


class Placer:
    """Places one load's anonymous batches, in their order, among the stored work and each other."""

    def __init__(self, graph: Graph | None, fingerprints: Collection[str], repeats: Repeats) -> None:
        self._graph, self._repeats = graph, repeats
        self._known = set(fingerprints)
        self.fingerprints: list[str] = []
        self.batches: list[Batch] = []
        self.replaced = pd.DataFrame(
            columns=["key", *PAIR], dtype="str"
        )  # stored rows that --replace removes

    def add(self, as_read: Batch, batch: Batch) -> None:
        """Append the batch to `batches`, with only the transactions that are to be written."""
        if batch.anonymous and len(batch.transactions):
            mark = fingerprint(as_read)
            if mark in self._known and self._repeats != "replace":
                batch = replace(batch, transactions=batch.transactions[:0])
            else:
                batch = self._placed(batch)
                self._known.add(mark)
                self.fingerprints.append(mark)
        self.batches.append(batch)

    def _placed(self, batch: Batch) -> Batch:
        rows = batch.transactions
        in_graph = (
            stored.transactions_between(self._graph, rows[PAIR].drop_duplicates())
            if self._graph
            else rows[:0]
        )
        in_load = [other.transactions[_among(other.transactions, rows)] for other in self.batches]
        earlier = pd.concat([part[["key", *PAIR]] for part in (in_graph, *in_load)]).drop_duplicates("key")
        if earlier.empty:
            return batch
        if self._repeats == "append":
            return renumbered(batch, earlier[earlier["key"].str.startswith(ANONYMOUS)].value_counts(PAIR))
        if self._repeats == "replace":
            self.replaced = (
                pd.concat([self.replaced, in_graph]).drop_duplicates("key")
                if len(self.replaced)
                else in_graph
            )
            self.batches = [
                replace(other, transactions=other.transactions.drop(part.index))
                for other, part in zip(self.batches, in_load, strict=True)
            ]
            return batch
        requester, worker = earlier[PAIR].iloc[0]
        raise InputError(
            f"{batch.name} has no id, task or time, and repeats pairs that are loaded already "
            f"({len(earlier[PAIR].drop_duplicates()):,}, such as {requester!r} and {worker!r}). "
            "Add --append if its rows are further work, or --replace if they take the earlier rows' place."
        )
