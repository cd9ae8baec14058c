"""What features and neighbours say of each location's log rate, by expectation propagation."""

import numpy as np

from .basis import TILE_GUESS, Basis
from .family import normalised
from .layer import Layer

OWN_GUESS = 0.5  # the variance of a location's own part, before any evidence
OWN_DOUBT = 1.2  # the variance of that guess's logarithm
SHARED_GUESS = 0.3  # the variance of the shared part, for the first sweep
FINEST = 0.4  # of the squared spacing of the grid of rates, which cannot show a narrower prior
DAMPING = 0.85  # of each step after the first, without which the sweeps may swing to and fro
PATTERNS, POWER_STEPS = 16, 2


class Field:
    """log rate = centre + the park's layer + the tiles' layer, if any + the location's own part.

    Each location's prior is given all the *other* locations' records, so that its own record can
    be applied to it without counting twice.
    """

    def __init__(self, basis: Basis, log_rates: np.ndarray, centre: float, seen: np.ndarray):
        self._centre, is_seen = centre, np.zeros(len(basis.columns), bool)
        is_seen[seen] = True
        self.layers = [Layer([basis.design], basis.guess, is_seen, SHARED_GUESS)]
        if basis.tiles:
            self.layers.append(Layer(basis.tiles, TILE_GUESS, is_seen, 0.0))
        self._offsets = (log_rates - centre).astype(np.float32)
        self._least = FINEST * (log_rates[1] - log_rates[0]) ** 2
        self.own = OWN_GUESS
        # Each location's record stands in as a Gaussian: precision, and precision × mean.
        self._precision, self._pull = np.zeros((2, len(seen)))
        self._mean, self._shared = np.zeros(len(seen)), np.full(len(seen), SHARED_GUESS)
        self._damping = 1.0

    def log_prior(self) -> np.ndarray:
        """(seen locations, rates)."""
        return log_normal(self._offsets, self._mean, self._shared + self.own)

    def update(self, log_likelihood: np.ndarray) -> float:
        """One sweep, given (seen locations, rates). Returns how far the priors moved."""
        before, spread = self._mean, self._shared + self.own
        posterior = normalised(log_likelihood + self.log_prior(), axis=1)
        mean = (posterior @ self._offsets).astype(float)
        variance = posterior @ self._offsets**2 - mean**2
        # The slope and curvature of the log evidence, as the prior's mean shifts.
        slope, curve = (mean - before) / spread, (1 - variance / spread) / spread
        self._learn_own(slope, curve)
        curve = curve.clip(1e-9, 0.999 / spread)
        precision = curve / (1 - self._shared * curve)
        pull = precision * before + slope * (1 + self._shared * precision)
        self._precision += self._damping * (precision - self._precision)
        self._pull += self._damping * (pull - self._pull)
        self._damping = DAMPING

        self._regress()
        shifted = (self._mean - before) ** 2 / spread
        widened = np.log((self._shared + self.own) / spread) ** 2
        return float(np.sqrt((shifted + widened).mean()))

    def priors(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of every location's log rate, seen or not."""
        mean, shared = np.sum([layer.everywhere() for layer in self.layers], axis=0)
        return self._centre + mean, shared + self.own

    def patterns(self) -> np.ndarray:
        """(locations, a few): the main ways in which the shared parts may all be wrong together.

        The product of two rows is about their covariance. It is found by power iteration.
        """
        (park,) = self.layers[0].regressions
        columns, root = park.design.columns, park.root.astype(np.float32)
        directions = np.eye(len(root), dtype=np.float32)
        if len(root) > PATTERNS:
            directions = np.random.default_rng(0).normal(size=(len(root), PATTERNS)).astype("f4")
            for _ in range(POWER_STEPS):
                spread = columns @ (root.T @ directions)
                directions = np.linalg.qr(root @ (columns.T @ spread))[0]
        return columns @ (root.T @ directions)

    def _learn_own(self, slope: np.ndarray, curve: np.ndarray) -> None:
        """A scoring step on the log of the own variance, held near its guess by a weak prior."""
        gradient = (
            self.own * (slope**2 - curve).sum() / 2 - np.log(self.own / OWN_GUESS) / OWN_DOUBT
        )
        information = self.own**2 * (curve**2).sum() / 2 + 1 / OWN_DOUBT
        self.own = max(self.own * np.exp(np.clip(gradient / information, -1, 1)), self._least)

    def _regress(self) -> None:
        """Each layer explains what the other leaves, and takes the other's doubt as noise."""
        for layer in self.layers:
            others = [other for other in self.layers if other is not layer]
            mean, variance = sum(o.mean for o in others), sum(o.variance for o in others)
            noisier = 1 + self._precision * variance
            layer.update(self._precision / noisier, (self._pull - self._precision * mean) / noisier)
        self._mean = np.sum([layer.mean for layer in self.layers], axis=0)
        self._shared = np.sum([layer.variance for layer in self.layers], axis=0)


def log_normal(grid: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """(locations, grid): Gaussian log densities, up to a constant for each location."""
    table = np.subtract(grid, mean[:, None], dtype=np.float32)
    table *= table
    table *= (-0.5 / variance[:, None]).astype(np.float32)
    return table
