"""Refusing a map or a time zone by which the same work would count twice.

A file by the park's clocks repeats one in UTC only by the right zone. And a log that took the place
of tracks did so only at its own locations and dates.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from ...errors import InputError, amount, plural
from ...files.zones import zone_name
from ..storage.imports import Import
from ..storage.state import State
from ..totals import derive
from ..totals.totals import Totals

NEARBY = (60, -60, 30, -30, 120, 90, -15, 45)  # minutes by which clocks may lead the sun's zone
SLIGHT_KM, SLIGHT_SHARE = 0.2, 0.001  # as much as cutting at other midnights may change


def refuse_recount(before: State, after: State, imports: Sequence[Import]) -> None:
    """`after` has the same imports, counted on another map or in another zone."""
    if revived := _in_words(*_revived(before, after)):
        raise InputError(
            f"Tracks and events with {revived} would count again, beside the log that was given in "
            "their place, as they would fall at other locations or on other days than its rows. "
            "Withdraw either that log or those tracks first.",
            "locations" if before.settings.zone == after.settings.zone else "timezone",
        )
    if before.settings.zone == after.settings.zone or not _on_two_clocks(imports):
        return
    if doubled := _excess(after.totals, _by_zone(before.settings.timezone, after, imports)):
        raise InputError(
            f"In that time zone, {doubled} would count twice: they are in one file by the park's "
            "clocks and in another in UTC, and those agree only by the present zone. If it is "
            "wrong all the same, withdraw one of the two imports first.",
            "timezone",
        )


def refuse_guessed_zone(new: Import, state: State, imports: Sequence[Import]) -> None:
    """With no zone set, the sun's is used. Refuse if one near it would show that records repeat."""
    near = [*derive.within(imports, new.first - 1, new.last + 1), new]
    if state.settings.timezone or not _on_two_clocks(near):
        return
    by_the_sun = _by_zone(None, state, near)
    ahead = (state.ground().zone.utcoffset(None) or timedelta()).total_seconds()
    for minutes in NEARBY:
        zone = zone_name(np.clip(ahead + 60 * minutes, -12 * 3600, 14 * 3600))
        if doubled := _excess(by_the_sun, _by_zone(zone, state, near)):
            raise InputError(
                f"The campaign has no time zone. If the park's clocks are on {zone}, "
                f"{doubled} are in two files, and must count once. Give the zone with --timezone.",
                "timezone",
            )


def _by_zone(zone: str | None, state: State, imports: Sequence[Import]) -> Totals:
    settings = replace(state.settings, timezone=zone)
    return derive.on_new_ground(replace(state, settings=settings), imports)


def _on_two_clocks(imports: Sequence[Import]) -> bool:
    """Are there fixes, or are there events, both by the park's clocks and by a stated one?"""
    for table in ("fixes", "events"):
        facts = [held.facts(table) for held in imports if held.has(table)]
        stated = any(np.isfinite(rows["ahead"]).any() for rows in facts)
        if stated and any((np.isnan(rows["ahead"]) & (rows["days"] == 0)).any() for rows in facts):
            return True
    return False


def _excess(one: Totals, other: Totals) -> str:
    """What `one` has of tracks and events beyond `other`, in words; or nothing."""
    theirs = _sums(other.travel, other.found)
    km, finds = _sums(one.travel, one.found) - theirs
    return _in_words(km if km > SLIGHT_SHARE * theirs[0] else 0, finds)


def _revived(before: State, after: State) -> np.ndarray:
    """The kilometres and finds that logs no longer overrule, unless those have left the map."""
    if not len(before.totals.overruled) or before.park.map is None:
        return np.zeros(2)
    lon, lat = np.transpose(before.park.map.points)
    on_the_map = before.numbers[after.ground().overlay.locate(lon, lat) >= 0]
    return _overruled(before.totals, on_the_map) - _overruled(after.totals, on_the_map)


def _overruled(totals: Totals, locations: np.ndarray) -> np.ndarray:
    def there(rows: np.ndarray) -> np.ndarray:
        return rows[np.isin(rows["location"], locations)]

    held = _sums(there(totals.travel), there(totals.found))
    return held - _sums(there(totals.counted_travel), there(totals.counted_finds))


def _sums(travel: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Kilometres, and finds."""
    return np.array([travel["walked"].sum() + travel["driven"].sum(), found["count"].sum()])


def _in_words(km: float, finds: float) -> str:
    parts = []
    if km > SLIGHT_KM:
        parts.append(f"{amount(round(km, 2))} km")
    if finds > 0:
        parts.append(plural(round(finds), "find"))
    return " and ".join(parts)
