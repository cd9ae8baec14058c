"""Which location holds a point, and how a straight step divides among locations.

Edges are sorted into rows of a grid, and grouped into runs, one for each location in each row.
A point or a step then meets only the runs of its own squares. Every piece of a step goes to one
location, even on a shared border or where shapes overlap, so no kilometre is counted twice.
"""

import numpy as np
import shapely

from ...compiled import compiled, inlined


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
        self._index = (edges[edge], runs, squares, np.r_[corner, size], side)

    def locate(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        """The location of each point, or -1."""
        return self.cut(lon, lat, lon, lat)[1]

    def cut(
        self, lon0: np.ndarray, lat0: np.ndarray, lon1: np.ndarray, lat1: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Pieces of steps: which step, which location (or -1), and what share of the step."""
        steps = np.c_[self._east(lon0), lat0, self._east(lon1), lat1]
        pieces = _cut(steps, *self._index)
        return pieces[:, 0].astype(int), pieces[:, 1].astype(int), pieces[:, 2]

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
    steps: np.ndarray,
    edges: np.ndarray,
    runs: np.ndarray,
    squares: np.ndarray,
    frame: np.ndarray,
    side: int,
) -> np.ndarray:
    pieces, count, cuts = np.empty((len(steps) + 16, 3)), 0, np.empty(64)
    left, bottom, width, height = frame[0], frame[1], frame[2], frame[3]
    for s in range(len(steps)):
        x, y = steps[s, 0], steps[s, 1]
        dx, dy = steps[s, 2] - x, steps[s, 3] - y
        cuts[0], found = 0.0, 1
        first = max(int((min(x, x + dx) - left) / width), 0)
        last = min(int((max(x, x + dx) - left) / width), side - 1)
        for row in range(
            max(int((min(y, y + dy) - bottom) / height), 0),
            min(int((max(y, y + dy) - bottom) / height) + 1, side) if first <= last else 0,
        ):
            for r in range(squares[row * side + first], squares[row * side + last + 1]):
                for e in range(runs[r, 0], runs[r, 1]):
                    ax, ay = edges[e, 0] - x, edges[e, 1] - y
                    bx, by = edges[e, 2] - x, edges[e, 3] - y
                    a, b = dx * ay - dy * ax, dx * by - dy * bx
                    if a * b <= 0 and a != b:
                        at = (ax * by - ay * bx) / (b - a)
                        if 0 < at < 1:
                            if found + 2 > len(cuts):
                                cuts = np.concatenate((cuts, cuts))
                            k = found
                            while cuts[k - 1] > at:
                                cuts[k], k = cuts[k - 1], k - 1
                            cuts[k], found = at, found + 1
        cuts[found], begun = 1.0, 0.0
        for k in range(1, found + 1):
            if cuts[k] - begun > 1e-9:
                middle = (begun + cuts[k]) / 2
                if count == len(pieces):
                    pieces = np.concatenate((pieces, pieces))
                pieces[count, 0], pieces[count, 2] = s, cuts[k] - begun
                pieces[count, 1] = _holder(
                    x + middle * dx, y + middle * dy, edges, runs, squares, frame, side
                )
                count, begun = count + 1, cuts[k]
    return pieces[:count]


@inlined
def _holder(
    x: float,
    y: float,
    edges: np.ndarray,
    runs: np.ndarray,
    squares: np.ndarray,
    frame: np.ndarray,
    side: int,
) -> int:
    """The first location whose edges a ray to the east crosses an odd number of times."""
    column, row = (x - frame[0]) / frame[2], (y - frame[1]) / frame[3]
    if not (0 <= column < side and 0 <= row < side):
        return -1
    square = int(row) * side + int(column)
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
