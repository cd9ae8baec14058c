"""The areas over which layers are summed up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from pyproj import CRS

from ...map import Map
from ..crs import WGS84, plane_at, reprojected
from ..degrees import around

HAIR = 1e-5  # of an area. So small an overlap comes of rounding, where two borders are one.
DOT = 1e-6  # degrees. A location that is only a point stands for so small a square.


@dataclass(frozen=True, eq=False)
class Areas:
    degrees: np.ndarray
    """With no jump at 180°."""

    @classmethod
    def of(cls, places: Map) -> Areas:
        if places.shapes:
            return cls.of_shapes(shapely.from_geojson(places.shapes))
        lon, lat = np.array(places.points).T
        return cls.of_shapes(shapely.box(lon - DOT, lat - DOT, lon + DOT, lat + DOT))

    @classmethod
    def of_shapes(cls, shapes: np.ndarray) -> Areas:
        west, _, east, _ = shapely.total_bounds(shapes)
        return cls(around(shapes, shapely.bounds(shapes[0])[0]) if east - west > 180 else shapes)

    def __len__(self) -> int:
        return len(self.degrees)

    @cached_property
    def plane(self) -> CRS:
        west, south, east, north = shapely.total_bounds(self.degrees)
        return plane_at((west + east) / 2, (south + north) / 2)

    @cached_property
    def flat(self) -> np.ndarray:
        """In the metres of `plane`."""
        return reprojected(self.degrees, WGS84, self.plane)

    @cached_property
    def size(self) -> np.ndarray:
        return shapely.area(self.flat)

    @cached_property
    def centres(self) -> np.ndarray:
        return shapely.centroid(self.flat)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.flat)

    def nearby(self, shapes: np.ndarray, metres: float) -> np.ndarray:
        """Shapes in degrees, on the plane. What is over about `metres` away is cut off, as the far
        parts of a continent's range would not survive the move."""
        west, south, east, north = shapely.total_bounds(self.degrees)
        up = metres / 111_000
        across = min(up / np.cos(np.radians(min(max(-south, north) + up, 89))), 60)
        window = shapely.multipolygons(
            shapely.box(
                np.array([-360, 0, 360]) + west - across,
                south - up,
                np.array([-360, 0, 360]) + east + across,
                north + up,
            )
        )
        shapely.prepare(window)
        shapes, cut = shapely.force_2d(shapes), ~shapely.contains(window, shapes)
        shapes[cut] = shapely.intersection(
            shapely.make_valid(shapes[cut], method="structure"), window
        )
        return reprojected(shapely.segmentize(shapes, 0.01), WGS84, self.plane)
