"""Errors on the real answer sets, and how often the intervals hold the truth.

python -m benchmarks.answers.true_answers DATA
"""

import sys

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks.answers.crowds import (
    ambiguous_crowd,
    copying_ring,
    labelling_crowd,
    measuring_crowd,
    ticking_crowd,
)
from benchmarks.answers.sets import CATEGORICAL, NUMERIC, accuracy, answer_set, crowd_kit, ours, report

CROWDS = {
    "5 answers a task": {},
    "equal workers": {"spread": 0, "hardness": 0},
    "2 answers a task": {"each": 2},
    "150 answers a task": {"tasks": 50, "workers": 200, "each": 150},
    "very unequal workers": {"spread": 1},
    "very unequal tasks": {"hardness": 1},
    "heavy tails": {"tails": 3},
    "errors are factors": {"factors": True},
    "5 domains": {"domains": 5, "spread": 0.8},
    "3 answers a worker": {"workers": 700},
}

LABEL_CROWDS = {
    "5 answers a task": (labelling_crowd, {}),
    "tempting mistakes": (labelling_crowd, {"hardness": 1.5, "skill": 3, "each": 10}),
    "ambiguous tasks": (ambiguous_crowd, {}),
    "a rare label": (ambiguous_crowd, {"rates": (5, 5, 5, 5, 0.6), "each": 20}),
    "4 answers a worker": (labelling_crowd, {"workers": 800}),
    "ordinal labels": (labelling_crowd, {"ordinal": True, "classes": 5, "skill": 3}),
    "equal workers": (labelling_crowd, {"spread": 0, "leaning": 0, "each": 3}),
    "sets of options": (ticking_crowd, {}),
}


def numeric(data):
    rows = {}
    for name in NUMERIC:
        answers, truth = answer_set(data, name)
        truth = truth.astype(float)
        unit = truth.abs() if name == "estimates" else 1
        row = {
            method: ((ours(answers, method)["truth"] - truth).abs() / unit).mean()
            for method in ("mean", "median", "eta2", "default")
        }
        rows[name] = row | {"ratio": row["default"] / min(row["mean"], row["median"])}
    report("Mean absolute error (relative for estimates)", rows)
    print(f"Geometric mean of the ratios: {gmean([row['ratio'] for row in rows.values()]):.3f}")


def intervals():
    rows = {}
    for name, shape in CROWDS.items():
        held = []
        for seed in range(100, 110):
            answers, truth = measuring_crowd(seed, **shape)
            found = ours(answers).reindex(truth.index)
            held.append(truth.between(found["low"], found["high"]).mean())
        rows[name] = {"held": np.mean(held)}
    report("90% intervals on simulated unbiased crowds", rows)


def made_up_labels():
    def scores(answers, truth):
        found = ours(answers)
        majority = accuracy(ours(answers, "majority")["truth"], truth)
        return {
            "majority": majority,
            "default": accuracy(found["truth"], truth),
            "confidence": found["confidence"].mean(),
        }

    rows = {
        name: pd.DataFrame(scores(*crowd(seed, **shape)) for seed in range(100, 110)).mean()
        for name, (crowd, shape) in LABEL_CROWDS.items()
    }
    report("Accuracy and mean confidence on made-up crowds", rows)


def categorical(data):
    rows = {}
    for name in CATEGORICAL:
        answers, truth = answer_set(data, name)
        row = {
            method: accuracy(ours(answers, method)["truth"], truth) for method in ("majority", "dawid-skene")
        }
        found = ours(answers)
        row |= {"crowd-kit": accuracy(crowd_kit(answers), truth), "default": accuracy(found["truth"], truth)}
        row["confidence"] = found["confidence"].reindex(truth.index).mean()
        copied, tasks = len(answers) * 3 // 7, answers["task_id"].nunique()
        for members in (5, 20):
            size = max(members, -(-copied // tasks))
            ring = copying_ring(answers, truth, np.random.default_rng(members), [copied // size] * size)
            both = pd.concat([answers, ring], ignore_index=True)
            row[f"ring of {members}"] = accuracy(ours(both)["truth"], truth)
            row[f"crowd-kit, {members}"] = accuracy(crowd_kit(both), truth)
        rows[name] = row
    rows["mean"] = pd.DataFrame(rows).mean(axis=1)
    report("Accuracy, and with a ring that gives 30% of the answers", rows)


if __name__ == "__main__":
    numeric(sys.argv[1])
    intervals()
    made_up_labels()
    categorical(sys.argv[1])
