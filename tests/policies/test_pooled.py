import numpy as np
import pytest

import rankedcucb as rc


def learner(n, reward="count", **options):
    problem = rc.Problem(np.ones((n, 1)), budget=n, max_effort=5, reward=reward, **options)
    return rc.PooledUCB(problem, seed=0)


def trained(world, **changes):
    old = world.problem
    side = {"features": old.features, "coords": old.coords} | changes
    problem = rc.Problem(old.density, budget=old.budget, max_effort=8, reward=old.reward, **side)
    policy = rc.PooledUCB(problem, seed=0)
    for past in world.history:
        policy.observe(*past)
    return policy


def park(seed, reward="count"):
    return rc.scenarios.park(np.random.default_rng(seed), history=24, reward=reward)


def error(policy, world):
    return np.mean(np.log(policy.estimate()[:, 3] / world.curves[:, 3]) ** 2)


@pytest.mark.parametrize("reward", ["count", "detection"])
def test_intervals_and_totals_are_calibrated_on_biased_history(reward):
    held, ratios = [], []
    for seed in range(8):
        world = park(seed, reward)
        policy = trained(world)
        effort = policy.plan()
        truth = world.curves[np.arange(len(effort)), effort.astype(int)]
        low, high = policy.interval(effort)
        held.append(((low <= truth) & (truth <= high))[effort > 0].mean())
        ratios.append(policy.predict(effort).sum() / truth.sum())
    assert 0.8 <= np.mean(held) <= 0.97
    assert np.mean(np.abs(np.array(ratios) - 1)) < 0.25


def test_features_and_neighbours_each_help_and_useless_ones_do_no_harm():
    rng, errors = np.random.default_rng(0), []
    for world in map(park, range(4)):
        noise = np.c_[rng.normal(size=(400, 8)) * 1e9, np.ones(400)]
        sides = [
            {"features": None, "coords": None},
            {"coords": None},
            {"features": None},
            {"features": noise, "coords": rng.random((400, 2))},
        ]
        errors.append([error(trained(world, **side), world) for side in sides])
    bare, features, coords, useless = np.mean(errors, axis=0)
    assert features < 0.8 * bare and coords < 0.8 * bare and useless < 1.1 * bare


def test_the_scale_of_features_and_coordinates_does_not_matter():
    world = park(0)
    odd = {
        "features": np.exp(9 * world.problem.features),
        "coords": world.problem.coords * 1e3 + 9e6,
    }
    assert trained(world, **odd).estimate() == pytest.approx(trained(world).estimate(), rel=0.1)


def test_a_doubt_that_a_corner_shares_does_not_take_the_whole_budget(monkeypatch):
    """All but one corner is well searched. There, two short visits were lucky."""
    xy, rng = np.mgrid[:12, :12].reshape(2, -1).T, np.random.default_rng(0)
    corner = (xy < 5).all(axis=1)
    problem = rc.Problem(np.ones((144, 1)), budget=100, max_effort=6, reward="count", coords=xy)
    effort = np.where(corner, 0.0, rng.uniform(2, 40, 144))
    finds = rng.poisson(effort * 0.15 * np.exp(np.sin(xy[:, 0] / 2) * np.cos(xy[:, 1] / 2)))
    effort[[13, 26]], finds[[13, 26]] = 2, 3
    policy = rc.PooledUCB(problem, seed=0)
    policy.observe(effort, finds)
    careful = policy.plan()[corner].sum()
    monkeypatch.setattr("rankedcucb.policies.pooled.CAUTION", 0)
    assert 10 < careful < 0.9 * policy.plan()[corner].sum()


@pytest.mark.parametrize("effort", [0.03, 1.4, 5, 48])
def test_effort_is_used_as_recorded(effort):
    policy, rng = learner(30), np.random.default_rng(0)
    for _ in range(40):
        policy.observe(np.full(30, effort), rng.poisson(6, 30))
    assert policy.predict(np.full(30, effort)).mean() == pytest.approx(6, rel=0.05)


def test_the_same_finds_for_more_effort_is_a_worse_record_even_above_the_maximum():
    policy = learner(23)
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-1.5, 1, 20)
    for _ in range(10):  # The other twenty show that finds go on rising with effort.
        others = rng.choice([5, 20, 80], 20)
        policy.observe(np.r_[5, 20, 80, others], np.r_[4, 4, 4, rng.poisson(rates * others)])
    assert policy.estimate()[:3, 5] == pytest.approx([4, 1, 0.25], rel=0.4)


@pytest.mark.parametrize("reward", ["count", "detection"])
@pytest.mark.parametrize("chance", [0, 0.004, 1])
def test_rare_absent_and_universal_finds(reward, chance):
    policy, rng = learner(300, reward), np.random.default_rng(0)
    for _ in range(24):
        policy.observe(np.full(300, 2), rng.random(300) < chance)
    assert policy.estimate()[:, 2].mean() == pytest.approx(chance, rel=0.35, abs=0.001)
    assert policy.plan().sum() == 300


def test_one_freak_haul_does_not_capture_the_plan():
    rate, efforts = np.r_[0.02, np.full(39, 0.05), np.full(20, 0.4)], np.zeros((8, 12, 60))
    for seed, rounds in enumerate(efforts):
        policy, rng = learner(60), np.random.default_rng(seed)
        for t in range(12):
            finds = rng.poisson(rate * 2)
            finds[0] += 300 * (t == 11)
            policy.observe(np.full(60, 2), finds)
        for effort in rounds:
            effort += policy.plan()
            policy.observe(effort, rng.poisson(rate * effort))
    assert efforts[:, 6:, 0].mean() < efforts[:, 6:, 40:].mean() / 2


def test_hauls_that_repeat_are_believed():
    policy, rng = learner(60), np.random.default_rng(0)
    for _ in range(6):
        policy.observe(np.full(60, 2), rng.poisson(np.r_[300, np.full(59, 0.3)]))
    assert policy.estimate()[0, 2] == pytest.approx(300, rel=0.3)


def test_logs_in_the_thousands():
    rng, policy = np.random.default_rng(0), learner(40)
    rate = rng.lognormal(8, 1, 40)
    for _ in range(20):
        effort = rng.integers(1, 6, 40)
        policy.observe(effort, rng.poisson(rate * effort))
    assert policy.estimate()[:, 3] == pytest.approx(3 * rate, rel=0.05)


def test_hot_spots_are_followed_when_they_move():
    policy, rng = learner(60), np.random.default_rng(0)
    before = np.where(np.arange(60) < 15, 1.0, 0.05)
    for rate in [before] * 60 + [before[::-1]] * 6:
        policy.observe(np.full(60, 2), rng.poisson(2 * rate))
    estimate = policy.estimate()[:, 2]
    assert estimate[-15:].mean() > 3 * estimate[:15].mean()


def test_enough_evidence_overrules_the_family_of_shapes():
    stairs, rng = np.array([0, 0.4, 0.4, 0.4, 0.9, 0.9]), np.random.default_rng(0)
    policy = learner(6, "detection")
    for _ in range(3000):
        effort = rng.integers(1, 6, 6)
        policy.observe(effort, rng.random(6) < stairs[effort])
    assert policy.estimate().mean(axis=0) == pytest.approx(stairs, abs=0.03)


def test_it_has_under_half_the_published_regret_on_a_park():
    pooled, published = (
        sum(rc.simulate(name, "park", rounds=18, seed=seed).regret.sum() for seed in range(3))
        for name in ("pooled", "as-published")
    )
    assert pooled < published / 2
