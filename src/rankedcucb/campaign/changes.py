"""Changes other than imports: creating, setting, withdrawing and undoing."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ..errors import InputError, examples, plural
from ..files.ids import match_ids
from ..model.checks import choice
from .importing import double_counting
from .importing.clocks import recounted
from .importing.dates import check_periods
from .importing.locations import ParkFiles, read_park
from .importing.moves import refuse_moves
from .importing.receipt import Receipt, difference, files_of
from .importing.units import check_new_unit
from .planning.threats import Threats, refuse_unknown
from .planning.walks import check_posts
from .settings import Settings, shown
from .storage.imports import Import, all_imports, standing_imports
from .storage.inputs import source_part
from .storage.issued import issued_targets
from .storage.state import CLOSING, State
from .storage.store import Change, Store
from .totals import derive
from .totals.totals import Totals


def create(store: Store, files: ParkFiles, given: Mapping[str, Any]) -> list[str]:
    """Returns notes on what was passed over."""
    settings = Settings().changed(given)
    park, notes = read_park(files, settings)
    state = State(settings, park, park.ids, Totals())
    _check(state)
    _check_promises(state)
    summary = f"Created with {plural(len(park.ids), 'location')}"
    state.save(store, None, "init", summary, park.parts() | source_part(files.paths))
    return notes


def change_settings(
    store: Store, files: ParkFiles, given: Mapping[str, Any], same_places: bool, dry_run: bool
) -> Receipt:
    before, imports = State.load(store), standing_imports(store)
    gains_posts = bool(files.ground.sources("posts"))
    settings = (before.settings.on_foot() if gains_posts else before.settings).changed(given)
    old, new = before.settings.stored(), settings.stored()
    done = [name for name in new if new[name] != old[name]]
    if "id" in done and files.table is None:
        raise InputError("--id describes a file of locations. Give --locations too.", "id")
    if "unit" in done:
        check_new_unit(before, imports, settings.unit)
    park, notes = read_park(files, settings, before)
    for name in (name for name in done if name != "seed"):
        now, was = (shown(name, values[name]) or "none" for values in (new, old))
        notes.append(f"{name}: {now} (was {was})")

    known, parts = set(before.all_ids), {}
    all_ids = before.all_ids + [name for name in park.ids if name not in known]
    added, retired = set(park.ids) - set(before.park.ids), set(before.park.ids) - set(park.ids)
    lifted = _naming(settings.locations_named, retired, before.park.ids)
    state = State(settings.without(set(lifted)), park, all_ids, before.totals)
    _check(state)
    if "threats" in done:
        refuse_unknown(settings, list(state.totals.finds_by_kind()))
    remade = files.paths or park.terrain is not before.park.terrain
    if remade and (park_parts := park.parts()) != before.park.parts():
        if not same_places:
            refuse_moves(store, state)
        parts = park_parts | source_part(files.paths)
        if files.table or files.shapes or files.layers:
            done.append(f"locations ({len(added):,} added, {len(retired):,} retired)")
        done += files.ground.given
        notes += _on_retiring(sorted(retired), lifted, before)
        if before.park.terrain and not park.terrain:
            notes.append("With the posts go the elevation, barriers and trails, and all routes.")
    if not done:
        return Receipt("Nothing changed: the campaign is already set that way.", notes, False)

    if not state.same_ground(before):
        state = recounted(state, before, imports)
    check_periods(state.records, state.settings.calendar)
    _check_promises(state)
    if parts or not CLOSING.isdisjoint(done):  # Reading every issued plan takes a while.
        notes += _newly_closed(store, before, state)
    totals = store.latest().totals
    if any(state.figures[name] != totals[name] for name in ("total_effort", "total_finds")):
        notes.append(f"Tracks and events are counted again: {difference(totals, state.figures)}.")
    if dry_run:
        return Receipt(f"Would set {', '.join(done)}.", notes)
    state.save(store, before, "set", f"Set {', '.join(done)}", parts)
    return Receipt(f"Set {', '.join(done)}.", notes)


def _newly_closed(store: Store, before: State, state: State) -> list[str]:
    """A note for each issued plan, yet to be walked, that goes where patrols may no longer."""
    notes, calendar = [], state.settings.calendar
    for label, targets in issued_targets(store).items():
        if calendar.days_of(label).last < state.today:
            continue
        if closed := (before.open_in(label) - state.open_in(label)) & targets.keys():
            notes.append(
                f"The plan that was issued for {label} still sends patrols to "
                f"{examples(sorted(closed))}. Issue a new one."
            )
    return notes


def _naming(names: list[str], wanted: set[str], ids: list[str]) -> list[str]:
    """Those of the names that stand for a `wanted` one among `ids`, however they are spelt."""
    found = zip(names, match_ids(names, ids).tolist() if names else (), strict=True)
    return [name for name, at in found if at >= 0 and ids[at] in wanted]


def _on_retiring(retired: list[str], lifted: list[str], before: State) -> list[str]:
    notes = [f"Retired, with their log rows kept: {examples(retired)}."] if retired else []
    if retired and (len(before.totals.travel) or len(before.totals.found)):
        notes.append(
            "Tracks and events are kept too, but count only where they fall in a location in use."
        )
    if lifted:
        notes.append(
            f"The rules that closed or required {examples(lifted)} go with them. Set them "
            "again for the locations that are there now."
        )
    return notes


def rule_for(state: State, location: str, rule: str) -> dict[str, Any]:
    """The settings that make one location "closed", "require" a visit, or leave it "open"."""
    choice("rule", rule, ("closed", "require", "open"))
    settings, ids = state.settings, state.park.ids
    location = ids[state.park.position(location)]
    own = _naming(settings.closed + settings.require, {location}, ids)
    lists = {
        name: [other for other in getattr(settings, name) if other not in own]
        for name in ("closed", "require")
    }
    if rule != "closed" and (why := state.park.why_closed(location, settings, lists["closed"])):
        raise InputError(f'"{location}" is closed {why}. Change that in the settings.', "closed")
    if rule != "require" and (why := state.park.why_required(location, settings, lists["require"])):
        raise InputError(f'"{location}" is required {why}. Change that in the settings.', "require")
    if rule != "open":
        lists[rule].append(location)
    return lists


def withdraw(store: Store, number: int, dry_run: bool) -> Receipt:
    before, imports = State.load(store), standing_imports(store)
    gone = next((held for held in imports if held.number == number), None)
    if gone is None:
        known = any(held.number == number for held in all_imports(store))
        problem = (
            f"Import {number} is already withdrawn" if known else f"There is no import {number}"
        )
        raise InputError(f"{problem}. The command imports lists those that stand.", "number")
    imports.remove(gone)
    state = replace(before, totals=derive.after_change(before, imports, gone))
    double_counting.refuse_withdrawal(gone, before, state, imports)
    check_periods(state.records, state.settings.calendar)
    notes = ["What other imports hold too still counts. The command undo brings this one back."]
    for name in _no_longer_taught(store, imports):
        notes.append(f"{name}: none (was {getattr(state.settings, name)}, learned from a file)")
        state = replace(state, settings=state.settings.changed({name: "none"}))
    if not state.same_ground(before):
        state = recounted(state, replace(state, settings=before.settings), imports)
    elif gone.taught_zone and gone.taught_zone == state.settings.timezone:
        notes.append(f"The time zone stays {gone.taught_zone}. set --timezone changes it.")
    change = difference(store.latest().totals, state.figures)
    verb = "Would withdraw" if dry_run else "Withdrew"
    summary = f"{verb} import {number} ({files_of(gone)}): {change}"
    if not dry_run:
        state.save(store, before, "withdraw", summary, {"withdrawn": str(number).encode()})
    return Receipt(f"{summary}.", notes)


def _no_longer_taught(store: Store, standing: list[Import]) -> list[str]:
    """The settings that were learned from an import, and that none which stands rests on."""
    names, changes = [], store.changes()
    if _is_taught("unit", changes) and not any(held.unit for held in standing):
        names.append("unit")
    if _is_taught("timezone", changes):
        teacher = max((held.number for held in all_imports(store) if held.taught_zone), default=0)
        if all(held.has("log") or held.number < teacher for held in standing):
            names.append("timezone")
    return names


def _is_taught(name: str, changes: list[Change]) -> bool:
    """Did the setting get its present value from an import?"""
    steps = [now for was, now in pairwise(changes) if was.settings[name] != now.settings[name]]
    return bool(steps) and steps[-1].kind == "record"


def undo(store: Store, dry_run: bool) -> Receipt:
    change = store.latest()
    if change.kind == "init":
        raise InputError("There is nothing to undo: the campaign is as init made it.")
    if dry_run:
        lost = difference(change.totals, store.changes()[-2].totals)
        notes = [f"The totals would change by: {lost}."] if change.kind != "set" else []
        return Receipt(f"Would undo: {change.summary}.", [*notes, "An undo cannot be undone."])
    was, numbers = State.load(store, Totals()), {held.number for held in standing_imports(store)}
    known = all_imports(store)
    store.delete(change)
    imports = standing_imports(store)
    numbers ^= {held.number for held in imports}
    if numbers or not State.load(store, Totals()).same_ground(was):
        state = State.load(store)
        totals = state.totals
        for changed in (held for held in known if held.number in numbers):
            totals = derive.after_change(state, imports, changed)
        if not state.same_ground(was):
            totals = derive.on_new_ground(replace(state, totals=totals), imports)
        totals.save(store, state.totals)
    return Receipt(f"Undid: {change.summary}.", [])


def _check(state: State) -> None:
    state.problem  # noqa: B018  Building it checks the settings against the locations.
    settings = state.settings
    state.park.check_seasons(settings)
    if state.problem.posts:
        check_posts(state.park.problem(replace(settings, closed=[])))
    Threats.of(settings, {})
    if state.settings.crs:
        state.park.places(state.settings)


def _check_promises(state: State) -> None:
    """Only a plan can show that floors and losses hold together, or that routes can be found."""
    problem = state.problem
    promises = len(problem.floors) + (problem.max_loss is not None)
    if promises > 1 or (problem.posts and problem.rules.low.any()):
        from .planning.fits import Fits

        Fits(None, state).plan()
