"""Taking in tracks and events."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, amount
from ...files.dates import read_span
from ...files.dialect import Dialect
from ...files.facts import ANY_KIND, DATED, FIX, all_finds, kind_in, kinds_of, park_days
from ...files.gis.events import read_events
from ...files.gis.field_reader import FieldReader
from ...files.gis.positions import Positions
from ...files.gis.times import Times
from ...files.table import NoRows
from ...files.units import PER_HOUR, PER_KM, unit_named
from ...files.zones import read_zone, to_utc, zone_name
from ..storage.imports import Import, next_number, standing_imports
from ..storage.state import State
from ..storage.store import Store
from ..totals.dated import overlapping
from ..totals.ground import Ground
from ..totals.logs import restated_in_field, standing_rows
from ..totals.totals import Totals
from . import double_counting, replacing
from .clocks import recounted, refuse_guessed_zone
from .dates import check_dates, check_periods, refusal_of
from .events import NewEvents
from .log_clashes import on_other_kinds
from .options import RecordOptions
from .receipt import Pending, Receipt, files_of, held_already
from .rereading import readings, refuse_rereading
from .shifted import refuse_shifted_copy
from .tracks import NewTracks
from .units import unit_of

MOST_DRAWN = 30_000  # fixes, and finds


@dataclass(frozen=True)
class FieldFiles:
    tracks: list[Path]
    events: list[Path]

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(self.tracks + self.events))


@dataclass(frozen=True, eq=False)
class Arrival:
    """An import's files, read. `state` and `ground` have any time zone that they have taught."""

    state: State
    ground: Ground
    reader: FieldReader
    tracks: NewTracks
    events: NewEvents

    @cached_property
    def days(self) -> dict[str, np.ndarray]:
        """The days of the "fixes" and of the "events", as rows of `DATED`."""
        days = {}
        for name, facts in (("fixes", self.tracks.fixes), ("events", self.events.kept)):
            if len(facts):
                days[name] = rows = np.zeros(len(facts), DATED)
                rows["first"], rows["last"] = park_days(facts, self.ground.zone)
        return days


def record_field(
    store: Store, files: FieldFiles, options: RecordOptions, dialect: Dialect
) -> Receipt:
    before, imports = State.load(store), standing_imports(store)
    unit = unit_of(before, imports) or "km"
    _check_wish(files, unit, options)
    arrival = _read(files, before, imports, options, dialect)
    tracks, events, state = arrival.tracks, arrival.events, arrival.state
    if not len(tracks.fixes) and not len(events.kept):
        return Receipt("Nothing changed: no event is a find.", events.account, False)

    new = _as_import(next_number(store), files, arrival, options, dialect)
    if state.settings.timezone != before.settings.timezone:
        new = replace(new, taught_zone=state.settings.timezone)
    if files.tracks:
        new = replace(new, unit=unit, taught_unit=not state.settings.unit)
        state = replace(state, settings=replace(state.settings, unit=state.settings.unit or unit))
    copies = (held for held in imports if held.digest == new.digest and not new.taught_zone)
    earlier = next(copies, None)
    if earlier and not options.replace and not events.corrected:
        return held_already(new, earlier, [])

    _check_dates(new, arrival, options)
    events.settle_corrections()
    tracks.measure(new, state, arrival.ground)
    events.refuse_tracks_of_finds(new, imports)
    if options.replace:
        new = new.holding(restated=replacing.restated(tracks.own, events.own, new.has("events")))
    refuse_guessed_zone(new, state, imports)
    after = replace(state, totals=_totals(new, state, imports, arrival))
    if earlier and after.figures == state.figures and not events.corrected:
        return held_already(new, earlier, [])
    if after.figures["total_finds"] > state.figures["total_finds"] or tracks.mostly_new:
        refuse_rereading(new, imports)
    refuse_shifted_copy(new, imports, arrival.ground.zone)
    notes = _notes(new, before, after, arrival)
    receipt = Pending(new, files.paths, before, after, notes).finish(store, options.dry_run)
    return (
        replace(receipt, traces=_traces(tracks.fixes, events.kept)) if options.dry_run else receipt
    )


def _traces(fixes: np.ndarray, events: np.ndarray) -> dict[str, Any]:
    fixes, finds = fixes[:: len(fixes) // MOST_DRAWN + 1], events[events["count"] > 0][:MOST_DRAWN]
    starts = np.flatnonzero(np.diff(fixes["track"])) + 1
    lines = np.split(np.c_[fixes["lon"], fixes["lat"]].round(5), starts)
    return {
        "tracks": [line.tolist() for line in lines if len(line) > 1],
        "finds": np.c_[finds["lon"], finds["lat"]].round(5).tolist(),
    }


def _read(
    files: FieldFiles, state: State, imports: list[Import], options: RecordOptions, dialect: Dialect
) -> Arrival:
    ground = state.ground()
    reader = _reader(ground, options, dialect)
    with ThreadPoolExecutor(1) as pool:
        # Numba's first call takes as long as reading a million fixes, so it is made meanwhile.
        pool.submit(ground.locate, np.empty(0, FIX))
        tracks = NewTracks(files.tracks, reader, options)
    read = partial(read_events, reader=reader, match=options.match, finds=options.finds)
    try:
        event_files = reader.each(files.events, read, needed=not options.no_finds)
    except NoRows as empty:
        raise InputError(f"{empty} If nothing was found, say --no-finds.", "no_finds") from None

    state = _with_zone(state, imports, options.timezone, reader)
    ground = replace(ground, set_zone=state.settings.zone)
    if options.timezone:
        for facts in (tracks.fixes, *(file.events for file in event_files)):
            _read_by_clock(facts, options.timezone)
    tracks.put_in_order(ground)
    return Arrival(state, ground, reader, tracks, NewEvents(event_files, imports, ground, options))


def _totals(new: Import, state: State, imports: list[Import], arrival: Arrival) -> Totals:
    """The campaign's totals, with the import in them."""
    totals = arrival.tracks.among(new, state.totals, imports, arrival.ground)
    if new.has("events"):
        restated = restated_in_field([*imports, new], ANY_KIND)
        totals = replace(totals, found=arrival.events.found(restated))
    if new.has("restated"):
        replacing.refuse_to_replace(new, state, imports, arrival.tracks.own)
        replacing.refuse_to_replace_finds(new, state.totals.log, arrival.events.own)
    elif new.mode != "replace":
        double_counting.refuse_field(new, state, totals)
    log, overruled = standing_rows([new], totals.log, totals.overruled)
    return replace(totals, log=log, overruled=overruled)


def _notes(new: Import, before: State, after: State, arrival: Arrival) -> list[str]:
    tracks, events = arrival.tracks.account, arrival.events.account
    notes = [*tracks[:1], *events[:1], *tracks[1:], *events[1:]]
    if new.has("restated") and overlapping(before.totals.log, new.facts("restated")).any():
        effort, finds = (
            amount(np.nansum(of(before.totals.log)) - np.nansum(of(after.totals.log)))
            for of in (itemgetter("effort"), all_finds)
        )
        notes.append(
            f"They take the place of a log's rows, with effort {effort} and finds {finds}. If "
            "other teams' work was in those, record their files too."
        )
        left = after.totals.log[overlapping(after.totals.log, arrival.events.own)]
        notes += on_other_kinds(kind_in(kind) for kind in kinds_of(left) if np.nansum(left[kind]))
    return notes + arrival.reader.notes + _zone_notes(before, after, new, arrival.ground)


def _check_wish(files: FieldFiles, unit: str, options: RecordOptions) -> None:
    if not files.tracks and not files.events:
        raise InputError("Name a log, or --tracks and --events.", "tracks")
    if files.tracks and unit_named(unit) not in PER_KM | PER_HOUR:
        raise InputError(
            f"Tracks give distances or hours, but this campaign's effort is in {unit}.", "tracks"
        )
    if files.tracks and not files.events and not options.no_finds:
        raise InputError(
            "Tracks alone would record that nothing was found. Add --events with what was found, "
            "or say --no-finds if there really was nothing.",
            "no_finds",
        )


def _reader(ground: Ground, options: RecordOptions, dialect: Dialect) -> FieldReader:
    date, period, coords = options.date, options.period, options.coords
    if date and date[0].isdecimal() and not period:  # A date itself, not the name of a column.
        date, period = None, date
    if coords and len(coords.split(",")) > 2:
        raise InputError(f'coords is "{coords}". Name two columns: lon,lat.', "coords")
    return FieldReader(
        Positions(ground.overlay, options.crs, coords.split(",") if coords else []),
        Times(dialect.date_order, date, read_span(period, "period") if period else None),
        dialect,
    )


def _with_zone(
    before: State, imports: list[Import], given: str | None, reader: FieldReader
) -> State:
    """A campaign with no time zone takes the one that is given, or that a file states."""
    zone = given or (reader.offset and zone_name(reader.offset))
    if before.settings.timezone or not zone:
        return before
    state = replace(before, settings=before.settings.changed({"timezone": zone}))
    return recounted(state, before, imports)


def _read_by_clock(facts: np.ndarray, zone: str) -> None:
    """Take times with no offset for those of this zone, whatever the park's may be."""
    local = np.isnan(facts["ahead"]) & (facts["days"] == 0)
    facts["time"][local] = to_utc(facts["time"][local], np.nan, read_zone(zone)).round(3)
    facts["ahead"][local] = 0


def _zone_notes(before: State, after: State, new: Import, ground: Ground) -> list[str]:
    fix = "set --timezone changes it, and moves these records with it."
    if before.settings.timezone != after.settings.timezone:
        return [f"The campaign's time zone is {after.settings.timezone} from now on. {fix}"]
    tables = (new.facts(name) for name in ("fixes", "events") if new.has(name))
    if ground.set_zone is None and any(np.isfinite(facts["ahead"]).any() for facts in tables):
        return [f"The campaign has no time zone, so {ground.zone} is used, by longitude. {fix}"]
    return []


def _as_import(
    number: int, files: FieldFiles, arrival: Arrival, options: RecordOptions, dialect: Dialect
) -> Import:
    fixes, events = arrival.tracks.fixes, arrival.events.kept
    days = arrival.days.values()
    digest = sha256(f"{options.limits} {events.tolist()}".encode())
    digest.update(fixes.data)
    return Import(
        number,
        [path.name for path in files.paths],
        options.mode,
        int(min(rows["first"].min() for rows in days)),
        int(max(rows["last"].max() for rows in days)),
        digest=digest.hexdigest()[:32],
        kinds=sorted(set(events["kind"][np.isfinite(events["count"])])),
        readings=readings(files.paths, options, dialect),
        max_gap=options.limits["max_gap"],
        max_speed=options.limits["max_speed"],
        untimed=bool(fixes["days"].any()),
        file_starts=arrival.tracks.file_starts,
        complete=options.complete,
    ).holding(fixes=fixes, events=events)


def _check_dates(new: Import, arrival: Arrival, options: RecordOptions) -> None:
    state, period = arrival.state, arrival.reader.times.period
    for table, rows in arrival.days.items():
        what = "a track" if table == "fixes" else "an event"
        refuse = refusal_of(f"In {files_of(new)}, {what} on", rows["first"], rows["last"])
        check_periods(rows, state.settings.calendar, refuse)
        check_dates(rows["first"], state, refuse, options.trust_dates, period, table == "fixes")
    dated = period and (new.last >= period.first - 1 and new.first <= period.last + 1)
    if period and not dated and not options.trust_dates:
        raise InputError(
            "--period dates only positions that have no date, and these have dates of their own, "
            "all outside it. If those are right, leave it out.",
            "period",
        )
