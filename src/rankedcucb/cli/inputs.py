"""Commands that take in the park's own files: grid and record."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..errors import InputError
from . import show
from .common import NO_RECORD_OPTIONS, PLAIN, Reading, Recording, opened

Files = Annotated[list[Path] | None, Parameter(consume_multiple=True)]


def grid(
    boundary: Path,
    /,
    *,
    out: Path,
    cell: str = "1km",
    layer: list[str] | None = None,
    fill: list[str] | None = None,
    crs: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> None:
    """Cut a park into cells, for init --locations.

    Args:
        boundary: The park's outline: GeoJSON, Shapefile, GeoPackage or KML.
        out: The file of cells: .gpkg or .geojson.
        cell: The side of a cell. Default: 1km.
        layer: A column to add, as name=file. A raster gives its mean, polygons their cover, points
            their density, and lines their distance. name=file:part names a band, a layer of the
            file, or a field.
        fill: What a cell with no data gets, as name=0. Default: it is left empty.
        crs: The coordinate system of maps that do not state one.
        sheet: The boundary's layer, if its file has several.
        encoding: The encoding of Shapefiles and tables, if letters come out wrong: cp1250.
    """
    from ..campaign.storage.opening import refuse_campaign
    from ..files.gis.grid.make import make_grid

    refuse_campaign(out)
    show.say(
        *make_grid(boundary, out, cell, layer, fill=fill, crs=crs, sheet=sheet, encoding=encoding)
    )


def record(
    campaign: Path,
    log: Path | None = None,
    /,
    *,
    tracks: Files = None,
    events: Files = None,
    options: Recording = NO_RECORD_OPTIONS,
    dialect: Reading = PLAIN,
) -> None:
    """Add what was done and found, from a log or from tracks and events.

    Args:
        campaign: The campaign file.
        log: A table of visits, empty ones too. Columns with plain names need no option.
        tracks: GPX files, tables of fixes, line layers, or a SMART export; or folders of them, or
            patterns such as gps/*.gpx.
        events: Exports of SMART or EarthRanger, or any table with positions and dates.
    """
    given = vars(options) | vars(dialect)
    if log is None:
        show.receipt(opened(campaign).record_tracks(tracks or (), events or (), **given))
    elif tracks or events:
        raise InputError("Give a log, or --tracks and --events. Record them one at a time.")
    else:
        show.receipt(opened(campaign).record(log, **given))
