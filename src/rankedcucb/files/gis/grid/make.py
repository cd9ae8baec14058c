"""From a park's boundary and layers to a file of cells."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import shapely

from ....errors import InputError, amount, plural
from ...dialect import Dialect
from ...formats import WRITTEN
from ...map import Map
from ...numbers import read_number
from ...sources import Source, read_fill, read_sources
from ..layers import read_layer
from .areas import Areas
from .cells import cut_cells
from .summaries import summarised


def make_grid(
    boundary: str | PathLike[str],
    out: str | PathLike[str],
    cell: str | float = "1km",
    layers: Any = None,
    *,
    fill: Any = None,
    crs: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Write square cells, clipped to the boundary, with the layers' columns. Returns notes."""
    outline, out, size = Source.of("", boundary), Path(out), _metres(cell)
    sources, dialect = read_sources(layers), Dialect.taken_from({"encoding": encoding})
    if out.suffix.lower() not in (".gpkg", ".geojson"):
        raise InputError(f"{out.name} must end in .gpkg or .geojson.", "out")
    if out.exists() and any(s.path.exists() and out.samefile(s.path) for s in (outline, *sources)):
        raise InputError(f"{out} is one of the inputs. Choose another name.", "out")

    shapes = read_layer(outline.path, crs, replace(dialect, sheet=outline.part or sheet)).shapes
    shapes = shapes[(shapely.get_dimensions(shapes) == 2) & ~shapely.is_empty(shapes)]
    if not shapely.area(shapely.convex_hull(shapes)).any():
        raise InputError(f"{outline.path.name} holds no polygon, so it has no inside to cut up.")
    ids, cells = cut_cells(shapes, size)
    areas = Areas.of_shapes(cells)
    # The sheet that was the boundary's in its own file may be a layer's in others.
    if all(source.path.resolve() != outline.path.resolve() for source in sources):
        dialect = replace(dialect, sheet=sheet)
    columns, notes = summarised(areas, sources, read_fill(fill), crs, dialect)

    columns = {"id": ids, "area_km2": (areas.size / 1e6).round(6).tolist(), **columns}
    cells = shapely.orient_polygons(shapely.transform(cells, lambda xy: xy.round(8)))
    WRITTEN[out.suffix.lower()].module.write(
        out, columns, Map([], shapely.to_geojson(cells).tolist())
    )
    return [f"Wrote {plural(len(ids), 'cell')} of {amount(size)} m to {out}.", *notes]


def _metres(cell: str | float) -> float:
    if match := re.fullmatch(r"(.*?) ?(km|m)", str(cell).strip().lower()):
        size = read_number(match[1], "cell") * (1000 if match[2] == "km" else 1)
        if size > 0:
            return size
    raise InputError(f'cell is "{cell}". Give a length with its unit, such as 1km or 500m.', "cell")
