"""Longitudes and latitudes. Most tracks need no more than this, and so never wait for PROJ."""

from typing import Any

import numpy as np
import shapely

from ...errors import InputError

RADIUS, FLATTENING = 6_378_137.0, 1 / 298.257223563  # WGS 84's, in metres at the equator
SQUASH = FLATTENING * (2 - FLATTENING)  # the square of the eccentricity
SHORT = 10_000  # metres, at the equator


def look_like_degrees(x: np.ndarray, y: np.ndarray) -> bool:
    """A few wild values may be junk fixes. Most of them, and the unit is not degrees."""
    return bool(np.count_nonzero((np.abs(x) > 360) | (np.abs(y) > 360)) <= len(x) / 2)


def not_degrees(file: str) -> InputError:
    return InputError(
        f"{file}: the coordinates are not degrees, and the file does not say what they are. "
        "Give their coordinate system, such as --crs EPSG:32737.",
        "crs",
    )


def around(shapes: Any, lon: float | np.ndarray) -> Any:
    """With longitudes that lie within 180° of `lon`, so that a park across 180° is in one piece.

    `lon` is one for all, or one for each vertex.
    """
    return shapely.transform(
        shapes,
        lambda x, y, *z: (x - 360 * np.round((x - lon) / 360), y, *z),
        include_z=None,
        interleaved=False,
    )


def kilometres(
    lon0: np.ndarray, lat0: np.ndarray, lon1: np.ndarray, lat1: np.ndarray
) -> np.ndarray:
    """Geodesic distances. Over a short step the ellipsoid is flat, to one part in a million."""
    cos2 = np.cos(np.radians(lat0 + lat1) / 2) ** 2
    bulge = 1 - SQUASH * (1 - cos2)
    squares = cos2 * (lon1 - lon0) ** 2 + ((1 - SQUASH) / bulge * (lat1 - lat0)) ** 2
    metres = RADIUS * np.radians(np.sqrt(squares / bulge))
    (far,) = (metres**2 > SHORT**2 * cos2).nonzero()
    if len(far):
        from pyproj import Geod

        metres[far] = Geod(ellps="WGS84").inv(lon0[far], lat0[far], lon1[far], lat1[far])[2]
    return metres / 1000
