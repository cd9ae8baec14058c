"""A file by the park's clocks repeats one in UTC only by the right time zone.

By a wrong one, both would count. So such a zone is refused, be it given or guessed.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from ...errors import InputError
from ...files.zones import zone_name
from ..storage.imports import Import
from ..storage.state import State
from ..totals import derive
from ..totals.totals import Totals
from ..totals.work import Work, work_of
from .double_counting import refuse_new_ground

NEARBY = (60, -60, 30, -30, 120, 90, -15, 45)  # minutes by which clocks may lead the sun's zone
SLIGHT_SHARE = 0.001  # of the kilometres: as much as cutting at other midnights may change


def recounted(state: State, before: State, imports: Sequence[Import]) -> State:
    """`state`, with the totals that its map and zone give. No work may then count twice."""
    state = replace(state, totals=derive.on_new_ground(state, imports))
    refuse_new_ground(before, state)
    _refuse_new_zone(before, state, imports)
    return state


def _refuse_new_zone(before: State, after: State, imports: Sequence[Import]) -> None:
    """`after` has the same imports, and perhaps another map too."""
    if before.settings.zone == after.settings.zone or not _on_two_clocks(imports):
        return
    by_old_zone = before.totals
    if not before.same_ground(replace(after, settings=before.settings)):
        by_old_zone = _by_zone(before.settings.timezone, after, imports)
    if doubled := _excess(after.totals, by_old_zone):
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


def _excess(one: Totals, other: Totals) -> Work:
    """What `one` has of tracks and events beyond `other`."""
    ours, theirs = (Work.of(work_of(totals.travel, totals.found)) for totals in (one, other))
    excess = ours - theirs
    return excess if excess.km > SLIGHT_SHARE * theirs.km else replace(excess, km=0)
