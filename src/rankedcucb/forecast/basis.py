"""Columns to regress log rates on: features, bends in them, and bumps on the map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

MAX_BUMPS = 512
PER_BUMP = 5  # locations for each of the finest bumps on the map
COARSER = 3  # Each further block of bumps has so many times fewer.
MAX_MIXES, PER_MIX = 40, 8  # The same, for bumps in the space of features.
WIDTH = 1.6  # A bump is exp(−distance² / (WIDTH × spacing²)), so neighbours overlap well.
STRAIGHT = 0.73  # of a normal score in tanh(2 × score). Taking it out leaves only the bend.
# The variance that each sort of block is thought to add to log rates, before any evidence.
CONSTANT, FEATURES, BENDS, MIXES, NEIGHBOURS = 4.0, 0.3, 0.03, 0.03, 0.1
BROAD = 64  # columns at most in a block that `broad` keeps


@dataclass(frozen=True, eq=False)
class Basis:
    """Columns come in blocks. How much each block matters is learned, so useless ones fade."""

    columns: np.ndarray
    """(locations, columns). Column 0 is the constant; each block has a mean square of 1."""
    block: np.ndarray
    """(columns,): the block of each."""
    guess: np.ndarray
    """(blocks,): the variance that each is thought to add, before any evidence."""

    @classmethod
    def of(cls, n: int, features: np.ndarray | None, coords: np.ndarray | None) -> "Basis":
        blocks: list[tuple[np.ndarray, float]] = []
        if features is not None and (scores := _normal_scores(features)).size:
            bends = np.c_[np.abs(scores), np.tanh(2 * scores) - STRAIGHT * scores]
            blocks += [(scores, FEATURES), (bends, BENDS)]
            if scores.shape[1] > 1:
                blocks.append(
                    (_bumps(scores, _spread_out(scores, min(MAX_MIXES, n // PER_MIX + 1))), MIXES)
                )
        if coords is not None:
            centres = _spread_out(
                coords - coords.mean(axis=0), int(np.clip(n // PER_BUMP, 8, MAX_BUMPS))
            )
            while len(centres) >= 4:
                blocks.append((_bumps(coords - coords.mean(axis=0), centres), NEIGHBOURS))
                centres = centres[: len(centres) // COARSER]
        columns, guesses = [np.ones((n, 1))], [CONSTANT]
        for block, guess in blocks:
            block = block - block.mean(axis=0)
            if (size := np.sqrt((block**2).sum() / n)) > 1e-6:
                columns.append(block / size)
                guesses.append(guess)
        index = np.repeat(np.arange(len(columns)), [part.shape[1] for part in columns])
        return cls(np.concatenate(columns, axis=1, dtype=np.float32), index, np.array(guesses))

    @cached_property
    def broad(self) -> "Basis":
        """Only the features themselves and the wider bumps on the map."""
        kept = np.isin(self.guess, (CONSTANT, FEATURES, NEIGHBOURS))
        kept &= np.bincount(self.block) <= BROAD
        columns = kept[self.block]
        block = (kept.cumsum() - 1)[self.block[columns]]
        return Basis(self.columns[:, columns].astype(float), block, self.guess[kept])


def _normal_scores(features: np.ndarray) -> np.ndarray:
    """Features by rank, so that no unit, skew or wild value matters. Constant ones are dropped."""
    columns = [np.empty((len(features), 0))]
    for values in features.T:
        _, index, count = np.unique(values, return_inverse=True, return_counts=True)
        if len(count) > 1:
            score = ndtri((count.cumsum() - count / 2) / len(values))[index]
            columns.append(((score - score.mean()) / max(score.std(), 0.5))[:, None])
    return np.concatenate(columns, axis=1)


def _spread_out(points: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` points, each the farthest from those before, so any first few cover all."""
    axes = points.T.copy()
    chosen: list[int] = []
    far = np.full(len(points), np.inf)
    pick = (axes**2).sum(axis=0).argmin()
    while len(chosen) < count and far[pick] > 0:
        chosen.append(pick)
        np.minimum(far, ((axes - axes[:, pick, None]) ** 2).sum(axis=0), out=far)
        pick = far.argmax()
    return points[chosen]


def _bumps(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A Gaussian bump at each centre, about as wide as the centres are far apart."""
    if len(centres) < 2:
        return np.zeros((len(points), 1))

    def squares(of: np.ndarray) -> np.ndarray:
        return (of**2).sum(axis=1)[:, None] - 2 * of @ centres.T + (centres**2).sum(axis=1)

    width = np.median(np.partition(squares(centres), 1, axis=1)[:, 1])
    return np.exp(np.maximum(squares(points) / (-WIDTH * width), -12))
