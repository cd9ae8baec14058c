"""Vector files: shapes in degrees, and their attributes as a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ...errors import InputError
from ..dialect import Dialect
from ..formats import smart
from ..sheets import Sheet, as_text
from ..table import NoRows, Table
from .degrees import around, look_like_degrees, not_degrees

LONGEST_EDGE = 5_000  # metres
MAP_POSITION = ("longitude on the map", "latitude on the map")


@dataclass(frozen=True, eq=False)
class Layer:
    file: str
    shapes: np.ndarray
    """In longitude and latitude. None where a feature has no geometry."""
    table: Table
    """The attributes. Row n is feature n − 1, as the header is row 1."""
    numbers: frozenset[str] = frozenset()
    """The attributes that the file itself keeps as numbers."""
    listed_in: np.ndarray | None = None
    """The row of each feature, if the file is a table."""

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.shapes)) + 2 if self.listed_in is None else self.listed_in

    def points(self) -> Table:
        """The attributes, after each feature's position in the columns `MAP_POSITION`."""
        if (shapely.get_num_coordinates(self.shapes) > 1).any():
            raise InputError(f"{self.file} holds lines or areas. Events must be single points.")
        positions = shapely.bounds(self.shapes)[:, :2].tolist()

        def rows() -> Iterator[list[str]]:
            cells = chain([MAP_POSITION], (map(as_text, position) for position in positions))
            return ([*a, *b] for a, b in zip(cells, self.table.sheet.rows(), strict=True))

        return Table(self.file, Sheet(rows), dialect=self.table.dialect)


def read_layer(path: Path, crs: str | None, dialect: Dialect) -> Layer:
    """`crs` is used only if the file's own is missing, or is degrees and cannot be."""
    from .gdal import read_features

    found = read_features(path, dialect)
    shapes = in_degrees(path.name, shapely.from_wkb(found.wkb, on_invalid="fix"), found.crs, crs)
    sheet = Sheet(partial(_rows, found.fields), encoding=found.encoding)
    table = Table(path.name, sheet, dialect=dialect)
    numbers = {name for name, values in found.fields.items() if values.dtype.kind in "iufb"}
    return Layer(path.name, shapes, table, frozenset(numbers))


def in_degrees(file: str, shapes: np.ndarray, stated: str | None, crs: str | None) -> np.ndarray:
    """`stated` is the file's own coordinate system, and `crs` the user's."""
    from .crs import WGS84, read_crs, reprojected

    x, y = shapely.get_coordinates(shapes).T
    if not len(x):
        raise NoRows(f"{file} has no shapes.")
    own = read_crs(stated) if stated else None
    if own is None or not (own.is_projected or (own.is_geographic and look_like_degrees(x, y))):
        if crs is None and not look_like_degrees(x, y):
            raise not_degrees(file)
        own = WGS84 if crs is None else read_crs(crs)
        if own.is_projected and look_like_degrees(x, y):  # Then `crs` is for another file.
            own = WGS84
    if own.is_geographic and np.abs(y).max() > 90:
        raise InputError(f"{file} has latitudes past 90°. Are longitude and latitude swapped?")
    if own.is_projected:  # A long straight edge is a curve in degrees.
        edge = LONGEST_EDGE / own.axis_info[0].unit_conversion_factor
        shapes = np.where(_are_timed(shapes), shapes, shapely.segmentize(shapes, edge))
    shapes = reprojected(shapes, own, WGS84)
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise InputError(f"{file} lies outside its coordinate system, {own.name}.", "crs")
    return _in_one_piece(shapes, own.is_projected | (shapely.get_dimensions(shapes) == 1))


def _are_timed(shapes: np.ndarray) -> np.ndarray:
    """Then each vertex is a fix, and none may be made up."""
    xyz, shape = shapely.get_coordinates(shapes, include_z=True, return_index=True)
    return np.isin(np.arange(len(shapes)), shape[xyz[:, 2] > smart.LEAST_TIME_AS_HEIGHT])


def _in_one_piece(shapes: np.ndarray, short: np.ndarray) -> np.ndarray:
    """Lines, and edges that were `short` in metres, do not go round the world to cross 180°."""
    west, _, east, _ = shapely.bounds(shapes).T
    for k in np.flatnonzero(short & (east - west > 180)):
        moved = around(shapes[k], 180)
        if 0 < moved.length < shapes[k].length / 2:
            shapes[k] = moved
    return shapes


def _rows(columns: dict[str, np.ndarray]) -> Any:
    # The last cell keeps a feature with no attributes from being passed over as an empty row.
    yield [*columns, ""]
    for row in zip(*(values.tolist() for values in columns.values()), strict=True):
        yield [*map(as_text, row), "-"]
