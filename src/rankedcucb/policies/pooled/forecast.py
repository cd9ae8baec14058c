"""Each location's reward curve, from the shared prior and its own record.

A curve is one from the family's grid, plus a random walk along effort by which it strays. The
first finds at each rung are weighed on the grid. All of them then correct the result as a Gaussian
process, which lets enough evidence overrule the family of shapes, and the coarseness of the grid.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, ndtri

from .family import Family, normalised
from .history import Tally
from .prior import Prior

TRUST = 20.0  # finds at a rung, roughly, that the grid takes
ROUGHNESSES = np.array([0.015, 0.04, 0.08, 0.15, 0.3, 0.6])
ROUGHNESS_PRIOR = np.array([0.1, 0.1, 0.2, 0.55, 0.04, 0.01])
CHUNK = 2_000


@dataclass(frozen=True, eq=False)
class Forecast:
    """Beliefs about the expected reward of each location, (locations, rungs)."""

    family: Family
    means: np.ndarray
    deviations: np.ndarray

    def at(self, effort: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and standard deviation at efforts (1 or locations, k), as shares of the maximum."""
        rungs = np.r_[0, self.family.rungs]
        upper = np.searchsorted(rungs, effort).clip(1, len(rungs) - 1)
        part = (effort - rungs[upper - 1]) / (rungs[upper] - rungs[upper - 1])
        rows = np.arange(len(self.means))[:, None]
        mean, deviation = (
            table[rows, upper - 2] * (upper > 1) * (1 - part) + table[rows, upper - 1] * part
            for table in (self.means, self.deviations)
        )
        if part.max() > 1 + 1e-9:  # Past every record, carry on along the last stretch, never down.
            mean = np.where(part > 1, np.maximum(mean, self.means[:, -1:]), mean)
            deviation = np.where(
                part > 1, np.maximum(deviation, self.deviations[:, -1:]), deviation
            )
        return (np.minimum(mean, 1) if self.family.clumping is None else mean), deviation

    def interval(self, effort: np.ndarray, coverage: float) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on the expected reward, from a log-normal or beta with the same two moments."""
        mean, deviation = self.at(effort)
        safe, variance = np.maximum(mean, 1e-12), np.maximum(deviation, 1e-12) ** 2
        tails = np.array([(1 - coverage) / 2, (1 + coverage) / 2])[:, None, None]
        width = np.sqrt(np.log1p(variance / safe**2))
        bounds = safe * np.exp(ndtri(tails) * width - width**2 / 2)
        if self.family.clumping is None:
            safe = np.minimum(safe, 1 - 1e-9)
            size = np.maximum(safe * (1 - safe) / variance - 1, 0.1)
            beta = betaincinv(safe * size, (1 - safe) * size, tails)
            bounds = np.where(safe < 0.2, np.minimum(bounds, 1), beta)
        return np.minimum(bounds[0], mean), np.maximum(bounds[1], mean) * (mean > 0)


def forecast(prior: Prior, tally: Tally, ages: np.ndarray) -> Forecast:
    """Mix, for each location, the curves that follow from each likely date of its last change."""
    eras, n, rungs = tally.visits.shape
    # Neighbouring dates tell much the same story, so a few quantiles stand for all of them.
    edges = np.array([0, 0.5, 0.75, 0.9, 0.97, 1])
    dates = (ages.cumsum(axis=0) < (edges[1:] + edges[:-1])[:, None, None] / 2).sum(axis=1)
    weight = np.bincount((dates * n + np.arange(n)).ravel(), np.diff(edges).repeat(n))
    cases = np.flatnonzero(weight)
    era, rows = np.divmod(cases, n)
    since = tally.since()[np.minimum(era, eras - 1), rows] * (era < eras)[:, None]

    first, second = np.zeros((2, n, rungs))
    for start in range(0, len(rows), CHUNK):
        part = slice(start, start + CHUNK)
        mean, variance = _curves(prior, rows[part], since[part])
        share = weight[cases[part], None]
        np.add.at(first, rows[part], share * mean)
        np.add.at(second, rows[part], share * (variance + mean**2))
    # Reward never falls as effort rises. Where noise says that it does, both sides give way.
    rising = np.maximum.accumulate(first, 1) + np.minimum.accumulate(first[:, ::-1], 1)[:, ::-1]
    return Forecast(prior.family, rising / 2, np.sqrt(np.maximum(second - first**2, 0)))


def with_roughness(prior: Prior, tally: Tally) -> Prior:
    """Add how far real curves may stray from the family, as a share of their height.

    Allowing too much costs a little exploring, and allowing too little misses the best levels for
    good. So the guess is generous, and the records count at a third of their weight against it.
    """
    family = prior.family
    information = family.information(tally)
    rows = np.argsort(-information.sum(axis=1), kind="stable")[:200]
    used = 1 / (1 + information[rows])
    mean, covariance = _on_grid(prior, rows, tally[rows] * used)
    scale, surprise = _whitened(family, tally[rows] * (1 - used), mean)
    covariance = covariance + ROUGHNESSES[:, None, None, None] ** 2 * _wander(family, mean)
    total = np.eye(mean.shape[1]) + covariance * scale[:, :, None] * scale[:, None]
    misfit = (np.linalg.solve(total, surprise[:, :, None])[..., 0] * surprise).sum(axis=2)
    evidence = -(misfit + np.linalg.slogdet(total)[1]).sum(axis=1) / 2
    belief = normalised(evidence / 3 + np.log(ROUGHNESS_PRIOR))
    return replace(prior, roughness=float(np.sqrt(belief @ ROUGHNESSES**2)))


def _curves(prior: Prior, rows: np.ndarray, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of the reward at each rung."""
    family, rungs = prior.family, prior.family.rungs
    information = family.information(tally)
    # The grid takes only as much of a record as straying leaves informative, and as it can resolve.
    root = np.sqrt(information)
    blur = prior.roughness**2 * root * (root @ (1 / np.maximum.outer(rungs, rungs)))
    used = 1 / (np.sqrt(1 + (information / TRUST) ** 2) + blur)
    mean, covariance = _on_grid(prior, rows, tally * used)
    straying = prior.roughness**2 * _wander(family, mean)
    variance = np.einsum("ijj->ij", covariance + straying).copy()

    (rich,) = (used < 0.9).any(axis=1).nonzero()
    scale, surprise = _whitened(family, tally[rich], mean[rich])
    shift, variance[rich] = _correct(covariance[rich], straying[rich], scale, surprise, used[rich])
    mean[rich] = np.maximum(mean[rich] + shift, 0.02 * mean[rich])
    return (np.minimum(mean, 1) if family.clumping is None else mean), np.maximum(variance, 0)


def _correct(
    covariance: np.ndarray,
    straying: np.ndarray,
    scale: np.ndarray,
    surprise: np.ndarray,
    used: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Apply the whole record to curve + straying, less the share `used` that the curve has had.

    Returns the shift in the mean, and the variance.
    """
    eye, across, down = np.eye(scale.shape[1]), scale[:, None], scale[:, :, None]
    noisy = eye + straying * across * down
    precision = np.linalg.inv(noisy)
    # Row sums bound a matrix from above, so what is left to apply is never negative.
    rest = precision - eye * np.minimum(used, 1 / noisy.sum(axis=2))[:, None]
    covariance = np.linalg.solve(eye + covariance @ (rest * across * down), covariance)
    shift = (covariance * across) @ rest @ surprise[:, :, None]
    gain = (straying * across) @ precision
    shift += gain @ (surprise[:, :, None] - down * shift)
    keep = eye - gain * across
    return shift[:, :, 0], ((keep @ covariance + straying) * keep).sum(axis=2)


def _on_grid(prior: Prior, rows: np.ndarray, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the family's curves, given `tally`."""
    family = prior.family
    joint = family.log_likelihood(tally)
    joint += np.log(prior.shape_weights, dtype=np.float32)[:, None]
    joint += prior.log_rate_weights(rows)[:, None]
    moments = (normalised(joint.reshape(len(rows), -1), axis=1) @ family.moments).astype(float)
    mean = moments[:, : len(family.rungs)]
    return mean, moments[:, family.product_columns] - mean[:, :, None] * mean[:, None]


def _wander(family: Family, mean: np.ndarray) -> np.ndarray:
    """The covariance of a random walk along effort, with steps in keeping with the curve."""
    top = mean[:, np.searchsorted(family.rungs, 1 - 1e-9), None]
    clock = top * (top * family.rungs + mean) / 2
    return np.minimum(clock[:, :, None], clock[:, None])


def _whitened(family: Family, tally: Tally, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One over the standard error of each rung's average; and its surprise, in those units."""
    noise = family.noise((tally.finds + 4) / (tally.visits + 4 / mean))
    scale = np.sqrt(tally.visits / noise)
    return scale, scale * (tally.finds / np.maximum(tally.visits, 1e-30) - mean)
