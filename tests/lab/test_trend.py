"""The trend in finds for the effort, against parks whose trend is known."""

import numpy as np
import pytest

from rankedcucb.lab.trend import Searches, trend


def searches(rng, factor):
    """Patrols learn where to go, finds have a season, and each month has its own luck."""
    rate, rows = np.sort(rng.lognormal(-1, 1, 60)), []
    for month in range(24):
        where = rng.choice(60, 25, replace=False, p=(p := rate ** (month / 12)) / p.sum())
        effort = rng.uniform(1, 4, 25)
        level = factor ** (month / 12) * np.exp(
            0.6 * np.cos(month / 6 * np.pi) + rng.normal(0, 0.1)
        )
        when = np.full(25, month)
        rows.append(
            (when / 12, when % 12 + 1, where, effort, rng.poisson(level * rate[where] * effort))
        )
    return Searches(*map(np.concatenate, zip(*rows, strict=True)))


@pytest.mark.parametrize("factor", [0.7, 1])
def test_it_allows_for_place_and_season_and_its_intervals_hold(factor):
    parks = [searches(np.random.default_rng(seed), factor) for seed in range(40)]
    found = [trend(park) for park in parks]
    assert np.mean([t.factor for t in found]) == pytest.approx(factor, abs=0.03)
    assert sum(t.low <= factor <= t.high for t in found) >= 34
    assert np.mean([t.high / t.low for t in found]) < 1.5
    first, second = (parks[0].select(parks[0].years // 1 == year) for year in (0, 1))
    assert (
        second.finds.sum() / second.effort.sum() > factor * first.finds.sum() / first.effort.sum()
    )


def test_places_that_were_searched_once_show_no_trend():
    count = np.arange(40)
    assert trend(Searches(count / 12, 0 * count, count, np.ones(40), count)) is None


def test_going_back_to_lucky_places_shows_no_fall():
    falls = 0
    for seed in range(20):
        rng, rows = np.random.default_rng(seed), []
        rate, found, effort = rng.gamma(1, 0.17, 300), np.zeros(300), np.zeros(300)
        for month in range(12):
            where = np.argsort((found + 1) / (effort + 6) + rng.random(300) / 1e6)[-60:]
            finds = rng.poisson(4 * rate[where])
            found[where] += finds
            effort[where] += 4
            rows.append((np.full(60, month / 12), 0 * where, where, np.full(60, 4.0), finds))
        falls += trend(Searches(*map(np.concatenate, zip(*rows, strict=True)))).high < 1
    assert falls <= 3
