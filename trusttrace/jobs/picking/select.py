"""Choose a team for a coming task (CrowdTrust)."""

from pathlib import Path

import numpy as np
import pandas as pd

from trusttrace.analytics.selection.teams import best_team, blended, exact_front
from trusttrace.errors import InputError
from trusttrace.extras import require_extra
from trusttrace.graph.screening.verdicts import read_packed
from trusttrace.ids import some
from trusttrace.ingest.lists import listed_ids
from trusttrace.jobs.picking.context_trust import check_reward, trust_for_task
from trusttrace.jobs.picking.market import declining, noted, pool_of, read_market
from trusttrace.jobs.session.context import Context
from trusttrace.options import Ids
from trusttrace.options.picking import Search
from trusttrace.progress import step
from trusttrace.workspace import replacing, require_folder

PLOT_FORMATS = (".png", ".svg", ".pdf")
OBJECTIVES = ["tatrust", "ratrust"]


def select(
    context: Context,
    size: int,
    task_type: str | None,
    reward: float | None,
    available: Ids | None,
    method: Search,
    balance: float | None,
    generations: int,
    front: bool,
    plot: str | Path | None,
) -> pd.DataFrame:
    """The suggested team: the best by `balance` * TaTrust + (1 - `balance`) * RaTrust, best worker first.

    With `front`, a row for each team that no other beats in both means instead.
    """
    _check(size, balance, generations, plot)
    check_reward(reward)
    if method == "nsga2":
        require_extra("nsga2", "--method nsga2")
    listed, market = listed_ids(available, "worker"), read_market(context)
    pool, notes = pool_of(market.eligibility, listed)
    trust = trust_for_task(context, market, task_type, reward)
    table = trust.table.assign(verdict=market.eligibility.verdict)[pool]
    if size > len(table):
        raise InputError(
            f"A team of {size:,} is larger than the pool: {len(table):,} can be offered, once spam is left "
            f"out. Ask for fewer, or make more available. {' '.join(notes)}".strip()
        )
    if balance is None:
        # Where only one of the two says anything about the task, the other would reward mere bulk.
        balance = 0.5 if trust.by_type == trust.by_reward else float(trust.by_type)
    scores = table[OBJECTIVES].to_numpy()
    with step("Choosing teams"):
        if method == "exact":
            team = best_team(scores, size, balance)
            teams = exact_front(scores, size) if front or plot else np.empty((0, 3))
        else:
            team, teams = _evolved(scores, size, balance, generations)
    if untried := np.count_nonzero(scores[team].sum(axis=1) == 0):
        notes.append(f"{untried:,} of the team have no approved work that counts.")
    if marked := declining(read_packed(context.graph, "worker", list(table.index[team]))):
        notes.append(f"Marked for early warning, as their recent work is much worse: {some(marked)}.")
    if plot:
        _plot(Path(plot), teams, scores[team].mean(axis=0), size)
    result = pd.DataFrame(teams, columns=[*OBJECTIVES, "balance"]) if front else table.iloc[team]
    return noted(result, trust.notes + notes)


def _check(size: int, balance: float | None, generations: int, plot: str | Path | None) -> None:
    if size < 1 or generations < 1:
        raise InputError("The size of a team and the number of generations must be 1 or more.")
    if balance is not None and not 0 <= balance <= 1:
        raise InputError(f"The balance runs from 0 (RaTrust alone) to 1 (TaTrust alone), not {balance:g}.")
    if plot and Path(plot).suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"Can't draw {plot}: end its name with one of {', '.join(PLOT_FORMATS)}.")
    if plot:
        require_folder(Path(plot))


def _evolved(
    scores: np.ndarray, size: int, balance: float, generations: int
) -> tuple[np.ndarray, np.ndarray]:
    from trusttrace.analytics.selection.nsga import nsga_front

    teams = nsga_front(scores, size, generations)
    means = scores[teams].mean(axis=1)
    team = teams[blended(means, balance).argmax()]
    return team[best_team(scores[team], size, balance)], np.column_stack([means, np.full(len(means), np.nan)])


def _plot(path: Path, teams: np.ndarray, suggested: np.ndarray, size: int) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(teams[:, 0], teams[:, 1], marker="o", markersize=4, label="teams that no other beats")
    axes.plot(*suggested, "*", markersize=16, label="the suggested team")
    axes.set(title=f"Teams of {size:,}", xlabel="mean TaTrust (task type)", ylabel="mean RaTrust (reward)")
    axes.ticklabel_format(useOffset=False)
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=150)
