"""Each location's reward curve, from the shared prior and its own record.

The first few finds at each rung are weighed on the grid of curves. The rest correct that curve as
a Gaussian process, which lets enough evidence overrule the family of shapes, and the grid.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, ndtri

from .family import Family, normalised
from .history import Tally
from .prior import Prior

TRUST = 8.0  # finds at a rung, roughly, that the grid takes
ROUGHNESSES = np.array([0.015, 0.04, 0.08, 0.15, 0.3, 0.6])
ROUGHNESS_PRIOR = np.array([0.6, 0.2, 0.1, 0.06, 0.03, 0.01])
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
            deviation = np.where(part > 1, np.maximum(deviation, self.deviations[:, -1:]), deviation)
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


def forecast(prior: Prior, tally: Tally, ages: np.ndarray, roughness: float) -> Forecast:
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
        mean, variance = _curves(prior, rows[part], since[part], roughness)
        share = weight[cases[part], None]
        np.add.at(first, rows[part], share * mean)
        np.add.at(second, rows[part], share * (variance + mean**2))
    return Forecast(prior.family, first, np.sqrt(np.maximum(second - first**2, 0)))


def learn_roughness(prior: Prior, tally: Tally) -> float:
    """How far real curves stray from the family, as a share of their height."""
    information = prior.family.information(tally).sum(axis=1)
    rows = np.argsort(-information, kind="stable")[: min((information > 3).sum(), 200)]
    evidence = np.log(ROUGHNESS_PRIOR)
    if len(rows):
        tally = tally[rows]
        mean, covariance, _ = _on_grid(prior, rows, tally)
        scale, surprise = _whitened(prior.family, tally, mean)
        covariance = covariance + ROUGHNESSES[:, None, None, None] ** 2 * _wander(prior.family, mean)
        total = np.eye(mean.shape[1]) + covariance * scale[:, :, None] * scale[:, None]
        misfit = (np.linalg.solve(total, surprise[:, :, None])[..., 0] * surprise).sum(axis=2)
        evidence = evidence - (misfit + np.linalg.slogdet(total)[1]).sum(axis=1) / 2
    return float(np.sqrt(normalised(evidence) @ ROUGHNESSES**2))


def _curves(
    prior: Prior, rows: np.ndarray, tally: Tally, roughness: float
) -> tuple[np.ndarray, np.ndarray]:
    family = prior.family
    mean, covariance, used = _on_grid(prior, rows, tally)
    covariance += roughness**2 * _wander(family, mean)
    variance = np.einsum("ijj->ij", covariance).copy()
    (rich,) = (used < 0.99).any(axis=1).nonzero()
    scale, surprise = _whitened(family, (tally * (1 - used))[rich], mean[rich])
    cross = covariance[rich] * scale[:, :, None]
    gain = np.linalg.solve(np.eye(mean.shape[1]) + cross * scale[:, None], cross)
    corrected = mean[rich] + np.einsum("ijk,ij->ik", gain, surprise)
    mean[rich] = np.maximum(corrected, 0.02 * mean[rich])
    variance[rich] -= np.einsum("ijk,ijk->ik", gain, cross)
    return (np.minimum(mean, 1) if family.clumping is None else mean), np.maximum(variance, 0)


def _on_grid(
    prior: Prior, rows: np.ndarray, tally: Tally
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The curves' mean and covariance, and the share of each rung's record that went into them."""
    family = prior.family
    used = 1 / np.sqrt(1 + (family.information(tally) / TRUST) ** 2)
    joint = family.log_likelihood(tally * used)
    joint += np.log(prior.shape_weights, dtype=np.float32)[:, None]
    joint += prior.log_rate_weights(rows)[:, None]
    posterior = normalised(joint.reshape(len(rows), -1), axis=1).astype(float)
    mean = posterior @ family.means.reshape(len(family.rungs), -1).T
    covariance = (posterior @ family.products).reshape(len(rows), *[len(family.rungs)] * 2)
    return mean, covariance - mean[:, :, None] * mean[:, None], used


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
