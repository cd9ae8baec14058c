"""Are finds for each unit of effort rising or falling, once we allow for where patrols went?

Finds are taken as effort × a location's rate × a season's factor × exp(slope × years). So only
places that were searched more than once say anything of the slope.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

COVERAGE = 0.9
BLOCKS = 12  # of time, which are left out in turn to see how much the slope depends on each
LEAST_BLOCKS, LEAST_FINDS = 4, 20
MOST_STEPS, SETTLED = 200, 1e-5
STEEPEST = 5.0  # slope. Finds that stop altogether would have none.


@dataclass(frozen=True)
class Trend:
    """Factors for one year: 0.8 is a fall by a fifth."""

    factor: float
    low: float
    high: float
    expected: np.ndarray
    """For each visit: its finds at its location's usual rate, whatever the time."""


@dataclass(frozen=True, eq=False)
class Searches:
    """One entry for each visit with effort."""

    years: np.ndarray
    season: np.ndarray
    """Its month; or 0 for all, where seasons cannot be told from the trend."""
    where: np.ndarray
    effort: np.ndarray
    finds: np.ndarray

    def select(self, rows: np.ndarray) -> "Searches":
        return Searches(*(part[rows] for part in vars(self).values()))


def trend(searches: Searches) -> Trend | None:
    """None, if the records are too few to tell."""
    blocks = searches.season
    if not blocks.any():
        times, order = np.unique(searches.years, return_inverse=True)
        blocks = order * min(BLOCKS, len(times)) // max(len(times), 1)
    count = len(kinds := np.unique(blocks))
    if count < LEAST_BLOCKS or searches.finds.sum() < LEAST_FINDS:
        return None
    slope, information, rates = _fit(searches, 0.0)
    if information < 1e-3:
        return None
    others = np.array([_fit(searches.select(blocks != k), slope)[0] for k in kinds])
    error = np.sqrt(max((count - 1) * others.var(), 1 / information))
    margin = stdtrit(count - 2, (1 + COVERAGE) / 2) * error
    factor, low, high = np.exp(np.clip(slope + margin * np.array([0, -1, 1]), -9, 9)).tolist()
    return Trend(factor, low, high, searches.effort * rates[searches.where])


def _fit(searches: Searches, slope: float) -> tuple[float, float, np.ndarray]:
    """The likeliest slope, its Poisson precision, and each location's rate."""
    years, season, where, effort, finds = vars(searches).values()
    years, seasons = years - years.mean(), np.ones(season.max() + 1)
    for _ in range(MOST_STEPS):
        exposure = effort * np.exp(slope * years)
        rates = _ratio(where, finds, exposure * seasons[season])
        seasons = _ratio(season, finds, exposure * rates[where])
        fitted = exposure * rates[where] * seasons[season]
        apart = years - _ratio(where, fitted * years, fitted)[where]
        apart -= _ratio(season, fitted * apart, fitted)[season]
        information = float(fitted @ apart**2)
        step = float(np.clip((finds - fitted) @ apart / max(information, 1e-9), -1, 1))
        slope = float(np.clip(slope + step, -STEEPEST, STEEPEST))
        if abs(step) < SETTLED:
            break
    return slope, information, rates


def _ratio(group: np.ndarray, above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.bincount(group, above) / np.maximum(np.bincount(group, below), 1e-300)
