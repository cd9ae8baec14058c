"""Reading posts, elevation, barriers and trails."""

import re
from pathlib import Path

import numpy as np
import shapely

from ....errors import InputError
from ...dialect import Dialect
from ...formats import format_of
from ...formats import raster as rasters
from ...header import key
from ...ids import clean_id
from ...locations import LATITUDES, LONGITUDES
from ...numbers import read_numbers
from ...sources import Source
from ...table import Table
from ...terrain import Station
from ...units import in_hours
from ..crs import WGS84, reprojected
from ..grid.areas import Areas
from ..grid.rasters import system_of
from ..grid.vectors import read_source
from ..shapes import valid_polygons

MARGIN = 15_000  # metres around the park, within which maps are kept
MOST_POSTS, MOST_DAYS = 500, 30
NAMES = ("post", "name", "station", "id")
PATROLS = ("patrols", "patrols per period", "number of patrols")
HOURS = ("hours", "hours a day", "hours per day")
DAYS = ("days", "days per patrol")
FEET = ("ft", "foot", "feet", "us survey foot", "ftus")
FINEST, MOST_HEIGHTS = 0.0005, 4_000_000  # degrees between the heights that are kept; and how many
LOWEST, HIGHEST = -500, 9_000  # metres


def read_posts(source: Source, crs: str | None, dialect: Dialect) -> list[Station]:
    expected = (*NAMES, *LONGITUDES, *LATITUDES, "patrols", "hours")
    layer, _ = read_source(source, crs, dialect, expected)
    name, patrols, hours, *days = layer.table.load(_columns_of_posts(layer.table)).values()
    if len(name) > MOST_POSTS:
        raise InputError(
            f"{layer.file} has {len(name):,} posts. The limit is {MOST_POSTS}.", "posts"
        )
    name.refuse(name.cells.blank, "is empty. Give each post a name.")
    again = name.cells.distinct()[1] != np.arange(len(name))
    name.refuse(again, "is there twice. Give each post one row.")
    name.refuse(
        shapely.get_num_coordinates(layer.shapes) != 1, "has no one point for its position."
    )

    counts = read_numbers(patrols, "Enter how many patrols it sends out in a period.")
    patrols.refuse(counts % 1 > 0, "is not a whole number.")
    lengths = read_numbers(in_hours(hours), "Enter the hours that a patrol walks in a day.")
    wrong = (lengths <= 0) | (lengths > 24)
    hours.refuse(wrong, "is not the hours of one day. For longer patrols, give days.")
    spans = np.ones(len(name))
    if days:
        spans = np.nan_to_num(read_numbers(days[0], "Enter its days.", blank=True), nan=1)
        wrong = (spans % 1 > 0) | (spans < 1) | (spans > MOST_DAYS)
        days[0].refuse(wrong, f"is not a whole number from 1 to {MOST_DAYS}.")
    lon, lat = shapely.get_coordinates(layer.shapes).T.tolist()
    return [
        Station(clean_id(text), lon[k], lat[k], int(counts[k]), float(lengths[k]), int(spans[k]))
        for k, text in enumerate(name.cells)
    ]


def _columns_of_posts(table: Table) -> list[str]:
    """Of the name, the patrols and the hours; and of the days, if there is one."""
    found = []
    for wanted, usual in (("post", NAMES), ("patrols", PATROLS), ("hours", HOURS)):
        if not table.matching(usual):
            raise InputError(
                f'{table.file} has no column "{wanted}". Posts need post, lon, lat, patrols and '
                f"hours, and may have days. {table.listing()}",
                "posts",
            )
        found.append(table.matching(usual)[0])
    days = table.matching(DAYS)[:1]
    unread = [n for n in table.names if n not in found and re.search("day|night|duration", key(n))]
    if unread and not days:
        raise InputError(
            f'{table.file} has a column "{unread[0]}". If that is how long a patrol lasts, give it '
            'in days, and call it "days". If not, add a column "days".',
            "posts",
        )
    return found + days


def read_shapes(
    sources: list[Source], areas: Areas, option: str, crs: str | None, dialect: Dialect
) -> str:
    """The lines of some maps, and for barriers their polygons too, as one GeoJSON collection."""
    kept = []
    for source in sources:
        shapes = areas.nearby(read_source(source, crs, dialect)[0].shapes, MARGIN)
        shapes = shapely.get_parts(shapely.get_parts(shapes))
        sort = np.where(shapely.is_empty(shapes), -1, shapely.get_dimensions(shapes))
        found = [
            *shapes[sort == 1],
            *(valid_polygons(shapes[sort == 2]) if option == "barriers" else ()),
        ]
        if not found:
            what = "lines or polygons" if option == "barriers" else "lines"
            raise InputError(f"{source.path.name} has no {what} in or near the park.", option)
        kept += found
    drawn = reprojected(shapely.simplify(shapely.geometrycollections(kept), 2), areas.plane, WGS84)
    return shapely.to_geojson(shapely.transform(drawn, lambda xy: xy.round(6)))


def read_heights(path: Path, areas: Areas, crs: str | None) -> tuple[np.ndarray, list[float]]:
    """Metres on a grid of degrees around the park, NaN where unknown; and that grid's bounds."""
    if format_of(path).reads != "raster":
        raise InputError(f"{path.name} is not a raster, such as a GeoTIFF of heights.", "elevation")
    west, south, east, north = shapely.total_bounds(areas.degrees)
    room = min(MARGIN / 111_000, 0.02 + (north - south) / 4)
    west, south, east, north = west - room, south - room, east + room, north + room
    size = max(FINEST, np.sqrt((east - west) * (north - south) / MOST_HEIGHTS))
    shape = int((north - south) / size), int((east - west) / size)
    with rasters.opened(path) as raster:
        import rasterio
        from rasterio.warp import Resampling, reproject

        system = system_of(path.name, raster, crs).to_wkt()
        frame = rasterio.Affine(size, 0, west, 0, -size, north)

        def laid_out(how: Resampling, nodata: float | None = raster.nodata) -> np.ndarray:
            return reproject(
                rasterio.band(raster, 1), np.full(shape, np.nan, np.float32), resampling=how,
                src_crs=system, src_nodata=nodata, dst_crs="EPSG:4326", dst_transform=frame,
                dst_nodata=np.nan,
            )[0]  # fmt: skip

        unit = 0.3048 if (raster.units[0] or "").lower() in FEET else 1.0
        scale, offset = unit * raster.scales[0], unit * raster.offsets[0]
        heights = laid_out(Resampling.bilinear)
        # A void that the file does not name, such as -9999, has been blended with those beside it.
        for how, end in ((Resampling.min, np.fmin), (Resampling.max, np.fmax)):
            extreme = float(end.reduce(laid_out(how), axis=None))
            if extreme * scale + offset < LOWEST or extreme * scale + offset > HIGHEST:
                without = laid_out(Resampling.bilinear, extreme)
                if raster.nodata is not None:  # That one has now been blended in its turn.
                    without[~(np.abs(heights - without) < 0.5)] = np.nan
                heights = without
    heights = heights * np.float32(scale) + np.float32(offset)
    heights[~((heights > LOWEST) & (heights < HIGHEST))] = np.nan
    rows, columns = heights.shape
    return heights.round(), [west, north - rows * size, west + columns * size, north]
