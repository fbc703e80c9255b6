"""`serve` on Epinions: lookups beside a bare Bolt read, pages of hubs, and many clients during a screen.

python -m benchmarks.serving.lookups DATA [--workspace DIR] [--only latency,pages,crowd]
"""

import argparse
import html
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPException
from itertools import cycle
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import pandas as pd

import trusttrace
from benchmarks.serving.served import BY_ID, Client, served
from trusttrace.api import Engine
from trusttrace.pages.rendering import url

METHODS = ("clnet", "crowddefense")
CLIENTS, CROWD_SECONDS = 32, 60
COMPARED = ["verdict", "spam_probability", "trust_score", "reason"]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def latency(trust: Engine, address: str) -> pd.DataFrame:
    """The ways take turns, so that all meet the same noise. The first half of the rounds is a warm-up."""
    ids, draw = trust.verdicts().index.tolist(), random.Random(0)
    with closing(Client(address)) as client, trust.context.graph.session() as session:
        ways = {
            "Bolt, one id": (1, lambda asked: session.run(BY_ID, id=asked[0]).single()),
            "HTTP, one id": (1, client.rows),
            "HTTP, 1,000 ids": (1000, client.rows),
        }
        taken = {name: [] for name in ways}
        for _ in range(100):
            for name, (count, read) in ways.items():
                for _ in range(50 if count == 1 else 3):
                    taken[name].append(seconds(partial(read, draw.sample(ids, count))))
    spread = {
        name: pd.Series(times[len(times) // 2 :]).quantile([0.5, 0.99]) for name, times in taken.items()
    }
    table = 1000 * pd.DataFrame(spread).T.set_axis(["median_ms", "p99_ms"], axis=1)
    return table.assign(over_bolt=table["median_ms"] / table["median_ms"].iloc[0])


def _pages_of(client: Client, role: str, id: str, partner: str) -> dict[str, str]:
    page = url(f"/{role}", id=id)
    late = map(html.unescape, re.findall('data-panel="([^"]*)"', client.ask(page).decode()))
    requester, worker = (partner, id) if role == "worker" else (id, partner)
    return {
        "page": page,
        **{urlsplit(panel).path.rpartition("/")[2]: panel for panel in late},
        "expansion": url("/graph/neighbours", role=role, id=id),
        "paths": url("/paths", from_id=requester, to_id=worker),
        "pair trust": url("/panels/trust", requester=requester, worker=worker),
    }


def pages(trust: Engine, address: str) -> pd.DataFrame:
    """Median seconds of five requests. Paths lead to the other role's largest hub."""
    ranked = {
        role: trust.verdicts(role)["transactions"].sort_index().sort_values(kind="stable").index
        for role in ("worker", "requester")
    }
    with closing(Client(address)) as client:
        # These build what they need in memory, once.
        first = {
            "wtm": url("/panels/wtm", subject="worker", id=ranked["worker"][0]),
            "recommendations": url("/panels/recommendations", id=ranked["requester"][0]),
        }
        taken = {"first use": {name: seconds(partial(client.ask, path)) for name, path in first.items()}}
        for role, other in (("worker", "requester"), ("requester", "worker")):
            for size, id in {"median": ranked[role][len(ranked[role]) // 2], "hub": ranked[role][-1]}.items():
                taken[f"{size} {role} {id}"] = {
                    name: median(seconds(partial(client.ask, path)) for _ in range(5))
                    for name, path in _pages_of(client, role, id, ranked[other][-1]).items()
                }
        taken["everyone"] = {
            path: median(seconds(partial(client.ask, path)) for _ in range(5))
            for path in ("/", "/queue", "/rings", "/queue.csv?verdict=any")
        }
    return pd.DataFrame(taken)


def _keep_asking(address: str, ids: list[str], done: threading.Event, seed: int) -> tuple[Counter, set]:
    counts, seen, draw = Counter(), set(), random.Random(seed)
    with closing(Client(address)) as client:
        while not done.is_set():
            counts["requests"] += 1
            try:
                rows = client.rows(draw.sample(ids, draw.choice([1, 1, 1, 20])))
            except (HTTPException, OSError):
                counts["errors"] += 1
                client.close()
                continue
            counts["answers of two runs"] += len({row["run"] for row in rows}) > 1
            seen.update((row["run"], row["worker"], *map(row.get, COMPARED)) for row in rows)
    return counts, seen


def _published(trust: Engine, ids: list[str]) -> set:
    table = trust.score(ids).reset_index()[["run", "worker", *COMPARED]].astype(object)
    return set(table.where(table.notna(), None).itertuples(index=False, name=None))


def crowd(trust: Engine, address: str) -> pd.DataFrame:
    """Screens switch methods so that each rewrites rows. Every row served must be one that its run stored."""
    ids, done = trust.verdicts().sample(2000, random_state=0).index.tolist(), threading.Event()
    stored, started = _published(trust, ids), time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        results = pool.map(partial(_keep_asking, address, ids, done), range(CLIENTS))
        try:
            screen = [sys.executable, "-m", "trusttrace", "--workspace", str(trust.context.workspace.root)]
            never_held = os.environ | {"TRUSTTRACE_HOLD_MINIMUM": str(10**9)}
            for method in cycle(reversed(METHODS)):
                command = [*screen, "screen", "--method", method]
                subprocess.run(command, check=True, capture_output=True, env=never_held)
                stored |= _published(trust, ids)
                if method == METHODS[0] and time.monotonic() - started > CROWD_SECONDS:
                    break
            time.sleep(10)  # for the last run to be served too
        finally:
            done.set()
        counts, seen = Counter(errors=0), set()
        for own_counts, own_rows in results:
            counts.update(own_counts)
            seen |= own_rows
    found = dict(counts) | {
        "rows that no run stored": len(seen - stored),
        "runs served": len({row[0] for row in seen}),
        "rewrites of the rows asked for": len({row[1:] for row in stored}) - len(ids),
        "seconds": round(time.monotonic() - started),
    }
    return pd.Series(found).to_frame(f"{CLIENTS} clients")


def main() -> None:
    parts = {part.__name__: part for part in (latency, pages, crowd)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--workspace", type=Path, help="Keep Epinions here, to load it only once.")
    parser.add_argument("--only", default=",".join(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, trusttrace.open(arguments.workspace or scratch) as trust:
        try:
            if not trust.context.has_graph():
                trust.screen(arguments.data / "networks" / "epinions.txt.gz")
            with served(trust.context.workspace.root) as (address, _):
                for name in arguments.only.split(","):
                    print(parts[name](trust, address).round(3).to_string(na_rep=""), end="\n\n", flush=True)
        finally:
            trust.stop()


if __name__ == "__main__":
    main()
