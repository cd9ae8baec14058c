"""What is there is learned, and what is not there is left out."""

from dataclasses import replace

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.forecast.likelihood import Counts
from rankedcucb.forecast.records import Records

N = 100
WEST = np.arange(N) < N // 2


def trained(factor, rounds=48, reward="count", seed=0, **options):
    """`factor(t)` multiplies rates of about one find a visit, at random efforts."""
    rng = np.random.default_rng(seed)
    options = {"rounds_per_year": 12, "features": WEST[:, None]} | options
    problem = rc.Problem(np.ones((N, 1)), budget=N, max_effort=4, reward=reward, **options)
    policy, rate = rc.PooledUCB(problem, seed=0), rng.lognormal(-0.8, 0.5, N)
    for t in range(rounds):
        effort = rng.integers(0, 5, N)
        policy.observe(effort, rng.poisson(rate * effort * factor(t)))
    return policy, 2 * rate


@pytest.mark.parametrize("reward", ["count", "detection"])
def test_a_steady_park_shows_nothing_and_time_costs_it_nothing(reward):
    policy, _ = trained(lambda t: 1, reward=reward, seed=1)
    learned = policy.forecast.learned
    assert not (len(learned.season) or len(learned.in_season) or len(learned.drift))
    undated, _ = trained(lambda t: 1, reward=reward, seed=1, rounds_per_year=None)
    assert policy.estimate()[:, 2] == pytest.approx(undated.estimate()[:, 2], rel=0.15)


@pytest.mark.parametrize("reward", ["count", "detection"])
def test_a_season_that_is_no_wave_is_learned_and_waited_for(reward):
    parks = [
        trained(lambda t: 2 if t % 12 in (2, 3) else 0.5, reward=reward, seed=s) for s in range(3)
    ]
    usual = np.array([rates for _, rates in parks])
    for wait, factor in ((0, 0.5), (2, 2), (5, 0.5)):
        for policy, _ in parks:
            policy.wait(wait)
        truth = usual * factor if reward == "count" else 1 - np.exp(-usual * factor)
        total = sum(policy.estimate()[:, 2].sum() for policy, _ in parks)
        assert total == pytest.approx(truth.sum(), rel=0.2)


def test_seasons_may_differ_from_place_to_place():
    def factor(t):
        return np.exp(np.where(WEST, 0.8, -0.8) * np.cos(2 * np.pi * t / 12))

    policy, usual = trained(factor)
    for side in (WEST, ~WEST):
        truth = (usual * factor(48))[side].sum()
        assert policy.estimate()[side, 2].sum() == pytest.approx(truth, rel=0.12)


def test_the_parks_drift_is_followed():
    policy, usual = trained(lambda t: np.exp(-t / 30))
    assert policy.estimate()[:, 2].sum() == pytest.approx(usual.sum() * np.exp(-48 / 30), rel=0.2)
    assert policy.forecast.learned.park_drift < 0.7


def test_places_that_drift_apart_are_followed():
    walks = np.exp(np.random.default_rng(5).normal(0, 0.2, (49, N)).cumsum(axis=0) + 1.5)
    policy, usual = trained(walks.__getitem__)
    errors = [
        np.log(guess / (usual * walks[48])).std()
        for guess in (policy.estimate()[:, 2], usual * walks.mean(axis=0))
    ]
    assert len(policy.forecast.learned.drift) and errors[0] < 0.6 * errors[1]


def test_recovery_is_learned_where_snares_last():
    world = rc.scenarios.snares(np.random.default_rng(0), seasons=0, wariness=0, history=36)
    policy = rc.PooledUCB(world.problem, seed=0)
    for past in world.history:
        policy.observe(*past)
    assert policy.forecast.learned.half_recovery == pytest.approx(
        np.log(0.5) / np.log(0.85), rel=0.5
    )
    swept, before = world.history[-1][0] >= 4, policy.estimate()[:, 2]
    policy.wait(24)
    assert policy.estimate()[swept, 2].sum() > 2 * before[swept].sum()


def test_it_prevents_more_harm_than_the_hot_spot_rule():
    ours, theirs, best = (
        rc.simulate(name, "snares", rounds=12, locations=144).prevented.sum()
        for name in ("pooled", "hotspots", "optimum")
    )
    assert theirs < 0.9 * ours and ours > 0.85 * best


@pytest.mark.parametrize("per_year", [None, 12])
def test_a_fit_never_depends_on_when_it_was_asked_for(per_year):
    rng = np.random.default_rng(0)
    problem = rc.Problem(
        np.ones((20, 1)), budget=20, max_effort=3, reward="count", rounds_per_year=per_year
    )
    eager, idle, rate = rc.PooledUCB(problem, 0), rc.PooledUCB(problem, 0), rng.lognormal(-1, 1, 20)
    for t in range(70):
        effort = eager.plan() * (t % 9 > 0)
        finds = rng.poisson(rate * effort)
        for policy in (eager, idle):
            policy.observe(effort, finds)
        if t in (44, 45, 69):
            assert (eager.estimate() == idle.estimate()).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_decline_of_the_whole_park_is_not_called_recovery(seed):
    assert not trained(lambda t: np.exp(-t / 30), seed=seed)[0].forecast.learned.half_recovery


def test_years_with_no_finds_do_not_inflate_a_plan_far_ahead():
    policy, usual = trained(lambda t: t < 24)
    policy.wait(60)
    low, high = policy.total_interval(np.full(N, 2))
    assert low < policy.estimate()[:, 2].sum() < min(usual.sum(), high)


def test_one_freak_round_is_not_taken_for_a_new_level_but_several_are():
    def coming(low_rounds):
        policy, usual = trained(lambda t: 0.15 if t >= 48 - low_rounds else 1)
        return policy.estimate()[:, 2].sum() / usual.sum()

    assert coming(1) == pytest.approx(1, abs=0.15)
    assert coming(3) < 0.35


@pytest.mark.parametrize("revisited", [0, 20])
def test_hauls_at_new_places_are_theirs_and_not_the_parks(revisited):
    problem = rc.Problem(
        np.ones((80, 1)), budget=20, max_effort=1, reward="count", rounds_per_year=12
    )
    policy, rng, old = rc.PooledUCB(problem, 0), np.random.default_rng(0), np.arange(80) < 60
    for _ in range(12):
        policy.observe(old, old * rng.poisson(1, 80))
    effort = ~old | (np.arange(80) < revisited)
    policy.observe(effort, effort * rng.poisson(np.where(old, 1, 8)))
    assert policy.plan()[~old].sum() >= 17


def test_places_that_differ_only_by_rounding_are_one_spot():
    rng = np.random.default_rng(0)
    coords = rng.uniform(0, 50, (30, 2))[rng.integers(30, size=1_400)]
    for noise in (1e-12, 1e-7):
        moved = coords + rng.normal(0, noise, coords.shape)
        assert (
            rc.PooledUCB(rc.Problem(np.ones((1_400, 1)), budget=9, coords=moved)).plan().sum() == 9
        )


def test_settling_on_levels_that_beat_their_curve_is_not_taken_for_a_rise():
    # Half of the places jump at effort 1, and half at 3. Later visits go just to each one's jump.
    rng, jump = np.random.default_rng(0), np.where(WEST, 1, 3)
    policy = rc.PooledUCB(rc.Problem(np.ones((N, 1)), budget=N, max_effort=4), seed=0)
    for t in range(120):
        effort = np.where(rng.random(N) < t / 120, jump, rng.integers(1, 5, N))
        policy.observe(effort, rng.random(N) < np.where(effort >= jump, 0.6, 0.02))
    assert policy.forecast.learned.park_drift == 1


def test_a_long_run_follows_a_moving_level_between_milestones():
    rng, ones = np.random.default_rng(0), np.ones(20)
    policy = rc.PooledUCB(rc.Problem(ones[:, None], budget=20, max_effort=1, reward="count"), 0)
    rates, errors = rng.gamma(4, 1, 20), []
    for t in range(900):
        means = rates * np.exp(0.6 * np.sin(t / 25))
        if t >= 600 and t % 30 == 0:
            errors.append(abs(policy.predict(ones).sum() / means.sum() - 1))
        policy.observe(ones, rng.poisson(means))
    assert np.mean(errors) < 0.12


def watched(effort, finds, **options):
    problem = rc.Problem(np.ones((effort.shape[1], 1)), budget=50, reward="count", **options)
    policy = rc.PooledUCB(problem, 0)
    for spent, found in zip(effort, finds, strict=True):
        policy.observe(spent, found)
    return policy


def test_metres_typed_for_kilometres_spoil_no_other_places_forecast():
    rng = np.random.default_rng(0)
    rates = rng.gamma(2, 0.15, 60)
    effort = rng.gamma(2, 1.2, (30, 60)) * (rng.random((30, 60)) < 0.5)
    finds = rng.poisson(rates * effort)
    effort[5, 3] = 2_500
    expected = watched(effort, finds, max_effort=8, rounds_per_year=12).predict(np.full(60, 2))
    assert np.corrcoef(expected[4:], rates[4:])[0, 1] > 0.85


def test_a_long_sweep_is_no_freak():
    effort, finds = np.array([2.0] * 20 + [40]), np.array([3.0] * 20 + [60])
    records = Records(np.zeros(21, int), np.arange(21), effort, finds, locations=21, rounds=1)
    assert Counts().observed(records).finds[-1] == 60
    assert Counts().observed(replace(records, effort=np.full(21, 2.0))).finds[-1] == 15
