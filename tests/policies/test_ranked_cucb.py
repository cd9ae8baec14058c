import numpy as np
import pytest

import rankedcucb as rc

ONE = {"density": [[1.0]], "budget": 2, "max_effort": 2}


def fed(policy, rounds):
    for effort, finds in rounds:
        policy.observe([effort], [finds])
    return policy


def test_log_radius_and_the_cap_from_above():
    policy = fed(rc.RankedCUCB(rc.Problem(**ONE)), [(1, 1), (2, 0), (2, 1), (2, 0), (2, 0)])
    top = 0.25 + np.sqrt(3 * np.log(6) / 8)
    assert policy.index()[0] == pytest.approx([0, top, top])
    assert policy.estimate()[0] == pytest.approx([0, 1, 0.25])


def test_fixed_radius_and_the_cap_from_below():
    policy = rc.RankedCUCB(rc.Problem(**ONE), radius="fixed", lipschitz=1.0)
    low = np.sqrt(np.log(10) / 16)
    assert fed(policy, [(1, 0)] * 8).index()[0] == pytest.approx([0, low, low + 0.5])


def test_effort_off_the_grid_counts_for_the_level_below():
    policy = fed(rc.RankedCUCB(rc.Problem(**ONE)), [(1.9, 1), (1, 0), (50, 7), (0.5, 1)])
    assert policy.estimate()[0] == pytest.approx([0, 0.5, 1])


def test_priority_is_phased_in_and_a_negative_weight_gets_nothing():
    problem = rc.Problem([[1, 0], [0, 1]], budget=2, max_effort=1, reward_weight=0.2)
    policy = rc.RankedCUCB(problem, seed=0)
    assert policy.plan().tolist() == [1, 1]
    for _ in range(7):
        policy.observe([1, 1], [1, 1])
    assert policy.weights() == pytest.approx([0.2 + 0.8, 0.2 - 0.8])  # Half, in round 8.
    assert policy.plan().tolist() == [1, 0]
    assert rc.RankedCUCB(problem, phase_in=False).plan().tolist() == [1, 0]
    assert rc.Lizard(problem).plan().tolist() == [1, 1]
    assert rc.NaiveRank(problem).plan().tolist() == [1, 0]


def test_counts_are_refused():
    with pytest.raises(rc.InputError, match="detection"):
        rc.RankedCUCB(rc.Problem(**ONE, reward="count"))


def test_regret_in_a_round_falls():
    regret = rc.simulate("rankedcucb", rounds=20_000, locations=8, levels=3).regret
    assert regret[-2000:].mean() < regret[:2000].mean() / 4


def test_even_spread_and_hot_spots():
    problem = rc.Problem(np.ones((3, 1)), budget=7, max_effort=5, reward="count")
    assert sorted(rc.EvenSpread(problem).plan()) == [2, 2, 3]
    hot = rc.HotSpots(problem)
    hot.observe([3, 3, 3], [0, 3, 1])  # Overall, (4 + 1) / (9 + 1): an imagined find takes 2.
    assert hot.rates() == pytest.approx([1 / 5, 4 / 5, 2 / 5])
    assert hot.plan().tolist() == [0, 5, 2]
