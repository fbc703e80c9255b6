"""Giving each row of a load the key of the transaction that it is: a stored one, another file's, or a new one.

pairing.py finds the candidates. Where it is in doubt, the user's choice of `overlap` decides, or the file is
refused.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trusttrace.errors import InputError
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import stored
from trusttrace.graph.loading.loads import PAIR
from trusttrace.graph.loading.records import Load, next_id
from trusttrace.ingest.batch import TRANSACTION_COLUMNS, Batch
from trusttrace.ingest.tables import keys
from trusttrace.jobs.loading.matching import times
from trusttrace.jobs.loading.matching.merging import DECISION, best_decided
from trusttrace.jobs.loading.matching.pairing import Certainty, Pairing, decisions, pair_off, pair_rows
from trusttrace.options.loading import Overlap
from trusttrace.progress import log

_IN_THE_GRAPH = -1
_COMPARED = ["key", *PAIR, "id", "platform", "task", "time", "reward", *DECISION]


@dataclass(frozen=True)
class Incoming:
    """A file's rows, and what is known of the file."""

    batch: Batch
    overlap: Overlap | None
    is_repeat: bool  # these very rows were loaded before, so none of them is further work
    is_stale: bool  # and the file hasn't changed to them since, so later decisions stand
    has_own_requester: bool  # and not the default one of a download


@dataclass
class Placed:
    batch: Batch  # with the keys to store, and without the rows that are to be left out
    repeated: int = 0  # how many rows were left out as known


def with_all_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Stored transactions with every column, though none of them has a value in it."""
    absent = {name: dtype for name, dtype in TRANSACTION_COLUMNS.items() if name not in rows}
    return rows.assign(**{name: pd.Series(index=rows.index, dtype=dtype) for name, dtype in absent.items()})


class Placer:
    """Places one load's files, in their order, among the stored work and each other."""

    def __init__(
        self, graph: Graph | None, loads: Sequence[Load], keyed_by: str | None, files: Sequence[Incoming]
    ) -> None:
        self._graph, self._load = graph, next_id(loads)
        self.placed: list[Placed] = []
        self.replaced: set[str] = set()  # keys whose earlier rows and answers go
        self._files = [self._without_known_rows(file) for file in files]
        self._repeated = [
            len(a.batch.transactions) - len(b.batch.transactions)
            for a, b in zip(files, self._files, strict=True)
        ]
        self.stored = self._stored(keyed_by)
        self._rows, self._earlier = self._contested({load.id: load.time_step for load in loads})

    @staticmethod
    def _without_known_rows(file: Incoming) -> Incoming:
        if file.is_repeat and file.batch.anonymous:  # they have nothing to add, so they needn't be looked up
            return replace(file, batch=replace(file.batch, transactions=file.batch.transactions[:0]))
        return file

    def _stored(self, keyed_by: str | None) -> pd.DataFrame:
        """The stored transactions that have a key of this load, or may be one of its rows."""
        tables = [file.batch.transactions for file in self._files]
        if self._graph is None:
            return tables[0][:0].assign(load=0)
        own_keys = pd.concat([rows["key"] for rows in tables]).drop_duplicates()
        vague = [
            rows for rows in tables if len(rows) and not (keyed_by and keys.keyed_by(rows["key"]) == keyed_by)
        ]
        found = [stored.transactions_like(self._graph, pd.concat(vague))] if vague else []
        found.append(
            stored.transactions(self._graph, own_keys[~own_keys.isin(found[0]["key"])] if found else own_keys)
        )
        found = [with_all_columns(part) for part in found if len(part)] or [tables[0][:0].assign(load=0)]
        return pd.concat(found).drop_duplicates("key", ignore_index=True)

    def _contested(self, time_steps: dict[int, int | None]) -> tuple[dict[int, pd.DataFrame], pd.DataFrame]:
        """By file, its rows in the form that pairing takes, if any may be the same as an earlier one.

        Also the stored rows in that form. One pass over everything spares each file a search of all others.
        """
        parts = {number: file.batch.transactions for number, file in enumerate(self._files)}
        parts = {number: rows for number, rows in parts.items() if len(rows)}
        coarsest = self.stored["load"].map(time_steps).astype(float).fillna(np.inf) * times.SECOND
        own_steps = np.minimum(times.steps(self.stored["time"]), coarsest.clip(lower=times.EXACT))
        tables = [
            self.stored[[*_COMPARED, "load"]].assign(file=_IN_THE_GRAPH, step=own_steps.astype(np.int64))
        ]
        if len(parts) + (len(self.stored) > 0) > 1:
            tables += [
                rows[_COMPARED].assign(file=number, step=times.step_of(rows["time"]))
                for number, rows in parts.items()
            ]
        rows = pd.concat(tables, ignore_index=True)
        rows["pair"], rows["decision"] = rows.groupby(PAIR, sort=False).ngroup(), decisions(rows)

        def in_several_files(*shared: pd.Series) -> pd.Series:
            files = rows["file"].groupby(list(shared), sort=False)
            return files.transform("min") < files.transform("max")

        def all_of_its_pair(name: str) -> pd.Series:
            return rows[name].notna().groupby(rows["pair"]).transform("all")

        pair, day = rows["pair"], times.rounded_down(rows["time"], times.DAY)
        alike = in_several_files(pair, day) | in_several_files(pair, rows["task"])
        alike |= in_several_files(pair) & ~all_of_its_pair("time") & ~all_of_its_pair("task")
        rows["contested"] = in_several_files(rows["key"]) | in_several_files(pair, rows["id"])
        rows["contested"] |= alike & ~all_of_its_pair("id")
        by_file = {number: own for number, own in rows.groupby("file") if own["contested"].any()}
        return by_file, rows[rows["file"] == _IN_THE_GRAPH]

    def place_next(self) -> None:
        number = len(self.placed)
        file, rows = self._files[number], self._rows.pop(number, None)
        batch, repeated = file.batch, self._repeated[number]
        if rows is None:
            self.placed.append(Placed(batch, repeated))
            return
        if not file.has_own_requester:
            rows = self._with_stored_requester(rows)
        new = rows[rows["contested"]]
        same, known = self._same(file, new, rows)
        renamed = pd.concat([same, self._free_keys(new["key"].drop_duplicates(), same.index, number)])
        staying = ~rows["key"].isin(known)
        final = rows.assign(key=rows["key"].map(renamed).astype("str").fillna(rows["key"]))
        final = self._as_stored(file, final[staying])
        self._remember(final[final["contested"]])

        transactions = batch.transactions[staying.to_numpy()]
        changed = final[["key", "requester", "time", *DECISION]].set_axis(transactions.index)
        answers = batch.answers[~batch.answers["transaction"].isin(known)]
        answers = keys.rekeyed(answers, "transaction", renamed[renamed != renamed.index])
        batch = replace(batch, transactions=transactions.assign(**changed), answers=answers)
        self.placed.append(Placed(batch, repeated + int((~staying).sum())))

    def _free_keys(self, own: pd.Series, matched: pd.Index, number: int) -> pd.Series:
        """By its key, another for each row of further work whose key an earlier row has."""
        is_taken, is_matched = own.isin(self._earlier["key"]), own.isin(matched)
        further = own[is_taken & ~is_matched]
        free = further + f".{self._load}-{number}"
        # Equal rows have numbered keys, and one that was found among the earlier rows may leave its own unused.
        stems = pd.DataFrame({"stem": own.str.replace(r"\.\d+$", "", regex=True)})
        swaps = pair_off(stems.loc[further.index], stems[~is_taken & is_matched], ["stem"])
        free.loc[swaps["new"]] = own.loc[swaps["old"]].array
        return free.set_axis(further)

    def _with_stored_requester(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A download that doesn't say whose it is stays with the requester that its known rows have."""
        earlier = self._earlier.set_index("key")["requester"]
        requester = rows["key"].map(earlier).astype("str")
        only = requester.dropna().unique()
        return rows.assign(requester=requester.fillna(only[0] if len(only) == 1 else rows["requester"]))

    def _same(self, file: Incoming, new: pd.DataFrame, rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """By a row's key, that of the earlier row that it is. Also the keys of rows to leave out as known."""
        old = self._earlier
        # A platform's ids never restart, and our own export has the stored keys.
        by_key = (new["platform"].notna() | bool(file.batch.conventions)) & new["key"].isin(old["key"])
        own = new["key"][by_key].drop_duplicates()
        if by_key.all() or file.batch.conventions:
            return own.set_axis(own), own[:0]
        new, old = (
            new[~by_key],
            old[~old["key"].isin(own) & (old["pair"].isin(new["pair"]) | old["key"].isin(new["key"]))],
        )
        pairing = self._weighed(file, pair_rows(new, old, rows), new, old, len(rows))
        pairs, known = pairing.pairs, new.index[:0]
        doubtful = pairs["certainty"] == Certainty.DOUBTFUL
        changed = new["decision"].loc[pairs["new"]].to_numpy() != old["decision"].loc[pairs["old"]].to_numpy()
        contradicting = pairs[doubtful & changed]
        if file.is_repeat and (file.is_stale or file.overlap or contradicting.empty):
            known = pairing.surplus.union(pairing.reused_ids["new"]).union(contradicting["new"])
            pairs = pairs.drop(contradicting.index)
        elif file.overlap == "append":
            pairs = pairs[pairs["certainty"] == Certainty.SURE]
        elif len(pairing.reused_ids):
            raise _reused_id(file.batch, rows, pairing.reused_ids, old)
        elif file.overlap == "replace":
            self._remove(old["key"].loc[[*pairing.omitted["old"], *contradicting["old"]]])
        elif doubtful.any():
            raise _ambiguous(file.batch, rows, pairs[doubtful], old)
        same = old["key"].loc[pairs["old"]].set_axis(new["key"].loc[pairs["new"]])
        return pd.concat([own.set_axis(own), same]), new["key"].loc[known]

    def _weighed(
        self, file: Incoming, pairing: Pairing, new: pd.DataFrame, old: pd.DataFrame, size: int
    ) -> Pairing:
        """Settle the pairs that only the whole file can: is it a fresh export of what it overlaps?"""
        pairs, omitted = pairing.pairs.copy(), pairing.omitted
        if file.overlap == "append" and not file.is_repeat:
            return pairing
        paired = old["key"].loc[pairs["old"]]
        if (loose := pairs["certainty"] == Certainty.IF_COMPLETE).any() and not file.is_repeat:
            rows = new.loc[pairs["new"][loose]]
            is_complete = self._overlapped(old.loc[pairs["old"][loose]], rows, size).isin(paired).all()
            pairs.loc[loose, "certainty"] = Certainty.LIKELY if is_complete else Certainty.DOUBTFUL
        if (weak := pairs["certainty"] == Certainty.WEAK).any():
            pairs.loc[weak, "certainty"] = Certainty.DOUBTFUL
            if not file.batch.anonymous:
                covered = self._overlapped(old.loc[pairs["old"][weak]], None, size).isin(paired).mean()
                if covered == 1 and not pairs["conflict"][weak].any():
                    pairs.loc[weak, "certainty"] = Certainty.LIKELY
                elif max(covered, weak.sum() / size) <= 0.5 and not file.is_repeat:
                    # A few pairs that have worked together before are no sign of the same rows.
                    pairs, omitted = pairs[~weak], omitted[omitted["certainty"] != Certainty.WEAK]
        return pairing._replace(pairs=pairs, omitted=omitted)

    def _overlapped(self, old: pd.DataFrame, new: pd.DataFrame | None, size: int) -> pd.Series:
        """The keys that came with `old`: all, or those of the requesters and days of `new`.

        Twice `size` of them are enough to show that a file of that size lacks most.
        """
        spans = None
        if new is not None:
            days = times.rounded_down(new["time"], times.DAY).groupby(new["requester"])
            spans = days.agg(["min", "max"]).set_axis(["first_day", "last_day"], axis="columns")
        found = []
        if self._graph and (loads := old["load"].dropna().unique().astype(int).tolist()):
            found.append(stored.keys_of_loads(self._graph, loads, spans, 2 * size + 1))
        for number in set(old["file"]) - {_IN_THE_GRAPH}:
            rows = self.placed[number].batch.transactions
            if spans is not None:
                rows = rows.join(spans, on="requester", how="inner")
                day = times.rounded_down(rows["time"], times.DAY)
                rows = rows[((rows["first_day"] <= day) & (day <= rows["last_day"])).fillna(True)]
            found.append(rows["key"])
        return pd.concat(found)

    def _remove(self, gone: pd.Series) -> None:
        self.replaced |= set(gone)
        self._earlier = self._earlier[~self._earlier["key"].isin(gone)]
        for placed in self.placed:
            transactions, answers = placed.batch.transactions, placed.batch.answers
            placed.batch = replace(
                placed.batch,
                transactions=transactions[~transactions["key"].isin(gone)],
                answers=answers[~answers["transaction"].isin(gone)],
            )

    def _as_stored(self, file: Incoming, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, with what the earlier ones know better: exact times, and decisions made since a stale file."""
        earlier = self._earlier.set_index("key").reindex(rows["key"]).set_axis(rows.index)
        rows = rows.assign(
            **{
                name: times.with_lost_digits(rows[name], times.step_of(rows[name]), earlier[name])
                for name in ("time", "decided_at")
            }
        )
        overruled = earlier["decision"].notna() & (earlier["decision"] != rows["decision"])
        if file.is_stale and overruled.any():
            for name in [*DECISION, "decision"]:
                rows[name] = rows[name].mask(overruled, earlier[name])
            log.info(
                "%s was loaded before, so later decisions stand (%s). To apply it again, name it with --replace.",
                file.batch.name,
                f"{overruled.sum():,}",
            )
        return rows

    def _remember(self, rows: pd.DataFrame) -> None:
        """Let the load's later files meet these rows, as they will be stored."""
        if not self._rows.keys() - {_IN_THE_GRAPH}:
            return
        met = self._earlier["key"].isin(rows["key"])
        both = pd.concat([self._earlier[met], rows])
        settled = best_decided(both.reset_index(drop=True), "key")
        first = both.drop_duplicates("key")
        settled = settled.loc[first["key"]].reset_index().set_axis(first.index)
        settled = settled.assign(
            decision=decisions(settled),
            step=np.minimum(settled["step"], times.steps(settled["time"])),
            **first[["file", "load"]],
        )
        self._earlier = pd.concat([self._earlier[~met], settled])


def _row_number(batch: Batch, rows: pd.DataFrame, label: int) -> int:
    return batch.transactions.index[rows.index.get_loc(label)]


def id_of_two_workers(name: str, row: object, id: str, worker: str, other: str) -> str:
    return (
        f"{name}, row {row}: the id {id!r} is given to work by both {worker!r} and {other!r}. "
        "An id names one transaction. If that column names a task, say --columns task=COLUMN."
    )


def _reused_id(batch: Batch, rows: pd.DataFrame, reused: pd.DataFrame, old: pd.DataFrame) -> InputError:
    row, other = rows.loc[reused["new"].iloc[0]], old.loc[reused["old"].iloc[0]]
    return InputError(
        id_of_two_workers(
            batch.name, _row_number(batch, rows, row.name), row["id"], row["worker"], other["worker"]
        )
        + ' If ids restart in each file, add --append, or the setting overlap = "append".'
    )


def _ambiguous(batch: Batch, rows: pd.DataFrame, pairs: pd.DataFrame, old: pd.DataFrame) -> InputError:
    row, other = rows.loc[pairs["new"].iloc[0]], old.loc[pairs["old"].iloc[0]]
    both = [name for name in ("id", "task", "time") if pd.notna(row[name]) and pd.notna(other[name])]
    if "id" in both:
        differing = "task" if "task" in both and row["task"] != other["task"] else "time"
        cause = f"has the id {row['id']!r} of loaded work with another {differing}"
    else:
        shared = " and ".join("date" if name == "time" else name for name in both)
        cause = f"is like loaded work of {row['requester']!r} and {row['worker']!r}"
        if both:
            cause += f" with the same {shared}, and no id tells them apart"
        else:
            cause += ", and there is no id, task or time to compare"
    return InputError(
        f"{batch.name}, row {_row_number(batch, rows, row.name)} {cause}. Rows in such doubt: {len(pairs):,}. "
        "Add --append if they are further work, or --replace if they take the earlier rows' place. "
        'A nightly job can keep that as the setting overlap = "append" or "replace".'
    )
