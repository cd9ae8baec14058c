"""Vector files: GeoJSON, Shapefile (zipped too) and GeoPackage."""

import json
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ...errors import InputError, examples, needs_extra
from ..dialect import Dialect
from ..formats import format_of
from ..header import key
from ..sheets import Sheet, as_text, check_size
from ..table import Table
from .crs import WGS84, look_like_degrees, not_degrees, read_crs, reprojected

MAP_POSITION = ("longitude on the map", "latitude on the map")


@dataclass(frozen=True, eq=False)
class Layer:
    file: str
    shapes: np.ndarray
    """In longitude and latitude. None where a feature has no geometry."""
    table: Table
    """The attributes. Row n is feature n − 1, as the header is row 1."""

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
    with needs_extra("gis", "Reading maps"):
        import pyogrio
        from pyogrio.errors import DataLayerError, DataSourceError

    check_size(path)
    if format_of(path).reads != "map":
        raise _no_map(path.name)
    try:
        with warnings.catch_warnings(action="ignore"):  # GDAL's remarks on what it has put right
            found = {
                name: source
                for source in format_of(path).module.sources(path)
                for name, kind in pyogrio.list_layers(source)
                if kind
            }
            name = _chosen(path.name, list(found), dialect.sheet)
            meta, numbers, geometry, fields = pyogrio.raw.read(
                found[name], layer=name, datetime_as_string=True, return_fids=True
            )
    except (DataSourceError, DataLayerError, zipfile.BadZipFile):
        raise InputError(
            f"{path.name} cannot be read as a map. It may be damaged; a Shapefile needs its .shx "
            "and .dbf files beside it."
        ) from None
    shapes = shapely.from_wkb(geometry, on_invalid="fix")
    if found[name].startswith("GeoJSON:"):  # GDAL passes over a malformed feature without a word.
        listed = path.read_bytes().count(b'"geometry"')
        if listed > len(shapes) and len(_features(path)) > len(shapes):
            raise InputError(
                f'{path.name} has features whose "type" is not "Feature". Export it again.'
            )
    shapes = in_degrees(path.name, shapes, meta["crs"], crs)
    columns = dict(zip(meta["fields"], fields, strict=True))
    if "id" not in map(key, columns):
        columns["fid"] = numbers
    sheet = Sheet(partial(_rows, columns))
    return Layer(
        path.name, shapes, Table(path.name, sheet, dialect=Dialect(dialect.date_order, "point"))
    )


def in_degrees(file: str, shapes: np.ndarray, stated: str | None, crs: str | None) -> np.ndarray:
    """`stated` is the file's own coordinate system, and `crs` the user's."""
    x, y = shapely.get_coordinates(shapes).T
    if not len(x):
        raise InputError(f"{file} has no shapes.")
    own = read_crs(stated) if stated else None
    if own is None or not (own.is_projected or (own.is_geographic and look_like_degrees(x, y))):
        if crs is None and not look_like_degrees(x, y):
            raise not_degrees(file)
        own = WGS84 if crs is None else read_crs(crs)
    if own.is_geographic and np.abs(y).max() > 90:
        raise InputError(f"{file} has latitudes past 90°. Are longitude and latitude swapped?")
    shapes = reprojected(shapes, own, WGS84)
    if not np.isfinite(shapely.get_coordinates(shapes)).all():
        raise InputError(f"{file} lies outside its coordinate system, {own.name}.", "crs")
    return shapes


def _features(path: Path) -> list[Any]:
    with suppress(ValueError):
        return json.loads(path.read_bytes()).get("features", [])
    return []


def _no_map(file: str) -> InputError:
    return InputError(
        f"{file} holds no map. Use GeoJSON, GeoPackage or a Shapefile, zipped or not."
    )


def _chosen(file: str, names: list[str], wanted: str | None) -> str:
    if not names:
        raise _no_map(file)
    if len(names) == 1:
        return names[0]
    for name in names:
        if wanted is not None and key(name) == key(wanted):
            return name
    raise InputError(
        f"{file} has the layers {examples(names, 20)}. Choose one with --sheet.", "sheet"
    )


def _rows(columns: dict[str, np.ndarray]) -> Any:
    # The last cell keeps a feature with no attributes from being passed over as an empty row.
    yield [*columns, ""]
    for row in zip(*(values.tolist() for values in columns.values()), strict=True):
        yield [*map(as_text, row), "-"]
