"""One layer of the regression of log rates: the whole park's columns, or those of all tiles."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from .basis import Design

STEADYING = 0.5  # imagined coefficients in each block, at about the guessed scale
CHUNK = 4_096  # rows at a time, which then stay in the cache


class Regression:
    """The Gaussian posterior of one design's coefficients. Their covariance is rootᵀ root."""

    def __init__(self, design: Design, is_seen: np.ndarray, scales: np.ndarray) -> None:
        self.design, self.seen = design, np.flatnonzero(is_seen[design.rows])
        self.root = np.diag(np.sqrt(scales[design.block]))
        self.coefficients = np.zeros(len(design.block), np.float32)

    def fit(self, precision: np.ndarray, pull: np.ndarray, scales: np.ndarray) -> None:
        """`precision`, and `pull`, which is precision × mean, are for the rows that are `seen`."""
        size = len(self.coefficients)
        gram, pulled = np.zeros((size, size)), np.zeros(size, np.float32)
        for part, columns in self._chunks(self.seen):
            pulled += pull[part].astype(np.float32) @ columns
            columns *= np.sqrt(precision[part], dtype=np.float32)[:, None]
            gram += blas.ssyrk(1.0, columns.T, lower=True)
        # The millionths outweigh what single precision lost, so the factorisation cannot fail.
        np.fill_diagonal(gram, gram.diagonal() * (1 + 4e-6) + 1 / scales[self.design.block])
        lower = cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
        self.root = lapack.dtrtri(lower, lower=True)[0]
        self.coefficients = (self.root.T @ (self.root @ pulled)).astype(np.float32)

    def at(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of the fit."""
        mean, variance = np.empty((2, len(rows)))
        for part, columns in self._chunks(rows):
            mean[part] = columns @ self.coefficients
            whitened = blas.strmm(1.0, self.root, columns.T, lower=True, overwrite_b=True)
            variance[part] = np.einsum("ji,ji->i", whitened, whitened)
        return mean, variance

    def _chunks(self, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Copies, which may be overwritten."""
        for start in range(0, len(rows), CHUNK):
            part = slice(start, start + CHUNK)
            yield part, self.design.columns.take(rows[part], axis=0)


class Layer:
    """Designs that share no location, and the scales of their blocks, which they learn together.

    `mean` and `variance` are the layer's part of each seen location's log rate, given all the
    other locations' records.
    """

    def __init__(
        self, designs: Sequence[Design], guess: np.ndarray, is_seen: np.ndarray, variance: float
    ) -> None:
        self.scales, self._guess, self._is_seen = guess.copy(), guess, is_seen
        self.regressions = [Regression(design, is_seen, guess) for design in designs]
        position = is_seen.cumsum() - 1
        self._positions = [position[fit.design.rows[fit.seen]] for fit in self.regressions]
        self.mean, self.variance = np.zeros(is_seen.sum()), np.full(is_seen.sum(), variance)

    def update(self, precision: np.ndarray, pull: np.ndarray) -> None:
        mean, variance = np.empty((2, len(pull)))
        for fit, at in zip(self.regressions, self._positions, strict=True):
            fit.fit(precision[at], pull[at], self.scales)
            mean[at], variance[at] = fit.at(fit.seen)
        self._learn_scales()
        rest = np.maximum(1 - variance * precision, 1e-3)  # Take each one's own record out again.
        self.mean, self.variance = (mean - variance * pull) / rest, variance / rest

    def everywhere(self) -> tuple[np.ndarray, np.ndarray]:
        """As `mean` and `variance`, for the locations that have not been seen too."""
        mean, variance = np.empty((2, len(self._is_seen)))
        mean[self._is_seen], variance[self._is_seen] = self.mean, self.variance
        for fit in self.regressions:
            unseen = np.flatnonzero(~self._is_seen[fit.design.rows])
            rows = fit.design.rows[unseen]
            mean[rows], variance[rows] = fit.at(unseen)
        return mean, variance

    def _learn_scales(self) -> None:
        """MacKay's rule: a block's scale is its coefficients' size, over the number of them that
        the data pins down. Block 0 is the constant, whose scale stays."""
        pinned, size = np.zeros((2, len(self.scales)))
        for fit in self.regressions:
            block = fit.design.block
            unknown = (fit.root**2).sum(axis=0) / self.scales[block]
            pinned += np.bincount(block, 1 - unknown, len(pinned))
            size += np.bincount(block, fit.coefficients**2, len(size))
        imagined = STEADYING * np.sqrt(self._guess * self.scales)
        self.scales[1:] = ((size + imagined) / (pinned + STEADYING))[1:]
