import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.lab.backtest import Comparison
from rankedcucb.lab.snares import Lines, Snares, Stock

PROBLEM = rc.Problem([[1, 0], [0, 1]], budget=1, max_effort=1)  # Weights 1.2 and 0.4.


def fixed(effort, seen=None):
    class Fixed:
        def __init__(self, problem):
            pass

        def plan(self):
            return np.array(effort)

        def observe(self, effort, finds):
            if seen is not None:
                seen.append(finds)

    return Fixed


def test_measures_by_hand_and_regret_follows_the_phase():
    world = rc.World(PROBLEM, [[[0, 0.5], [0, 0.25]], [[0, 0], [0, 0.25]]])
    run = rc.simulate(fixed([0, 1]), world, rounds=4)
    assert run.objective == pytest.approx([0.1] * 4)
    assert run.regret == pytest.approx([0.5, 0.5, 0, 0])
    assert (run.reward[0], run.priority[0], run.kendall_tau[0]) == (0.25, -0.5, -1)
    assert run.benefit[0].tolist() == [0, 0.5]


@pytest.mark.parametrize("reward", ["detection", "count"])
def test_all_policies_meet_the_same_luck(reward):
    world = rc.World(
        rc.Problem([[1], [1]], budget=2, max_effort=1, reward=reward), [[0, 0.4]] * 2, 1.0
    )
    alone, both = [], []
    rc.simulate(fixed([1, 0], alone), world, rounds=2000)
    rc.simulate(fixed([1, 1], both), world, rounds=2000)
    assert (np.array(alone)[:, 0] == np.array(both)[:, 0]).all()
    assert np.mean(both) == pytest.approx(0.4, abs=0.04)


@pytest.mark.parametrize("effort", [[1, 1], [0.5, 0], [2, 0]])
def test_a_policy_cannot_cheat(effort):
    with pytest.raises(rc.InputError, match="breaks the rules"):
        rc.simulate(fixed(effort), rc.World(PROBLEM, [[0, 1]] * 2), rounds=1)


@pytest.mark.parametrize("scenario", rc.scenarios.SCENARIOS)
def test_scenarios_take_sizes_and_have_an_optimum(scenario):
    options = {"locations": 23, "groups": 3, "budget": 11, "rounds": 6, "priority": "lift"}
    best, chance = (rc.simulate(name, scenario, **options) for name in ("optimum", "random"))
    assert not best.regret.any() and best.benefit.shape == (6, 3)
    earned = "objective" if best.prevented is None else "prevented"
    assert getattr(chance, earned) + chance.regret == pytest.approx(getattr(best, earned))
    assert (chance.regret > 0).all()


def test_backtest_finds_a_signal_only_where_there_is_one():
    rng = np.random.default_rng(0)
    problem = rc.Problem(np.ones((50, 1)), budget=50, reward="count")
    effort = rng.integers(0, 4, (20, 50)).astype(float)
    real = rc.backtest(problem, effort, rng.poisson(effort * np.r_[[2] * 10, [0.2] * 40]))
    assert real.periods == 17 and real.against["overall_rate"].verdict == "better than"
    assert real.top_fifth_rate == pytest.approx(2, rel=0.2) and real.rest_rate < 0.3
    noise = rc.backtest(problem, effort, rng.poisson(effort * 0.5))
    assert noise.against["overall_rate"].verdict != "better than"
    assert noise.top_fifth_rate == pytest.approx(noise.rest_rate, rel=0.3)
    short = rc.backtest(problem, effort[:5], effort[:5])
    assert not short.enough_history and "too short" in short.summary[0]


@pytest.mark.parametrize("step", [0.5, 2])
def test_a_scenarios_history_follows_its_curves_at_any_step(step):
    rng = np.random.default_rng(0)
    world = rc.scenarios.park(rng, locations=25, history=400, step=step, reward="count")
    due = sum(world.curves[range(25), (e / step).astype(int)].sum() for e, _ in world.history)
    assert sum(finds.sum() for _, finds in world.history) == pytest.approx(due, rel=0.15)
    assert rc.simulate("even", "snares", rounds=2, locations=25, step=step).reward.all()
    with pytest.raises(rc.InputError, match="levels times step"):
        rc.simulate("even", max_effort=5)


def test_with_max_loss_regret_is_in_priority():
    best, even = (rc.simulate(policy, rounds=2, max_loss=0.5) for policy in ("optimum", "even"))
    assert even.regret == pytest.approx(best.priority - even.priority)


@pytest.mark.parametrize("efforts", [[1], [1, 2, 8]])
def test_a_backtest_of_detections_finds_no_skill_where_places_are_alike(efforts):
    rng = np.random.default_rng(0)
    effort = rng.choice(efforts, (20, 60))
    chance = -np.expm1(-1.6 * effort / np.mean(efforts))
    found = rng.random(effort.shape) < chance
    result = rc.backtest(rc.Problem(np.ones((60, 1)), budget=60, max_effort=8), effort, found)
    assert result.errors["overall_rate"] == pytest.approx(((chance - found)[3:] ** 2).mean(), 0.02)
    assert result.against["overall_rate"].verdict != "better than"


def test_a_verdict_from_three_periods_needs_more_than_two_errors():
    # Student's t leaves 5% beyond 4.30 with 2 degrees of freedom, and beyond 2.07 with 23.
    verdicts = [Comparison(3.0, 1.0, periods).verdict for periods in (3, 24)]
    assert verdicts == ["not clearly different from", "better than"]


def test_the_papers_learner_still_explores_under_a_cap_on_loss():
    run = rc.simulate("rankedcucb", "paper", rounds=5, locations=10, levels=4, max_loss=0.05)
    assert (run.reward > 0).all()


def test_an_even_spread_is_even_whatever_the_costs():
    assert rc.EvenSpread(rc.Problem([[1], [1]], budget=12, cost=[1, 2])).plan().tolist() == [4, 4]


def test_detections_of_snares_are_no_more_than_the_places():
    run = rc.simulate("even", "snares", rounds=2, locations=9, budget=72, reward="detection")
    counted = rc.simulate("even", "snares", rounds=2, locations=9, budget=72)
    assert (run.reward < np.minimum(counted.reward, 9)).all()


def test_a_policys_seed_does_not_give_the_world_away():
    def world(rng):
        return rc.World(
            rc.Problem(np.ones((30, 1)), budget=3, max_effort=1),
            np.c_[np.zeros(30), rng.random(30)],
        )

    class Guess(rc.Policy):
        def index(self):
            return np.c_[np.zeros(30), np.random.default_rng(self.seed).random(30)]

    assert rc.simulate(Guess, world, rounds=1).regret[0] > 0


def test_a_policy_that_passes_its_arguments_on_gets_its_seed():
    class Own(rc.Random):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)

    assert (
        rc.simulate(Own, rounds=3).regret.tolist()
        == rc.simulate("random", rounds=3).regret.tolist()
    )


def test_the_chance_of_a_detection_allows_for_lines_of_snares():
    snares, effort = Snares(np.full((1, 20_000), 0.4), 0.8, 0.5, 0.3), np.ones(20_000)
    real, mean = Stock(snares, np.random.default_rng(0)), Lines(snares)
    for _ in range(3):
        mean.patrol(effort)
        assert (real.patrol(effort).found > 0).mean() == pytest.approx(mean.detected[0], abs=0.012)


def test_plans_for_later_rounds_draw_their_own_lots():
    policy = rc.Random(rc.Problem(np.ones((30, 1)), budget=5, max_effort=1), seed=0)
    first = policy.plan()
    policy.wait(1)
    assert (policy.plan() != first).any()


def test_an_even_spread_is_even_whatever_the_way_there_costs():
    problem = rc.Problem(np.ones((20, 1)), budget=100, access_cost=np.linspace(0, 6, 20))
    assert set(rc.EvenSpread(problem).plan()) == {2}


def test_a_world_keeps_its_history_and_its_cap():
    problem = rc.Problem([[1], [1]], budget=1, max_effort=1, max_loss=0.1)
    world = rc.World(problem, [[0, 0.2], [0, 0.7]], history=iter([([1, 1], [0, 1])]))
    assert len(world.history) == 1
    with pytest.raises(rc.InputError, match="but not both"):
        rc.simulate("even", world, reward_weight=0)


def test_masked_amounts_are_refused():
    with pytest.raises(rc.InputError, match="masked"):
        rc.Problem(np.ma.masked_equal([[1], [255]], 255), budget=1)
