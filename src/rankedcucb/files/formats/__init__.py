"""Every format that is read or written: one module here, and one entry below.

A module that reads a "table" has `sheets(path, encoding)`, the ways to see it as rows of text. One
that reads "points" has `table(path, tracks)`. One that reads a "map" has `sources(path, scratch)`,
the files for GDAL to open, and one that reads a "raster" has `opened(path)`.
One that writes has `write(path, columns, places)`, where row k is at place k.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from . import earthranger, plain, smart


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    """It is written with the first."""
    reads: Literal["", "table", "points", "map", "raster"] = ""
    writes: Literal["", "table", "map", "targets", "waypoints"] = ""
    """Tables and maps hold every location. The others hold only those to visit."""
    routes: bool = False
    """It has `write_routes(path, walks)`; or it writes tables, and so a table of routes."""
    label: str = ""
    """Its name in the app, if it is written."""

    @property
    def module(self) -> Any:
        """Loaded when it is needed, as some need an extra."""
        return import_module(f".{self.name}", __name__)


TEXT = Format("delimited", (".csv", ".tsv", ".txt"), "table", "table", True, "CSV")
FORMATS = (
    TEXT,
    Format(
        "workbook", (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "table", "table", True, "Excel"
    ),
    Format("geojson", (".geojson", ".json"), "map", "map", True, "GeoJSON"),
    Format("geopackage", (".gpkg",), "map", "map", True, "GeoPackage"),
    Format("shapefile", (".shp",), "map"),
    Format("zipped", (".zip", ".kmz"), "map", routes=True, label="Shapefile, for SMART"),
    Format("kml", (".kml",), "map", "targets", True, "Google Earth"),
    Format("raster", (".tif", ".tiff", ".asc", ".img", ".grd", ".bil", ".jp2"), "raster"),
    Format("gpx", (".gpx",), "points", "waypoints", True, "GPX, for a GPS"),
)
WRITTEN = {entry.suffixes[0]: entry for entry in FORMATS if entry.writes}
FOR_ROUTES = {entry.suffixes[0]: entry for entry in FORMATS if entry.routes}

LAYOUT = earthranger.LAYOUT + smart.LAYOUT + plain.LAYOUT
"""The column names of every system that exports tracks and events, surest first."""


def format_of(path: Path) -> Format:
    """How to read a file. One with any other extension is tried as text."""
    suffix = path.suffix.lower()
    return next((entry for entry in FORMATS if entry.reads and suffix in entry.suffixes), TEXT)
