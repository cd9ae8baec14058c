"""GeoPackage."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..map import Map
from ..output import Columns, whole_file
from ..walks import Walk
from .signature import if_it_starts


def sources(path: Path, scratch: Path) -> list[Path]:
    return if_it_starts(path, b"SQLite format 3", scratch, (".gpkg", ".gpkg-wal"))


def write(path: Path, columns: Columns, places: Map) -> None:
    from .ogr import shapely

    shapes = shapely.from_geojson(places.shapes) if places.shapes else shapely.points(places.points)
    _save(path, {"plan" if "effort" in columns else "cells": (columns, shapes)})


def write_routes(path: Path, walks: list[Walk]) -> None:
    from .ogr import route_layers

    _save(path, route_layers(walks))


def _save(path: Path, layers: dict[str, tuple[Columns, Any]]) -> None:
    from .ogr import write_layer

    # It is made elsewhere, as GDAL misreads some folders' names.
    with whole_file(path) as draft, tempfile.TemporaryDirectory() as scratch:
        for name, (columns, shapes) in layers.items():
            write_layer(Path(scratch, "map.gpkg"), "GPKG", name, columns, shapes)
        shutil.copyfile(Path(scratch, "map.gpkg"), draft)
