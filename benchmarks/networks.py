"""The three public networks, read from the folder given to a benchmark."""

from pathlib import Path

import pandas as pd

from trusttrace.analytics.network.bipartite import Network, Transactions

NETWORKS = ("bitcoin", "epinions", "wikipedia")


def ratings(data: Path, name: str) -> pd.DataFrame:
    """requester, worker, outcome and, where there is one, time."""
    folder, columns = data / "networks", ["requester", "worker", "rating", "time"]
    if name == "bitcoin":
        table, top = pd.read_csv(folder / "bitcoin-otc.csv", names=columns), 10
    elif name == "epinions":
        table, top = pd.read_csv(folder / "epinions.txt.gz", sep="\t", comment="#", names=columns[:3]), 1
    else:
        names = {"voter": "requester", "candidate": "worker", "vote": "rating"}
        table, top = pd.read_csv(folder / "wiki-elections.csv.gz").rename(columns=names)[columns], 1
        table["time"] = pd.to_datetime(table["time"], utc=True)
    return table.assign(outcome=(table.pop("rating") + top) / (2 * top))


def network(data: Path, name: str) -> Network:
    return Transactions.from_frame(ratings(data, name), same_ids=True).network()
