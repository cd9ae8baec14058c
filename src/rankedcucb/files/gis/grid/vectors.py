"""Columns from polygons, lines and points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from ....errors import InputError, amount, plural
from ...column import Column
from ...coordinates import read_coordinates
from ...dialect import Dialect
from ...formats import format_of
from ...header import key
from ...ids import clean_id
from ...locations import LONGITUDES
from ...numbers import read_numbers
from ...sources import Source
from ...table import Table
from ..layers import Layer, in_degrees, read_layer
from ..positions import COORDINATES, WKT, coordinate_pair, wkt_shapes
from ..shapes import valid_polygons
from .areas import HAIR, Areas
from .column import NO_DATA, Summary
from .density import density

NEAR = 25_000  # metres from the park within which a road or a village still bears on it
REACH = 200_000  # metres from the park within which the nearest is looked for
DISTANCE = "km from the cell's centre to the nearest"
POINTS, POLYGONS = 0, 2  # as shapely counts dimensions
SORTS = ("point", "line", "polygon")


@dataclass(frozen=True, eq=False)
class Drawn:
    """The features of a layer that are near the park, on its plane."""

    shapes: np.ndarray
    field: str
    values: np.ndarray | None
    """The field's numbers, or its texts."""

    @property
    def is_text(self) -> bool:
        return self.values is not None and self.values.dtype == object


def from_vectors(
    source: Source, areas: Areas, crs: str | None, dialect: Dialect
) -> tuple[list[Summary], list[str]]:
    """The columns, which are none if the layer misses the park; and notes."""
    layer, field = read_source(source, crs, dialect)
    name = source.name or (source.part.rpartition(":")[2] or source.path.stem)
    sorts = np.where(shapely.is_empty(layer.shapes), -1, shapely.get_dimensions(layer.shapes))
    sort, notes = int(sorts.max()), []
    if len(others := layer.rows[sorts != sort]):
        notes.append(
            f"{layer.file}: left out {plural(len(others), 'row')} with no {SORTS[sort]}, from "
            f"row {others[0]}."
        )
    (rows,) = (sorts == sort).nonzero()
    shapes = areas.nearby(layer.shapes[rows], REACH if sort < POLYGONS else NEAR)
    near = ~shapely.is_empty(shapes) & (shapely.get_dimensions(shapes) == sort)
    if not near.any():
        return [], notes
    values = None
    if field:
        column = layer.table.load([field])[field]
        values = _values(layer, column[np.isin(column.rows, layer.rows[rows[near]])], sort)
        notes += layer.table.encoding_note(values if values.dtype == object else ())
    drawn = Drawn(shapes[near], field, values)
    if sort == POLYGONS:
        return _from_polygons(
            name, replace(drawn, shapes=valid_polygons(drawn.shapes)), areas
        ), notes
    return _from_lines_or_points(name, drawn, areas, sort), notes


def read_source(
    source: Source, crs: str | None, dialect: Dialect, expect: Sequence[str] = ()
) -> tuple[Layer, str]:
    """The layer, and the field that is named, if one is."""
    from ..gdal import layer_names

    field = source.part
    if format_of(source.path).reads != "map":
        layer = _listed_points(source, crs, dialect, expect)
    else:
        first, _, rest = field.partition(":")
        names = layer_names(source.path) if field else []
        is_layer = key(first) in map(key, names)
        layer = read_layer(source.path, crs, replace(dialect, sheet=first) if is_layer else dialect)
        # A Shapefile's one layer is named for its file, and a field may well be too.
        if is_layer and (len(names) > 1 or rest or not layer.table.matching([first])):
            field = rest
    return layer, field and layer.table.find(field, "layer")


def _listed_points(
    source: Source, crs: str | None, dialect: Dialect, expect: Sequence[str]
) -> Layer:
    """From a table with positions, or the waypoints of a GPS."""
    kind = format_of(source.path)
    if kind.reads == "points":
        table = kind.module.table(source.path, tracks=False)
    else:
        table = Table.read(source.path, (*COORDINATES, *WKT, source.part, *expect), dialect)
    if not (place := coordinate_pair(table) or table.matching(WKT)[:1]):
        raise InputError(
            f"{table.file} is no map or raster, and has no columns lon and lat. {table.listing()}",
            "layer",
        )
    columns = list(table.load(place).values())
    shapes: Any
    if len(columns) == 1:
        shapes = wkt_shapes(columns[0])
    else:
        x, y = (read_coordinates(c, "Enter it in decimals.", blank=True) for c in columns)
        shapes = np.where(np.isfinite(x + y), shapely.points(x, y), None)
    in_lon_lat = bool(table.matching(LONGITUDES))
    shapes = in_degrees(table.file, shapes, "EPSG:4326" if in_lon_lat else None, crs)
    return Layer(table.file, shapes, table, listed_in=columns[0].rows)


def _values(layer: Layer, column: Column, sort: int) -> np.ndarray:
    """Where a file has no types, a column is numbers if half of its cells are. 007 is a code."""
    texts = [text for text in column.cells if text]
    figures = [text for text in texts if re.fullmatch(r"-?[\d.,]+", text)]
    codes = any(re.match(r"0\d", text) for text in figures)
    untyped = sort == POINTS or layer.file.lower().endswith((".kml", ".kmz"))
    if column.name not in layer.numbers and (codes or not untyped or 2 * len(figures) < len(texts)):
        return np.array([clean_id(text) for text in column.cells], object)
    if sort == POINTS:
        column.refuse_merged()
        fix = "Enter how many were seen there, or leave out the field to count each point once."
        return read_numbers(column, fix, yes_no=True)
    values = read_numbers(column, "Enter a number.", signed=True, blank=True, yes_no=True)
    return np.where(np.isin(values, NO_DATA), np.nan, values)


def _from_polygons(name: str, drawn: Drawn, areas: Areas) -> list[Summary]:
    if drawn.values is None:
        parts = shapely.get_parts(shapely.disjoint_subset_union_all(drawn.shapes))
        _, at, size = _overlaps(parts, areas, shapely.area)
        cover = np.bincount(at, size, len(areas)) / areas.size
        return [Summary(name, cover, "the share that is covered")] if cover.any() else []
    feature, at, size = _overlaps(drawn.shapes, areas, shapely.area)
    if not drawn.is_text:
        mean = _mean(drawn.values[feature], at, size, len(areas))
        return [Summary(name, mean, f'the mean of "{drawn.field}", by area')]
    texts, code = np.unique(drawn.values, return_inverse=True)
    pairs, pair = np.unique(at * len(texts) + code[feature], return_inverse=True)
    covered = np.bincount(pair, size * (drawn.values[feature] != ""), len(pairs))
    names = np.full(len(areas), "", object)
    pairs = pairs[np.argsort(covered, kind="stable")][np.sort(covered) > 0]
    names[pairs // len(texts)] = texts[pairs % len(texts)]  # The last, which covers most, stays.
    return [Summary(name, names, f'the "{drawn.field}" that covers most of the cell')]


def _from_lines_or_points(name: str, drawn: Drawn, areas: Areas, sort: int) -> list[Summary]:
    weights = drawn.values if sort == POINTS and not drawn.is_text else None
    present = np.flatnonzero(np.ones(len(drawn.shapes)) if weights is None else weights)
    if not len(present):
        raise InputError(f'"{drawn.field}" is 0 at every point near the park.', "layer")
    feature, metres = _nearest(drawn.shapes[present], areas, sort)
    if (metres - np.sqrt(areas.size)).min() > NEAR:
        return []
    distance = Summary(f"{name}_km", metres / 1000, DISTANCE)
    if drawn.values is not None and drawn.is_text:
        own = Summary(name, drawn.values[feature], f'the "{drawn.field}" of the nearest')
    elif sort == POINTS:
        xy, point = shapely.get_coordinates(drawn.shapes[present], return_index=True)
        shares = None if weights is None else (weights[present] / np.bincount(point))[point]
        values, width = density(xy, shares, areas)
        what = "points" if weights is None else f'"{drawn.field}"'
        own = Summary(name, values, f"{what} for each km², smoothed over {amount(width / 1000)} km")
    elif drawn.values is not None:
        line, at, length = _overlaps(drawn.shapes, areas, shapely.length)
        mean = _mean(drawn.values[line], at, length, len(areas))
        own = Summary(name, mean, f'the mean of "{drawn.field}", by length')
    else:
        own = distance._replace(name=name)
    return [own] if own.meaning == DISTANCE and name.endswith("_km") else [own, distance]


def _nearest(shapes: np.ndarray, areas: Areas, sort: int) -> tuple[np.ndarray, np.ndarray]:
    """For each area's centre: the nearest shape, and the metres to it."""
    from scipy.spatial import KDTree

    members, owner = shapely.get_parts(shapes, return_index=True)
    parts, member = shapely.get_parts(members, return_index=True)  # A collection's may have parts.
    owner = owner[member]
    xy, part = shapely.get_coordinates(parts, return_index=True)
    if sort == POINTS:
        metres, nearest = KDTree(xy).query(shapely.get_coordinates(areas.centres))
        return owner[part[nearest]], metres
    (first,) = (part[1:] == part[:-1]).nonzero()  # A tree of long lines would rule out nothing.
    tree = shapely.STRtree(shapely.linestrings(np.stack([xy[first], xy[first + 1]], axis=1)))
    (_, nearest), metres = tree.query_nearest(
        areas.centres, return_distance=True, all_matches=False
    )
    return owner[part[first[nearest]]], metres


def _overlaps(shapes: np.ndarray, areas: Areas, measure: np.ufunc) -> tuple[np.ndarray, ...]:
    """Each shape and area that meet, and the `measure` of what they share."""
    shapely.prepare(shapes)
    shape, at = areas.tree.query(shapes, "intersects")
    cut = ~shapely.contains_properly(shapes[shape], areas.flat[at])
    size = areas.size[at]
    size[cut] = measure(shapely.intersection(areas.flat[at[cut]], shapes[shape[cut]]))
    real = size > HAIR * measure(areas.flat[at])
    return shape[real], at[real], size[real]


def _mean(values: np.ndarray, at: np.ndarray, size: np.ndarray, count: int) -> np.ndarray:
    known = np.bincount(at, size * np.isfinite(values), count)
    return np.bincount(at, size * np.nan_to_num(values), count) / np.where(known > 0, known, np.nan)
