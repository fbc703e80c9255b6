"""The public networks, read from the folder given to a benchmark."""

from pathlib import Path

import pandas as pd

from trusttrace.analytics.network.bipartite import Network, Transactions

NETWORKS = ("bitcoin", "epinions", "wikipedia")
SCALES = {"openstack-reviews": (-2, 2), "senate": (-1, 1), "amazon-arts": (1, 5), "bonanza": (-1, 1)}
"""The further networks, whose files have our own column names, with their lowest and highest ratings."""
TWO_KINDS_OF_ID = ("senate", "amazon-arts", "bonanza")


def ratings(data: Path, name: str) -> pd.DataFrame:
    """requester, worker, outcome and, where there is one, time."""
    folder, columns = data / "networks", ["requester", "worker", "rating", "time"]
    if name == "bitcoin":
        table, (low, high) = pd.read_csv(folder / "bitcoin-otc.csv", names=columns), (-10, 10)
    elif name == "epinions":
        table = pd.read_csv(folder / "epinions.txt.gz", sep="\t", comment="#", names=columns[:3])
        low, high = -1, 1
    elif name == "wikipedia":
        names = {"voter": "requester", "candidate": "worker", "vote": "rating"}
        table = pd.read_csv(folder / "wiki-elections.csv.gz").rename(columns=names)[columns]
        low, high = -1, 1
    else:
        table, (low, high) = pd.read_csv(folder / f"{name}.csv.gz"), SCALES[name]
    if "time" in table and not pd.api.types.is_numeric_dtype(table["time"]):
        table["time"] = pd.to_datetime(table["time"], utc=True)
    return table.assign(outcome=(table.pop("rating") - low) / (high - low))


def network(data: Path, name: str) -> Network:
    return Transactions.from_frame(ratings(data, name), same_ids=name not in TWO_KINDS_OF_ID).network()
