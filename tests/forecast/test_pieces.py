"""A large park is fitted in pieces, on several threads. That must not show."""

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.forecast import tally
from rankedcucb.forecast.timing.gram import grams


def test_grams_are_the_plain_sums(monkeypatch):
    monkeypatch.setattr(tally, "CHUNK", 7)
    rng = np.random.default_rng(0)
    columns, weights = rng.normal(size=(30, 4)), rng.normal(size=(2, 30))
    plain = np.einsum("ij,ki,il->kjl", columns, weights, columns)
    assert grams(columns, weights) == pytest.approx(plain)


def test_a_forecast_is_the_same_in_pieces(monkeypatch):
    def forecast():
        rng, ones = np.random.default_rng(0), np.ones(60)
        problem = rc.Problem(ones[:, None], budget=60, reward="count", coords=rng.random((60, 2)))
        policy, rates = rc.PooledUCB(problem, 0), rng.gamma(2, 1, 60)
        for _ in range(12):
            policy.observe(ones, rng.poisson(rates))
        return policy.predict(ones)

    whole = forecast()
    monkeypatch.setattr(tally, "CHUNK", 7)
    assert forecast() == pytest.approx(whole, rel=1e-4)
