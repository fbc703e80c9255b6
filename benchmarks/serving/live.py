"""Provisional scores on a marketplace: how soon they come, and how near they are to the next screen's.

python -m benchmarks.serving.live MARKETPLACE [--days N]

The folder has transactions.csv.gz, accounts.csv and truth.csv. The last days are posted, after a screen of the rest.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

import trusttrace
from benchmarks.serving.served import Client, posts_of, served
from trusttrace.api import Engine

NEAR = 0.05
SHOWN = ["decision", "trust_score"]


def looked_up(client: Client, ids: list[str]) -> pd.DataFrame:
    answer = client.rows([*ids, *ids[:1]])  # never just one id, so that a newcomer is no error
    return (
        pd.DataFrame(answer, columns=["worker", "transactions", *SHOWN]).drop_duplicates().set_index("worker")
    )


def counted(client: Client, wanted: pd.Series) -> pd.DataFrame:
    """These workers' rows, once each has so many transactions."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        rows = looked_up(client, wanted.index.tolist())
        if (rows["transactions"].reindex(wanted.index) == wanted).all():
            return rows
        time.sleep(0.01)
    raise TimeoutError("The new work was never counted.")


def replay(trust: Engine, client: Client, work: pd.DataFrame, later: pd.Series, sold: list[str]) -> pd.Series:
    before = trust.score(work["worker"][~later].unique())
    for rows in posts_of(work[later], 100):
        client.post(rows)
    live = counted(client, work["worker"].value_counts())
    after, moved = trust.screen()["trust_score"], work["worker"][later].unique()
    gaps = {"provisional": live["trust_score"], "last run's": before["trust_score"]}
    found = {"rows posted": later.sum(), "workers": len(after), "workers with new work": len(moved)}
    for name, scores in gaps.items():
        is_near = (scores.reindex(after.index) - after).abs() <= NEAR + 1e-9
        found[f"{name} score within {NEAR} of the next, % of all"] = 100 * is_near.mean()
        found[f"{name} score within {NEAR} of the next, % of those with new work"] = (
            100 * is_near[moved].mean()
        )
    for name, rows in (("before", before), ("after", live)):
        found[f"sold accounts allowed {name} the posts"] = (rows["decision"][sold] == "allow").sum()
    others = before.index[before["decision"] == "allow"].difference(sold)
    found["others who leave allow"] = (live["decision"][others] != "allow").sum()
    found["of them, allowed by the next screen"] = (
        (live["decision"][others] != "allow") & (trust.score(others)["decision"] == "allow")
    ).sum()
    return pd.Series(found)


def cases(trust: Engine, client: Client) -> pd.DataFrame:
    """Each is sent five times, for another worker. The time runs from sending it to the lookup that shows it."""
    workers, requesters = trust.verdicts().query("decision == 'allow'"), trust.verdicts("requester")
    best = iter(workers.nlargest(10, "trust_score").index)
    honest = requesters.query("verdict == 'honest'").nlargest(10, "transactions").index
    shills, found = requesters.query("verdict == 'spam'").index, []
    for turn in range(5):
        for case, worker, status, by, count in (
            ("40 rejections", next(best), "rejected", honest, 40),
            ("newcomer, 50 approvals by shills", f"shilled-{turn}", "approved", shills, 50),
            ("ordinary newcomer", f"ordinary-{turn}", "approved", honest, 5),
            ("40 rejections, loaded by another process", next(best), "rejected", honest, 40),
        ):
            times = pd.Timestamp.now("UTC") - pd.to_timedelta(np.linspace(300, 0, count), unit="s")
            rows = pd.DataFrame(
                {"requester": np.resize(by, count), "worker": worker, "status": status, "time": times}
            )
            had = workers.reindex([worker])
            if "loaded" in case:
                trust.load(rows)
            started = time.perf_counter()
            if "loaded" not in case:
                client.post(posts_of(rows, count)[0])
            row = counted(client, had["transactions"].fillna(0).astype(int) + count).iloc[0]
            taken = {"seconds": time.perf_counter() - started, "score before": had["trust_score"].item()}
            found.append({"case": case, **row[SHOWN], **taken})
            time.sleep(0.7)
    summaries = {
        "decision": set,
        "score before": "median",
        "trust_score": "median",
        "seconds": ["median", "max"],
    }
    return pd.DataFrame(found).groupby("case", sort=False).agg(summaries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--days", type=int, default=1)
    arguments = parser.parse_args()
    work = pd.read_csv(arguments.folder / "transactions.csv.gz", parse_dates=["time"])
    later = work["time"] >= work["time"].max().normalize() - pd.Timedelta(days=arguments.days - 1)
    sold = pd.read_csv(arguments.folder / "truth.csv").query("kind == 'F-sold'")["worker"].tolist()
    with tempfile.TemporaryDirectory() as scratch, trusttrace.open(scratch) as trust:
        try:
            trust.screen(work[~later], accounts=arguments.folder / "accounts.csv", link="device,payout")
            with served(Path(scratch)) as (address, _), closing(Client(address)) as client:
                print(replay(trust, client, work, later, sold).round(1).to_string(), end="\n\n", flush=True)
                while client.rows(sold[:1])[0]["run"] != "2":
                    time.sleep(0.1)
                print(cases(trust, client).round(3).to_string())
        finally:
            trust.stop()


if __name__ == "__main__":
    main()
