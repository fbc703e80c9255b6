"""Accuracy of each of crowd-kit's methods for labels, on the real sets. It takes a few minutes.

python -m benchmarks.answers.crowd_kit DATA
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.answers.sets import CATEGORICAL, accuracy, answer_set, crowd_kit, report

METHODS = [
    "MajorityVote",
    "DawidSkene",
    "OneCoinDawidSkene",
    "GLAD",
    "MACE",
    "MMSR",
    "KOS",
    "Wawa",
    "ZeroBasedSkill",
]


def scored(answers, truth, method):
    try:
        return accuracy(crowd_kit(answers, method), truth)
    except (ValueError, AttributeError) as error:  # KOS takes two labels only, for one
        print(f"{method}: {str(error)[:100]}", file=sys.stderr)
        return np.nan


def main(data):
    sets = {name: answer_set(data, name) for name in CATEGORICAL}
    rows = {name: {method: scored(*each, method) for method in METHODS} for name, each in sets.items()}
    report("Accuracy", rows | {"mean": pd.DataFrame(rows).mean(axis=1, skipna=False)})


if __name__ == "__main__":
    main(sys.argv[1])
