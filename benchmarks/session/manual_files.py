"""Made-up files with the names and the ids that the manual's examples use."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from benchmarks.commands import market
from tests.test_guides import ORDERS, write_annotations, write_orders

NAMED = {"r9": "acme", "w9": "eve@example.com", "w66": "w0066", "survey": "audio"}


def _work():
    """From June 2025 until now, since the examples name dates, and ask how old the newest row is."""
    rows = market.transactions(3000, np.random.default_rng(0))
    for role in ("requester", "worker"):
        busiest = rows[role].value_counts().index
        rows[role] = role[0] + pd.Series(busiest.get_indexer(rows[role])).astype("str")
    rows = rows.replace(NAMED).dropna(subset="rating")
    audio = rows.loc[rows["task_type"] == "audio", "task"].unique()
    return rows.replace({audio[0]: "audio-1", audio[1]: "audio-2"}).assign(
        id="job-" + rows["id"].astype("str"),
        status=np.where(rows["rating"] > 2, "approved", "rejected"),
        time=pd.date_range(
            "2025-06-01", pd.Timestamp.now("UTC").tz_localize(None), len(rows), tz="UTC"
        ).floor("s"),
        country="NZ",
    )


def write_files(folder):
    rated = _work()
    work, workers = rated.drop(columns="rating"), pd.Series(rated["worker"].unique(), name="worker")
    workers = workers[workers.str.startswith("w")]
    is_spam = workers.isin(work.loc[work["device"].str.startswith("ring-"), "worker"])
    orders = (
        ORDERS.set_axis(["buyer", "seller", "stars", "created_at"], axis=1)
        .rename_axis("order_id")
        .reset_index()
    )
    tables = {
        "work.csv": work[:-5],
        "today.csv": work[-5:],
        "ratings.csv": rated.drop(columns="status"),
        "pairs.csv": work[["requester", "worker"]][:50],
        "labels.csv": workers.to_frame().assign(identity=np.where(is_spam, "spam", "honest")),
        "accounts.csv": pd.DataFrame(
            {"id": ["w17", "s42"], "role": "worker", "device": "d1", "payout": "p1"}
        ),
        "export/orders.csv": orders[["order_id", "buyer", "created_at"]],
        "export/items.csv": orders[["order_id", "seller"]],
        "export/reviews.csv": orders[["order_id", "stars"]],
    }
    for name in ("export", "inbox"):
        (folder / name).mkdir()
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    for name in ("orders.csv", "orders.csv.gz", "inbox/orders.csv"):
        write_orders(folder / name)
    write_annotations(folder)
    (folder / "verified.txt").write_text("r1\nr2\n")
    (folder / "free.txt").write_text("\n".join(workers))
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        work.to_sql("work", database, index=False)
