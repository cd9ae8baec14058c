"""What every listed policy must do."""

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.policies import POLICIES, policy_named

pytestmark = pytest.mark.parametrize(
    "make", [policy_named(n) for n in POLICIES], ids=list(POLICIES)
)
DENSITY = [[3, 1], [2, 2], [1, 3], [2, 1]]


def test_every_plan_can_be_patrolled_and_planning_changes_nothing(make):
    problem = rc.Problem(DENSITY, budget=2.5, step=0.5, max_effort=1)
    policy, rng = make(problem, seed=0), np.random.default_rng(0)
    for _ in range(15):
        effort = policy.plan()
        assert effort.sum() <= 2.5 and set(effort) <= {0, 0.5, 1}
        assert (policy.plan() == effort).all()
        policy.observe(effort, rng.binomial(1, effort / 2))


def test_rules_hold_for_every_policy(make):
    problem = rc.Problem(
        DENSITY, budget=7, max_effort=3, cost=[1, 1.5, 1, 1], closed=[1, 0, 0, 0],
        min_effort=[0, 0, 1, 0], max_sites=2,
    )  # fmt: skip
    effort = make(problem, seed=0).plan()
    assert effort[0] == 0 and effort[2] >= 1 and np.count_nonzero(effort) <= 2
    assert effort @ [1, 1.5, 1, 1] <= 7


def test_any_effort_can_be_observed(make):
    policy = make(rc.Problem(DENSITY, budget=5, max_effort=2), seed=0)
    policy.observe([0.003, 1.7, 1916, 0], [0, 1, 40, 2])
    assert policy.round == 2 and 0 < policy.plan().sum() <= 5


@pytest.mark.parametrize("bad", [[1, 1, 1], [1, 1, 1, -1], [1, 1, 1, np.nan], [np.inf, 1, 1, 1]])
def test_bad_rounds_are_refused_and_not_counted(make, bad):
    policy = make(rc.Problem(DENSITY, budget=5), seed=0)
    for arguments in ((bad, np.zeros(4)), (np.ones(4), bad)):
        with pytest.raises(rc.InputError):
            policy.observe(*arguments)
    assert policy.round == 1


def test_the_seed_and_not_the_row_order_breaks_ties(make):
    density = np.c_[np.full(12, 2.0), np.ones(12)]
    problem = rc.Problem(density, budget=3, max_effort=1, priority="lift")
    assert len({tuple(make(problem, seed=seed).plan()) for seed in range(5)}) > 2
    assert (make(problem, seed=7).plan() == make(problem, seed=7).plan()).all()
