"""Square cells on the UTM grid, clipped to a park.

Each place has its square, in its own UTM zone, whatever the park's extent. So a cell keeps its id
when the boundary changes.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely
from pyproj import CRS

from ....errors import InputError, amount
from ...locations import MAX_LOCATIONS
from ..crs import WGS84, plane_at, reprojected
from ..degrees import around
from ..shapes import valid_polygons
from .areas import HAIR
from .slivers import hosts

MAX_SQUARES = 1_000_000  # in the rectangle around the park
PRECISION = 1e-8  # degrees, to which borders that are one are made to agree
BEND = 0.01  # degrees. A longer edge is divided, as it bends on the way to another system.


@dataclass(frozen=True, eq=False)
class Zone:
    """The part of a park that is in one UTM zone and hemisphere, in its metres."""

    name: str
    crs: CRS
    land: shapely.Geometry


def cut_cells(outline: np.ndarray, size: float) -> tuple[list[str], np.ndarray]:
    """The ids and the shapes, in degrees, of the cells of some polygons."""
    lon, lat = shapely.get_coordinates(outline[0])[0]
    zones = _zones(shapely.union_all(valid_polygons(around(outline, lon))))
    bounds = shapely.bounds([zone.land for zone in zones])
    squares = np.ceil((bounds[:, 2:] - bounds[:, :2]) / size).prod(axis=1).sum()
    if squares > MAX_SQUARES:
        raise InputError(
            f"Cells of {amount(size)} m make a grid of {squares:,.0f} around this park. "
            f"The limit is {MAX_SQUARES:,}. Use larger cells.",
            "cell",
        )
    if (count := sum(zone.land.area for zone in zones) / size**2) > MAX_LOCATIONS:
        raise InputError(
            f"Cells of {amount(size)} m make about {count:,.0f} locations. The limit is "
            f"{MAX_LOCATIONS:,}. Use larger cells.",
            "cell",
        )
    ids, pieces, shares = map(np.concatenate, zip(*(_pieces(z, size) for z in zones), strict=True))
    host = hosts(pieces, shares, plane_at(lon, lat), size)
    (guests,) = (host != np.arange(len(host))).nonzero()
    for k in np.unique(host[guests]):
        parts = shapely.set_precision(pieces[np.r_[k, guests[host[guests] == k]]], PRECISION)
        (pieces[k],) = valid_polygons([shapely.union_all(parts)])
    kept = np.unique(host)
    kept = kept[np.argsort(ids[kept])]
    return ids[kept].tolist(), pieces[kept]


def _zones(park: shapely.Geometry) -> list[Zone]:
    west, _, east, _ = park.bounds
    zones = []
    for strip, north in product(range(int(west // 6), int(east // 6) + 1), (True, False)):
        band = shapely.box(6 * strip, 0, 6 * strip + 6, 90 if north else -90)
        (land,) = valid_polygons([park & band])
        if land.area:
            number = (strip + 30) % 60 + 1
            crs = CRS.from_epsg((32600 if north else 32700) + number)
            (land,) = valid_polygons([reprojected(shapely.segmentize(land, BEND), WGS84, crs)])
            zones.append(Zone(f"{number:02}{'N' if north else 'S'}", crs, land))
    return zones


def _pieces(zone: Zone, size: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each one's id, its shape in degrees, and its share of a square."""
    west, south, east, north = (int(edge // size) for edge in zone.land.bounds)
    column, row = np.mgrid[west : east + 1, south : north + 1].reshape(2, -1)
    squares = shapely.box(column * size, row * size, (column + 1) * size, (row + 1) * size)
    shapely.prepare(zone.land)
    (kept,) = shapely.intersects(zone.land, squares).nonzero()
    edge = kept[~shapely.contains_properly(zone.land, squares[kept])]
    for k in np.unique(column[edge]):  # A long outline is slow to cut, so a strip is cut first.
        strip = shapely.box((k - 1) * size, south * size, (k + 2) * size, (north + 1) * size)
        rows = edge[column[edge] == k]
        squares[rows] = valid_polygons(
            shapely.intersection(squares[rows], valid_polygons([zone.land & strip]))
        )
    least = HAIR * min(size**2, zone.land.area)
    for k in edge[shapely.get_num_geometries(squares[edge]) > 1]:
        parts = shapely.get_parts(squares[k])
        squares[k] = shapely.multipolygons(parts[shapely.area(parts) > least]) or shapely.Polygon()
    kept = kept[shapely.area(squares[kept]) > least]

    across, up = (len(str(int(metres / size))) for metres in (999_999, 9_999_999))
    places = zip(column[kept].tolist(), row[kept].tolist(), strict=True)
    ids = np.array([f"{zone.name}-{x:0{across}}-{y:0{up}}" for x, y in places], object)
    middle = 6 * int(zone.name[:2]) - 183
    degrees = around(reprojected(squares[kept], zone.crs, WGS84), middle)
    return ids, valid_polygons(degrees), shapely.area(squares[kept]) / size**2
