"""Bringing the totals up to date. The gis extra is loaded only if there are tracks or events."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...files.facts import ANY_KIND
from ..storage.imports import Import
from ..storage.state import State
from .dated import overlapping
from .logs import restated_in_field, standing_rows
from .totals import Totals

if TYPE_CHECKING:
    from .ground import Ground

REACH = 3  # days from an import's own, within which its tracks can bear on others


def derived(state: State, imports: Sequence[Import]) -> Totals:
    """All of the totals, from nothing."""
    return on_new_ground(replace(state, totals=_with_logs(Totals(), imports)), imports)


def on_new_ground(state: State, imports: Sequence[Import]) -> Totals:
    """The totals, after the map or the time zone has changed."""
    totals = Totals(state.totals.log, state.totals.overruled)
    if not (in_field := [held for held in imports if held.has("fixes") or held.has("events")]):
        return totals
    ground = state.ground()
    first, last = min(held.first for held in in_field), max(held.last for held in in_field)
    return with_travel(with_finds(totals, imports, ground), imports, ground, first, last)


def after_change(state: State, imports: Sequence[Import], changed: Import) -> Totals:
    """The totals, now that `changed` has left the imports, or has come back to them."""
    totals = state.totals
    if changed.has("log") or changed.has("restated"):
        totals = _with_logs(totals, imports)
    marked = changed.has("marks")
    refind = changed.has("events") or (marked and any(held.has("events") for held in imports))
    retrace = changed.has("fixes") or (marked and any(held.has("fixes") for held in imports))
    if refind or retrace:
        ground = state.ground()
        if refind:
            totals = with_finds(totals, imports, ground)
        if retrace:
            totals = with_travel(totals, imports, ground, changed.first, changed.last)
    return totals


def with_finds(totals: Totals, imports: Sequence[Import], ground: Ground) -> Totals:
    from .events import held_events, located

    restated = restated_in_field(imports, ANY_KIND)
    return replace(totals, found=located(held_events(imports, ground), ground, restated))


def with_travel(
    totals: Totals, imports: Sequence[Import], ground: Ground, first: int, last: int
) -> Totals:
    """Measure again the days that tracks between `first` and `last` bear on."""
    from .format1 import held_marks
    from .travel import Travel

    first, last = first - REACH, last + REACH
    # A track with no times stands for all of its days, so it is measured whole or not at all.
    while wider := [
        held
        for held in within(imports, first, last)
        if held.untimed and (held.first - 1 < first or held.last + 1 > last)
    ]:
        first, last = min(first, wider[0].first - 1), max(last, wider[0].last + 1)
    near = within(imports, first - REACH, last + REACH)
    kept = totals.travel[(totals.travel["first"] < first) | (totals.travel["first"] > last)]
    if not (tracked := [held for held in near if held.has("fixes")]):
        return replace(totals, travel=kept)
    marks, restated = held_marks(near), restated_in_field(near, "effort")
    measured = Travel(tracked, ground, marks).between(first, last)
    if len(marks) and len(restated):  # Where format 1's totals are gone, their steps count again.
        whole = Travel(tracked, ground, marks[:0]).between(first, last)
        measured = np.r_[
            measured[~overlapping(measured, restated)], whole[overlapping(whole, restated)]
        ]
    return with_rows(replace(totals, travel=kept), measured)


def with_rows(totals: Totals, travel: np.ndarray) -> Totals:
    rows = np.concatenate([totals.travel, travel])
    return replace(totals, travel=rows[np.lexsort((rows["last"], rows["location"], rows["first"]))])


def within(imports: Sequence[Import], first: int, last: int) -> list[Import]:
    return [held for held in imports if held.last >= first and held.first <= last]


def _with_logs(totals: Totals, imports: Sequence[Import]) -> Totals:
    log, overruled = standing_rows(imports, Totals().log, Totals().overruled)
    return replace(totals, log=log, overruled=overruled)
