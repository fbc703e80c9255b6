"""The people in a file: who is stored under another id, and who was erased."""

import hmac
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import stored
from trusttrace.graph.loading.erasure import Erased, roles_of_a_person
from trusttrace.ingest.batch import Batch
from trusttrace.ingest.tables import keys
from trusttrace.options import Role
from trusttrace.progress import log

_UNSALTED = r"mail-[0-9a-f]{24}"


def salted_mail_id(unsalted: str, salt: str) -> str:
    """Shorter than `ids.mail_id`, so that the two can be told apart."""
    return f"mail-{hmac.digest(salt.encode(), unsalted.encode(), 'sha256').hex()[:20]}"


def mail_ids(batch: Batch) -> list[str]:
    """The workers that a platform's download named by their e-mail address."""
    if batch.conventions or not batch.transactions["platform"].count():
        return []
    workers = batch.transactions["worker"].drop_duplicates()
    return workers[workers.str.fullmatch(_UNSALTED)].tolist()


def stored_mail_ids(unsalted: Collection[str], graph: Graph | None, salt: str) -> dict[str, str]:
    """Anyone who guesses an address can work out its unsalted hash, so that is not what we store.

    A worker that format 1 stored under it keeps it, as people's own lists and labels name them so.
    """
    kept = set(stored.existing(graph, "worker", unsalted)) if graph and unsalted else set()
    return {id: salted_mail_id(id, salt) for id in unsalted if id not in kept}


def with_workers_renamed(batch: Batch, names: Mapping[str, str]) -> Batch:
    if not names:
        return batch

    def renamed(ids: pd.Series) -> pd.Series:
        return ids.map(names).astype("str").fillna(ids)

    links = batch.identifiers
    return replace(
        batch,
        transactions=batch.transactions.assign(worker=renamed(batch.transactions["worker"])),
        answers=keys.rekeyed(batch.answers, "worker", pd.Series(names, dtype="str")),
        accounts={
            role: rows.rename(index=names) if role == "worker" else rows
            for role, rows in batch.accounts.items()
        },
        identifiers=links.assign(id=renamed(links["id"]).where(links["role"] == "worker", links["id"])),
    )


def annotation_marks(transactions: pd.DataFrame) -> pd.Series:
    """What tells a Label Studio annotation from all others, whether its annotator has a number or an address."""
    rows = transactions.reindex(columns=["key", "time"])[
        transactions["key"].str.startswith("labelstudio:")
    ].dropna()
    return rows["key"] + pd.to_datetime(rows["time"], utc=True).dt.strftime(" at %Y-%m-%dT%H:%M").astype(
        "str"
    )


def without_erased(batch: Batch, erased: Erased, same_ids: bool | None) -> Batch:
    if not erased:
        return batch
    marks = annotation_marks(batch.transactions)
    under_another_name = batch.transactions["worker"].loc[marks.index[marks.isin(erased.among(marks))]]

    def stay(ids: pd.Series | pd.Index, role: Role) -> np.ndarray:
        gone = erased.among(ids.unique(), roles_of_a_person(role, same_ids))
        return ~np.asarray(ids.isin([*gone, *under_another_name] if role == "worker" else gone))

    def linked(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[np.all([stay(rows["id"], role) | (rows["role"] != role) for role in ROLES], axis=0)]

    staying = np.all([stay(batch.transactions[role], role) for role in ROLES], axis=0)
    of_their_work = batch.answers["transaction"].isin(batch.transactions["key"][~staying])
    answers = batch.answers[stay(batch.answers["worker"], "worker") & ~of_their_work]
    if count := max((~staying).sum(), len(batch.answers) - len(answers)):
        log.info(
            "%s: %s rows are left out, as they are about people who were erased.", batch.name, f"{count:,}"
        )
    accounts = {role: batch.accounts[role] for role in ROLES if role in batch.accounts}
    return replace(
        batch,
        transactions=batch.transactions[staying],
        answers=answers,
        accounts={role: rows[stay(rows.index, role)] for role, rows in accounts.items()},
        identifiers=linked(batch.identifiers),
        hashed_identifiers=linked(batch.hashed_identifiers),
    )
