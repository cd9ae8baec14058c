"""Coordinate systems. Inside the product, positions are longitude and latitude on WGS 84."""

from typing import Any

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError

from ...errors import InputError

WGS84 = CRS.from_epsg(4326)


def read_crs(text: str) -> CRS:
    try:
        return CRS.from_user_input(int(text) if text.isdecimal() else text)
    except CRSError:
        raise InputError(f'crs is "{text}". Give a code such as EPSG:32737.', "crs") from None


def to_degrees(x: np.ndarray, y: np.ndarray, crs: CRS) -> tuple[np.ndarray, np.ndarray]:
    return Transformer.from_crs(crs, WGS84, always_xy=True).transform(x, y)


def plane_at(lon: float, lat: float) -> CRS:
    """Metres from a place, with true areas. Distances within 500 km are true to a thousandth."""
    return CRS.from_dict({"proj": "laea", "lon_0": lon, "lat_0": lat, "datum": "WGS84"})


def reprojected(shapes: Any, source: CRS, target: CRS) -> Any:
    if source == target:
        return shapes
    move = Transformer.from_crs(source, target, always_xy=True).transform
    # Z may be a time, which as a height would spoil the change of datum.
    return shapely.transform(
        shapes, lambda x, y, *z: (*move(x, y), *z), include_z=None, interleaved=False
    )
