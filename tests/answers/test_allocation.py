import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.answers.allocation import beside_the_optimum, five_days
from trusttrace.analytics.answers.allocation import EQUAL_WITHIN, accuracy, allocate


def plain_greedy(chance, duration, capacity):
    chosen, left = np.zeros(chance.shape, bool), capacity.copy()
    while (possible := ~chosen & (duration[:, None] <= left)).any():
        worth = chance * ((1 - chance * chosen).prod(1) / duration)[:, None]
        task, worker = np.unravel_index(np.argmax(worth * possible), worth.shape)
        chosen[task, worker] = True
        left[worker] -= duration[task]
    return np.nonzero(chosen)


@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(1, 6))
def test_the_heap_makes_the_papers_greedy_choice(seed, tasks, workers):
    rng = np.random.default_rng(seed)
    skill = np.exp(EQUAL_WITHIN * (rng.permutation(100)[: 3 * workers] - 50)).reshape(3, workers)
    domain, duration, capacity = (
        rng.integers(3, size=tasks),
        rng.uniform(1, 4, tasks),
        rng.uniform(0, 9, workers),
    )
    np.testing.assert_array_equal(
        allocate(skill, domain, duration, capacity), plain_greedy(accuracy(skill)[domain], duration, capacity)
    )


def test_the_greedy_choice_is_near_the_optimum():
    shares = [beside_the_optimum(seed) for seed in range(30)]
    assert np.mean(shares) > 0.95 and min(shares) > 0.7 and max(shares) <= 1 + 1e-9


def test_every_task_gets_one_worker_before_any_gets_two():
    task, _ = allocate(np.ones((1, 2)), np.zeros(2, int), np.array([1, 5]), np.array([5, 5]), np.full(2, 2))
    assert set(task) == {0, 1}


def test_equal_workers_share_the_work_by_lot():
    def drawn(seed):
        work = np.zeros(300, int), np.ones(300), np.full(10, 300), np.ones(300, int)
        return allocate(np.ones((1, 10)), *work, seed=seed)[1]

    assert np.bincount(drawn(0), minlength=10).min() > 15
    assert drawn(0).tolist() == drawn(0).tolist() != drawn(1).tolist()


def test_expertise_gives_less_error_than_reliability():
    setting = {"seed": 0, "workers": 40, "daily": 80, "hours": (0.5, 1.5)}
    blind = five_days(**setting, allocates_by="reliability", estimates_by="reliability")
    assert np.mean(five_days(**setting)) < 0.9 * np.mean(blind)
