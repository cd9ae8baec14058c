"""Taking in tracks and events."""

from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...files.dates import Span, read_span
from ...files.dialect import Dialect
from ...files.facts import ANY_KIND, DATED, all_finds, park_days
from ...files.gis.events import read_events
from ...files.gis.field_reader import FieldReader
from ...files.gis.positions import Positions
from ...files.gis.times import Times
from ...files.units import PER_HOUR, PER_KM, unit_named
from ...files.zones import read_zone, to_utc, zone_name
from ..storage.imports import Import, next_number, standing_imports
from ..storage.packing import pack
from ..storage.state import State
from ..storage.store import Store
from ..totals import derive
from ..totals.dated import overlapping, summed
from ..totals.ground import Ground
from ..totals.logs import standing_rows
from ..totals.totals import Totals, as_records
from .dates import check_dates, check_periods, refusal_of
from .events import NewEvents
from .log import described
from .options import RecordOptions
from .receipt import Pending, Receipt, held_already
from .tracks import NewTracks
from .units import unit_of

NOTICEABLE = 0.02  # km. Another copy of a track may move less than this across a border.


@dataclass(frozen=True)
class FieldFiles:
    tracks: list[Path]
    events: list[Path]


def record_field(
    store: Store, files: FieldFiles, options: RecordOptions, dialect: Dialect
) -> Receipt:
    before, imports = State.load(store), standing_imports(store)
    unit = unit_of(before, imports) or "km"
    _check_wish(files, unit, options)
    ground = before.ground()
    reader = _reader(ground, options, dialect)
    tracks = NewTracks(files.tracks, reader, options)
    event_files = [read_events(path, reader, options.match, options.finds) for path in files.events]

    state = _with_zone(before, imports, options.timezone, reader)
    ground = replace(ground, set_zone=state.settings.zone)
    if options.timezone and read_zone(options.timezone) != ground.zone:
        for facts in (tracks.fixes, *(file.events for file in event_files)):
            _read_by_clock(facts, options.timezone)
    tracks.put_in_order(ground)
    events = NewEvents(event_files, imports, ground, options)
    paths = list(dict.fromkeys(files.tracks + files.events))
    new = _as_import(next_number(store), paths, tracks.fixes, events.kept, ground, options)
    if new is None:
        return Receipt("Nothing changed: no event is a find.", events.account, False)
    if files.tracks:
        new = replace(new, unit=unit, taught_unit=not state.settings.unit)
        state = replace(state, settings=replace(state.settings, unit=state.settings.unit or unit))
    earlier = next((held for held in imports if held.digest == new.digest), None)
    if earlier and not options.replace:
        return held_already(new, earlier, [])
    _check_dates(new, state, ground, reader.times.period, options)

    events.settle_corrections()
    totals = tracks.measure(new, state, imports, ground)
    events.refuse_tracks_of_finds(new, imports)
    if new.has("events"):
        totals = replace(totals, found=events.found)
    new = _against_logs(new, state, totals, tracks.own, events.own)
    log, overruled = standing_rows([new], totals.log, totals.overruled)
    after = replace(state, totals=replace(totals, log=log, overruled=overruled))
    if earlier and after.figures == state.figures and not events.corrected:
        return held_already(new, earlier, [])

    notes = [*tracks.account[:1], *events.account[:1], *tracks.account[1:], *events.account[1:]]
    if new.has("overruled"):
        count = new.sizes["overruled"]
        notes.append(f"At {count:,} of their locations and dates, they take the place of a log.")
    notes += reader.notes + _zone_notes(before, state, new, ground)
    return Pending(new, paths, before, after, notes).finish(store, options.dry_run)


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
    state: State, imports: list[Import], given: str | None, reader: FieldReader
) -> State:
    """A campaign with no time zone takes the one that is given, or that a file states."""
    zone = given or (reader.offset and zone_name(reader.offset))
    if state.settings.timezone or not zone:
        return state
    state = replace(state, settings=state.settings.changed({"timezone": zone}))
    return replace(state, totals=derive.on_new_ground(state, imports))


def _read_by_clock(facts: np.ndarray, zone: str) -> None:
    """Take times with no offset for those of another zone than the park's."""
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
    number: int,
    paths: list[Path],
    fixes: np.ndarray,
    events: np.ndarray,
    ground: Ground,
    options: RecordOptions,
) -> Import | None:
    days = [park_days(facts, ground.zone) for facts in (fixes, events) if len(facts)]
    if not days:
        return None
    digest = sha256(f"{options.limits}".encode())
    digest.update(fixes.data)
    digest.update(pack(events))
    return Import(
        number,
        [path.name for path in paths],
        options.mode,
        int(min(first.min() for first, _ in days)),
        int(max(last.max() for _, last in days)),
        digest=digest.hexdigest()[:32],
        max_gap=options.limits["max_gap"],
        max_speed=options.limits["max_speed"],
        untimed=bool(fixes["days"].any()),
        complete=options.complete,
    ).holding(fixes=fixes, events=events)


def _check_dates(
    new: Import, state: State, ground: Ground, period: Span | None, options: RecordOptions
) -> None:
    for table, what in (("fixes", "A track on"), ("events", "An event on")):
        if not new.has(table):
            continue
        rows = np.zeros(new.sizes[table], DATED)
        rows["first"], rows["last"] = park_days(new.facts(table), ground.zone)
        refuse = refusal_of(what, rows["first"], rows["last"])
        check_periods(rows, state.settings.calendar, refuse)
        check_dates(rows["first"], state, refuse, options.trust_dates, period, table == "fixes")
    dated = period and (new.last >= period.first - 1 and new.first <= period.last + 1)
    if period and not dated and not options.trust_dates:
        raise InputError(
            "--period dates only positions that have no date, and these have dates of their own, "
            "all outside it. If those are right, leave it out.",
            "period",
        )


def _against_logs(
    new: Import, state: State, totals: Totals, travel: np.ndarray, found: np.ndarray
) -> Import:
    """Tracks and events where a log has spoken need --add or --replace.

    `totals` have the import in them. `travel` and `found` are its own.
    """
    log, before = state.totals.log, state.totals
    if not overlapping(log, np.r_[as_records(travel), as_records(found)]).any():
        return new
    if new.mode == "replace":
        restated = summed(np.r_[as_records(travel, 0, 0), as_records(found, finds=0)])
        return new.holding(overruled=restated[overlapping(restated, log)])

    gain = summed(np.r_[_signed(totals, 1), _signed(before, -1)])
    went, met = gain[gain["effort"] > NOTICEABLE], gain[gain[ANY_KIND] > 0]
    rivals = before.overruled if new.mode == "add" else log
    clash = np.r_[
        went[overlapping(went, rivals[np.isfinite(rivals["effort"])])],
        met[overlapping(met, rivals[np.isfinite(all_finds(rivals))])],
    ]
    if not len(clash):
        return new
    advice = "Use --replace to drop the log's rows there"
    if new.mode == "add":
        advice += ", or withdraw that log, which was given in place of tracks."
    else:
        advice += ", or --add if these are further work."
    raise InputError(
        f"A log covers {len(summed(clash)):,} of the locations and dates of these tracks and "
        f'events. For example, at "{state.all_ids[clash["location"][0]]}" it has '
        f"{described(log[overlapping(log, clash[:1])])}. {advice}",
        "replace",
    )


def _signed(totals: Totals, sign: int) -> np.ndarray:
    travel, found = totals.travel, totals.found
    return np.r_[
        as_records(travel, effort=sign * (travel["walked"] + travel["driven"])),
        as_records(found, finds=sign * found["count"]),
    ]
