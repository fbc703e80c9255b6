"""A made-up market that has something for every command, unlike the graphs that the kernels were written against."""

import numpy as np
import pandas as pd

from benchmarks.generated import generated

TASK_TYPES = {"image tagging": 0.05, "transcription": 0.4, "survey": 0.75, "translation": 1.5}
RINGS, RING_WORKERS, RING_SHILLS = 8, 10, 5
ANSWERED_SHARE, ANSWERS_A_TASK = 0.2, 5
PENDING_SHARE = 0.02
PER_REQUESTER, PER_WORKER = 120, 15


def _ratings(count, rng):
    """Requester, worker, rating and time. Each ring's shills praise its workers, and outsiders don't."""
    work = generated(count, rng.integers(2**31), PER_REQUESTER, PER_WORKER)
    honest = pd.DataFrame(
        {
            "requester": work.requesters[work.requester],
            "worker": work.workers[work.worker],
            "rating": np.where(work.outcome, rng.integers(4, 6, count), rng.integers(1, 4, count)),
            "time": pd.to_datetime(work.time, unit="s", utc=True),
        }
    )
    planted = pd.DataFrame(
        (requester, f"spammer-{ring}-{worker}", rating)
        for ring, worker in np.ndindex(RINGS, RING_WORKERS)
        for requester, rating in [
            *[(f"shill-{ring}-{shill}", 5) for shill in range(RING_SHILLS)] * 2,
            (rng.choice(honest["requester"].array), 1),
        ]
    ).set_axis(["requester", "worker", "rating"], axis=1)
    planted["time"] = honest["time"].sample(len(planted), random_state=rng).array
    return pd.concat([honest, planted]).sort_values("time", ignore_index=True)


def transactions(count, rng):
    """About `count` rated rows with types, pay and devices. A fifth have answers, and the newest are pending."""
    table = _ratings(count, rng)
    rows, requester = len(table), pd.factorize(table["requester"])[0]
    task_type = pd.Series(np.array(list(TASK_TYPES))[requester % len(TASK_TYPES)])
    task = table["requester"] + "-" + (table.groupby("requester").cumcount() // ANSWERS_A_TASK).astype("str")
    number = pd.factorize(task)[0]
    truth, is_answered = rng.integers(4, size=rows)[number], rng.random(rows)[number] < ANSWERED_SHARE
    answer = np.where(table["rating"] > 2, truth, rng.integers(4, size=rows))
    return table.assign(
        id=np.arange(rows),
        rating=table["rating"].astype("Int64").where(np.arange(rows) < (1 - PENDING_SHARE) * rows),
        task=task,
        task_type=task_type,
        reward=task_type.map(TASK_TYPES),
        seconds=rng.lognormal(4, 0.6, rows).round(),
        answer=pd.Series(np.array(["cat", "dog", "bird", "fish"])[answer]).where(is_answered),
        device=table["worker"].str.replace(r"^spammer-(\d+)-.*", r"ring-\1", regex=True),
    )


def write_files(count, seed, folder):
    """The files that the commands name. Returns the busiest requester and worker, and some others."""
    rng = np.random.default_rng(seed)
    table = transactions(count, rng)
    most, *later = (
        table.iloc[rows] for rows in np.split(table.index, [int(s * len(table)) for s in (0.98, 0.99)])
    )
    busiest = {role: most[role].value_counts().index for role in ("requester", "worker")}
    workers = busiest["worker"].to_series(name="worker")
    spam = workers.str.startswith("spammer")
    labelled = pd.concat([workers[spam], workers[~spam].iloc[10:210]])
    tasks = max(count // 100, 10)
    files = {
        "most": most,
        "more": later[0],
        "yet-more": later[1],
        "answers": most.dropna(subset="answer")[["task", "worker", "answer"]],
        "pairs": most[["requester", "worker"]].sample(1000, random_state=rng),
        "labels": labelled.to_frame().assign(identity=np.where(spam[labelled], "spam", "honest")),
        "tasks": pd.DataFrame(
            {"task": range(tasks), "text": rng.choice(list(TASK_TYPES), tasks), "duration": 1}
        ),
        "capacities": workers.to_frame().assign(capacity=3),
    }
    for name, rows in files.items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    (folder / "rules.toml").write_text(
        '[[rules]]\nname = "low"\nwhen = "trust_score < 0.5"\ndecision = "review"\n'
    )
    honest = workers[~spam]
    return {"requester": busiest["requester"][0], "worker": honest.iloc[0], "other": honest.iloc[1]}
