"""Locations from maps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely

from ...errors import InputError, examples, plural
from ..dialect import Dialect
from ..ids import ID_NAMES, read_ids
from ..locations import Locations
from ..map import Map
from .degrees import around
from .layers import read_layer


def read_mapped_locations(
    path: Path, id_name: str | None, crs: str | None, dialect: Dialect
) -> tuple[Locations, Map, list[str]]:
    """A map whose attributes are the table of locations."""
    layer = read_layer(path, crs, dialect)
    locations = Locations.read(layer.table, id_name)
    shapes = layer.shapes[np.array(locations.rows) - 2]
    return locations, _as_map(layer.file, shapes, locations.ids), layer.table.notes


def read_map(
    path: Path,
    ids: Sequence[str],
    id_name: str | None,
    usual: str,
    crs: str | None,
    dialect: Dialect,
) -> tuple[Map, list[str]]:
    """The shape of each of `ids`. Features that share an id make one shape."""
    layer = read_layer(path, crs, dialect)
    name = layer.table.choose(id_name, [usual], "map-id") or layer.table.need(
        None, ID_NAMES, "map-id"
    )
    column = layer.table.load([name])[name]
    column = column[~column.cells.blank]
    where = read_ids(column, ids) if len(column) else np.zeros(0, int)
    shapes = np.full(len(ids), None)
    for at, shape in zip(where.tolist(), layer.shapes[column.rows - 2], strict=True):
        if at >= 0:
            shapes[at] = (
                shape
                if shapes[at] is None
                else shapely.union_all(valid_polygons([shapes[at], shape]))
            )
    spare = len(layer.shapes) - int((where >= 0).sum())
    notes = layer.table.encoding_note(column.cells)
    if spare:
        notes.append(f"{layer.file}: left out {plural(spare, 'shape')} with no row in the table.")
    return _as_map(layer.file, shapes, ids), notes


def valid_polygons(drawn: Sequence[object] | np.ndarray) -> np.ndarray:
    """Valid, flat polygons, with any stray lines and points dropped."""
    shapes = shapely.force_2d(np.asarray(drawn, object))
    wrong = ~shapely.is_valid(shapes)
    shapes[wrong] = shapely.make_valid(shapes[wrong], method="structure", keep_collapsed=False)
    mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
    shapes[mixed] = shapely.buffer(shapes[mixed], 0)
    return shapes


def shared_area(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For pairs of GeoJSON shapes: the share of the smaller that lies in the larger."""
    a, b = shapely.from_geojson(one), shapely.from_geojson(other)
    return shapely.area(shapely.intersection(a, b)) / np.minimum(shapely.area(a), shapely.area(b))


def _as_map(file: str, shapes: np.ndarray, ids: Sequence[str]) -> Map:
    def refuse(wrong: np.ndarray, what: str) -> None:
        if wrong.any():
            names = examples(ids[i] for i in np.flatnonzero(wrong).tolist())
            raise InputError(
                f"{file} has no {what} for {plural(wrong.sum(), 'location')}: {names}.", "map_id"
            )

    refuse(shapely.is_missing(shapes) | shapely.is_empty(shapes), "shape")
    west, _, east, _ = shapely.bounds(shapes).T
    shapes[east - west > 180] = around(shapes[east - west > 180], 180)
    polygons = (shapely.get_dimensions(shapes) == 2).any()
    if polygons:
        shapes = shapely.orient_polygons(
            valid_polygons(shapely.transform(shapes, lambda xy: xy.round(8)))
        )
        refuse(shapely.area(shapes) == 0, "area")
    points = shapely.get_coordinates(shapely.point_on_surface(shapes)).round(7).tolist()
    return Map(points, shapely.to_geojson(shapes).tolist() if polygons else None)
