"""Where, from the columns of any export of fixes or events."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely

from ...errors import InputError, examples
from ..column import Column
from ..coordinates import read_coordinates
from ..formats import format_of
from ..header import bare_key, key
from ..locations import POSITIONS, position_columns
from ..table import Table
from .degrees import look_like_degrees, not_degrees
from .layers import MAP_POSITION
from .overlay import Overlay

COORDINATES = tuple(name for pair in POSITIONS for names in pair for name in names)
WKT = ("geometry", "wkt", "geom", "the geom", "wkt geom", "shape", "position", "point")
NOWHERE = 1e-4  # from (0, 0), which stands for "no position"


@dataclass(frozen=True)
class Positions:
    """How to read positions. `coords` are the columns that the user has named."""

    park: Overlay
    crs: str | None
    coords: list[str]

    @property
    def expected(self) -> tuple[str, ...]:
        return *COORDINATES, *WKT, *self.coords

    def columns(self, table: Table) -> list[str]:
        """Two columns of coordinates, or one of WKT."""
        if MAP_POSITION[0] in table.names:
            return list(MAP_POSITION)
        if self.coords and table.sheet.separator + table.sheet.name:
            return [table.find(name, "coords") for name in self.coords]
        if pair := coordinate_pair(table):
            return pair
        for row in table.first_rows(20):
            for name, cell in zip(table.names, row, strict=True):
                if _is_wkt(cell):
                    return [name]
        raise InputError(
            f"{table.file}: which columns are the position? Name them with --coords lon,lat. "
            + table.listing(),
            "coords",
        )

    def read(self, columns: list[Column]) -> tuple[np.ndarray, np.ndarray]:
        """Longitudes and latitudes. NaN where a row has no position, or an impossible one."""
        if len(columns) == 1:
            x, y = _wkt_points(columns[0])
        else:
            fix = "Enter a coordinate in decimals."
            x, y = (read_coordinates(column, fix, blank=True) for column in columns)
        x[(np.abs(x) < NOWHERE) & (np.abs(y) < NOWHERE)] = np.nan
        if columns[0].name == MAP_POSITION[0]:
            return x, y
        if self.crs and format_of(Path(columns[0].file)).reads == "points":
            return replace(self, crs=None).read(columns)  # A GPS always gives WGS 84.

        (placed,) = np.isfinite(x + y).nonzero()
        sample = placed[:: len(placed) // 5_000 + 1]
        degrees = look_like_degrees(x[sample], y[sample])
        if not degrees and self.crs is None:
            raise not_degrees(columns[0].file)
        as_given = self._inside(x[sample], y[sample], degrees)
        if self._inside(y[sample], x[sample], degrees) > 10 * as_given:
            raise _swapped(columns)
        return self._lon_lat(x, y, degrees)

    def _lon_lat(
        self, x: np.ndarray, y: np.ndarray, degrees: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """`x` and `y` may be overwritten."""
        if self.crs is not None:
            from .crs import read_crs, to_degrees

            # One import may hold one table in degrees, and another in metres.
            crs = read_crs(self.crs)
            if not (degrees and crs.is_projected):
                x, y = to_degrees(x, y, crs)
        unreal = ~((x >= -360) & (x <= 360) & (y >= -90) & (y <= 90))
        x[x > 180] -= 360
        x[unreal] = y[unreal] = np.nan
        return x, y

    def _inside(self, x: np.ndarray, y: np.ndarray, degrees: bool) -> int:
        lon, lat = self._lon_lat(x, y, degrees)
        real = np.isfinite(lon)
        return int((self.park.locate(lon[real], lat[real]) >= 0).sum())


def coordinate_pair(table: Table) -> list[str]:
    """The two columns of coordinates, if it has any."""
    xs, ys = position_columns(table)
    if rivals := [name for name in xs[1:] if bare_key(name) == bare_key(xs[0])]:
        raise InputError(
            f"{table.file}: more than one column could hold the position: "
            f"{examples([xs[0], *rivals])}. Keep one pair, or name it with --coords lon,lat.",
            "coords",
        )
    return xs[:1] + ys[:1]


def wkt_shapes(column: Column) -> np.ndarray:
    """None where a cell is empty."""
    texts = np.array([cell.rpartition(";")[2] for cell in column.cells], object)
    shapes = shapely.from_wkt(texts, on_invalid="ignore")
    unread = shapely.is_missing(shapes) & ~column.cells.blank
    column.refuse_past_spare(unread, "is not a position. Write it as POINT (35.01 -1.49).")
    return shapes


def _is_wkt(cell: str) -> bool:
    shape = key(cell.rpartition(";")[2]).removeprefix("multi")
    return shape.startswith(("point(", "pointz", "pointm", "linestring"))


def _wkt_points(column: Column) -> tuple[np.ndarray, np.ndarray]:
    shapes = wkt_shapes(column)
    column.refuse(shapely.get_num_coordinates(shapes) > 1, "is not one point.")
    xy = shapely.bounds(shapes)
    return xy[:, 0], xy[:, 1]


def _swapped(columns: list[Column]) -> InputError:
    names = [column.name for column in columns]
    fix = "Write the longitude first"
    if len(names) == 2:
        fix = f'Correct the header, or say --coords "{names[1]},{names[0]}"'
    listed = '" and "'.join(names)
    return InputError(
        f'{columns[0].file}: longitude and latitude are swapped. The positions in "{listed}" fall '
        f"in the park only the other way round. {fix}.",
        "coords",
    )
