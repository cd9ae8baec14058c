"""Seasons that differ from place to place.

Beside the park's own pattern, location i has the log factor a_i cos + b_i sin of the time of year.
The pairs (a_i, b_i) are a regression on features and neighbours, plus a part of each one's own.
"""

from dataclasses import dataclass

import numpy as np

from ..records import Records
from .gram import grams
from .rates import Rates

START = 0.03  # the variance that each block of columns, and the own part, add at first
PARK = 0.3  # the variance of the wave that all share, which `Level` mostly has already
LEAST_GAIN = 6.0  # in log evidence
STEPS = 6
LEAST_YEARS = 1.0
LARGEST = 2.5  # amplitude
PAIRS = ((0, 0), (0, 1), (1, 1))  # the entries of a symmetric 2 × 2 matrix


@dataclass(frozen=True, eq=False)
class Seasons:
    waves: np.ndarray
    """(locations, 2)."""
    doubt: np.ndarray
    """(locations,): the variance of a log factor, averaged over the year."""
    per_year: float

    def factors(self, when: np.ndarray | int, where: np.ndarray | slice) -> np.ndarray:
        return np.exp((self.waves[where] * _phases(when, self.per_year)).sum(axis=-1))


def fit_seasons(
    records: Records,
    expected: np.ndarray,
    rates: Rates,
    dispersion: float,
    last: Seasons | None,
    per_year: float,
) -> Seasons | None:
    """`expected` is each visit's finds, with the `last` seasons in them."""
    if per_year < 3 or records.when[-1] - records.when[0] < LEAST_YEARS * per_year:
        return None
    pull, precision = _evidence(records, expected / dispersion, dispersion, rates, per_year)
    if last is not None:
        pull += np.einsum("iab,ib->ia", precision, last.waves)
    basis, (seen,) = rates.basis, rates.exposure.nonzero()
    columns, pull, precision = basis.columns[seen], pull[seen], precision[seen]

    # Wet and dry places mostly swing in step, or against each other. `tilt` learns that phase.
    scales, own, tilt = np.r_[PARK, np.full(len(basis.guess) - 1, START)], START, np.eye(2)
    for _ in range(STEPS):
        fit = _Regression.of(columns, pull, precision, scales[basis.block], own * tilt, tilt)
        scales[1:], own, tilt = fit.learned(basis.block, scales, own, tilt)
    shared = _Regression.of(columns[:, :1], pull, precision, scales[:1], 0 * tilt, tilt)
    if fit.evidence < shared.evidence + LEAST_GAIN:
        return None

    waves = basis.columns @ fit.coefficients
    waves[seen] += fit.residuals @ fit.own
    waves /= np.maximum(np.hypot(*waves.T) / LARGEST, 1)[:, None]
    across = np.einsum("ajak->jk", fit.covariance) / 2
    return Seasons(waves, ((basis.columns @ across) * basis.columns).sum(axis=1), per_year)


def _phases(when: np.ndarray | int, per_year: float) -> np.ndarray:
    angle = 2 * np.pi / per_year * np.asarray(when)
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def _evidence(
    records: Records, expected: np.ndarray, dispersion: float, rates: Rates, per_year: float
) -> tuple[np.ndarray, np.ndarray]:
    """Slope and curvature of each location's evidence in its pair, whatever its rate."""
    phases = _phases(np.arange(records.rounds), per_year).T.take(records.when, axis=1)
    surprise = records.finds / dispersion - expected
    slope = np.column_stack([records.by_location(surprise * phase) for phase in phases])
    with_rate = np.column_stack([records.by_location(expected * phase) for phase in phases])
    cos, mixed, sin = (records.by_location(expected * phases[a] * phases[b]) for a, b in PAIRS)
    curvature = np.array([[cos, mixed], [mixed, sin]]).T
    of_rate = rates.finds + rates.size
    return slope, curvature - with_rate[:, :, None] * with_rate[:, None] / of_rate[:, None, None]


@dataclass(frozen=True, eq=False)
class _Regression:
    coefficients: np.ndarray
    """(columns, 2)."""
    covariance: np.ndarray
    """(2, columns, 2, columns)."""
    own: np.ndarray
    residuals: np.ndarray
    """(locations, 2): the slope of the evidence in each location's mean."""
    precision: np.ndarray
    """(locations, 2, 2): its curvature."""
    evidence: float

    @classmethod
    def of(
        cls,
        columns: np.ndarray,
        pull: np.ndarray,
        precision: np.ndarray,
        prior: np.ndarray,
        own: np.ndarray,
        tilt: np.ndarray,
    ) -> _Regression:
        """Each row of coefficients has the covariance `prior` × `tilt`."""
        widened = np.eye(2) + precision @ own
        softened = np.linalg.inv(widened)
        left, precision = np.einsum("iab,ib->ia", softened, pull), softened @ precision
        cos, mixed, sin = grams(columns, np.array([precision[:, a, b] for a, b in PAIRS]))
        gram = np.block([[cos, mixed], [mixed, sin]])
        spread = np.kron(tilt, np.diag(prior))
        total = np.eye(len(gram)) + spread @ gram
        covariance, slope = np.linalg.solve(total, spread), (left.T @ columns).ravel()
        coefficients = covariance @ slope
        evidence = ((pull @ own) * left).sum() - np.log(np.linalg.det(widened)).sum()
        evidence += slope @ coefficients - np.linalg.slogdet(total)[1]
        coefficients = coefficients.reshape(2, -1).T
        residuals = left - np.einsum("iab,ib->ia", precision, columns @ coefficients)
        covariance = covariance.reshape(2, len(prior), 2, len(prior))
        return cls(coefficients, covariance, own, residuals, precision, evidence / 2)

    def learned(
        self, block: np.ndarray, scales: np.ndarray, own: float, tilt: np.ndarray
    ) -> tuple[np.ndarray, float, np.ndarray]:
        """The next scales, own variance and tilt, by MacKay's rule."""
        inverse, prior = np.linalg.inv(tilt), scales[block]
        size = np.einsum("ja,ab,jb->j", self.coefficients, inverse, self.coefficients)
        pinned = 2 - np.einsum("ajbj,ab->j", self.covariance, inverse) / prior
        new_scales = (np.bincount(block, size) + 0.1 * scales) / (np.bincount(block, pinned) + 0.5)
        seen = np.einsum("ia,ab,ib->", self.residuals, tilt, self.residuals)
        new_own = own * np.clip(seen / np.einsum("iab,ab->", self.precision, tilt), 0.2, 5) ** 2
        # Two imagined pairs, at right angles, keep the tilt from closing up on little evidence.
        pairs = np.r_[
            self.coefficients[1:] / np.sqrt(prior[1:, None]), self.residuals @ tilt * np.sqrt(own)
        ]
        new_tilt = pairs.T @ pairs + np.eye(2)
        return new_scales[1:], min(new_own, 1.0), 2 * new_tilt / np.trace(new_tilt)
