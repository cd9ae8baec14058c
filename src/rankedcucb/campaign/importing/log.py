"""Taking in a log."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError, amount, examples, plural
from ...files.dialect import Dialect
from ...files.facts import all_finds, kind_in, kinds_of
from ...files.log import Log, LogColumns, read_log
from ...files.zones import read_zone
from ..storage.imports import Import, next_number, standing_imports
from ..storage.state import State
from ..storage.store import Store
from ..totals.dated import first_overlap, keys, overlapping, span_text, summed
from ..totals.logs import log_digest, standing_rows
from ..totals.totals import as_records
from . import double_counting
from .dates import check_dates, check_periods, refusal_of
from .log_clashes import on_other_kinds, refuse_log_clashes, refuse_other_kinds
from .log_copies import changes_nothing, earlier_copy
from .options import RecordOptions
from .overlap import Overlap, overlap
from .receipt import Pending, Receipt, held_already
from .rereading import readings, refuse_rereading
from .units import unit_of

ALL_FINDS = 20  # rows, from which a log with no empty visit is suspect
HUGE = 50  # times max_effort, from which a row is likely to be a thousand times too large
STILL_BESIDE = (
    "Tracks and events that were added beside rows that are held still count. If they are the same "
    "work, give this file with --replace once more."
)


def record_log(store: Store, path: Path, options: RecordOptions, dialect: Dialect) -> Receipt:
    state, imports = State.load(store), standing_imports(store)
    log = _read(path, state, unit_of(state, imports), options, dialect)
    rows, totals = log.rows, summed(log.rows)
    read_as = readings([path], options, dialect)
    new = _as_import(next_number(store), log, log_digest(totals), state, options, read_as)
    earlier = earlier_copy(new, totals, imports)
    if earlier and changes_nothing(earlier, new, imports):
        advice = f"To add all of its rows as further work, withdraw {earlier.number} first."
        return held_already(new, earlier, [advice] if options.add else log.table.notes)
    _check_dates(log, totals, state, options)

    shared = overlap(totals, rows, state.totals.log)
    from_field = _field_records(state, options)
    in_field = overlapping(totals, from_field)
    # Rows that are held were set against the tracks when they first came. That choice stands,
    # unless the very file comes again to change it.
    settled = in_field & shared.same & (earlier is None or not options.replace)
    in_field &= ~settled
    if earlier and shared.same.all() and not in_field.any():
        return held_already(new, earlier, log.table.notes)

    if options.mode == "plain":
        refuse_other_kinds(log, state)
        double_counting.refuse_log(totals[in_field], from_field, state)
        refuse_log_clashes(totals[shared.differs], state, imports)
    if not shared.same.all():
        refuse_rereading(new, imports)
        if not options.complete:
            _refuse_finds_alone(path, rows)
    if options.replace:
        again = _overruled_before(totals, state)
        new, settled = new.holding(overruled=totals[in_field | again]), settled & ~again

    notes = [_account(rows, totals, shared, in_field, options), *log.table.notes]
    if options.replace and settled.any():
        notes.append(STILL_BESIDE)
    after = _with_log(state, new)
    if options.replace:
        found = after.totals.counted_finds
        notes += on_other_kinds(found["kind"][overlapping(found, totals[in_field])])
    notes += _cautions(rows, state)
    return Pending(new, [path], state, after, notes).finish(store, options.dry_run)


def _field_records(state: State, options: RecordOptions) -> np.ndarray:
    """What the log could clash with. One of effort alone leaves events be."""
    records = state.totals.field_records(state.settings)
    return records[np.isfinite(records["effort"])] if options.no_finds else records


def _overruled_before(totals: np.ndarray, state: State) -> np.ndarray:
    """Where an earlier log took the place of tracks or events. That one may yet be withdrawn."""
    field = np.r_[as_records(state.totals.travel), as_records(state.totals.found)]
    return overlapping(totals, state.totals.overruled) & overlapping(totals, field)


def _with_log(state: State, new: Import) -> State:
    log, overruled = standing_rows([new], state.totals.log, state.totals.overruled)
    settings = replace(state.settings, unit=state.settings.unit or new.unit)
    totals = replace(state.totals, log=log, overruled=overruled)
    return replace(state, settings=settings, totals=totals)


def _as_import(
    number: int,
    log: Log,
    digest: str,
    state: State,
    options: RecordOptions,
    read_as: dict[str, str],
) -> Import:
    return Import(
        number,
        [log.table.file],
        options.mode,
        int(log.rows["first"].min()),
        int(log.rows["last"].max()),
        digest=digest,
        text=log.table.checksum,
        kinds=kinds_of(log.rows),
        readings=read_as,
        unit=log.unit,
        taught_unit=bool(log.unit and not state.settings.unit),
    ).holding(log=log.rows)


def _cautions(rows: np.ndarray, state: State) -> Iterator[str]:
    ours, held_kinds = kinds_of(rows), kinds_of(state.totals.log)
    lacking = [kind_in(kind) for kind in held_kinds if kind not in ours and kind_in(kind)]
    if lacking and any(map(kind_in, ours)):
        yield (
            f"Other logs have {examples(lacking)}, and this one does not. Forecasts take it that "
            "none were found on its visits. If some were, record those too."
        )
    largest, most = rows[rows["effort"].argmax()], state.settings.most_effort
    if not isinstance(most, str) and largest["effort"] > HUGE * most:
        yield (
            f'A row gives "{state.all_ids[largest["location"]]}" an effort of '
            f"{amount(largest['effort'])}, and plans give at most {amount(most)}. If the unit or "
            "the decimal mark is wrong, withdraw this import."
        )
    if retired := int(np.isin(rows["location"], state.retired).sum()):
        yield f"Kept {plural(retired, 'row')} at retired locations, which plans do not use."


def _read(
    path: Path, state: State, unit: str | None, options: RecordOptions, dialect: Dialect
) -> Log:
    clock = read_zone(options.timezone) if options.timezone else None
    return read_log(
        path,
        state.all_ids,
        LogColumns(**{name: getattr(options, name) for name in LogColumns.__annotations__}),
        id_name=state.park.locations.id_name,
        zone=state.settings.zone or clock,
        clock=clock,
        unit=unit,
        dialect=dialect,
    )


def _check_dates(log: Log, totals: np.ndarray, state: State, options: RecordOptions) -> None:
    rows = log.rows
    refuse = (
        log.dates.refuse if log.dates else refusal_of("The period", rows["first"], rows["last"])
    )
    check_periods(rows, state.settings.calendar, refuse)
    check_dates(rows["first"], state, refuse, options.trust_dates)
    if (k := first_overlap(totals)) is not None:
        one, other = (span_text(row["first"], row["last"]) for row in totals[k : k + 2])
        raise InputError(
            f'The file gives location "{state.all_ids[totals["location"][k]]}" both for {one} and '
            f"for {other}, which overlap. Keep only one."
        )


def _refuse_finds_alone(path: Path, rows: np.ndarray) -> None:
    if len(rows) >= ALL_FINDS and (all_finds(rows) > 0).all():
        raise InputError(
            f"{path.name}: all {len(rows):,} rows have finds. If visits that found nothing are "
            "left out, every forecast will be too high: add them, with 0 finds. If every visit is "
            "there, say --complete.",
            "complete",
        )


def _account(
    rows: np.ndarray,
    totals: np.ndarray,
    shared: Overlap,
    in_field: np.ndarray,
    options: RecordOptions,
) -> str:
    def rows_in(chosen: np.ndarray) -> int:
        return int(np.isin(keys(rows), keys(totals[chosen])).sum()) if chosen.any() else 0

    if options.add:
        on_top = rows_in(shared.same | shared.extended | shared.differs | in_field)
        return f"Rows: {len(rows):,} new, of which {on_top:,} add to a location and date held."
    held = rows_in(shared.same & ~in_field) + shared.repeated
    corrected = rows_in(shared.differs | in_field)
    new = max(len(rows) - held - corrected, 0)
    return f"Rows: {new:,} new, {held:,} already held, {corrected:,} corrected."
