"""Which location holds a point, and how a straight step divides among locations.

Edges are sorted into rows of a grid, and grouped into runs, one for each location in each row.
A point or a step then meets only the runs of its own squares. Every piece of a step goes to one
location, even on a shared border or where shapes overlap, so no kilometre is counted twice.
"""

from typing import NamedTuple

import numpy as np
import shapely

from ...compiled import compiled, inlined

SLIVER = 1e-9  # of a step. A shorter piece goes with the next.


class Pieces(NamedTuple):
    """Of steps, in order."""

    step: np.ndarray
    location: np.ndarray
    """-1 outside them all."""
    share: np.ndarray
    """Of its step."""


class _Grid(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float
    """These two are a square's."""
    side: int
    """The squares in a row, and the rows."""


class Overlay:
    def __init__(self, shapes: list[str]) -> None:
        polygons, owner = shapely.get_parts(shapely.from_geojson(shapes), return_index=True)
        rings, polygon = shapely.get_rings(polygons, return_index=True)
        xy, ring = shapely.get_coordinates(rings, return_index=True)
        self._near = float(xy[0, 0])
        xy[:, 0] = self._east(xy[:, 0])
        lon, lat = (xy.min(axis=0) + xy.max(axis=0)) / 2
        self.centre = (float(lon) + 180) % 360 - 180, float(lat)
        (first,) = (ring[1:] == ring[:-1]).nonzero()
        edges, owner = np.c_[xy[first], xy[first + 1]], owner[polygon[ring[first]]]

        side = int(np.clip(np.sqrt(len(edges)), 1, 1_000))
        corner, size = xy.min(axis=0), np.ptp(xy, axis=0) * (1 + 1e-9) / side
        low = ((np.minimum(edges[:, :2], edges[:, 2:]) - corner) / size).astype(int)
        high = ((np.maximum(edges[:, :2], edges[:, 2:]) - corner) / size).astype(int)
        edge, row = _ranges(low[:, 1], high[:, 1])
        order = np.lexsort((owner[edge], row))
        edge, row = edge[order], row[order]
        starts = np.flatnonzero(np.diff(row * len(shapes) + owner[edge], prepend=-1))
        run, column = _ranges(
            np.minimum.reduceat(low[edge, 0], starts), np.maximum.reduceat(high[edge, 0], starts)
        )
        square = row[starts][run] * side + column
        order = np.argsort(square, kind="stable")
        runs = np.c_[starts, np.r_[starts[1:], len(edge)], owner[edge[starts]]][run[order]]
        squares = np.searchsorted(square[order], np.arange(side * side + 1))
        self._grid = _Grid(corner[0], corner[1], size[0], size[1], side)
        self._edges, self._runs, self._squares = edges[edge], runs, squares

    def locate(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The location of each point, or -1."""
        return self.cut(lon, lat, lon, lat).location

    def cut(self, lon0: np.ndarray, lat0: np.ndarray, lon1: np.ndarray, lat1: np.ndarray) -> Pieces:
        steps = np.array([self._east(lon0), lat0, self._east(lon1), lat1], float)
        return Pieces(*_cut(steps, self._grid, self._edges, self._runs, self._squares))

    def _east(self, lon: np.ndarray) -> np.ndarray:
        """Longitudes with no jump near the park, even if it lies across the date line."""
        return lon - 360 * np.round((lon - self._near) / 360)


def _ranges(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (k, n) with n from low[k] to high[k]."""
    counts = high - low + 1
    which = np.arange(len(low)).repeat(counts)
    return which, np.arange(len(which)) - (counts.cumsum() - counts - low)[which]


@compiled
def _cut(
    steps: np.ndarray, grid: _Grid, edges: np.ndarray, runs: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    step, location, share = [], [], []
    cuts = np.empty(len(edges) + 2)
    for s in range(steps.shape[1]):
        x, y = steps[0, s], steps[1, s]
        dx, dy = steps[2, s] - x, steps[3, s] - y
        begun = 0.0
        for k in range(1, _crossings(x, y, dx, dy, grid, edges, runs, squares, cuts)):
            if cuts[k] - begun > SLIVER:
                middle = (begun + cuts[k]) / 2
                step.append(s)
                location.append(
                    _holder(x + middle * dx, y + middle * dy, grid, edges, runs, squares)
                )
                share.append(cuts[k] - begun)
                begun = cuts[k]
    return np.array(step), np.array(location), np.array(share)


@inlined
def _crossings(
    x: float,
    y: float,
    dx: float,
    dy: float,
    grid: _Grid,
    edges: np.ndarray,
    runs: np.ndarray,
    squares: np.ndarray,
    cuts: np.ndarray,
) -> int:
    """Fill `cuts` with 0, each share of the step at which it meets an edge, and 1. Count them."""
    cuts[0], cuts[1], count = 0.0, 1.0, 2
    west, east = _squares_met(x - grid.left, dx, grid.width, grid.side)
    south, north = _squares_met(y - grid.bottom, dy, grid.height, grid.side)
    for row in range(south, north):
        for r in range(squares[row * grid.side + west], squares[row * grid.side + east]):
            for e in range(runs[r, 0], runs[r, 1]):
                ax, ay = edges[e, 0] - x, edges[e, 1] - y
                bx, by = edges[e, 2] - x, edges[e, 3] - y
                a, b = dx * ay - dy * ax, dx * by - dy * bx
                # The step's line meets the edge at the share `reach` / (b - a).
                reach = ax * by - ay * bx
                if (a * b <= 0) & (reach * (b - a) > 0) & (abs(reach) < abs(b - a)):
                    count = _insert(cuts, count, reach / (b - a))
    return count


@inlined
def _squares_met(start: float, change: float, size: float, side: int) -> tuple[int, int]:
    """Along one axis: the first, and the one after the last."""
    low, high = min(start, start + change) / size, max(start, start + change) / size + 1
    return int(min(max(low, 0), side)), int(min(max(high, 0), side))


@inlined
def _insert(cuts: np.ndarray, count: int, share: float) -> int:
    """Keep the first `count` sorted and distinct. Returns their new count."""
    at = 0
    while cuts[at] < share:
        at += 1
    if cuts[at] == share:
        return count
    for k in range(count, at, -1):
        cuts[k] = cuts[k - 1]
    cuts[at] = share
    return count + 1


@inlined
def _holder(
    x: float, y: float, grid: _Grid, edges: np.ndarray, runs: np.ndarray, squares: np.ndarray
) -> int:
    """The first location whose edges a ray to the east crosses an odd number of times."""
    column, row = (x - grid.left) / grid.width, (y - grid.bottom) / grid.height
    if not (0 <= column < grid.side and 0 <= row < grid.side):
        return -1
    square = int(row) * grid.side + int(column)
    for r in range(squares[square], squares[square + 1]):
        inside = False
        for e in range(runs[r, 0], runs[r, 1]):
            x0, y0, x1, y1 = edges[e, 0], edges[e, 1], edges[e, 2], edges[e, 3]
            if y0 > y1:  # Neighbours then work out a shared edge alike, to the last bit.
                x0, y0, x1, y1 = x1, y1, x0, y0
            if y0 <= y < y1 and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
                inside = not inside
        if inside:
            return runs[r, 2]
    return -1
