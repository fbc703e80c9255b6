"""ETA²'s five-day experiment on simulated workers, the greedy choice beside the optimum, and domains.

python -m benchmarks.answers.allocation DATA
"""

import itertools
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.answers.crowds import table
from benchmarks.answers.sets import report
from trusttrace.analytics.answers.allocation import accuracy, allocate
from trusttrace.analytics.answers.encoding.encoded import encode
from trusttrace.analytics.answers.inference import infer
from trusttrace.jobs.answers.task_domains import Grouping, domains_of
from trusttrace.models.text_vectors import DEFAULT_MODEL, TFIDF

DAYS, DOMAINS, RUNS = 5, 8, 20
SETTINGS = {
    "60 workers, 150 tasks": {"workers": 60, "daily": 30, "hours": (2, 4)},
    "100 workers, 1,000 tasks": {"workers": 100, "daily": 200, "hours": (0.5, 1.5)},
}


def five_days(
    seed, workers, daily, hours, method="default", allocates_by="expertise", estimates_by="expertise"
):
    """The mean error of each day's tasks as estimated that evening, in units of the task's deviation."""
    rng = np.random.default_rng(seed)
    tasks = DAYS * daily
    skill, domain = rng.uniform(0.1, 3, (DOMAINS, workers)), rng.integers(DOMAINS, size=tasks)
    truth, sigma, duration = rng.uniform(0, 20, tasks), rng.uniform(0.5, 5, tasks), rng.uniform(*hours, tasks)
    noise, capacity = rng.normal(size=(tasks, workers)), rng.uniform(8, 16, workers)
    believed, task, worker, errors = np.ones((DOMAINS, workers)), np.zeros(0, int), np.zeros(0, int), []

    def inferred(by):
        value = truth[task] + sigma[task] / skill[domain[task], worker] * noise[task, worker]
        encoded = encode(table(task, worker, value, domain=domain[task] * (by == "expertise")), "numeric")
        return infer(encoded, batch=task // daily, method=method)

    for day, today in enumerate(np.arange(tasks).reshape(DAYS, -1)):
        given, to = allocate(believed, domain[today], duration[today], capacity, seed=seed + day)
        task, worker = np.append(task, today[given]), np.append(worker, to)
        found = inferred(estimates_by)
        estimate = found.tasks["truth"].reindex(today.astype(str)).fillna(10).to_numpy()
        errors.append(np.mean(np.abs(estimate - truth[today]) / sigma[today]))
        if allocates_by != "lot":
            found = found if allocates_by == estimates_by else inferred(allocates_by)
            believed[:, found.elsewhere.index.astype(int)] = found.elsewhere
            levels = found.expertise.astype({"worker": int, "domain": int})
            rows = levels["domain"] if allocates_by == "expertise" else slice(None)
            believed[rows, levels["worker"]] = levels["expertise"]
    return errors


def experiment():
    ways = {
        "expertise": {},
        "reliability only": {"allocates_by": "reliability", "estimates_by": "reliability"},
        "reliability, for allocation only": {"allocates_by": "reliability"},
        "expertise, published estimator": {"method": "eta2"},
        "at random, mean": {"allocates_by": "lot", "method": "mean"},
    }
    for title, setting in SETTINGS.items():
        errors = {
            way: np.mean([five_days(seed, **setting, **how) for seed in range(RUNS)], 0)
            for way, how in ways.items()
        }
        rows = {
            way: {f"day {day}": error for day, error in enumerate(days, 1)}
            | {"all": days.mean(), "expertise saves": 1 - errors["expertise"].mean() / days.mean()}
            for way, days in errors.items()
        }
        report(title, rows)


def served(chance, chosen):
    """The objective, for choices by (…, task, worker)."""
    return (1 - (1 - chance * chosen).prod(-1)).sum(-1)


def beside_the_optimum(seed, tasks=5, workers=3):
    rng = np.random.default_rng(seed)
    skill, duration, capacity = (
        rng.uniform(0.1, 3, (tasks, workers)),
        rng.uniform(1, 4, tasks),
        rng.uniform(4, 9, workers),
    )
    chosen = np.zeros((tasks, workers))
    chosen[allocate(skill, np.arange(tasks), duration, capacity)] = 1
    loads = np.array(list(itertools.product((0, 1), repeat=tasks)))
    possible = np.array(list(itertools.product(*(loads[loads @ duration <= most] for most in capacity))))
    return served(accuracy(skill), chosen) / served(accuracy(skill), possible.transpose(0, 2, 1)).max()


def domains(data):
    texts, rows = pd.read_csv(Path(data, "task-texts.csv"), dtype="str"), {}
    tasks, nothing = texts.assign(domain=pd.Series(dtype="str")), pd.Series(dtype="str")
    for embedding in [TFIDF, DEFAULT_MODEL] if find_spec("sentence_transformers") else [TFIDF]:
        at_once, earlier = domains_of(tasks, nothing, Grouping(embedding)), nothing
        for fifth in range(1, 6):
            arrived = tasks.sample(frac=1, random_state=0)[: len(tasks) * fifth // 5]
            earlier = domains_of(arrived, earlier, Grouping(embedding)).set_axis(arrived["text"])
        rows[embedding] = {
            "domains": at_once.nunique(),
            "adjusted Rand": adjusted_rand_score(texts["domain"], at_once),
            "in five batches": adjusted_rand_score(texts["domain"], texts["text"].map(earlier)),
        }
    report("Domains, with no threshold given", rows)


if __name__ == "__main__":
    experiment()
    shares = [beside_the_optimum(seed) for seed in range(300)]
    print(f"\nGreedy over optimum, 300 cases: mean {np.mean(shares):.3f}, least {np.min(shares):.3f}")
    domains(sys.argv[1])
