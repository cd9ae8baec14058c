"""Files by the park's clocks repeat files in UTC only if the campaign has the right time zone."""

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
SLIGHT_KM, SLIGHT_SHARE = 0.2, 0.001  # together: as much as cutting at other midnights may change


def refuse_new_zone(state: State, was: str | None, imports: Sequence[Import]) -> None:
    """Records that were the same by the zone that `was` show that it is their clock's."""
    if was == state.settings.timezone or not _on_two_clocks(imports):
        return
    if doubled := _excess(state.totals, _by_zone(was, state, imports)):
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
    ours, theirs = (t.travel["walked"].sum() + t.travel["driven"].sum() for t in (one, other))
    finds = round(one.found["count"].sum() - other.found["count"].sum())
    parts = []
    if ours - theirs > SLIGHT_KM + SLIGHT_SHARE * theirs:
        parts.append(f"{amount(round(ours - theirs, 2))} km")
    if finds > 0:
        parts.append(plural(finds, "find"))
    return " and ".join(parts)
