"""Posting transactions: its speed beside a plain MERGE, its memory, and `serve` killed in the midst of it.

python -m benchmarks.serving.posts [--only speed,memory,kills] [--rows N]
"""

import argparse
import json
import multiprocessing
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import trusttrace
from benchmarks.serving.served import BY_ID, Client, StatusError, posts_of, served
from tests.support import content, work
from trusttrace.api import Engine
from trusttrace.jobs.session.post_queue import PostQueue

REQUESTERS, WORKERS, SCREENED = 500, 20_000, 100_000
ROWS_BY_SIZE = {1: 2000, 100: 20_000, 1000: 50_000}
KILLS = 20

PLAIN_SCHEMA = [
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Client) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Seller) REQUIRE n.id IS UNIQUE",
    "CREATE CONSTRAINT IF NOT EXISTS FOR ()-[t:HIRED]-() REQUIRE t.id IS UNIQUE",
]
PLAIN = """UNWIND $rows AS row
MERGE (r:Client {id: row.requester}) MERGE (w:Seller {id: row.worker}) MERGE (r)-[t:HIRED {id: row.id}]->(w)
SET t.status = row.status, t.time = datetime(row.time), t.reward = row.reward"""


def market(count: int, seed: int) -> pd.DataFrame:
    return work(count, seed, REQUESTERS, WORKERS)


def wait_for_drain(trust: Engine) -> None:
    with PostQueue(trust.context.workspace) as queue:
        while queue.backlog():
            time.sleep(0.05)


def _look_up(workspace: Path, address: str, ready: Path, done: Path) -> pd.DataFrame:
    """In a process of its own, one id over HTTP and one over Bolt by turns, each 5 ms."""
    taken, draw = [], random.Random(0)
    with trusttrace.open(workspace) as trust, closing(Client(address)) as client:
        ids = trust.verdicts().index.tolist()
        with trust.context.graph.session() as session:
            ways = {
                "HTTP": lambda id: client.rows([id]),
                "Bolt": lambda id: session.run(BY_ID, id=id).single(),
            }
            while not done.exists():
                for way, read in ways.items():
                    moment, started = time.time(), time.perf_counter()
                    read(draw.choice(ids))
                    taken.append((way, moment, 1000 * (time.perf_counter() - started)))
                    time.sleep(0.005)
                if len(taken) == 400:
                    ready.touch()
    return pd.DataFrame(taken, columns=["way", "moment", "ms"])


def speed(trust: Engine, _: int) -> pd.DataFrame:
    """One client sends one batch after another. MERGE runs while the queue is empty, and after a warm-up."""
    trust.screen(market(SCREENED, 0))
    graph, root, found, spans = trust.context.graph, trust.context.workspace.root, {}, {}
    for statement in PLAIN_SCHEMA:
        graph.run(statement, write=True)
    ready, done, spawning = root / "ready", root / "done", multiprocessing.get_context("spawn")
    with (
        served(root) as (address, _),
        closing(Client(address)) as client,
        ProcessPoolExecutor(1, spawning) as pool,
    ):
        with graph.session(write=True) as session:
            for rows in [*posts_of(market(30_000, 1), 1000), *posts_of(market(200, 2), 1)]:
                session.run(PLAIN, rows=rows).consume()
            client.post(posts_of(market(5000, 3), 5000)[0])
            wait_for_drain(trust)
            lookups = pool.submit(_look_up, root, address, ready, done)
            try:
                while not (ready.exists() or lookups.done()):
                    time.sleep(0.1)
                for size, count in ROWS_BY_SIZE.items():
                    posts = posts_of(market(count, 10 + size), size)
                    started = time.time()
                    for rows in posts:
                        session.run(PLAIN, rows=rows).consume()
                    merged = time.time()
                    for rows in posts:
                        client.post(rows)
                    posted = time.time()
                    wait_for_drain(trust)
                    spans[size] = {"posting": (merged, posted), "draining": (posted, time.time())}
                    found[size] = {
                        "MERGE, rows/s": count / (merged - started),
                        "posts, rows/s": count / (posted - merged),
                        "times as fast": (merged - started) / (posted - merged),
                        "into the graph, rows/s": count / (time.time() - merged),
                    }
            finally:
                done.touch()
        times = lookups.result()
    for size, parts in spans.items():
        for name, span in parts.items():
            medians = times[times["moment"].between(*span)].groupby("way")["ms"].median()
            found[size] |= {f"{way} lookup while {name}, median ms": ms for way, ms in medians.items()}
    return pd.DataFrame(found).rename_axis(columns="rows in a post")


def _private_mib(process: psutil.Process) -> float:
    """Of the server and its helpers, with shared pages counted once."""
    return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]) / 2**20


def memory(trust: Engine, rows: int) -> pd.DataFrame:
    """All the rows are posted as fast as they are taken. Memory is read at each tenth, in and then out."""
    trust.screen(market(SCREENED, 0))
    root, found = trust.context.workspace.root, {"posted": {}, "loaded": {}}
    with served(root) as (address, process), PostQueue(trust.context.workspace) as queue:
        server, tenths = psutil.Process(process.pid), range(rows // 10, rows + 1, rows // 10)
        for done in tenths:
            posts = posts_of(market(rows // 10, done), 1000)
            with closing(Client(address)) as client:
                for post in posts:
                    client.post(post)
            found["posted"][done] = _private_mib(server)
        for done in tenths:
            while queue.backlog() > rows - done:
                time.sleep(0.5)
            found["loaded"][done] = _private_mib(server)
            print(f"{done:,} rows are loaded.", found, file=sys.stderr, flush=True)
    assert trust.status()["transactions"] == SCREENED + rows
    return pd.DataFrame(found).rename_axis(index="rows", columns="MiB when so many are")


def _mixed_posts(seed: int) -> list[list[dict]]:
    """Every other one has no ids. The last decides the pending rows of the first."""
    rows = work(1500, 1000 + seed, 20, 300)
    rows["time"] += pd.to_timedelta(seed * 10_000 + rows.index, unit="ms")  # so that no two are one moment
    posts = posts_of(rows, 25)
    posts[1::2] = [[row | {"id": None} for row in post] for post in posts[1::2]]
    decided = [
        row | {"status": "approved"} for post in posts[::2] for row in post if row["status"] == "pending"
    ]
    return [*posts, decided]


def kills(trust: Engine, _: int) -> pd.DataFrame:
    """A post that got no answer is sent again to the next server. One that got a 200 never is."""
    rng, root, waiting, taken, backlogs = np.random.default_rng(0), trust.context.workspace.root, [], [], []
    for kill in range(KILLS + 1):
        waiting += _mixed_posts(kill) if kill < KILLS else []
        with served(root) as (address, process), closing(Client(address)) as client:
            if kill < KILLS:
                (timer := threading.Timer(rng.uniform(0.05, 4), process.kill)).start()
            with suppress(HTTPException, OSError):
                while waiting:
                    try:
                        client.post(waiting[0])
                    except StatusError as error:
                        raise AssertionError(error) from error
                    taken += waiting.pop(0)
                    time.sleep(0.05 * (kill < KILLS))
            timer.join() if kill < KILLS else wait_for_drain(trust)
        with PostQueue(trust.context.workspace) as queue:
            backlogs.append(queue.backlog())
    posted, stored, loads = content(trust.context.graph), trust.status()["transactions"], trust.loads()
    for load in loads.index[::-1]:
        trust.undo(load)
    (file := root / "posted.json").write_text(json.dumps(taken))
    trust.load(file)
    found = {
        "kills": KILLS,
        "kills with rows in the queue": np.count_nonzero(backlogs),
        "distinct rows that got a 200": len(
            {(row["requester"], row["worker"], row["time"]) for row in taken}
        ),
        "transactions in the graph": stored,
        "loads": len(loads),
        "nodes and edges that differ from one file's": len(
            posted.items() ^ content(trust.context.graph).items()
        ),
    }
    return pd.Series(found).to_frame("")


def main() -> None:
    parts = {part.__name__: part for part in (speed, memory, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(parts))
    parser.add_argument("--rows", type=int, default=1_000_000, help="How many to post for `memory`.")
    arguments = parser.parse_args()
    for name in arguments.only.split(","):
        with tempfile.TemporaryDirectory() as scratch, trusttrace.open(scratch) as trust:
            try:
                print(parts[name](trust, arguments.rows).round(2).to_string(), end="\n\n", flush=True)
            finally:
                trust.stop()


if __name__ == "__main__":
    main()
