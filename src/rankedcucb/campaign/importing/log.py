"""Taking in a log."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError, amount, examples, plural
from ...files.dialect import Dialect
from ...files.facts import ANY_KIND, all_finds, kind_in, kinds_of
from ...files.log import Log, LogColumns, kind_field, read_log
from ..storage.imports import Import, next_number, standing_imports
from ..storage.state import State
from ..storage.store import Store
from ..totals.dated import first_overlap, keys, overlapping, span_text, summed
from ..totals.logs import log_digest, standing_rows
from ..totals.totals import as_records
from .dates import check_dates, check_periods, refusal_of
from .options import RecordOptions
from .overlap import Overlap, overlap
from .receipt import Pending, Receipt, files_of, held_already
from .rereading import readings, refuse_rereading
from .units import unit_of

ALL_FINDS = 20  # rows, from which a log with no empty visit is suspect
HUGE = 50  # times max_effort, from which a row is likely to be a thousand times too large


def record_log(store: Store, path: Path, options: RecordOptions, dialect: Dialect) -> Receipt:
    state, imports = State.load(store), standing_imports(store)
    log = _read(path, state, unit_of(state, imports), options, dialect)
    rows, totals = log.rows, summed(log.rows)
    read_as = readings([path], options, dialect)
    new = _as_import(next_number(store), log, log_digest(totals), state, options, read_as)
    earlier = _earlier_copy(new, totals, imports)
    if earlier and not options.replace and (options.add or not _was_replaced(earlier, imports)):
        again = f"To add all of its rows as further work, withdraw {earlier.number} first."
        return held_already(new, earlier, [again] if options.add else log.table.notes)
    _check_dates(log, totals, state, options)

    shared = overlap(totals, rows, state.totals.log)
    from_field = state.totals.field_records(state.settings)
    if options.no_finds:
        from_field = from_field[np.isfinite(from_field["effort"])]
    in_field = overlapping(totals, from_field)
    # Rows that are held were set against the tracks when they first came. That choice stands,
    # unless the very file comes again to change it.
    settled = in_field & shared.same & (earlier is None or not options.replace)
    in_field &= ~settled
    if earlier and shared.same.all() and not in_field.any():
        return held_already(new, earlier, log.table.notes)
    if options.mode == "plain":
        _refuse_other_kinds(log, state)
        _refuse_field_clashes(totals[in_field], from_field, state)
        _refuse_log_clashes(totals[shared.differs], state, imports)
    if options.replace:
        # Also where an earlier log overruled them, as that one may be withdrawn.
        field = np.r_[as_records(state.totals.travel), as_records(state.totals.found)]
        beside = overlapping(totals, state.totals.overruled) & overlapping(totals, field)
        new = new.holding(overruled=totals[in_field | beside])
    if not shared.same.all():
        refuse_rereading(new, imports)
    if not options.complete and not shared.same.all():
        _refuse_finds_alone(path, rows)

    held, overruled = standing_rows([new], state.totals.log, state.totals.overruled)
    settings = replace(state.settings, unit=state.settings.unit or log.unit)
    after = replace(
        state, settings=settings, totals=replace(state.totals, log=held, overruled=overruled)
    )
    notes = [_account(rows, totals, shared, in_field, options), *log.table.notes]
    if options.replace and settled.any():
        notes.append(
            "Tracks and events that were added beside rows that are held still count. If they are "
            "the same work, give this file with --replace once more."
        )
    notes += _cautions(rows, state)
    return Pending(new, [path], state, after, notes).finish(store, options.dry_run)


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
    return read_log(
        path,
        state.all_ids,
        LogColumns(**{name: getattr(options, name) for name in LogColumns.__annotations__}),
        id_name=state.park.locations.id_name,
        zone=state.settings.changed({"timezone": options.timezone}).zone,
        unit=unit,
        dialect=dialect,
    )


def _earlier_copy(new: Import, totals: np.ndarray, imports: list[Import]) -> Import | None:
    """The import that was this very file. Another team's may have equal rows, and be added."""
    for held in reversed(imports):
        same_file = held.text == new.text or held.files == new.files
        if (
            held.digest == new.digest
            and _same_kinds(held, totals)
            and (same_file or new.mode != "add")
        ):
            return held
        if new.mode == "add" and (held.text, held.first) == (new.text, new.first):
            raise InputError(
                f"{files_of(new)} came before, as import {held.number}, and --add would count its "
                "effort twice. To read other columns of it, say --replace.",
                "add",
            )
    return None


def _same_kinds(held: Import, totals: np.ndarray) -> bool:
    """Do its finds divide among kinds as these `summed` rows do? Format 1 kept no kinds."""
    if held.kinds not in ([], kinds_of(totals)):
        return False
    if len(held.kinds) < 2:
        return True
    theirs = summed(held.facts("log"))
    return all(np.array_equal(theirs[kind], totals[kind]) for kind in held.kinds)


def _was_replaced(earlier: Import, imports: list[Import]) -> bool:
    """Has a later log corrected any of its rows?"""
    later = [held for held in imports if held.number > earlier.number and held.has("log")]
    corrections = [held.facts("log") for held in later if held.mode == "replace"]
    return any(overlapping(rows, earlier.facts("log")).any() for rows in corrections)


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


def _refuse_other_kinds(log: Log, state: State) -> None:
    """A new kind where a held one has gone may be the same column under another name."""
    held = state.totals.log[overlapping(state.totals.log, log.rows)]
    recorded = {kind for kind in kinds_of(held) if np.isfinite(held[kind]).any()} - {ANY_KIND}
    new = set(kinds_of(log.rows)) - recorded - {ANY_KIND}
    gone = recorded - set(map(kind_field, log.table.names))
    if new and gone:
        ours, theirs = (examples(sorted(kind_in(k) for k in kinds)) for kinds in (gone, new))
        raise InputError(
            f"The campaign holds these visits with finds of {ours}, and {log.table.file} has "
            f"{theirs} instead. If they are one thing, give the column its old name. If they are "
            "another kind, found on the same visits, say --replace, which keeps both kinds. If "
            "the file is further work, say --add.",
            "replace",
        )


def _refuse_field_clashes(clash: np.ndarray, from_field: np.ndarray, state: State) -> None:
    if len(clash):
        held = from_field[overlapping(from_field, clash[:1])]
        raise InputError(
            f"The campaign has tracks or events for {len(clash):,} of the file's locations and "
            f'dates. For example, at "{state.all_ids[clash["location"][0]]}" they give '
            f"{described(held)}, and the file has {described(clash[:1])}. If that is the same "
            "work, leave those rows out, or use --replace to count them in place of all that is "
            "held there. If it is further work, use --add.",
            "replace",
        )


def _refuse_log_clashes(clash: np.ndarray, state: State, imports: list[Import]) -> None:
    if not len(clash):
        return
    first = clash[:1]
    held = state.totals.log[overlapping(state.totals.log, first)]
    logs = [s for s in imports if s.has("log") and overlapping(first, s.facts("log")).any()]
    restating = max((k for k, source in enumerate(logs) if source.mode != "add"), default=0)
    sources = [f"import {source.number} ({files_of(source)})" for source in logs[restating:][-3:]]
    raise InputError(
        f"The campaign holds something different for {len(clash):,} of the file's locations and "
        f'dates. For example, at "{state.all_ids[first["location"][0]]}" it holds '
        f"{described(held)}, from {' and '.join(sources)}, and the file has {described(first)}. "
        "Use --replace to drop all that is held there, or --add to add every row of the file, as "
        "further work. To correct only one of several imports, withdraw it first.",
        "replace",
    )


def described(rows: np.ndarray) -> str:
    """What some rows of a log add up to."""
    amounts = {"effort": rows["effort"], "finds": all_finds(rows)}
    given = [f"{n} {amount(np.nansum(v))}" for n, v in amounts.items() if np.isfinite(v).any()]
    return f"{' and '.join(given)} for {span_text(rows['first'].min(), rows['last'].max())}"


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
    held, corrected = (
        rows_in(shared.same & ~in_field) + shared.repeated,
        rows_in(shared.differs | in_field),
    )
    new = max(len(rows) - held - corrected, 0)
    return f"Rows: {new:,} new, {held:,} already held, {corrected:,} corrected."
