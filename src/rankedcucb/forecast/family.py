"""The reward curves that a location may have: a grid of shapes × rates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .likelihood import Likelihood
from .tally import Tally

POWERS = (0.45, 0.6, 0.7, 0.8, 0.9, 1.0, 1.15, 1.35, 1.7)
SPEEDS = (0.6, 1.3, 2.2, 3.5, 6.0, 12.0)
STEPS = tuple((middle, steep) for steep in (7.0, 14.0) for middle in np.arange(0.15, 0.9, 0.1))
# Searching at random finds in proportion to effort, so that shape starts as the likeliest.
SHAPE_PRIOR = np.r_[2, 3, 4, 4, 4, 10, 2, 1, 0.5, np.full(6, 2), np.full(len(STEPS), 0.45)]
SHAPE_PRIOR /= SHAPE_PRIOR.sum()
SHARPEST = 2.5  # The most precision that a grid can show, in units of its spacing.
LINEAR = POWERS.index(1.0)


def shapes(effort: np.ndarray) -> np.ndarray:
    """(shapes, efforts): powers, saturating curves and S-curves, each 1 at effort 1."""
    x = np.r_[effort, 1.0]
    rows = [x**power for power in POWERS] + [-np.expm1(-speed * x) for speed in SPEEDS]
    rows += [np.tanh(k / 2 * (x - at)) + np.tanh(k / 2 * at) + 0.01 * x for at, k in STEPS]
    table = np.array(rows)
    return table[:, :-1] / table[:, -1:]


@dataclass(frozen=True, eq=False)
class Family:
    """A curve's intensity at a rung is exp(log rate) × shape."""

    rungs: np.ndarray
    log_rates: np.ndarray
    """Evenly spaced."""
    shapes: np.ndarray
    """(shapes, rungs)."""
    likelihood: Likelihood

    @property
    def spacing(self) -> float:
        return float(self.log_rates[1] - self.log_rates[0])

    @cached_property
    def intensity(self) -> np.ndarray:
        """(rungs, shapes, rates)."""
        return self.shapes.T[:, :, None] * np.exp(self.log_rates)

    @cached_property
    def means(self) -> np.ndarray:
        """(rungs, shapes, rates): the expected reward."""
        return self.likelihood.mean(self.intensity)

    @cached_property
    def moments(self) -> np.ndarray:
        """(shapes × rates, ...): each curve's expected rewards, then each product of two."""
        curves = self.means.reshape(len(self.rungs), -1)
        first, second = np.triu_indices(len(curves))
        return np.concatenate([curves, curves[first] * curves[second]], dtype=np.float32).T

    @cached_property
    def product_columns(self) -> np.ndarray:
        """(rungs, rungs): where in `moments` each product is."""
        index, upper = np.empty((len(self.rungs),) * 2, int), np.triu_indices(len(self.rungs))
        index[upper] = index.T[upper] = len(index) + np.arange(len(upper[0]))
        return index

    @cached_property
    def terms(self) -> np.ndarray:
        """(2 × rungs, shapes, rates): what a visit, and what a find, adds to the log-likelihood."""
        return np.concatenate(self.likelihood.terms(self.intensity))

    @cached_property
    def terms32(self) -> np.ndarray:
        return self.terms.astype(np.float32)

    def log_likelihood(self, tally: Tally) -> np.ndarray:
        """(locations, shapes, rates), in single precision: for tallies that are tempered."""
        counts = np.concatenate([tally.visits, tally.finds], axis=1, dtype=np.float32)
        flat = counts @ self.terms32.reshape(counts.shape[1], -1)
        return flat.reshape(len(counts), *self.terms.shape[1:])

    def tempered(self, tally: Tally, most: float = np.inf) -> Tally:
        """The tally, thinned where its likelihood would be too sharp for the grid of rates."""
        information = self.likelihood.information(tally).sum(axis=-1, keepdims=True)
        return tally * (1 / np.sqrt(1 + (information / min(most, SHARPEST / self.spacing**2)) ** 2))


def normalised(log_weights: np.ndarray, axis: int | tuple[int, ...] | None = None) -> np.ndarray:
    """exp(log_weights), scaled to sum to 1 along `axis`."""
    weights = log_weights - log_weights.max(axis=axis, keepdims=True)
    # The floor keeps products clear of subnormal numbers, on which processors crawl.
    np.exp(np.maximum(weights, -35, out=weights), out=weights)
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights
