"""From sightings to a smooth density."""

import numpy as np
import shapely

from .areas import Areas
from .pixels import sums

LEAST_WIDTH, MOST_WIDTH = 250.0, 5_000.0  # metres; but never less than half the side of a cell
TAIL = 4  # widths, past which a point counts for nothing
FINE = 4  # pixels to a width
MOST_PIXELS = 3_000  # along a side


def density(xy: np.ndarray, weights: np.ndarray | None, areas: Areas) -> tuple[np.ndarray, float]:
    """The mean for each km² over each area, and the width in metres of the Gaussian that spread
    the points."""
    from scipy.ndimage import gaussian_filter

    low, high = shapely.total_bounds(areas.flat).reshape(2, 2)
    inside = ((xy >= low) & (xy <= high)).all(axis=1)
    width = max(_spacing(xy[inside]), float(np.sqrt(np.median(areas.size))) / 2)
    low, high = low - TAIL * width, high + TAIL * width
    pixel = max(width / FINE, (high - low).max() / MOST_PIXELS)
    across, down = np.ceil((high - low) / pixel).astype(int)
    corner = np.array([low[0], high[1]])
    column, row = ((xy - corner) / pixel).T
    counts = np.histogram2d(-row, column, (down, across), [(0, down), (0, across)], weights=weights)
    smooth = gaussian_filter(counts[0], width / pixel, mode="constant", truncate=TAIL)

    def read(left: int, top: int, columns: int, rows: int) -> np.ndarray:
        return smooth[top : top + rows, left : left + columns].copy()

    shapes = shapely.transform(areas.flat, lambda at: (at - corner) / pixel)
    total, count = sums([read], int(across), int(down), shapes)
    return total[:, 0] / count[:, 0] * 1e6 / pixel**2, width


def _spacing(xy: np.ndarray) -> float:
    """Half the usual distance to the √n-th nearest of n places: wide where sightings are few."""
    from scipy.spatial import KDTree

    places = np.unique(xy, axis=0)
    if len(places) < 2:
        return LEAST_WIDTH
    sample, rank = places[:: len(places) // 500 + 1], int(np.sqrt(len(places))) + 1
    metres = np.median(KDTree(places).query(sample, [rank])[0]) / 2
    return float(np.clip(metres, LEAST_WIDTH, MOST_WIDTH))
