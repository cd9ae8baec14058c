"""Tracks and events, read against a campaign's shapes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files.dates import read_span
from ...files.dialect import Dialect
from ...files.gis.events import Events
from ...files.gis.fixes import read_fixes
from ...files.gis.items import Items
from ...files.gis.overlay import Overlay
from ...files.gis.stamps import Reading
from ...files.gis.tracks import measure_tracks
from ...files.log import Log
from ...files.records import summed
from ...files.units import unit_named
from ...files.zones import read_zone
from ..storage.state import State
from .options import RecordOptions


@dataclass(frozen=True, eq=False)
class Fieldwork:
    log: Log
    continuing: np.ndarray
    """What is new on days that an earlier export covered in part. `log` leaves those days out."""
    marks: bytes


def read_fieldwork(
    state: State,
    held: list[bytes],
    tracks: list[Path],
    events: list[Path],
    dialect: Dialect,
    options: RecordOptions,
) -> Fieldwork:
    """`held` are the marks of earlier imports. The options are those of `rankedcucb record`."""
    date, period, coords, timezone = options.date, options.period, options.coords, options.timezone
    settings, places = state.settings, state.park.map
    if tracks and unit_named(settings.unit or "km") != "km":
        raise InputError(
            f"Tracks give kilometres, but this campaign's effort is in {settings.unit}.", "tracks"
        )
    if tracks and not events and not options.no_finds:
        raise InputError(
            "Tracks alone would record that nothing was found. Add --events with what was found, "
            "or say --no-finds if there really was nothing.",
            "no_finds",
        )
    if places is None or not places.shapes:
        raise InputError(
            "Tracks and events need the locations' borders, and this campaign has none. Add them "
            "with set --map areas.shp, or make cells with grid.",
            "tracks",
        )
    if date and date[0].isdecimal() and not period:  # A date itself, not the name of a column.
        date, period = None, date
    if coords and len(coords.split(",")) != 2:
        raise InputError(f'coords is "{coords}". Name two columns: lon,lat.', "coords")
    reading = Reading(
        Overlay(places.shapes),
        dialect,
        read_zone(timezone) if timezone else settings.zone,
        options.crs,
        coords.split(",") if coords else None,
        date,
        read_span(period, "period") if period else None,
    )
    items, notes = Items(np.sort(np.frombuffer(b"".join(held), "<u8"))), []
    if tracks:
        limits = options.max_gap or 5, options.max_speed or 90
        notes += measure_tracks(read_fixes(tracks, reading, options.track), reading, items, *limits)
    if events:
        found = Events(reading, items, options.match, options.finds)
        for path in events:
            found.read(path)
        notes += found.account(options.no_finds)

    def records(parts: list[np.ndarray]) -> np.ndarray:
        rows = summed(np.concatenate(parts))
        rows["location"] = state.numbers[rows["location"]]
        return rows

    marks = np.concatenate(items.marks).astype("<u8").tobytes()
    whole, fresh = records(items.everything), records(items.fresh)
    if options.replace:  # Where these tracks went and these events have no find, there was none.
        whole["finds"][np.isnan(whole["finds"])] = 0
        return Fieldwork(Log(whole, notes + reading.notes), fresh[:0], marks)
    days = list(items.seen_days)
    # The same export, saved with its positions rounded otherwise, may match in only some steps.
    repeated = state.ledger.holds(whole, fresh)
    log = Log(whole[~np.isin(whole["first"], days)], notes + reading.notes)
    return Fieldwork(log, fresh[np.isin(fresh["first"], days) & ~repeated], marks)
