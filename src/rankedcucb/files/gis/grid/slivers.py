"""Which cell each small piece at a park's edge joins."""

import numpy as np
import shapely
from pyproj import CRS

from ..crs import WGS84, reprojected

SLIVER = 0.5  # of a square. A smaller piece joins a neighbour.
SPECK = 0.05  # of a square. A smaller island joins the nearest cell, however far that is.
LONGEST = 3.5  # squares, across a cell that others have joined
TOUCH = 0.01  # metres, within which two pieces share a border


def hosts(pieces: np.ndarray, shares: np.ndarray, plane: CRS, size: float) -> np.ndarray:
    """The piece that each is to be part of. `shares` are their areas, in squares."""
    if (shares >= SLIVER).all():
        return np.arange(len(pieces))
    cells = _Cells(pieces, shares, plane, size)
    for k in sorted(cells.borders, key=shares.__getitem__):
        if cells.shares[k] < SLIVER and (host := cells.best_host(k)) is not None:
            cells.join(k, host)
    return np.array([cells.root(k) for k in range(len(pieces))])


class _Cells:
    def __init__(self, pieces: np.ndarray, shares: np.ndarray, plane: CRS, size: float) -> None:
        self._flat, self._size = reprojected(pieces, WGS84, plane), size
        self._tree, self._lon = shapely.STRtree(self._flat), shapely.bounds(pieces)[:, 0]
        self._host, self._bounds = np.arange(len(pieces)), shapely.bounds(self._flat)
        self.shares = shares.copy()

        (slivers,) = (shares < SLIVER).nonzero()
        wider = shapely.buffer(self._flat[slivers], TOUCH, quad_segs=1)
        which, other = self._tree.query(wider, "intersects")
        shared = shapely.area(shapely.intersection(wider[which], self._flat[other])) / TOUCH
        self.borders: dict[int, list[tuple[int, float]]] = {k: [] for k in slivers.tolist()}
        """For each sliver: its neighbours, and the metres of border with each."""
        for k, beside, metres in zip(slivers[which].tolist(), other.tolist(), shared, strict=True):
            if metres > 10 * TOUCH and self._same_side(k, beside):
                self.borders[k].append((beside, metres))

    def root(self, k: int) -> int:
        while self._host[k] != k:
            k = self._host[k]
        return k

    def best_host(self, k: int) -> int | None:
        """The neighbour with the longest border, of those that would not grow too long."""
        beside = [(metres, self.root(j)) for j, metres in self.borders[k] if self.root(j) != k]
        if not beside:
            return self._nearest(k)
        fitting = [pair for pair in beside if self._span(k, pair[1]) <= LONGEST * self._size]
        if self.shares[k] < SPECK:
            fitting = fitting or beside
        return max(fitting)[1] if fitting else None

    def join(self, k: int, host: int) -> None:
        self._host[k], self._bounds[host] = host, self._joint_bounds(k, host)
        self.shares[host] += self.shares[k]
        self.borders.get(host, []).extend(self.borders[k])

    def _nearest(self, k: int) -> int | None:
        island = self._flat[k]
        near = self._tree.query(island, "dwithin", self._size)
        if self.shares[k] < SPECK:
            near = np.r_[near, self._tree.query_nearest(island, exclusive=True)]
        others = [j for j in near.tolist() if self.root(j) != k and self._same_side(k, j)]
        return (
            self.root(min(others, key=lambda j: island.distance(self._flat[j]))) if others else None
        )

    def _same_side(self, one: int, other: int) -> bool:
        """No cell lies across 180°."""
        return abs(self._lon[one] - self._lon[other]) < 180

    def _joint_bounds(self, one: int, other: int) -> np.ndarray:
        both = self._bounds[[one, other]]
        return np.r_[both[:, :2].min(axis=0), both[:, 2:].max(axis=0)]

    def _span(self, one: int, other: int) -> float:
        west, south, east, north = self._joint_bounds(one, other)
        return max(east - west, north - south)
