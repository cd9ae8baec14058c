"""Tracks and events, read against a campaign's shapes."""

from collections.abc import Sequence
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
from ...model.checks import number
from ..storage.state import State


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
    replace: bool,
    *,
    match: str | Sequence[str] | None = None,
    finds: str | None = None,
    no_finds: bool = False,
    track: str | None = None,
    coords: str | None = None,
    date: str | None = None,
    period: str | None = None,
    crs: str | None = None,
    timezone: str | None = None,
    max_gap: float = 5,
    max_speed: float = 90,
) -> Fieldwork:
    """`held` are the marks of earlier imports. The options are those of `rankedcucb record`."""
    settings, places = state.settings, state.park.map
    if tracks and unit_named(settings.unit or "km") != "km":
        raise InputError(
            f"Tracks give kilometres, but this campaign's effort is in {settings.unit}.", "tracks"
        )
    if tracks and not events and not no_finds:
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
        crs,
        coords.split(",") if coords else None,
        date,
        read_span(period, "period") if period else None,
    )
    items, notes = Items(np.sort(np.frombuffer(b"".join(held), "<u8"))), []
    if tracks:
        limits = (
            number("max_gap", max_gap, positive=True),
            number("max_speed", max_speed, positive=True),
        )
        notes += measure_tracks(read_fixes(tracks, reading, track), reading, items, *limits)
    if events:
        terms = [match] if isinstance(match, str) else list(match or ())
        found = Events(reading, items, terms, finds)
        for path in events:
            found.read(path)
        notes += found.account(no_finds)

    def records(parts: list[np.ndarray]) -> np.ndarray:
        rows = summed(np.concatenate(parts))
        rows["location"] = state.numbers[rows["location"]]
        return rows

    marks = np.concatenate(items.marks).astype("<u8").tobytes()
    whole, fresh = records(items.everything), records(items.fresh)
    if replace:  # Where these tracks went and these events have no find, there was none.
        whole["finds"][np.isnan(whole["finds"])] = 0
        return Fieldwork(Log(whole, notes + reading.notes), fresh[:0], marks)
    days = list(items.seen_days)
    # The same export, saved with its positions rounded otherwise, may match in only some steps.
    repeated = state.ledger.holds(whole, fresh)
    log = Log(whole[~np.isin(whole["first"], days)], notes + reading.notes)
    return Fieldwork(log, fresh[np.isin(fresh["first"], days) & ~repeated], marks)
