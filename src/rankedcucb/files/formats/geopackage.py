"""GeoPackage."""

from pathlib import Path

import numpy as np

from ...errors import InputError, needs_extra
from ..map import Map
from ..output import Columns, whole_file

SIGNATURE = b"SQLite format 3"


def sources(path: Path) -> list[str]:
    # GDAL goes by content, and some of its formats can point at other files or at the network.
    with path.open("rb") as file:
        return [str(path.resolve())] if file.read(len(SIGNATURE)) == SIGNATURE else []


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
    with whole_file(path) as draft:
        try:
            pyogrio.raw.write(
                draft,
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
