"""GeoPackage."""

import io
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from ...errors import InputError, examples, needs_extra
from ..map import Map
from ..output import Columns, whole_file
from .signature import if_it_starts


def sources(path: Path, scratch: Path) -> list[Path]:
    return if_it_starts(path, b"SQLite format 3", scratch, (".gpkg", ".gpkg-wal"))


def write(path: Path, columns: Columns, places: Map) -> None:
    with needs_extra("gis", "Writing a GeoPackage"):
        import pyogrio
        import shapely
        from pyogrio.errors import DataLayerError, DataSourceError

    shapes = shapely.from_geojson(places.shapes) if places.shapes else shapely.points(places.points)
    fields = [
        np.array(cells, object if isinstance(cells[0], str) else float)
        for cells in columns.values()
    ]
    layer, content = "plan" if "effort" in columns else "cells", io.BytesIO()
    with whole_file(path) as draft:
        _refuse_other_layers(path, layer)
        try:
            pyogrio.raw.write(
                content,
                shapely.to_wkb(shapes),
                fields,
                list(columns),
                driver="GPKG",
                crs="EPSG:4326",
                layer=layer,
                promote_to_multi=bool(places.shapes),
                geometry_type="MultiPolygon" if places.shapes else "Point",
            )
        except (DataSourceError, DataLayerError) as error:
            raise InputError(f"{path} could not be written: {error}.", "out") from None
        draft.write_bytes(content.getvalue())


def _refuse_other_layers(path: Path, layer: str) -> None:
    """The whole file is replaced, and it may hold a park's other maps."""
    if not path.is_file():
        return
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as db:
        query = "SELECT table_name FROM gpkg_contents WHERE table_name NOT IN (?, 'layer_styles')"
        if others := [name for (name,) in db.execute(query, [layer])]:
            raise InputError(
                f"{path} holds {examples(others)}, which would be lost. Choose another name.", "out"
            )
