"""Where trails cross barriers. One that only ends at a river's bank is no way over it."""

import numpy as np
import shapely

SLIP = 2.5  # metres by which a drawn line may fall short of another, or overshoot it


def with_crossings(barriers: np.ndarray, trails: np.ndarray, reach: float) -> np.ndarray:
    """The barriers, each with a gap of `reach` metres around every trail that crosses it.

    All shapes are on one plane.
    """
    walls = _whole(barriers)
    near_trail, near_wall = shapely.STRtree(trails), shapely.STRtree(walls)
    trail, wall = near_wall.query(trails, "intersects")
    meetings = shapely.buffer(shapely.intersection(trails[trail], walls[wall]), 4 * SLIP)
    spots = shapely.get_parts(shapely.union_all(meetings))
    crosses = [
        _sides_reached(spot, trails[near_trail.query(spot)], walls[near_wall.query(spot)]) > 1
        for spot in spots
    ]
    spots = spots[np.array(crosses, bool)]
    spot, wall = near_wall.query(spots, "intersects")
    gaps, opened = shapely.buffer(spots, reach - 4 * SLIP), walls.copy()
    for k in np.unique(wall):
        opened[k] = shapely.difference(walls[k], shapely.union_all(gaps[spot[wall == k]]))
    return opened


def _whole(barriers: np.ndarray) -> np.ndarray:
    """A river that is drawn in stretches is one barrier."""
    is_line = shapely.get_dimensions(barriers) == 1
    lines = (
        shapely.line_merge(shapely.multilinestrings(barriers[is_line])) if is_line.any() else None
    )
    areas = shapely.union_all(shapely.make_valid(barriers[~is_line]))
    return shapely.get_parts([lines, areas])


def _sides_reached(spot: shapely.Polygon, trails: np.ndarray, barriers: np.ndarray) -> int:
    """The most that one trail reaches, of the pieces into which the barriers cut the spot."""
    spot = spot.convex_hull  # A trail that dips into a river leaves it on the same side.
    width = np.where(shapely.get_dimensions(barriers) == 1, 2 * SLIP, 0)
    walls = shapely.buffer(shapely.intersection(barriers, spot.envelope.buffer(SLIP)), width)
    sides = shapely.get_parts(shapely.difference(spot, shapely.union_all(walls)))
    # Lines that meet, or all but meet, are one trail.
    ways = shapely.union_all(shapely.buffer(shapely.intersection(trails, spot), SLIP))
    return max(int(shapely.intersects(sides, way).sum()) for way in shapely.get_parts(ways))
