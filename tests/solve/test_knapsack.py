import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.solve.knapsack import knapsack

KINDS = {
    "signed": lambda rng, n, w: rng.normal(size=(n, w)),
    "ties": lambda rng, n, w: rng.integers(-2, 4, (n, w)).astype(float),
    "rising": lambda rng, n, w: rng.random((n, w)).cumsum(axis=1),
    "identical": lambda rng, n, w: np.tile(rng.random(w) * np.arange(w) ** 2, (n, 1)),
    "nearly identical": lambda rng, n, w: rng.random(w) * np.arange(w) + 1e-9 * rng.random((n, w)),
    "tiny": lambda rng, n, w: 1e-20 * rng.random((n, w)).cumsum(axis=1),
}


def textbook(values, budget):
    best = np.zeros(budget + 1)
    for row in values:
        shifted = [np.r_[np.full(j, -np.inf), best][: budget + 1] + v for j, v in enumerate(row)]
        best = np.max(shifted, axis=0)
    return best[-1]


@pytest.mark.parametrize("kind", KINDS)
def test_allocate_equals_a_plain_dynamic_programme(kind):
    rng = np.random.default_rng(0)
    for _ in range(150):
        n, width = rng.integers(1, 60), rng.integers(1, 9)
        values = KINDS[kind](rng, n, width)
        budget = int(rng.choice([0, n * width + 5, *rng.integers(0, n * width, 6)]))
        levels = rc.allocate(values, budget)
        assert levels.sum() <= budget
        best = pytest.approx(textbook(values, budget), rel=0, abs=1e-11 * np.abs(values).max())
        assert values[np.arange(n), levels].sum() == best


def test_greedy_would_be_wrong_here():
    # The first row pays best for each step, but leaves one step that nothing can use.
    assert rc.allocate([[0, 0, 0, 7], [0, 0, 4, 4], [0, 0, 4, 4]], 4).tolist() == [0, 2, 2]


def test_a_search_that_is_cut_short_reports_a_true_gap(every_plan):
    rng, cut = np.random.default_rng(1), 0
    for _ in range(50):
        costs = np.outer(rng.uniform(1, 2, 6), np.arange(4))
        levels, gap, _ = knapsack(costs, costs, 11.0, False, 10)
        totals = costs[np.arange(6), every_plan(6, 3)].sum(axis=1)
        got = costs[np.arange(6), levels].sum()
        assert got <= 11 and got + gap >= totals[totals <= 11].max() - 1e-6
        cut += gap > 0
    assert cut > 25


@pytest.mark.parametrize(
    ("values", "budget"), [([[0, np.nan]], 1), ([[0, np.inf]], 1), ([[0, 1]], -1), ([0, 1], 1)]
)
def test_bad_input_is_refused(values, budget):
    with pytest.raises(rc.InputError):
        rc.allocate(values, budget)
