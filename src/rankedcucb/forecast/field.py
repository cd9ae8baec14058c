"""What features and neighbours say of each location's log rate, by expectation propagation."""

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from .basis import Basis
from .family import normalised

OWN_GUESS = 0.5  # the variance of a location's own part, before any evidence
OWN_DOUBT = 1.2  # the variance of that guess's logarithm
SHARED_GUESS = 0.3  # the variance of the shared part, for the first sweep
FINEST = 0.4  # of the squared spacing of the grid of rates, which cannot show a narrower prior
DAMPING = 0.85  # of each step after the first, without which the sweeps may swing to and fro
PATTERNS, POWER_STEPS = 16, 2
STEADYING = 0.5  # imagined coefficients in each block, at about the guessed scale


class Field:
    """log rate = centre + columns × coefficients + the location's own part.

    `mean` and `variance` are each location's prior given all the *other* locations' records, so
    that its own record can be applied to them without counting twice.
    """

    def __init__(self, basis: Basis, log_rates: np.ndarray, centre: float, seen: np.ndarray):
        self._basis, self._seen, self._centre = basis, seen, centre
        self._columns = basis.columns[seen]
        self._offsets = (log_rates - centre).astype(np.float32)
        self._least = FINEST * (log_rates[1] - log_rates[0]) ** 2
        self.scales, self.own = basis.guess.copy(), OWN_GUESS
        # Each location's record stands in as a Gaussian: precision, and precision × mean.
        self._precision, self._pull = np.zeros((2, len(seen)))
        self._mean, self._shared = np.zeros(len(seen)), np.full(len(seen), SHARED_GUESS)
        self._root = np.diag(np.sqrt(self.scales[basis.block]))
        self._coefficients = np.zeros(len(basis.block), np.float32)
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
        fitted = self._columns @ self._coefficients
        self._mean, self._shared = self._leave_out(fitted, self._variance(self._columns))
        moved = (self._mean - before) ** 2 / spread + np.log(
            (self._shared + self.own) / spread
        ) ** 2
        return float(np.sqrt(moved.mean()))

    def priors(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of every location's log rate, seen or not."""
        columns = self._basis.columns
        mean, shared = (columns @ self._coefficients).astype(float), np.empty(len(columns))
        unseen = np.setdiff1d(np.arange(len(columns)), self._seen, assume_unique=True)
        shared[unseen] = self._variance(columns[unseen])
        mean[self._seen], shared[self._seen] = self._mean, self._shared
        return self._centre + mean, shared + self.own

    def patterns(self) -> np.ndarray:
        """(locations, a few): the main ways in which the shared parts may all be wrong together.

        The product of two rows is about their covariance. It is found by power iteration.
        """
        columns, root = self._basis.columns, self._root.astype(np.float32)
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
        block, guess = self._basis.block, self._basis.guess
        weighted = self._columns * np.sqrt(self._precision, dtype=np.float32)[:, None]
        gram = blas.ssyrk(1.0, weighted.T, lower=True).astype(float)
        pull = self._pull.astype(np.float32) @ self._columns
        prior = self.scales[block]
        # The millionth outweighs what single precision lost, so the factorisation cannot fail.
        np.fill_diagonal(gram, gram.diagonal() * (1 + 4e-6) + 1 / prior)
        lower = cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
        self._root = lapack.dtrtri(lower, lower=True)[0]
        self._coefficients = (self._root.T @ (self._root @ pull)).astype(np.float32)
        # MacKay's rule: a block's scale is its coefficients' size over the number that the data
        # pins down.
        pinned = np.bincount(block, 1 - (self._root**2).sum(axis=0) / prior)
        size = np.bincount(block, self._coefficients**2)
        self.scales[1:] = (
            (size + STEADYING * np.sqrt(guess * self.scales)) / (pinned + STEADYING)
        )[1:]

    def _variance(self, columns: np.ndarray) -> np.ndarray:
        whitened = blas.strmm(1.0, self._root, columns.T, lower=True)
        return np.einsum("ji,ji->i", whitened, whitened).astype(float)

    def _leave_out(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rest = np.maximum(1 - variance * self._precision, 1e-3)
        return (mean - variance * self._pull) / rest, variance / rest


def log_normal(grid: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """(locations, grid): Gaussian log densities, up to a constant for each location."""
    distance = np.subtract(grid, mean[:, None], dtype=np.float32)
    return distance * distance * (-0.5 / variance[:, None]).astype(np.float32)
