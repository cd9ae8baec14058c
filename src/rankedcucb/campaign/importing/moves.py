"""Log rows and rules go by id, so an id that has any must stay where it was."""

import numpy as np

from ...errors import InputError, examples, plural
from ...files.ids import match_ids
from ...files.locations import on_a_plane
from ..park import Park
from ..settings import Settings
from ..storage.imports import standing_imports
from ..storage.state import State, park_of
from ..storage.store import Store

SHARED = 0.8  # of the smaller shape. A cell at the edge may grow or shrink with the boundary.


def refuse_moves(store: Store, state: State) -> None:
    """`state` has the new locations. Each is compared with where it last was, if it was retired."""
    logs = (held.facts("log") for held in standing_imports(store) if held.has("log"))
    logged = {
        state.all_ids[k] for log in logs for k in np.flatnonzero(np.bincount(log["location"]))
    }
    named = match_ids(state.settings.locations_named, state.park.ids)
    waiting = (logged & set(state.park.ids)) | {state.park.ids[at] for at in named[named >= 0]}
    moved = []
    changes, mapped = store.changes(), store.with_part("locations")
    for change, until in reversed(list(zip(mapped, [*mapped[1:], np.inf], strict=True))):
        if not waiting:
            break
        old = park_of(store, change)
        settings = Settings(**[c for c in changes if c.id < until][-1].settings)
        if ids := sorted(waiting & set(old.ids)):
            away = _moved(old, settings, state.park, state.settings, ids)
            moved += [name for name, gone in zip(ids, away, strict=True) if gone]
        waiting -= set(ids)
    if moved:
        raise InputError(
            f"This would move {plural(len(moved), 'location')} whose records come from a log, or "
            f"that a rule names, and those would move too: {examples(moved)}. Give new places new "
            "ids. If they are the same places, and only their positions were wrong, say "
            "--same-places.",
            "same_places",
        )


def _moved(old: Park, then: Settings, new: Park, now: Settings, ids: list[str]) -> np.ndarray:
    rows = [[*map({name: k for k, name in enumerate(p.ids)}.__getitem__, ids)] for p in (old, new)]
    before, after = old.places(then), new.places(now)
    if before and after and before.shapes and after.shapes:
        return _shapes_moved(
            before.select(rows[0]).shapes or [], after.select(rows[1]).shapes or []
        )
    if before and after:
        xy = on_a_plane(np.array(before.points + after.points))
        was, now_at = xy[: len(old.ids)], xy[len(old.ids) :]
    elif before or after:  # Degrees cannot be set against positions on an unknown plane.
        return np.zeros(len(ids), bool)
    else:
        was, now_at = old.positions(then)[0], new.positions(now)[0]
        if was is None or now_at is None:
            return np.zeros(len(ids), bool)
    shift = np.hypot(*(was[rows[0]] - now_at[rows[1]]).T)
    if not shift.any():
        return shift > 0
    from scipy.spatial import KDTree

    # A point has moved if it has gone more than halfway to where its nearest neighbour was.
    distinct = np.unique(was, axis=0)
    return shift > KDTree(distinct).query(was[rows[0]], [2])[0][:, 0] / 2


def _shapes_moved(before: list[str], after: list[str]) -> np.ndarray:
    moved = np.array([a != b for a, b in zip(before, after, strict=True)])
    if moved.any():
        from ...files.gis.shapes import shared_area

        moved[moved] = shared_area(*(np.array(s, object)[moved] for s in (before, after))) < SHARED
    return moved
