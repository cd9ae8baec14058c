"""Commands that take in the park's own files: grid and record."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from ..errors import InputError
from . import show
from .common import PLAIN, Reading, opened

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
) -> None:
    """Cut a park into cells, for init --locations.

    Args:
        boundary: The park's outline: GeoJSON, Shapefile or GeoPackage.
        out: The file of cells: .gpkg or .geojson.
        cell: The side of a cell. Default: 1km.
        layer: A column to add, as name=file. A raster gives its mean, polygons their cover, and
            lines or points their distance in km.
        fill: What a cell with no data gets, as name=0. Default: it is left empty.
        crs: The coordinate system of maps that do not state one.
        sheet: The layer to read, in files that have several.
    """
    from ..campaign.storage.store import is_campaign
    from ..files.gis.grid import make_grid
    from ..files.numbers import read_number

    if is_campaign(out):
        raise InputError(f"{out} is a campaign. Choose another name.")
    layers = {name: Path(file) for name, file in _named("layer", layer).items()}
    values = {name: read_number(text, "fill") for name, text in _named("fill", fill).items()}
    show.say(*make_grid(boundary, out, cell, layers, fill=values, crs=crs, sheet=sheet))


def record(
    campaign: Path,
    log: Path | None = None,
    /,
    *,
    location: str | None = None,
    effort: str | None = None,
    finds: str | None = None,
    date: str | None = None,
    period: str | None = None,
    skip_unknown: bool = False,
    complete: bool = False,
    replace: bool = False,
    add: bool = False,
    tracks: Files = None,
    events: Files = None,
    match: list[str] | None = None,
    no_finds: bool = False,
    track: str | None = None,
    coords: str | None = None,
    crs: str | None = None,
    timezone: str | None = None,
    max_gap: float | None = None,
    max_speed: float | None = None,
    dialect: Reading = PLAIN,
) -> None:
    """Add what was done and found, from a log or from tracks and events.

    Args:
        campaign: The campaign file.
        log: A table of visits, empty ones too. Columns with plain names need no option.
        location: The log's column of location ids.
        effort: The log's column of effort spent.
        finds: The column of numbers found, or of yes and no. Without it, an event is one find.
        date: The column of dates.
        period: One date or period for a whole log, or for tracks without times: 2026-03.
        skip_unknown: Leave out rows at locations that the campaign does not have.
        complete: Every visit is in the log, although all of them have finds.
        replace: Where the campaign holds something different, the file corrects it.
        add: Where the campaign holds something different, the file is further work.
        tracks: GPX files, tables of fixes, line layers, or a SMART export.
        events: Exports of SMART or EarthRanger, or any table with positions and dates.
        match: The kind of event that is a find: snare, or COLUMN=snare.
        no_finds: These tracks really found nothing.
        track: The column that tells one patrol's fixes from another's.
        coords: The two columns of position, east first.
        crs: The coordinate system, if positions are not in degrees: EPSG:32737.
        timezone: The park's time zone, if the campaign has none.
        max_gap: Drop steps longer than this many km. Default: 5.
        max_speed: Drop steps faster than this many km/h. Default: 90.
    """
    either: dict[str, Any] = {
        "finds": finds,
        "date": date,
        "period": period,
        "replace": replace,
        "add": add,
    }
    of_log = _given(location=location, effort=effort, skip_unknown=skip_unknown, complete=complete)
    of_tracks = _given(
        tracks=tracks, events=events, match=match, no_finds=no_finds, track=track, coords=coords,
        crs=crs, max_gap=max_gap, max_speed=max_speed,
    )  # fmt: skip
    if log is None and not (tracks or events):
        raise InputError("Name a log, or --tracks and --events.")
    for name in of_log if log is None else of_tracks:
        kind = "a log" if log is None else "tracks and events"
        raise InputError(
            f"--{name.replace('_', '-')} is for {kind}. Record logs and tracks one at a time."
        )
    either |= vars(dialect) | {"timezone": timezone}
    source = opened(campaign)
    show.receipt(
        source.record_tracks(**of_tracks, **either)
        if log is None
        else source.record(log, **of_log, **either)
    )


def _given(**options: Any) -> dict[str, Any]:
    return {
        name: value for name, value in options.items() if value is not None and value is not False
    }


def _named(option: str, texts: list[str] | None) -> dict[str, str]:
    pairs = {
        name.strip(): value for name, _, value in (text.partition("=") for text in texts or ())
    }
    if len(pairs) < len(texts or ()) or not all(pairs) or not all(pairs.values()):
        raise InputError(f"Write each --{option} as name=value, with a name of its own.")
    return pairs
