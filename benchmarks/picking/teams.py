"""The thesis's simulation (table 3.1): 100 workers are chosen from 1,000, of whom 600 are honest.

python -m benchmarks.picking.teams
"""

import time
from itertools import product

import numpy as np
import pandas as pd

from trusttrace.analytics.selection.context_trust import trust_at_distance
from trusttrace.analytics.selection.nsga import nsga_front
from trusttrace.analytics.selection.task_distance import CUBE, reward_distances, type_distances
from trusttrace.analytics.selection.teams import best_team, blended, exact_front

TASK_TYPE, REWARD, TEAM, SEEDS = "semantic/cognition/units", 10.0, 100, 5

# Behaviour, workers, coordinates shared (k), class of reward (d': 1 equal, 2 within tenfold, ...)
TABLE_3_1 = [
    ("distorted pursuit", 150, (0, 1, 2), (2, 3, 4)),
    ("marginal", 50, (1, 2, 3), (1, 2, 3)),
    ("rank boosting", 100, (0, 1), (3, 4)),
    ("rank boosting", 100, (0, 1, 2), (3, 4)),
    ("honest", 600, (2, 3), (1, 2)),
]


def simulate(seed: int, by_worker: bool = False) -> tuple[pd.DataFrame, np.ndarray]:
    """Transactions, and each worker's behaviour. k and d' are drawn for each record, or each worker."""
    rng = np.random.default_rng(seed)
    cells = np.array(["/".join(cell) for cell in product(*CUBE)])
    sharing = [cells[type_distances(cells, TASK_TYPE) == 3 - k] for k in range(4)]
    kinds = [row for row in TABLE_3_1 for _ in range(row[1])]
    kinds, records = [kinds[i] for i in rng.permutation(len(kinds))], []
    for worker, (_, _, shared, classes) in enumerate(kinds):
        count = max(round(rng.normal(200, 50)), 20)
        k, d = (
            np.resize(rng.choice(values, 1 if by_worker else count), count) for values in (shared, classes)
        )
        columns = {
            "worker": worker,
            "outcome": 1.0 * (rng.permutation(count) < round(count * rng.uniform(0.9, 0.95))),
            "task_type": [
                sharing[i][draw % len(sharing[i])]
                for i, draw in zip(k, rng.integers(10**6, size=count), strict=True)
            ],
            "reward": REWARD / 10 ** np.maximum(d - 1 - rng.random(count), 0),
        }
        records.append(pd.DataFrame(columns))
    return pd.concat(records, ignore_index=True), np.array([kind[0] for kind in kinds])


def trust(work: pd.DataFrame) -> np.ndarray:
    code, names = pd.factorize(work["task_type"])
    worker, outcome = work["worker"].to_numpy(), work["outcome"].to_numpy()
    distances = type_distances(names, TASK_TYPE)[code], reward_distances(work["reward"].to_numpy(), REWARD)
    return np.column_stack(
        [trust_at_distance(worker, worker.max() + 1, d, outcome, np.ones(len(d))) for d in distances]
    )


def measure(seed: int, by_worker: bool) -> dict[str, float]:
    work, behaviour = simulate(seed, by_worker)
    scores, honest = trust(work), behaviour == "honest"
    started = time.process_time()
    front, team = exact_front(scores, TEAM), best_team(scores, TEAM, 0.5)
    seconds = time.process_time() - started
    row = {
        "honest: exact front": honest[team].sum(),
        "honest: approval rate": honest[work.groupby("worker")["outcome"].mean().nlargest(TEAM).index].sum(),
        "honest: random": honest[np.random.default_rng(seed).choice(len(honest), TEAM, replace=False)].sum(),
        "teams on the exact front": len(front),
        "CPU ms: exact front": 1000 * seconds,
    }
    for generations in () if by_worker else (500, 1000):
        started = time.process_time()
        teams = nsga_front(scores, TEAM, generations, seed)
        row[f"CPU ms: NSGA-II, {generations}"] = 1000 * (time.process_time() - started)
        means = scores[teams].mean(axis=1)
        row[f"honest: NSGA-II, {generations}"] = honest[teams[blended(means, 0.5).argmax()]].sum()
        gains = means[:, None] - front[None, :, :2]
        beaten = ((gains >= -1e-12).all(axis=2) & (gains > 1e-12).any(axis=2)).any(axis=0)
        row[f"exact teams dominated by NSGA-II, {generations}"] = beaten.sum()
    return row


def main() -> None:
    for by_worker in (False, True):
        table = pd.DataFrame([measure(seed, by_worker) for seed in range(SEEDS)]).sort_index(axis=1)
        print(f"\nk and d' drawn for each {'worker' if by_worker else 'record'}, {SEEDS} seeds")
        print(table.agg(["mean", "min", "max"]).T.round(1).to_string())


if __name__ == "__main__":
    main()
