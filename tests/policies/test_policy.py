"""What the base class does for any policy."""

import numpy as np
import pytest

import rankedcucb as rc


def test_the_short_cut_for_plain_problems_gives_the_planners_plan():
    rng = np.random.default_rng(0)
    policy = rc.RankedCUCB(rc.Problem(rng.random((12, 3)), budget=5.2, step=0.5, cost=1.3), seed=0)
    for _ in range(30):
        effort = policy.plan()
        assert effort.tolist() == policy.planner().plan(policy.weights()).effort.tolist()
        policy.observe(effort, rng.random(12) < effort / 5)


@pytest.mark.parametrize("roam", [0, 0.1])
def test_an_index_must_be_finite_and_may_be_one_row(roam):
    class Own(rc.Policy):
        def index(self):
            return row

    policy, row = Own(rc.Problem([[1], [1]], budget=2, max_effort=2, roam=roam), 0), [0, 3, 4]
    assert policy.plan().tolist() == [1, 1]
    row = np.array([[0, 1, np.inf]] * 2)
    with pytest.raises(rc.InputError, match="index"):
        policy.plan()
