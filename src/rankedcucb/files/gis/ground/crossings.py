"""Where trails cross barriers. One that only ends at a river's bank is no way over it."""

import numpy as np
import shapely

SLIP = 2.5  # metres by which a drawn line may fall short of another, or overshoot it


def crossings_of(trails: np.ndarray, barriers: np.ndarray, reach: float) -> np.ndarray:
    """The ground within `reach` metres of each crossing. All shapes are on one plane."""
    near_trail, near_barrier = shapely.STRtree(trails), shapely.STRtree(barriers)
    trail, barrier = near_barrier.query(trails, "intersects")
    meetings = shapely.buffer(shapely.intersection(trails[trail], barriers[barrier]), reach)
    spots = shapely.get_parts(shapely.union_all(meetings))
    crosses = [
        _sides_reached(spot, trails[near_trail.query(spot)], barriers[near_barrier.query(spot)]) > 1
        for spot in spots
    ]
    return spots[np.array(crosses, bool)]


def _sides_reached(spot: shapely.Polygon, trails: np.ndarray, barriers: np.ndarray) -> int:
    """The most that one trail reaches, of the pieces into which the barriers cut the spot."""
    width = np.where(shapely.get_dimensions(barriers) == 1, 2 * SLIP, 0)
    walls = shapely.buffer(shapely.intersection(barriers, spot.envelope.buffer(SLIP)), width)
    sides = shapely.get_parts(shapely.difference(spot, shapely.union_all(walls)))
    # Lines that meet, or all but meet, are one trail.
    ways = shapely.get_parts(
        shapely.union_all(shapely.buffer(shapely.intersection(trails, spot), SLIP))
    )
    return max(int(shapely.intersects(sides, way).sum()) for way in ways)
