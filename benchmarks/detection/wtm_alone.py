"""The thesis's experiment through three commands: python -m benchmarks.detection.wtm_alone DATA [NETWORK] [SEED]

Pattern C rings of 60 spam workers, each with 60 shills, 60 bribed requesters and 60 grey workers: ten in Epinions,
and one in a smaller network. A random half of all workers is labelled. Then `export wtm`, `train --wtm` and
`screen --method wtm` run as a user would run them. F is measured on the other half, for the workers with five or
more requesters and for all. At 30% attack edges it also trains on shuffled matrices, and as published.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks.networks import network
from trusttrace.analytics.detection.identities import IDENTITIES
from trusttrace.models.simulation.attacks import Ring
from trusttrace.models.simulation.simulator import JUDGED, plant, requester_counts

SHARES, CONTROLS_AT = (0.1, 0.3, 0.5), 0.3
PUBLISHED_GROUPS = 32


def run(folder, *arguments):
    """A run that would change many verdicts is held, and here each new model may."""
    command = [sys.executable, "-m", "trusttrace", "--workspace", "workspace", *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
    print(f"  {' '.join(command[5:])}: {time.perf_counter() - started:.0f} s", file=sys.stderr)
    if done.returncode == 3:
        run(folder, "runs", "accept")
        run(folder, *arguments)
    else:
        done.check_returncode()


def shuffle(file, rng):
    table = pd.read_parquet(file)
    workers = table["worker"].unique()
    table.assign(worker=table["worker"].map(pd.Series(rng.permutation(workers), workers))).to_parquet(file)


def trial(honest, rings, share, seed):
    rng = np.random.default_rng([seed, 2])
    world = plant(honest, [Ring(60, bribed=1, attack_edges=share, grey_workers=1)] * rings, rng)
    graph = world.network
    truth = pd.Series(np.array(IDENTITIES)[world.workers["identity"]], graph.workers.rename("worker"))
    told = rng.random(len(truth)) < 0.5
    tested = {"": truth[~told & (requester_counts(graph) >= JUDGED)], ", all": truth[~told]}
    ends = {"requester": graph.requesters[graph.requester], "worker": graph.workers[graph.worker]}
    with TemporaryDirectory() as name:
        folder = Path(name)
        pd.DataFrame(ends).assign(rating=graph.direct_trust).to_csv(folder / "work.csv", index=False)
        truth[told].rename("identity").to_csv(folder / "labels.csv")

        def measured(recipe, *options):
            run(folder, "train", "--wtm", "wtm.parquet", "--labels", "labels.csv", "--seed", seed, *options)
            run(folder, "screen", "--method", "wtm", "--out", "verdicts.csv")
            verdict = pd.read_csv(folder / "verdicts.csv", dtype=str).set_index("worker")["verdict"]
            return {"recipe": recipe, "attack edges": share} | {
                f"{called}{whom}": f1_score(actual == called, verdict[actual.index] == called)
                for whom, actual in tested.items()
                for called in ("spam", "grey")
            }

        try:
            run(folder, "load", "work.csv", "--scale", "0:1")
            run(folder, "export", "wtm", "--out", "wtm.parquet")
            yield measured("default")
            if share == CONTROLS_AT:
                shuffle(folder / "wtm.parquet", rng)
                yield measured("shuffled")
                run(folder, "export", "wtm", "--groups", PUBLISHED_GROUPS, "--out", "wtm.parquet")
                yield measured("published", "--published")
        finally:
            run(folder, "db", "stop")


if __name__ == "__main__":
    data, name, seed = [*sys.argv[1:], *["epinions", "0"][len(sys.argv) - 2 :]]
    honest, rows = network(Path(data), name), []
    for share in SHARES:
        for row in trial(honest, 10 if name == "epinions" else 1, share, int(seed)):
            print(row, file=sys.stderr)
            rows.append(row)
    print(pd.DataFrame(rows).sort_values("recipe", kind="stable").round(3).to_string(index=False))
