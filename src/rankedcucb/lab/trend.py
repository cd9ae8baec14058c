"""Are finds for each unit of effort rising or falling, once we allow for where patrols went?

Finds are taken as effort × a location's rate × a season's factor × exp(slope × years). There are
two ways to treat the rates, and they err in opposite directions:

- Each rate is free, so a place is compared only with itself. Patrols that go back to where they
  were lucky then show a fall.
- Rates come from one gamma distribution, which discounts luck. Patrols that move to better places
  on outside knowledge then show a rise.

Real patrols do both. So the trend is half-way between the two, and its interval covers both.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import digamma, gammaln, stdtrit

COVERAGE = 0.9
BLOCKS = 12  # of time, which are left out in turn to see how much the slope depends on each
LEAST_BLOCKS, LEAST_FINDS = 4, 20
STEEPEST = 5.0  # slope. Finds that stop altogether would have none.
FREE, POOLED = (-20.0, -20.0), (-5.0, 8.0)  # Bounds on the log of the gamma's shape.


@dataclass(frozen=True)
class Trend:
    """Factors for one year: 0.8 is a fall by a fifth."""

    factor: float
    low: float
    high: float
    rates: np.ndarray
    """For each location: how many times as good as the usual one it is."""


@dataclass(frozen=True, eq=False)
class Searches:
    """One entry for each visit with effort."""

    years: np.ndarray
    season: np.ndarray
    """Its month; or 0 for all, where seasons cannot be told from the trend."""
    where: np.ndarray
    effort: np.ndarray
    finds: np.ndarray

    def select(self, rows: np.ndarray) -> Searches:
        return Searches(*(part[rows] for part in vars(self).values()))


class Fit(NamedTuple):
    parameters: np.ndarray
    """The slope, the log of the shape, and the log of each season's factor."""
    rates: np.ndarray
    """For each location, with a mean of 1 over the effort."""
    fitted: np.ndarray
    """The finds of each visit."""


def trend(searches: Searches) -> Trend | None:
    """None, if the records are too few to tell."""
    blocks = searches.season
    if not blocks.any():
        times, order = np.unique(searches.years, return_inverse=True)
        blocks = order * min(BLOCKS, len(times)) // max(len(times), 1)
    count = len(kinds := np.unique(blocks))
    if count < LEAST_BLOCKS or searches.finds.sum() < LEAST_FINDS:
        return None
    fits = {shapes: _fit(searches, shapes) for shapes in (FREE, POOLED)}
    information = _information(searches, fits[FREE].fitted)
    if information < 1e-3:
        return None
    ends = []
    for shapes, fit in fits.items():
        others = [
            _fit(searches.select(blocks != k), shapes, fit.parameters).parameters[0] for k in kinds
        ]
        error = np.sqrt(max((count - 1) * np.var(others), 1 / information))
        margin = stdtrit(count - 2, (1 + COVERAGE) / 2) * error
        ends += [fit.parameters[0] - margin, fit.parameters[0] + margin]
    factor, low, high = np.exp(np.clip([np.mean(ends), min(ends), max(ends)], -9, 9)).tolist()
    rates = (fits[FREE].rates + fits[POOLED].rates) / 2
    return Trend(factor, low, high, rates)


def _fit(searches: Searches, shapes: tuple[float, float], start: np.ndarray | None = None) -> Fit:
    """The likeliest parameters, with the rates integrated out."""
    years, first, when = np.unique(searches.years, return_index=True, return_inverse=True)
    years, season = years - years.mean(), searches.season[first]
    usual = max(searches.finds.sum(), 1) / searches.effort.sum()
    effort = sparse.csr_array((usual * searches.effort, (searches.where, when)))
    by_place, by_time = (np.bincount(key, searches.finds) for key in (searches.where, when))

    def explained(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        level = parameters[0] * years + parameters[2:][season]
        shape, exposure = np.exp(parameters[1]), effort @ np.exp(level)
        return level, exposure, (shape + by_place) / (shape + exposure)

    def misfit(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        level, exposure, rates = explained(parameters)
        shape = np.exp(parameters[1])
        seen, shrunk = shape + by_place, np.log(shape + exposure)
        each = gammaln(seen) - gammaln(shape) + shape * parameters[1] - seen * shrunk
        by_shape = digamma(seen) - digamma(shape) + parameters[1] + 1 - shrunk - rates
        surplus = by_time - np.exp(level) * (rates @ effort)
        by_season = np.bincount(season, surplus, len(parameters) - 2)
        gradient = np.r_[surplus @ years, shape * by_shape.sum(), by_season]
        return -(by_time @ level + each.sum()), -gradient

    if start is None:
        start = np.r_[0, np.clip(0, *shapes), np.zeros(searches.season.max() + 1)]
    bounds = [(-STEEPEST, STEEPEST), shapes, *[(-9, 9)] * (len(start) - 2)]
    best = minimize(misfit, start, jac=True, bounds=bounds, options={"ftol": 1e-12}).x
    level, _, rates = explained(best)
    fitted = usual * searches.effort * rates[searches.where] * np.exp(level)[when]
    mean = np.average(rates[searches.where], weights=searches.effort)
    return Fit(best, rates / mean, fitted)


def _information(searches: Searches, fitted: np.ndarray) -> float:
    """The slope's precision, were counts Poisson and each place compared with itself."""
    apart = searches.years
    for group in (searches.where, searches.season):
        means = np.bincount(group, fitted * apart) / np.maximum(np.bincount(group, fitted), 1e-300)
        apart = apart - means[group]
    return float(fitted @ apart**2)
