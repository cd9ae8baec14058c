"""Coordinate systems. Inside the product, positions are longitude and latitude on WGS 84."""

from typing import Any

import numpy as np
import shapely
from pyproj import CRS, Geod, Transformer
from pyproj.exceptions import CRSError

from ...errors import InputError

WGS84 = CRS.from_epsg(4326)


def read_crs(text: str) -> CRS:
    try:
        return CRS.from_user_input(int(text) if text.isdecimal() else text)
    except CRSError:
        raise InputError(f'crs is "{text}". Give a code such as EPSG:32737.', "crs") from None


def look_like_degrees(x: np.ndarray, y: np.ndarray) -> bool:
    """A few wild values may be junk fixes. Most of them, and the unit is not degrees."""
    return bool(np.count_nonzero((np.abs(x) > 360) | (np.abs(y) > 360)) <= len(x) / 2)


def not_degrees(file: str) -> InputError:
    return InputError(
        f"{file}: the coordinates are not degrees, and the file does not say what they are. "
        "Give their coordinate system, such as --crs EPSG:32737.",
        "crs",
    )


def to_degrees(x: np.ndarray, y: np.ndarray, crs: CRS) -> tuple[np.ndarray, np.ndarray]:
    return Transformer.from_crs(crs, WGS84, always_xy=True).transform(x, y)


def plane_at(lon: float, lat: float) -> CRS:
    """Metres from a place, with true areas. Distances within 500 km are true to a thousandth."""
    return CRS.from_dict({"proj": "laea", "lon_0": lon, "lat_0": lat, "datum": "WGS84"})


def around(shapes: Any, lon: float | np.ndarray) -> Any:
    """With longitudes that lie within 180° of `lon`, so that a park across 180° is in one piece.

    `lon` is one for all, or one for each vertex.
    """
    return shapely.transform(
        shapes, lambda x, y: (x - 360 * np.round((x - lon) / 360), y), interleaved=False
    )


def reprojected(shapes: Any, source: CRS, target: CRS) -> Any:
    if source == target:
        return shapes
    move = Transformer.from_crs(source, target, always_xy=True).transform
    return shapely.transform(shapes, move, include_z=None, interleaved=False)


def kilometres(
    lon0: np.ndarray, lat0: np.ndarray, lon1: np.ndarray, lat1: np.ndarray
) -> np.ndarray:
    """Geodesic distances. Over a short step the ellipsoid is flat, to one part in a million."""
    earth = Geod(ellps="WGS84")
    cos2 = np.cos(np.radians(lat0 + lat1) / 2) ** 2
    bulge = 1 - earth.es * (1 - cos2)
    squares = cos2 * (lon1 - lon0) ** 2 + ((1 - earth.es) / bulge * (lat1 - lat0)) ** 2
    metres = earth.a * np.radians(np.sqrt(squares / bulge))
    (far,) = (metres**2 > 1e8 * cos2).nonzero()
    metres[far] = earth.inv(lon0[far], lat0[far], lon1[far], lat1[far])[2]
    return metres / 1000
