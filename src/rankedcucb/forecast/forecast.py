"""Beliefs about one round, as plain arrays."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from statistics import NormalDist
from typing import Any

import numpy as np

from .likelihood import Counts, Detection, Likelihood

BETA_FROM = 0.2  # A smaller chance is as good as log-normal.
NUDGE = 0.01  # of an intensity, to see how its reward responds


@dataclass(frozen=True, eq=False)
class Learned:
    """What the records have shown of time. An array is empty if they have not shown it."""

    half_recovery: float
    """The rounds in which half of a shortfall is made up, or 0."""
    stock: np.ndarray
    """(locations,): the share that each has recovered since its visits."""
    season: np.ndarray
    """The park's factors for the year of rounds from this one on."""
    in_season: np.ndarray
    """(locations,): each one's seasonal factor for this round, beside the park's."""
    park_drift: float
    drift: np.ndarray
    """The park's, and each location's, factor against its own usual level."""


@dataclass(frozen=True, eq=False)
class Forecast:
    rungs: np.ndarray
    """Efforts, as shares of the highest level."""
    means: np.ndarray
    deviations: np.ndarray
    """Both are (locations, rungs), and of the expected reward."""
    patterns: np.ndarray
    """(locations, a few): the product of two rows is about the covariance of two log rates."""
    clumping: np.ndarray
    """(locations,), for counts; empty for detection."""
    park_doubt: float
    """The variance of a log factor that all locations share, beside `deviations`."""
    learned: Learned

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Forecast:
        def parts(kind: type) -> dict[str, Any]:
            return {
                f.name: np.asarray(arrays[f.name])[()] for f in fields(kind) if f.name != "learned"
            }

        return cls(**parts(cls), learned=Learned(**parts(Learned)))

    def arrays(self) -> dict[str, Any]:
        parts = asdict(self)
        return parts.pop("learned") | parts

    @property
    def likelihood(self) -> Likelihood:
        return Counts(self.clumping[:, None]) if len(self.clumping) else Detection()

    def at(
        self, effort: np.ndarray, locations: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation at efforts (1 or locations, k). Default: of all."""
        rows = (np.arange(len(self.means)) if locations is None else locations)[:, None]
        mean, deviation = (
            between(self.rungs, t, effort, rows) for t in (self.means, self.deviations)
        )
        return np.minimum(mean, self.likelihood.most), deviation

    def interval(self, effort: np.ndarray, coverage: float) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on the expected reward, from a log-normal or beta with the same two moments."""
        mean, deviation = self.at(effort)
        safe, sides = np.maximum(mean, 1e-12), np.array([-1, 1])[:, None, None]
        variance = np.maximum(deviation, 1e-12) ** 2
        variance += np.expm1(self.park_doubt) * self._response(safe) ** 2
        width = np.sqrt(np.log1p(variance / safe**2))
        bounds = safe * np.exp(sides * _score(coverage) * width - width**2 / 2)
        if isinstance(self.likelihood, Detection):
            from scipy.special import betaincinv

            safe = np.minimum(safe, 1 - 1e-9)
            size = np.maximum(safe * (1 - safe) / variance - 1, 0.1)
            beta = betaincinv(safe * size, (1 - safe) * size, (1 + sides * coverage) / 2)
            bounds = np.where(safe < BETA_FROM, np.minimum(bounds, 1), beta)
        return np.minimum(bounds[0], mean), np.maximum(bounds[1], mean) * (mean > 0)

    def total(self, effort: np.ndarray, coverage: float) -> tuple[int, int]:
        """Bounds on the finds that will really be made, at efforts (locations, 1) together."""
        (mean, deviation), likelihood = self.at(effort), self.likelihood
        if not (total := float(mean.sum())):
            return 0, 0
        response = self._response(mean)[:, 0]
        variance = likelihood.spread(mean, deviation).sum()
        variance += ((response @ self.patterns) ** 2).sum() - response**2 @ (self.patterns**2).sum(
            axis=1
        )
        variance += np.expm1(self.park_doubt) * response.sum() ** 2
        # A count is near normal in its cube root, as a gamma is.
        ninth = min(variance / total**2 / 9, _score(coverage) ** 2 / 4)
        low, high = (1 - ninth + side * _score(coverage) * ninth**0.5 for side in (-1, 1))
        most = likelihood.most * np.count_nonzero(mean)
        return round(total * max(low, 0) ** 3), round(min(total * max(high, 1) ** 3, most))

    def _response(self, mean: np.ndarray) -> np.ndarray:
        """How far the reward moves, for each unit of its log intensity."""
        return (self.likelihood.scaled(mean, mean, np.array(1 + NUDGE))[0] - mean) / NUDGE


def between(
    rungs: np.ndarray, table: np.ndarray, effort: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Straight from rung to rung. Past the last, on along the last stretch, but never down."""
    rungs = np.r_[0, rungs]
    upper = np.searchsorted(rungs, effort).clip(1, len(rungs) - 1)
    part = (effort - rungs[upper - 1]) / (rungs[upper] - rungs[upper - 1])
    values = table[rows, upper - 2] * (upper > 1) * (1 - part) + table[rows, upper - 1] * part
    if part.max(initial=0) <= 1:
        return values
    return np.where(part > 1, np.maximum(values, table[rows, -1]), values)


def _score(coverage: float) -> float:
    return NormalDist().inv_cdf(min((1 + coverage) / 2, 1 - 1e-12))
