"""Cutting a park into cells, and summing up layers for each."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import shapely
from pyproj import CRS

from ...errors import InputError, amount, needs_extra, plural
from ..dialect import Dialect
from ..formats import WRITTEN, format_of
from ..header import key
from ..map import Map
from ..numbers import read_number
from ..sheets import check_size
from .crs import WGS84, reprojected
from .layers import read_layer
from .shapes import areas

MAX_SQUARES = 1_000_000  # in the rectangle around the park
NEAR = 25_000  # metres from the park within which a road or village still bears on it
RASTERS = {".tif": "GTiff", ".tiff": "GTiff", ".asc": "AAIGrid", ".img": "HFA"}
RESERVED = ("id", "fid", "geom", "geometry", "areakm2")


def make_grid(
    boundary: Path,
    out: Path,
    cell: str | float = "1km",
    layers: Mapping[str, Path] | None = None,
    *,
    fill: Mapping[str, float] | None = None,
    crs: str | None = None,
    sheet: str | None = None,
) -> list[str]:
    """Write square cells, clipped to the boundary, with a column for each layer. Returns notes.

    A raster gives its mean, polygons the share that they cover, and lines or points the
    kilometres to the nearest. Cells with no data are left empty, unless `fill` has a value.
    """
    boundary, out, size, fill = Path(boundary), Path(out), _metres(cell), fill or {}
    layers, dialect = (
        {name: Path(path) for name, path in (layers or {}).items()},
        Dialect(sheet=sheet),
    )
    if out.suffix.lower() not in (".gpkg", ".geojson"):
        raise InputError(f"{out.name} must end in .gpkg or .geojson.", "out")
    if out.exists() and any(
        path.exists() and out.samefile(path) for path in (boundary, *layers.values())
    ):
        raise InputError(f"{out} is one of the inputs. Choose another name.", "out")
    for name in layers:
        if key(name) in RESERVED or list(map(key, layers)).count(key(name)) > 1:
            raise InputError(f'The layer name "{name}" is taken. Choose another.', "layer")
    for name in fill.keys() - layers.keys():
        raise InputError(f'fill names "{name}", which is not a layer.', "fill")

    shapes = read_layer(boundary, crs, dialect).shapes
    shapes = shapes[shapely.get_dimensions(shapes) == 2]
    if not len(shapes):
        raise InputError(f"{boundary.name} holds no polygon, so it has no inside to cut up.")
    lon, lat = shapely.get_coordinates(shapely.centroid(shapes[0]))[0]
    plane = CRS.from_epsg((32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6))  # UTM
    park = shapely.union_all(areas(reprojected(shapes, WGS84, plane)))
    ids, cells = _cells(park, size)

    columns = {"id": ids, "area_km2": (shapely.area(cells) / 1e6).round(6).tolist()}
    notes = [f"Wrote {plural(len(cells), 'cell')} of {amount(size)} m to {out}."]
    for name, path in layers.items():
        if format_of(path).reads == "map":
            values, meaning = _from_shapes(
                read_layer(path, crs, dialect).shapes, cells, park, plane
            )
        else:
            values, meaning = _from_raster(path, cells, plane), "the raster's mean"
        if (empty := np.isnan(values)).all():
            raise InputError(
                f"{path.name} misses the park. Check its coordinate system and its area.", "layer"
            )
        values[empty] = fill.get(name, np.nan)
        outcome = (
            f"set to {amount(fill[name])}"
            if name in fill
            else f"left empty (--fill {name}=0 would make them 0)"
        )
        notes.append(
            f"{name}: {meaning}."
            + f" {plural(empty.sum(), 'cell')} with no data, {outcome}." * bool(empty.any())
        )
        columns[name] = [float(f"{value:.7g}") for value in values]
    degrees = shapely.orient_polygons(
        shapely.transform(reprojected(cells, plane, WGS84), lambda xy: xy.round(8))
    )
    WRITTEN[out.suffix.lower()].module.write(
        out, columns, Map([], shapely.to_geojson(degrees).tolist())
    )
    return notes


def _metres(cell: str | float) -> float:
    match = re.fullmatch(r"(.*?) ?(km|m)", str(cell).strip().lower())
    if (
        not match
        or (size := read_number(match[1], "cell") * (1000 if match[2] == "km" else 1)) <= 0
    ):
        raise InputError(
            f'cell is "{cell}". Give a length with its unit, such as 1km or 500m.', "cell"
        )
    return size


def _cells(park: shapely.Geometry, size: float) -> tuple[list[str], np.ndarray]:
    west, south, east, north = park.bounds
    across, down = np.ceil([(east - west) / size - 1e-6, (north - south) / size - 1e-6]).clip(min=1)
    if across * down > MAX_SQUARES:
        raise InputError(
            f"Cells of {amount(size)} m make a grid of {across * down:,.0f} around this park. "
            f"The limit is {MAX_SQUARES:,}. Use larger cells.",
            "cell",
        )
    row, column = np.divmod(np.arange(int(across * down)), int(across))
    cells = shapely.box(
        west + column * size,
        north - (row + 1) * size,
        west + (column + 1) * size,
        north - row * size,
    )
    shapely.prepare(park)
    (kept,) = shapely.intersects(park, cells).nonzero()
    edge = kept[~shapely.contains(park, cells[kept])]
    cells[edge] = areas(shapely.intersection(cells[edge], park))
    kept = kept[shapely.area(cells[kept]) > 1e-4 * min(size**2, park.area)]
    width = len(str(int(max(across, down))))
    return [f"R{row[k] + 1:0{width}}C{column[k] + 1:0{width}}" for k in kept], cells[kept]


def _from_shapes(
    shapes: np.ndarray, cells: np.ndarray, park: shapely.Geometry, plane: CRS
) -> tuple[np.ndarray, str]:
    # Far parts of a continent-wide range would not survive the move to the park's own plane.
    window = reprojected(shapely.segmentize(park.envelope.buffer(8 * NEAR), NEAR), plane, WGS84)
    kind = shapely.get_dimensions(shapes).max()
    shapes = shapely.make_valid(shapely.force_2d(shapes[shapely.get_dimensions(shapes) == kind]))
    shapes = reprojected(
        shapely.segmentize(shapely.intersection(shapes, window), 0.05), WGS84, plane
    )
    shapes, missing = shapes[~shapely.is_empty(shapes)], np.full(len(cells), np.nan)
    if kind == 2:
        parts = shapely.get_parts(shapely.union_all(areas(shapes)))
        part, at = shapely.STRtree(cells).query(parts, "intersects")
        covered, whole = (
            shapely.area(cells[at]),
            shapely.contains(_prepared(parts)[part], cells[at]),
        )
        covered[~whole] = shapely.area(shapely.intersection(cells[at[~whole]], parts[part[~whole]]))
        cover = np.bincount(at, covered, len(cells)) / shapely.area(cells)
        return cover if cover.any() else missing, "the share that is covered"
    if not shapely.dwithin(park, shapes, NEAR).any():
        return missing, ""
    _, metres = shapely.STRtree(shapely.get_parts(shapes)).query_nearest(
        shapely.centroid(cells), return_distance=True, all_matches=False
    )
    return metres / 1000, "km from the cell's centre to the nearest"


def _prepared(shapes: np.ndarray) -> np.ndarray:
    shapely.prepare(shapes)
    return shapes


def _from_raster(path: Path, cells: np.ndarray, plane: CRS) -> np.ndarray:
    with needs_extra("gis", "Reading rasters"):
        import rasterio
        from exactextract import exact_extract

    check_size(path)
    if path.suffix.lower() not in RASTERS:
        raise InputError(
            f"{path.name} must be a map, or a raster that ends in one of {', '.join(RASTERS)}.",
            "layer",
        )
    try:
        with rasterio.open(path, driver=RASTERS[path.suffix.lower()]) as raster:
            if raster.crs is None or raster.count != 1:
                problem = (
                    "no coordinate system"
                    if raster.crs is None
                    else f"{raster.count} bands, not one"
                )
                raise InputError(
                    f"{path.name} has {problem}. Export it again from your GIS.", "layer"
                )
            # exactextract does not reproject, and would answer as if the cells were elsewhere.
            moved = reprojected(cells, plane, CRS.from_wkt(raster.crs.to_wkt()))
            if not np.isfinite(shapely.bounds(moved)).all():
                return np.full(len(cells), np.nan)
            features = [
                {"type": "Feature", "properties": {}, "geometry": cell.__geo_interface__}
                for cell in moved
            ]
            results = exact_extract(raster, features, "mean", strategy="raster-sequential")
    except rasterio.RasterioIOError:
        raise InputError(
            f"{path.name} cannot be read as a raster. It may be damaged.", "layer"
        ) from None
    return np.array([result["properties"].get("mean") for result in results], float)
