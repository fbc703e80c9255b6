"""The thesis's search for teams: NSGA-II, with operators that keep a team's size.

Its settings are those of table 3.2. The first teams favour workers by TaTrust + RaTrust, and the chance of
a mutation falls from 0.2 while the gain from one generation to the next is growing.
"""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.config import Config
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

POPULATION = 20
CROSSOVER = 0.9
MOST_MUTATION = 0.2

Config.warnings["not_compiled"] = False  # pymoo would print it on standard output


class _Teams(Problem):
    """A solution is the sorted numbers of a team's workers."""

    def __init__(self, scores: np.ndarray, size: int, rng: np.random.Generator) -> None:
        super().__init__(n_var=size, n_obj=2, xl=0, xu=len(scores) - 1, vtype=int)
        self.scores, self.rng = scores, rng

    def _evaluate(self, teams: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = -self.scores[teams].mean(axis=1)


class _Mix(Crossover):
    """Two children keep what their parents share, and split the rest at random."""

    def _do(self, problem: _Teams, parents: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        children = parents.copy()
        for mating, (first, second) in enumerate(zip(*parents, strict=True)):
            shared = np.intersect1d(first, second, assume_unique=True)
            rest = problem.rng.permutation(np.setxor1d(first, second, assume_unique=True))
            children[:, mating] = [np.union1d(shared, half) for half in np.split(rest, 2)]
        return children


class _Swap(Mutation):
    """One member makes way for an outsider."""

    level = gain = 0.0

    def _do(self, problem: _Teams, teams: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        level = problem.scores[teams].mean()
        gain = abs(level - self.level)
        chance = MOST_MUTATION * (self.gain / gain if gain > self.gain else 1)
        self.level, self.gain = level, gain
        teams, rng = teams.copy(), problem.rng
        for row in np.flatnonzero(rng.random(len(teams)) < chance):
            if (outsider := rng.integers(len(problem.scores))) not in teams[row]:
                teams[row, rng.integers(teams.shape[1])] = outsider
        return np.sort(teams)


def nsga_front(scores: np.ndarray, size: int, generations: int, seed: int = 0) -> np.ndarray:
    """The undominated teams of the last generation (teams x size), by rising TaTrust."""
    rng = np.random.default_rng(seed)
    favour = scores.sum(axis=1) + 1e-9
    first = [rng.choice(len(scores), size, replace=False, p=favour / favour.sum()) for _ in range(POPULATION)]
    algorithm = NSGA2(POPULATION, np.sort(first), crossover=_Mix(2, 2, prob=CROSSOVER), mutation=_Swap())
    teams = minimize(_Teams(scores, size, rng), algorithm, ("n_gen", generations), seed=seed).opt.get("X")
    return teams[np.argsort(scores[teams, 0].sum(axis=1))]
