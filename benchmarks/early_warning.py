"""Early warning on Bitcoin OTC: from the first 70% of ratings, whose later ratings will average below zero?

python -m benchmarks.early_warning DATA_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from trusttrace.analytics.early_warning import early_warning
from trusttrace.analytics.network import MIDDLE, Transactions


def bitcoin_otc(folder: Path) -> pd.DataFrame:
    ratings = pd.read_csv(
        folder / "networks/bitcoin-otc.csv", names=["requester", "worker", "rating", "time"]
    )
    return ratings.astype({"requester": "str", "worker": "str"}).assign(outcome=(ratings["rating"] + 10) / 20)


def main(folder: Path) -> None:
    ratings = bitcoin_otc(folder).sort_values("time")
    cut = int(0.7 * len(ratings))
    past, future = ratings[:cut], ratings[cut:]
    table = early_warning(Transactions.from_frame(past, same_ids=True))
    table["approval_rate"] = (past["outcome"] > MIDDLE).groupby(past["worker"]).mean()
    table = table.join((future.groupby("worker")["rating"].mean() < 0).rename("declined"), how="inner")
    declined, marked = table["declined"], table["early_warning"]
    print(f"{len(table)} workers rated before and after the cut, of whom {declined.sum()} declined")
    print(f"AUC of the decline risk:  {roc_auc_score(declined, table['decline_risk']):.3f}")
    print(f"AUC of the approval rate: {roc_auc_score(declined, -table['approval_rate']):.3f}")
    print(f"{marked.sum()} were marked, of whom {declined[marked].sum()} declined")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
