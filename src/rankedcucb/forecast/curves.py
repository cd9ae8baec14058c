"""Each location's reward curve, from the shared prior and its own record.

A curve is one from the family's grid, plus a random walk along effort by which it strays. The
first finds at each rung are weighed on the grid. All of them then correct the result as a Gaussian
process, which lets enough evidence overrule the family of shapes, and the coarseness of the grid.
"""

from dataclasses import replace

import numpy as np

from ..threads import each
from .family import Family, normalised
from .prior import Prior
from .tally import Tally, chunks

TRUST = 20.0  # finds at a rung, roughly, that the grid takes
ROUGHNESSES = np.array([0.015, 0.04, 0.08, 0.15, 0.3, 0.6])
ROUGHNESS_PRIOR = np.array([0.1, 0.1, 0.2, 0.55, 0.04, 0.01])
ROUGHNESS_DISCOUNT = 3  # The records count for so many times less than usual against that prior.
RICHEST = 200  # locations, from which the roughness is learned
# Neighbouring dates of a change tell much the same story, so a few quantiles stand for them all.
DATES = np.array([0, 0.5, 0.75, 0.9, 0.97, 1])
SPENT = 0.9  # of a record. If the grid has had more, no correction is worth making.
LEAST_SHARE = 0.02  # of the grid's curve, which a correction leaves at least
IMAGINED = 4  # finds on the curve, which steady the estimate of a rung's noise


def curves(prior: Prior, tally: Tally, ages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mix, for each location, the curves that follow from each likely date of its last change.

    Returns the mean and the standard deviation of the expected reward, (locations, rungs).
    """
    locations = np.arange(ages.shape[1])
    means, deviations = np.empty((2, len(locations), len(prior.family.rungs)))

    def mix(part: slice) -> None:
        rows, share, since = _cases(tally[:, part], ages[:, part])
        mean, variance = _curves(prior, locations[part][rows], since)
        first, second = np.zeros((2, *means[part].shape))
        np.add.at(first, rows, share[:, None] * mean)
        np.add.at(second, rows, share[:, None] * (variance + mean**2))
        means[part], deviations[part] = _rising(first), np.sqrt(np.maximum(second - first**2, 0))

    each(mix, chunks(len(locations)))
    return means, deviations


def _rising(means: np.ndarray) -> np.ndarray:
    """Reward never falls as effort rises. Where noise says that it does, both sides give way."""
    from_above = np.minimum.accumulate(means[:, ::-1], 1)[:, ::-1]
    return (np.maximum.accumulate(means, 1) + from_above) / 2


def _cases(tally: Tally, ages: np.ndarray) -> tuple[np.ndarray, np.ndarray, Tally]:
    """For each likely date of each location: the location, the date's chance, the record since."""
    eras, n, _ = tally.visits.shape
    dates = (ages.cumsum(axis=0) < (DATES[1:] + DATES[:-1])[:, None, None] / 2).sum(axis=1)
    weight = np.bincount((dates * n + np.arange(n)).ravel(), np.diff(DATES).repeat(n))
    cases = np.flatnonzero(weight)
    era, rows = np.divmod(cases, n)
    return (
        rows,
        weight[cases],
        tally.since()[np.minimum(era, eras - 1), rows] * (era < eras)[:, None],
    )


def with_roughness(prior: Prior, tally: Tally) -> Prior:
    """Add how far real curves may stray from the family, as a share of their height.

    Allowing too much costs a little exploring, and allowing too little misses the best levels for
    good. So the guess is generous, and the records are discounted.
    """
    family = prior.family
    information = family.likelihood.information(tally)
    rows = np.argsort(-information.sum(axis=1), kind="stable")[:RICHEST]
    used = 1 / (1 + information[rows])
    mean, covariance = _on_grid(prior, rows, tally[rows] * used)
    scale, surprise = _whitened(family, tally[rows] * (1 - used), mean)
    covariance = covariance + ROUGHNESSES[:, None, None, None] ** 2 * _wander(family, mean)
    total = np.eye(mean.shape[1]) + covariance * scale[:, :, None] * scale[:, None]
    misfit = (np.linalg.solve(total, surprise[:, :, None])[..., 0] * surprise).sum(axis=2)
    evidence = -(misfit + np.linalg.slogdet(total)[1]).sum(axis=1) / 2
    belief = normalised(evidence / ROUGHNESS_DISCOUNT + np.log(ROUGHNESS_PRIOR))
    return replace(prior, roughness=float(np.sqrt(belief @ ROUGHNESSES**2)))


def _curves(prior: Prior, rows: np.ndarray, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of the reward at each rung."""
    family, rungs = prior.family, prior.family.rungs
    information = family.likelihood.information(tally)
    # The grid takes only as much of a record as straying leaves informative, and as it can resolve.
    root = np.sqrt(information)
    blur = prior.roughness**2 * root * (root @ (1 / np.maximum.outer(rungs, rungs)))
    used = 1 / (np.sqrt(1 + (information / TRUST) ** 2) + blur)
    mean, covariance = _on_grid(prior, rows, tally * used)
    straying = prior.roughness**2 * _wander(family, mean)
    variance = np.einsum("ijj->ij", covariance + straying).copy()

    (rich,) = (used < SPENT).any(axis=1).nonzero()
    scale, surprise = _whitened(family, tally[rich], mean[rich])
    shift, variance[rich] = _correct(covariance[rich], straying[rich], scale, surprise, used[rich])
    mean[rich] = np.maximum(mean[rich] + shift, LEAST_SHARE * mean[rich])
    return np.minimum(mean, family.likelihood.most), np.maximum(variance, 0)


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
    noise = family.likelihood.noise((tally.finds + IMAGINED) / (tally.visits + IMAGINED / mean))
    scale = np.sqrt(tally.visits / noise)
    return scale, scale * (tally.finds / np.maximum(tally.visits, 1e-30) - mean)
