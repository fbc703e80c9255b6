"""Early warning on Bitcoin OTC: from the first ratings, whose later ratings will average below zero?

python -m benchmarks.detection.early_warning DATA
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import networks
from trusttrace.analytics.detection.early_warning import early_warning
from trusttrace.analytics.network.bipartite import MIDDLE, Transactions


def measure(ratings: pd.DataFrame, share: float) -> dict[str, float]:
    cut = int(share * len(ratings))
    past, future = ratings[:cut], ratings[cut:]
    table = early_warning(Transactions.from_frame(past, same_ids=True))
    table["approval_rate"] = (past["outcome"] > MIDDLE).groupby(past["worker"]).mean()
    table = table.join(
        (future.groupby("worker")["outcome"].mean() < MIDDLE - 1e-9).rename("declined"), how="inner"
    )
    declined, marked = table["declined"], table["early_warning"]
    resampled = [table.sample(frac=1, replace=True, random_state=seed) for seed in range(200)]
    return {
        "workers": len(table),
        "declined": declined.sum(),
        "AUC, decline risk": roc_auc_score(declined, table["decline_risk"]),
        "standard error": np.std([roc_auc_score(t["declined"], t["decline_risk"]) for t in resampled]),
        "AUC, approval rate": roc_auc_score(declined, -table["approval_rate"]),
        "marked": marked.sum(),
        "marked and declined": declined[marked].sum(),
    }


def main(folder: Path) -> None:
    ratings = networks.ratings(folder, "bitcoin").astype({"worker": "str"}).sort_values("time")
    rows = {f"first {share:.0%}": measure(ratings, share) for share in (0.5, 0.6, 0.7, 0.8, 0.9)}
    print(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
