"""Each part of the model against a closed form, quadrature or sampling."""

import itertools

import numpy as np
import pytest
from scipy import integrate, stats

import rankedcucb as rc
from rankedcucb.forecast.basis import Basis
from rankedcucb.forecast.changes import _evidence
from rankedcucb.forecast.curves import _correct
from rankedcucb.forecast.field import Field
from rankedcucb.forecast.forecast import Forecast
from rankedcucb.forecast.likelihood import Counts, Detection
from rankedcucb.forecast.records import Recorder
from rankedcucb.forecast.timing import level, seasons
from rankedcucb.forecast.timing.drift import Drift
from rankedcucb.forecast.timing.rates import Rates
from rankedcucb.forecast.timing.recovery import Recovery


def recorded(effort, finds):
    recorder = Recorder(np.shape(effort)[1])
    for row in zip(np.array(effort, float), np.array(finds, float), strict=True):
        recorder.add(*row)
    return recorder.records


def test_likelihoods_are_the_negative_binomial_and_the_bernoulli():
    h = np.array([0.1, 1.0, 7.0])
    visit, find = Counts(0.4).terms(h)
    gap = visit + 3 * find - stats.nbinom.logpmf(3, 1 / 0.4, 1 / (1 + 0.4 * h))
    assert np.ptp(gap) == pytest.approx(0, abs=1e-12)
    visit, find = Detection().terms(h)
    assert np.exp([visit, visit + find]) == pytest.approx(np.array([np.exp(-h), 1 - np.exp(-h)]))


def test_a_detection_was_at_risk_until_its_first_find():
    first = integrate.quad(lambda t: t * 2 * np.exp(-2 * t), 0, 1)[0] / (1 - np.exp(-2))
    assert Detection().at_risk(np.array([1, 0]), np.array([2.0, 2.0])) == pytest.approx([first, 1])


def test_a_tally_keeps_effort_and_finds_whole():
    records = recorded([[0.3, 1.0], [0.7, 0.0], [0.0, 0.25]], [[2, 1], [5, 0], [0, 0]])
    rungs = np.array([0.25, 0.5, 1.0])
    tally = Counts().tally(records, rungs, np.array([1, 1, 2, 0.5])).total()
    assert tally.visits @ rungs == pytest.approx([0.3 + 1.4, 1 + 0.125])
    assert tally.finds.sum(axis=1) == pytest.approx([7, 1])


def test_the_field_leaves_each_location_out_as_a_gaussian_regression_does():
    rng, grid = np.random.default_rng(0), np.linspace(-8, 8, 400)
    basis, seen = Basis.of(30, rng.normal(size=(30, 1)), None), rng.normal(size=30)
    field = Field(basis, grid, 0.0, np.arange(30))
    for _ in range(200):
        field.update(-((grid - seen[:, None]) ** 2).astype(np.float32) / (2 * 0.2))
    columns = basis.columns.astype(float)
    precision = np.linalg.inv(
        (columns * field.layers[0].scales[basis.block]) @ columns.T + (field.own + 0.2) * np.eye(30)
    )
    mean, variance = field.priors()
    assert mean == pytest.approx(seen - precision @ seen / precision.diagonal(), abs=2e-3)
    assert variance == pytest.approx(1 / precision.diagonal() - 0.2, rel=5e-3)


def test_the_evidence_for_changes_is_a_sum_over_every_history():
    rng = np.random.default_rng(0)
    likelihood, fresh = rng.random((1, 4, 3), np.float32), np.float32([0.2, 0.5, 0.3])
    hazard, total = np.array([[1, 0.1, 0.4, 0.25]]), 0.0
    for changes in itertools.product([False, True], repeat=3):
        spells = np.split(likelihood[0], np.flatnonzero(changes) + 1)
        chance = np.where(changes, hazard[0, 1:], 1 - hazard[0, 1:]).prod()
        total += chance * np.prod([spell.prod(axis=0) @ fresh for spell in spells])
    assert _evidence(likelihood, fresh, hazard, False)[0, -1, 0] == pytest.approx(
        np.log(total), rel=1e-5
    )


def test_the_correction_of_a_curve_is_gaussian_conditioning():
    rng = np.random.default_rng(0)
    curve, straying = (part @ part.T for part in rng.normal(size=(2, 3, 3)))
    scale, gap = rng.random(3) + 0.5, rng.normal(size=3)
    shift, variance = _correct(
        curve[None], straying[None], scale[None], (scale * gap)[None], np.zeros((1, 3))
    )
    prior = curve + straying
    gain = prior @ np.linalg.inv(prior + np.diag(scale**-2))
    assert shift[0] == pytest.approx(gain @ gap)
    assert variance[0] == pytest.approx(np.diag(prior - gain @ prior))


def test_stocks_follow_the_recursion_through_empty_rounds():
    effort = np.random.default_rng(0).choice([0, 0, 0.5, 1], (12, 3))
    stock, expected = np.ones(3), []
    for row in effort:
        expected += stock[row > 0].tolist()
        stock = 1 - np.exp(-1 / 4) * (1 - stock * np.exp(-1.5 * row))
    at_visits, now = Recovery(1.5, 4).stocks(recorded(effort, 0 * effort))
    assert at_visits == pytest.approx(expected) and now == pytest.approx(stock)


def test_the_evidence_for_other_exposures_agrees_with_the_negative_binomial():
    rng = np.random.default_rng(0)
    exposure = rng.uniform(2, 9, 200)
    finds = rng.poisson(exposure * rng.gamma(3, 1 / 3, 200)).astype(float)
    rates, other = Rates.fit(Basis.of(200, None, None).broad, finds, exposure), exposure**1.2

    def exact(exposure):
        means = np.exp(np.linspace(-2, 2, 801))[:, None] * exposure
        fit = stats.nbinom.logpmf(finds, rates.size, rates.size / (rates.size + means))
        return fit.sum(axis=1).max() - finds @ np.log(exposure)

    ours = rates.evidence(np.array([exposure, other]), np.arange(200))
    assert ours[1] - ours[0] == pytest.approx(exact(other) - exact(exposure), abs=0.02)


def test_the_levels_evidence_agrees_with_quadrature():
    found, due = np.array([30.0, 55, 41]), np.array([40.0, 44, 42])
    steady = level._Fit.of(np.empty((0, 3, 3)), found, due)
    area = integrate.quad(
        lambda f: np.exp(found.sum() * f - due.sum() * np.expm1(f)) * stats.norm.pdf(f), -1, 1
    )[0]
    assert steady.evidence == pytest.approx(np.log(area) - due.sum(), abs=0.01)


def test_the_regression_of_seasons_is_gaussian_conditioning():
    rng = np.random.default_rng(0)
    columns, seen, roots = (
        rng.normal(size=(5, 2)),
        rng.normal(size=(5, 2)),
        rng.normal(size=(5, 2, 2)),
    )
    precision, tilt, prior = (
        roots @ roots.transpose(0, 2, 1),
        np.array([[1.2, 0.5], [0.5, 0.8]]),
        np.array([0.5, 0.2]),
    )
    fit = seasons._Regression.of(
        columns, np.einsum("iab,ib->ia", precision, seen), precision, prior, 0.3 * tilt, tilt
    )
    waves = np.kron((columns * prior) @ columns.T + 0.3 * np.eye(5), tilt)
    noise = np.einsum("ij,iab->iajb", np.eye(5), np.linalg.inv(precision)).reshape(10, 10)
    ours = columns @ fit.coefficients + fit.residuals @ fit.own
    assert ours.ravel() == pytest.approx(waves @ np.linalg.solve(waves + noise, seen.ravel()))
    with_waves, without = (
        stats.multivariate_normal.logpdf(seen.ravel(), cov=c) for c in (waves + noise, noise)
    )
    assert fit.evidence == pytest.approx(with_waves - without)


def test_the_filter_of_drift_agrees_with_sampling():
    rng, finds, lasting = np.random.default_rng(0), [9, 14, 20], np.exp(-1 / 6)
    wander, weight = rng.normal(0, 0.5, 400_000), 1.0
    for found in finds:
        weight = weight * stats.poisson.pmf(found, 8 * np.exp(wander - 0.125))
        wander = lasting * wander + rng.normal(0, 0.5 * np.sqrt(1 - lasting**2), len(wander))
    records = recorded(np.ones((3, 1)), np.c_[finds])
    _, factor, _ = Drift(fast=0.25, fast_rounds=6.0).follow(records, np.full(3, 8.0), np.zeros(1))
    assert factor[0] == pytest.approx(np.average(np.exp(wander - 0.125), weights=weight), rel=0.03)


def test_the_interval_for_a_total_agrees_with_sampling():
    rng, means = np.random.default_rng(0), np.linspace(0.2, 3, 40)[:, None]
    belief = Forecast(
        np.ones(1),
        means,
        0.4 * means,
        np.zeros((40, 1)),
        np.full(40, 0.5),
        0.04,
        None,
    )
    rates = (
        means.T * rng.gamma(1 / 0.16, 0.16, (50_000, 40)) * rng.lognormal(-0.02, 0.2, (50_000, 1))
    )
    totals = rng.poisson(rates * rng.gamma(2, 0.5, rates.shape)).sum(axis=1)
    assert belief.total(np.ones((40, 1)), 0.9) == pytest.approx(
        np.quantile(totals, [0.05, 0.95]), abs=2
    )


def test_tiles_share_among_neighbours_about_as_one_regression_does(monkeypatch):
    world = rc.scenarios.park(rng := np.random.default_rng(0), 1_600, reward="count")
    effort = 3 * (rng.random(1_600) < 0.7)
    finds = world.luck(rng, world.curves, 3)[:, np.arange(1_600), effort]

    def error(**constants):
        for name, value in constants.items():
            monkeypatch.setattr(f"rankedcucb.forecast.basis.{name}", value)
        policy = rc.PooledUCB(world.problem, 0)
        for found in finds:
            policy.observe(effort, found)
        return np.var(np.log(policy.estimate()[:, 3] / world.curves[:, 3])[effort == 0])

    tiled, whole, coarse = error(), error(MAX_BUMPS=999), error(PER_BUMP=100)
    assert tiled < 1.05 * whole < 0.9 * coarse
