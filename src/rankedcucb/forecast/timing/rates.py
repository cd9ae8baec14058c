"""A quick model of the locations' rates: a regression, times a gamma factor for each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from ..basis import Basis
from .gram import grams

SIZES = np.geomspace(0.5, 64, 8)  # of the gamma; its variance is 1 / size
SIZE_GUESS, SIZE_DOUBT = 3.0, 2.0  # before any evidence; and the variance of its logarithm
STEPS = 3  # of Newton's method, from the last fit


@dataclass(frozen=True, eq=False)
class Rates:
    """Given a location's rate, its finds are Poisson with mean rate × exposure."""

    basis: Basis
    coefficients: np.ndarray
    size: float
    finds: np.ndarray
    exposure: np.ndarray
    """Both are sums for each location, divided by the dispersion."""

    @classmethod
    def fit(
        cls, basis: Basis, finds: np.ndarray, exposure: np.ndarray, last: Rates | None = None
    ) -> Rates:
        coefficients = last.coefficients.copy() if last else np.zeros(len(basis.block))
        coefficients[0] += np.log(
            (finds.sum() + 0.5) / (exposure @ np.exp(basis.columns @ coefficients))
        )
        rates = cls(basis, coefficients, last.size if last else SIZE_GUESS, finds, exposure)
        for _ in range(STEPS if last else 2 * STEPS):
            rates = rates._improved()
        return rates

    @cached_property
    def prior(self) -> np.ndarray:
        """Each location's mean rate, but for its own factor."""
        return np.exp(self.basis.columns @ self.coefficients)

    @property
    def posterior(self) -> np.ndarray:
        prior = self.prior
        return prior * (self.size + self.finds) / (self.size + prior * self.exposure)

    def evidence(self, exposures: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The log evidence of each of (candidates, `rows`) other exposures, with the regression
        fitted afresh to second order. It lacks each visit's term, finds × log(exposure)."""
        finds, size, columns = self.finds[rows], self.size, self.basis.columns[rows]
        expected = exposures * self.prior[rows]
        expected *= (scale := finds.sum() / expected.sum(axis=1))[:, None]
        plain = finds.sum() * np.log(scale) - np.log(size + expected) @ (finds + size)
        slope = (size * (finds - expected) / (size + expected)) @ columns - self._pull
        return (
            plain
            + (slope * np.linalg.solve(self._curvature(rows, columns), slope.T).T).sum(axis=1) / 2
        )

    @property
    def _pull(self) -> np.ndarray:
        """Of the prior, on all coefficients but the constant."""
        return np.r_[0, (self.coefficients / self.basis.guess[self.basis.block])[1:]]

    def _curvature(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """`columns` are the basis's, at `rows`."""
        expected = (self.prior * self.exposure)[rows]
        weight = (self.finds[rows] + self.size) * self.size * expected / (self.size + expected) ** 2
        return grams(columns, weight[None])[0] + np.diag(1 / self.basis.guess[self.basis.block])

    def _improved(self) -> Rates:
        (rows,) = self.exposure.nonzero()
        finds, expected = self.finds[rows], (self.prior * self.exposure)[rows]
        sizes = SIZES[:, None]
        fit = gammaln(finds + sizes) - gammaln(sizes) + sizes * np.log(sizes)
        fit -= (finds + sizes) * np.log(sizes + expected)
        belief = fit.sum(axis=1) - np.log(SIZES / SIZE_GUESS) ** 2 / (2 * SIZE_DOUBT)
        belief = np.exp(belief - belief.max())
        size = float(np.exp(belief @ np.log(SIZES) / belief.sum()))

        columns = self.basis.columns if len(rows) == len(self.finds) else self.basis.columns[rows]
        slope = (self.size * (finds - expected) / (self.size + expected)) @ columns - self._pull
        step = np.linalg.solve(self._curvature(rows, columns), slope)
        step /= max(np.abs(columns @ step).max(), 1)  # A long step would overshoot.
        return Rates(self.basis, self.coefficients + step, size, self.finds, self.exposure)
