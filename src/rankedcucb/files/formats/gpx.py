"""GPX: read as a table of track points or of waypoints, and written as waypoints."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ...errors import InputError
from ..cells import Cells
from ..ids import slug
from ..map import Map
from ..output import Columns
from ..sheets import Sheet, check_size
from ..table import ROWS, NoRows, Table
from ..walks import Walk, labelled_stops, stop_text
from ..xml import leaf, save

# What an older GPS holds.
MOST_WAYPOINTS, MOST_TRACKS = 500, 20
MOST_POINTS = 500  # in one track
CREATOR = "rankedcucb"
LABELS = ("name", "sym", "type")  # of a waypoint
CONTENTS = {"wpt": "waypoints", "rte": "routes", "trkpt": "a track"}


def table(path: Path, tracks: bool) -> Table:
    """Each segment is a track of its own. Routes are plans, not effort, and are never read."""
    check_size(path)
    kinds: set[str] = set()
    points, blocks = _points(path, tracks, kinds), []
    try:
        while rows := list(islice(points, ROWS)):
            blocks.append([Cells.of(texts) for texts in zip(*rows, strict=True)])
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{path.name} is not a whole GPX file: {error}. Copy it from the GPS again."
        ) from None
    if not blocks:
        others = [words for tag, words in CONTENTS.items() if tag in kinds]
        has = f"{' and '.join(others)} but no" if others else "no"
        wanted = "track, so it shows no effort" if tracks else "waypoints"
        raise NoRows(f"{path.name} has {has} {wanted}.")
    header = ["segment" if tracks else "label", "time", "lon", "lat"]
    return Table(path.name, Sheet.of_blocks(header, blocks))


def _points(path: Path, tracks: bool, kinds: set[str]) -> Iterator[tuple[str, str, str, str]]:
    """Each one's segment or label, time, longitude and latitude. `kinds` gets every tag met."""
    segment = 0
    for _, element in ElementTree.iterparse(path):
        kinds.add(kind := element.tag.rpartition("}")[2])
        segment += kind == "trkseg"
        if kind == ("trkpt" if tracks else "wpt"):
            child = {part.tag.rpartition("}")[2]: part.text or "" for part in element}
            label = str(segment) if tracks else "; ".join(filter(None, map(child.get, LABELS)))
            yield label, child.get("time", ""), element.get("lon", ""), element.get("lat", "")
        if kind in ("trkpt", "wpt", "trkseg"):
            element.clear()


def write(path: Path, columns: Columns, places: Map) -> None:
    """Names start with the target's `rank`, so they stay unique on units that show six letters."""
    root = _root()
    digits = max(3, len(str(max(columns["rank"], default=0))))
    for k, (name, (lon, lat)) in enumerate(zip(columns["location"], places.points, strict=True)):
        point = _point(root, "wpt", lon, lat)
        leaf(point, "name", f"{columns['rank'][k]:0{digits}}-{_short(name)}"[:10].rstrip("-"))
        for tag in ("cmt", "desc"):
            leaf(point, tag, f"{name}: effort {columns['effort'][k]:.12g}")
        leaf(point, "sym", "Flag, Blue")
    save(root, path)


def write_routes(path: Path, walks: list[Walk], period: str) -> None:
    """A track for each patrol, or for each part of a long one, and its stops as waypoints."""
    root = _root()
    leaf(SubElement(root, "metadata"), "name", f"Routes for {period}")
    for walk in walks:
        for label, stop in labelled_stops(walk):
            point = _point(root, "wpt", stop["lon"], stop["lat"])
            for tag, text in (("name", label), ("cmt", stop_text(stop)), ("desc", stop_text(stop))):
                leaf(point, tag, text)
            leaf(point, "sym", "Campground" if stop["kind"] == "camp" else "Flag, Blue")
    for walk in walks:
        starts = _track_starts(walk)
        for k, start in enumerate(starts, 1):
            track, part = SubElement(root, "trk"), f".{k}" if len(starts) > 1 else ""
            leaf(track, "name", f"{walk.route:02}{part}-{slug(walk.post).upper()}"[:13].rstrip("-"))
            leaf(track, "desc", f"{walk.post}, {period}: {walk.km:g} km, {walk.hours:g} hours")
            segment = SubElement(track, "trkseg")
            for lon, lat in walk.line[start : start + MOST_POINTS]:
                _point(segment, "trkpt", lon, lat)
    save(root, path)


def is_ours(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return f'creator="{CREATOR}"'.encode() in file.read(300)
    return False


def fits(walks: list[Walk]) -> bool:
    tracks = sum(len(_track_starts(walk)) for walk in walks)
    return tracks <= MOST_TRACKS and sum(len(walk.stops) for walk in walks) <= MOST_WAYPOINTS


def _track_starts(walk: Walk) -> range:
    return range(0, len(walk.line) - 1, MOST_POINTS - 1)


def _root() -> Element:
    return Element("gpx", version="1.1", creator=CREATOR, xmlns="http://www.topografix.com/GPX/1/1")


def _point(parent: Element, tag: str, lon: float, lat: float) -> Element:
    return SubElement(parent, tag, lat=f"{lat:.7f}", lon=f"{(lon + 180) % 360 - 180:.7f}")


def _short(name: str) -> str:
    """Of a cell from `grid`, the last digits of its column and row, as in a grid reference."""
    cell = re.fullmatch(r"\d\d[NS]-\d*(\d\d)-\d*(\d\d)", name)
    return f"{cell[1]}-{cell[2]}" if cell else slug(name).upper()
