"""GPX files, as a table of track points or of waypoints."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from ...errors import InputError
from ..sheets import Sheet, check_size
from ..table import Table


def gpx_table(path: Path, tracks: bool) -> Table:
    """Each segment is a track of its own. Routes are plans, not effort, and are never read."""
    check_size(path)
    kinds, rows = set(), []
    try:
        segment = 0
        for _, element in ElementTree.iterparse(path):
            kinds.add(kind := element.tag.rpartition("}")[2])
            segment += kind == "trkseg"
            if kind == ("trkpt" if tracks else "wpt"):
                child = {part.tag.rpartition("}")[2]: part.text or "" for part in element}
                label = (
                    str(segment)
                    if tracks
                    else " ".join(child.get(n, "") for n in ("name", "sym", "type"))
                )
                rows.append(
                    [label, child.get("time", ""), element.get("lon", ""), element.get("lat", "")]
                )
            if kind in ("trkpt", "wpt", "trkseg"):
                element.clear()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{path.name} is not a whole GPX file: {error}. Copy it from the GPS again."
        ) from None
    if not rows:
        others = [
            word
            for tag, word in (("wpt", "waypoints"), ("rte", "routes"), ("trkpt", "a track"))
            if tag in kinds
        ]
        has = f"{' and '.join(others)} but no" if others else "no"
        raise InputError(
            f"{path.name} has {has} {'track, so it shows no effort' if tracks else 'waypoints'}."
        )
    return Table(path.name, Sheet(partial(_rows, "segment" if tracks else "label", rows)))


def _rows(label: str, rows: list[list[str]]) -> Iterator[list[str]]:
    yield [label, "time", "lon", "lat"]
    yield from rows
