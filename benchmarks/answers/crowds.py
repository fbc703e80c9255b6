"""Made-up crowds with a known truth, and spam to add to any crowd."""

import numpy as np
import pandas as pd


def table(task, worker, value, **columns):
    frame = pd.DataFrame({"task_id": task, "worker": worker, "value": value, **columns})
    return frame.astype({name: "str" for name in frame.columns if name != "seconds"})


def assignments(rng, tasks, workers, each, skew=1.0):
    """`each` distinct workers for every task, some far busier than others."""
    keenness = skew * rng.normal(size=workers)
    worker = np.argsort(-(keenness + rng.gumbel(size=(tasks, workers))), axis=1)[:, :each]
    return np.repeat(np.arange(tasks), each), worker.ravel()


def labelling_crowd(
    seed, tasks=600, workers=60, each=5, classes=4, skill=2.0, spread=0.4, leaning=0.5, hardness=0.7,
    imbalance=0.3, ordinal=False, domains=1, skew=1.0,
):  # fmt: skip
    """Workers pick the label that looks best through noise. Some wrong labels tempt everyone on a task."""
    rng = np.random.default_rng(seed)
    task, worker = assignments(rng, tasks, workers, each, skew)
    rates = np.exp(-imbalance * np.arange(classes))
    truth, domain = rng.choice(classes, tasks, p=rates / rates.sum()), rng.integers(domains, size=tasks)
    distance = np.abs(np.arange(classes) - truth[task, None])
    ability = skill * rng.lognormal(0, spread, (workers, domains))
    looks = -ability[worker, domain[task], None] * (distance / 1.5 if ordinal else distance > 0)
    looks += (
        leaning * rng.normal(size=(workers, classes))[worker]
        + hardness * rng.normal(size=(tasks, classes))[task]
    )
    label = (looks + rng.gumbel(size=looks.shape)).argmax(1)
    answers = table(task, [f"w{i}" for i in worker], label, domain=domain[task])
    return answers, pd.Series(truth.astype(str), np.arange(tasks).astype(str))


def ambiguous_crowd(seed, tasks=400, workers=60, each=10, rates=(1, 1, 1, 1), ambiguity=1.0):
    """Each task looks like a mixture of labels, usually most like its own. Workers see one of them, or guess."""
    rng, rates = np.random.default_rng(seed), np.array(rates) / sum(rates)
    task, worker = assignments(rng, tasks, workers, each)
    truth = rng.choice(len(rates), tasks, p=rates)
    mixture = rng.gamma(ambiguity * rates + 2.5 * np.eye(len(rates))[truth])
    seen = (np.log(mixture + 1e-300)[task] + rng.gumbel(size=(len(task), len(rates)))).argmax(1)
    attentive = rng.random(len(task)) < rng.beta(8, 1.5, workers)[worker]
    label = np.where(attentive, seen, rng.integers(len(rates), size=len(task)))
    answers = table(task, [f"w{i}" for i in worker], label)
    return answers, pd.Series(truth.astype(str), np.arange(tasks).astype(str))


def ticking_crowd(seed, tasks=300, workers=30, each=5, options=6, misses=0.3, extras=0.04):
    """Each task has one to three of the options. Workers miss some, and tick a few that aren't there."""
    rng, names = np.random.default_rng(seed), np.array([f"o{n:02}" for n in range(options)])
    task, worker = assignments(rng, tasks, workers, each)
    truth = rng.random((tasks, options)).argsort(1) < rng.integers(1, 4, (tasks, 1))
    care, draw = rng.lognormal(-0.2, 0.6, (2, workers, 1))[:, worker], rng.random((len(task), options))
    ticks = np.where(truth[task], draw > misses * care[0], draw < extras * care[1])
    kept = ticks.any(1)
    answers = table(task[kept], worker[kept], ["\n".join(names[row]) for row in ticks[kept]])
    return answers, pd.Series([",".join(names[row]) for row in truth], np.arange(tasks).astype(str))


def measuring_crowd(
    seed,
    tasks=400,
    workers=40,
    each=5,
    spread=0.5,
    bias=0.0,
    hardness=0.3,
    tails=None,
    factors=False,
    domains=1,
):
    """Answers scatter around the truth, more for some workers and some tasks."""
    rng = np.random.default_rng(seed)
    task, worker = assignments(rng, tasks, workers, each)
    truth, domain = rng.uniform(20, 80, tasks), rng.integers(domains, size=tasks)
    noise = rng.standard_t(tails, len(task)) if tails else rng.normal(size=len(task))
    noise *= (
        rng.lognormal(0, spread, (workers, domains))[worker, domain[task]]
        * rng.lognormal(0, hardness, tasks)[task]
    )
    noise += bias * rng.normal(size=workers)[worker]
    if factors:
        truth = 10 ** (truth / 12)
    value = truth[task] * np.exp(0.6 * noise) if factors else truth[task] + 4 * noise
    answers = table(task, [f"w{i}" for i in worker], value.round(3), domain=domain[task])
    return answers, pd.Series(truth, np.arange(tasks).astype(str))


def _added(answers, name, tasks, values):
    about = answers.drop_duplicates("task_id").set_index("task_id").loc[tasks].reset_index()
    return about.assign(worker=name, value=np.asarray(values)).astype({"worker": "str", "value": "str"})


def careless_workers(answers, rng, kind, sizes):
    """`random` workers pick evenly among the labels in use, and `constant` ones each keep to one."""
    tasks, labels, parts = (
        answers["task_id"].unique().to_numpy(),
        np.sort(answers["value"].dropna().unique()),
        [],
    )
    for number, size in enumerate(np.minimum(sizes, len(tasks))):
        values = rng.choice(labels, size) if kind == "random" else np.repeat(rng.choice(labels), size)
        parts.append(_added(answers, f"{kind}{number}", rng.choice(tasks, size, replace=False), values))
    return pd.concat(parts, ignore_index=True)


def copying_ring(answers, truth, rng, sizes, pool=None, knows=0.2, slips=0.0, name="copier"):
    """All copy one guesser, who knows a share of the truths. Each takes its tasks from the same `pool`."""
    tasks, labels = answers["task_id"].unique().to_numpy(), np.sort(answers["value"].dropna().unique())
    tasks = rng.permutation(tasks)[:pool]
    right = truth.reindex(tasks)
    guess = np.where(
        right.notna() & (rng.random(len(tasks)) < knows), right.astype(str), rng.choice(labels, len(tasks))
    )
    parts = []
    for number, size in enumerate(np.minimum(sizes, len(tasks))):
        taken = rng.choice(len(tasks), size, replace=False)
        values = np.where(rng.random(size) < slips, rng.choice(labels, size), guess[taken])
        parts.append(_added(answers, f"{name}{number}", tasks[taken], values))
    return pd.concat(parts, ignore_index=True)
