"""Seconds beside crowd-kit on `relevance`, and on made-up crowds of up to 10 million answers.

python -m benchmarks.answers.speed DATA [MOST_ANSWERS]
"""

import os
import resource
import sys
import time

import numpy as np

from benchmarks.answers.crowds import table
from benchmarks.answers.sets import answer_set, crowd_kit, ours, report
from trusttrace.analytics.answers.encoding.encoded import encode
from trusttrace.analytics.answers.inference import infer


def timed(run, repeats=1):
    times = []
    for _ in range(repeats):
        wall, processor, system = time.perf_counter(), time.process_time(), os.times().system
        run()
        times.append(
            (time.perf_counter() - wall, time.process_time() - processor, os.times().system - system)
        )
    return dict(zip(["seconds", "CPU seconds", "of which system"], np.min(times, axis=0), strict=True))


def large_crowd(count):
    """4 labels, 5 answers a task and 100 a worker."""
    rng = np.random.default_rng(0)
    task, worker = np.arange(count) // 5, rng.integers(count // 100, size=count)
    knows = rng.random(count) < rng.beta(4, 2, count // 100)[worker]
    return table(task, worker, np.where(knows, task % 4, rng.integers(4, size=count)))


def main(data, most=10_000_000):
    answers, _ = answer_set(data, "relevance")
    runs = {
        "crowd-kit": lambda: crowd_kit(answers),
        "ours, with the spam check": lambda: ours(answers),
        "ours, without": lambda: infer(encode(answers)),
    }
    report("relevance, best of 3", {name: timed(run, 3) for name, run in runs.items()})
    rows = {}
    for count in (count for count in (100_000, 1_000_000, 10_000_000) if count <= int(most)):
        crowd = large_crowd(count)
        rows[f"{count:,}"] = timed(lambda crowd=crowd: ours(crowd), 1 if count > 1_000_000 else 3)
        rows[f"{count:,}"]["peak GiB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report("Made-up crowds, with the spam check", rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
