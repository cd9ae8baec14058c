"""Columns to regress log rates on: features, bends in them, and bumps on the map."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..model.tiles import tiles

MAX_BUMPS = 256  # across the whole park. One that needs more is cut into tiles.
TILE = 640  # locations, at most
OVER_TILES = 56  # bumps across a park of tiles
PER_BUMP = 5  # locations for each of the finest bumps on the map
COARSER = 3  # Each further block of bumps has so many times fewer.
MAX_MIXES, PER_MIX = 40, 8  # The same, for bumps in the space of features.
WIDTH = 1.6  # A bump is exp(−distance² / (WIDTH × spacing²)), so neighbours overlap well.
STRAIGHT = 0.73  # of a normal score in tanh(2 × score). Taking it out leaves only the bend.
# The variance that each sort of block is thought to add to log rates, before any evidence.
CONSTANT, FEATURES, BENDS, MIXES, NEIGHBOURS = 4.0, 0.3, 0.03, 0.03, 0.1
SAME_SPOT = 1e-5
BROAD = 64  # columns at most in a block that `broad` keeps
TILE_GUESS = np.full(5, NEIGHBOURS)  # Tiles have blocks 1 to 4, and no constant.


class Design(NamedTuple):
    """Columns for some of the locations."""

    rows: np.ndarray
    columns: np.ndarray
    block: np.ndarray


@dataclass(frozen=True, eq=False)
class Basis:
    """Columns come in blocks. How much each block matters is learned, so useless ones fade."""

    columns: np.ndarray
    """(locations, columns). Column 0 is the constant; each block has a mean square of 1."""
    block: np.ndarray
    """(columns,): the block of each."""
    guess: np.ndarray
    """(blocks,): the variance that each is thought to add, before any evidence."""
    tiles: tuple[Design, ...] = ()
    """In a large park: the finer bumps."""

    @classmethod
    def of(cls, n: int, features: np.ndarray | None, coords: np.ndarray | None) -> Basis:
        tiled = coords is not None and n // PER_BUMP > MAX_BUMPS
        count = OVER_TILES if tiled else max(n // PER_BUMP, 8)
        columns, guesses = [np.ones((n, 1), np.float32)], [CONSTANT]
        for block, guess in chain(_of_features(features), _of_map(coords, count)):
            block -= block.mean(axis=0)
            if _size(block) > 1e-6:
                columns.append(_scaled(block))
                guesses.append(guess)
        finer = []
        if coords is not None and tiled:
            finer = [_tile(rows, coords[rows], n / count) for rows in tiles(coords, TILE)]
        return cls(*_joined(columns), np.array(guesses), tuple(finer))

    @property
    def design(self) -> Design:
        return Design(np.arange(len(self.columns)), self.columns, self.block)

    @property
    def broad(self) -> Basis:
        """Only the features themselves and the wider bumps on the map."""
        kept = np.isin(self.guess, (CONSTANT, FEATURES, NEIGHBOURS))
        kept &= np.bincount(self.block) <= BROAD
        columns = kept[self.block]
        block = (kept.cumsum() - 1)[self.block[columns]]
        return Basis(self.columns[:, columns].astype(float), block, self.guess[kept])


def _of_features(features: np.ndarray | None) -> Iterator[tuple[np.ndarray, float]]:
    if features is None or not (scores := _normal_scores(features)).size:
        return
    yield scores.copy(), FEATURES
    yield np.c_[np.abs(scores), np.tanh(2 * scores) - STRAIGHT * scores], BENDS
    if scores.shape[1] > 1:
        count = min(MAX_MIXES, len(scores) // PER_MIX + 1)
        yield _bumps(scores, _spread_out(scores, count)), MIXES


def _of_map(coords: np.ndarray | None, count: int) -> Iterator[tuple[np.ndarray, float]]:
    """Blocks of bumps, from the finest, which has up to `count`."""
    if coords is None:
        return
    coords = coords - coords.mean(axis=0)
    centres = _spread_out(coords, count)
    while len(centres) >= 4:
        yield _bumps(coords, centres), NEIGHBOURS
        centres = centres[: len(centres) // COARSER]


def _tile(rows: np.ndarray, coords: np.ndarray, coarsest: float) -> Design:
    """Its bumps each stand for fewer than `coarsest` locations. The park has the wider ones."""
    blocks = [np.empty((len(rows), 0), np.float32)]
    for bumps, _ in _of_map(coords, len(rows) // PER_BUMP):
        if len(blocks) == 1 or len(rows) / bumps.shape[1] < coarsest:
            blocks.append(_scaled(bumps))
    if len(blocks) == 1:  # They are nearly all at one spot.
        blocks.append(np.full((len(rows), 1), 1, np.float32))
    return Design(rows, *_joined(blocks))


def _size(block: np.ndarray) -> float:
    return float(np.sqrt(np.einsum("ij,ij->", block, block) / len(block)))


def _scaled(block: np.ndarray) -> np.ndarray:
    return np.divide(block, _size(block), out=np.empty(block.shape, np.float32))


def _joined(blocks: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Their columns side by side, and the block of each."""
    widths = [block.shape[1] for block in blocks]
    return np.concatenate(blocks, axis=1), np.repeat(np.arange(len(blocks)), widths)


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
    # Points that differ only by rounding, against the size of their numbers, are one.
    least = SAME_SPOT * np.abs(axes).max()
    while len(chosen) < count and far[pick] > least**2:
        chosen.append(pick)
        np.minimum(far, ((axes - axes[:, pick, None]) ** 2).sum(axis=0), out=far)
        pick = far.argmax()
    return points[chosen]


def _bumps(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """A Gaussian bump at each centre, about as wide as the centres are far apart."""
    if len(centres) < 2:
        return np.zeros((len(points), 1))

    def squares(of: np.ndarray) -> np.ndarray:
        table = -2 * of @ centres.T
        table += (of**2).sum(axis=1)[:, None]
        table += (centres**2).sum(axis=1)
        return table

    width = np.median(np.partition(squares(centres), 1, axis=1)[:, 1])
    bumps = squares(points)  # In place from here, as it may take hundreds of megabytes.
    bumps /= -WIDTH * width
    return np.exp(np.maximum(bumps, -12, out=bumps), out=bumps)
