"""Every rule, alone and combined, against brute force."""

import itertools

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.model.rule import Cap
from rankedcucb.solve import coupled, exact
from rankedcucb.solve.audit import broken, unspent
from rankedcucb.solve.planner import Planner

RULES = (
    "cost", "access_cost", "sector", "min_effort", "max_effort", "closed", "max_sites",
    "sector_sites", "floors", "max_loss",
)  # fmt: skip
N, LEVELS, STEP = 6, 3, 0.1
SECTOR = np.array(list("aabbab"))


def options_for(rules, rng):
    offered = {
        "cost": rng.choice([0, 0.7, 1, 1.3, 2.1], N),
        "access_cost": rng.choice([0, 0.05, 1 / 9], N),
        "min_effort": STEP * (np.arange(N) == 0),
        "max_effort": STEP * np.r_[LEVELS, rng.integers(0, LEVELS + 1, N - 1)],
        "closed": np.arange(N) == rng.integers(1, N),
        "max_sites": int(rng.integers(1, 4)),
        "floors": {g: rng.choice([0.5, 0.8, 0.95, 1]) for g in range(rng.integers(3), 3)},
        "max_loss": rng.choice([0, 0.05, 0.2]),
    }
    options = {"budget": rng.integers(4, 13) / 10, "max_effort": STEP * LEVELS}
    options |= {name: offered[name] for name in rules if name in offered}
    if "sector" in rules:
        options |= {"sector": SECTOR, "budget": {"a": rng.integers(4, 8) / 10, "b": rng.random()}}
    if "sector_sites" in rules:
        options |= {"sector": SECTOR, "max_sites": {"a": rng.integers(1, 3), "b": rng.integers(3)}}
    return options


def within(amounts, limit):
    if isinstance(limit, dict):
        return np.all([within(amounts[:, name == SECTOR], v) for name, v in limit.items()], axis=0)
    return amounts.sum(axis=1) <= limit + 1e-9


def check(rules, seed, plans):
    rng = np.random.default_rng(seed)
    options = options_for(rules, rng)
    density = rng.random((N, 3)) ** 2
    curves = np.c_[np.zeros(N), rng.random((N, LEVELS)).cumsum(axis=1)]
    if seed % 4 == 0:  # Round 1: all locations look alike.
        curves[:] = curves[0]
    problem = rc.Problem(density, step=STEP, reward_weight=rng.choice([0.2, 0.8]), **options)

    effort, rewards = plans * STEP, curves[np.arange(N), plans]
    spent = effort * options.get("cost", 1) + (plans > 0) * options.get("access_cost", 0)
    ok = within(spent, options["budget"]) & within(plans > 0, options.get("max_sites", N))
    ok &= (effort >= options.get("min_effort", 0)).all(axis=1)
    ok &= (effort <= options["max_effort"] + 1e-9).all(axis=1)
    ok &= ~((plans > 0) & options.get("closed", False)).any(axis=1)
    benefit, kept = rewards @ (density / density.mean(axis=0)), ok.copy()
    for g, share in options.get("floors", {}).items():
        kept &= benefit[:, g] >= share * benefit[ok, g].max() - 1e-9
    value = rewards @ problem.weights
    if "max_loss" in options:
        finds, value = rewards.sum(axis=1), (benefit[:, 0] - benefit[:, 2]) * 2 / 3
        kept &= finds >= (1 - options["max_loss"]) * finds[ok].max() - 1e-9

    if not kept.any():
        with pytest.raises(rc.InputError, match="No plan can keep the floor"):
            rc.best_plan(problem, curves)
        return
    planned = rc.best_plan(problem, curves)
    (ours,) = np.flatnonzero(np.isclose(effort, planned).all(axis=1))
    assert kept[ours] and not broken(problem, planned)
    assert value[ours] == pytest.approx(value[kept].max(), abs=1e-6)


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_alone(rule, every_plan):
    plans = every_plan(N, LEVELS)
    for seed in range(20):
        check([rule], seed, plans)


def test_each_pair_of_rules(every_plan):
    plans = every_plan(N, LEVELS)
    for seed, pair in enumerate(3 * list(itertools.combinations(RULES, 2))):
        check(pair, seed, plans)


def test_many_rules_together(every_plan):
    plans, rng = every_plan(N, LEVELS), np.random.default_rng(0)
    for seed in range(120):
        check([rule for rule in RULES if rng.random() < 0.7], seed, plans)


def test_floors_that_clash_are_named_and_others_are_not():
    density = [[1, 0, 1], [0, 1, 1]]
    floors = {"tiger": 0.9, "pig": 0.9, "deer": 0.1}
    problem = rc.Problem(density, budget=2, max_effort=2, groups=list(floors), floors=floors)
    with pytest.raises(rc.InputError, match=r"tiger=90%.*pig=90%") as error:
        rc.best_plan(problem, [[0, 1, 2]] * 2)
    assert "deer" not in str(error.value)


@pytest.mark.parametrize("alike", [False, True])
def test_all_rules_hold_at_a_size_that_cannot_be_searched(alike):
    rng, n = np.random.default_rng(3), 1500
    sector, density = rng.integers(5, size=n), rng.random((n, 3)) < 0.4
    problem = rc.Problem(
        density, budget=dict.fromkeys(range(5), 250.5), sector=sector, max_effort=6,
        cost=rng.uniform(1, 2, n), max_sites=dict.fromkeys(range(5), 45), floors={2: 0.6},
        reward_weight=0.3,
    )  # fmt: skip
    curves = (np.ones((n, 1)) if alike else rng.lognormal(size=(n, 1))) * np.arange(7) ** 0.7
    planner = Planner(problem, curves, curves.copy)
    solution = planner.plan()
    assert not broken(problem, problem.efforts[solution.levels])
    (floor,), _ = planner.floors
    assert floor.weights @ planner.rewards(solution.levels) >= floor.least * (1 - 1e-9)
    assert solution.gap < 0.005


def test_roaming_takes_its_share_and_soon_covers_every_open_location():
    n, rng = 100, np.random.default_rng(0)
    problem = rc.Problem(
        rng.random((n, 2)), budget=100, max_effort=5, roam=0.1, closed=np.arange(n) < 5
    )
    policy, visits = rc.HotSpots(problem, seed=0), np.zeros(n)
    for _ in range(14):
        assert policy.planner().solver.rules.low.sum() == 10
        effort = policy.plan()
        assert not broken(problem, effort)
        policy.observe(effort, effort * (np.arange(n) > 80) * 3)
        visits += effort
    assert (visits[5:] > 0).all() and not visits[:5].any()


@pytest.mark.parametrize("rule", [{"budget": 4}, {"budget": 40, "max_sites": 4}])
def test_a_share_too_small_for_one_visit_still_roams_now_and_then(rule):
    policy = rc.EvenSpread(rc.Problem(np.ones((30, 1)), roam=0.1, **rule), seed=0)
    drawn = [np.count_nonzero(policy.planner(draw).solver.drawn) for draw in range(500)]
    assert np.mean(drawn) == pytest.approx(0.4, abs=0.07)


def test_roaming_keeps_every_other_rule():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        options = options_for([rule for rule in RULES[:8] if rng.random() < 0.6], rng)
        problem = rc.Problem(rng.random((N, 3)), step=STEP, roam=rng.random(), **options)
        assert not broken(problem, rc.best_plan(problem, rng.random((N, 4)).cumsum(axis=1), seed))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"budget": 9}, "5 of the budget is unspent, because every open location is at its max"),
        ({"budget": 2.5}, "the cheapest further step costs 1"),
        ({"budget": 4, "max_sites": 1}, "max_sites is reached"),
        ({"budget": 4, "reward_weight": 0}, "weight of zero or less"),
    ],
)
def test_unspent_budget_has_a_cause(options, cause):
    problem = rc.Problem([[1, 0], [0, 1]], max_effort=2, **options)
    levels = rc.best_plan(problem, [[0, 1, 2]] * 2).astype(int)
    (sentence,) = unspent(problem, levels, problem.weights)
    assert cause in sentence


def test_branching_finds_what_mending_misses(every_plan, monkeypatch):
    monkeypatch.setattr(coupled.Search, "_mend", lambda *_: None)
    monkeypatch.setattr(coupled.Search, "_exhaust", lambda *_: None)
    monkeypatch.setattr(coupled, "DOUBTFUL", 0)
    monkeypatch.setattr(exact, "GAP", 0)
    plans = every_plan(N, LEVELS)
    for seed in range(1, 30):
        check(["cost", "sector", "max_sites", "floors", "max_loss"], seed, plans)


def test_a_new_kind_of_cap_is_kept_once_it_is_listed():
    class Squares(Cap):
        def use(self, efforts):
            return efforts**2

        def _words(self, used, most):
            return "is too lumpy"

    problem = rc.Problem([[1], [1], [1]], budget=6, max_effort=4)
    vars(problem.rules)["other_caps"] = [Squares(np.array([5]), problem.rules.sector, ())]
    assert rc.best_plan(problem, np.outer([5, 3, 1], range(5))).tolist() == [2, 1, 0]
