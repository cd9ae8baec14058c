"""GeoPackage."""

import io
from pathlib import Path

import numpy as np

from ...errors import InputError, needs_extra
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
    content = io.BytesIO()
    with whole_file(path) as draft:
        try:
            pyogrio.raw.write(
                content,
                shapely.to_wkb(shapes),
                fields,
                list(columns),
                driver="GPKG",
                crs="EPSG:4326",
                layer="plan" if "effort" in columns else "cells",
                promote_to_multi=bool(places.shapes),
                geometry_type="MultiPolygon" if places.shapes else "Point",
            )
        except (DataSourceError, DataLayerError) as error:
            raise InputError(f"{path} could not be written: {error}.", "out") from None
        draft.write_bytes(content.getvalue())
