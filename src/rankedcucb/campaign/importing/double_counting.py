"""Work must not count twice: once by a log, and once by tracks and events.

Both count at one location and date only if the user has said --add. Four changes could bring them
together otherwise, and each has its refusal here: a log; tracks and events; a withdrawal; and a new
map or time zone.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ...errors import InputError
from ...files.facts import ANY_KIND, all_finds
from ..storage.imports import Import
from ..storage.state import State
from ..totals.dated import during, keys, overlapping, summed
from ..totals.logs import standing_rows
from ..totals.totals import Totals, as_records
from ..totals.work import Work, noticeable, work_of
from .log_clashes import described
from .receipt import files_of


def refuse_log(clash: np.ndarray, from_field: np.ndarray, state: State) -> None:
    """`clash` has the rows of a new log that tracks or events cover."""
    if not len(clash):
        return
    held = from_field[overlapping(from_field, clash[:1])]
    raise InputError(
        f"The campaign has tracks or events for {len(clash):,} of the file's locations and "
        f'dates. For example, at "{state.all_ids[clash["location"][0]]}" they give '
        f"{described(held)}, and the file has {described(clash[:1])}. If that is the same "
        "work, leave those rows out, or use --replace to count them in place of the effort, "
        "and the finds of their kinds, that are held there. If it is further work, use --add.",
        "replace",
    )


def refuse_field(new: Import, state: State, after: Totals) -> None:
    """What new tracks and events add needs --add or --replace, where a log covers it."""
    before = state.totals
    log = before.overruled if new.mode == "add" else before.log
    if not during(log, new.first, new.last).any():
        return
    if new.mode == "add":  # It may count beside a log, but must not be lost under one.
        gain = _gain(_uncounted(before), _uncounted(after))
    else:
        gain = _gain(work_of(before.travel, before.found), work_of(after.travel, after.found))
    if not len(clash := _covered(gain, log)):
        return
    advice = "Use --replace to put them in place of the log's effort, or its finds of their kinds"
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


def refuse_withdrawal(gone: Import, before: State, after: State, imports: Sequence[Import]) -> None:
    """If it settled a clash, a later import was let in on the strength of that."""
    if gone.mode == "plain":
        return
    clash = noticeable(_gain(_beside_log(before.totals), _beside_log(after.totals)))
    later = [held for held in imports if held.number > gone.number]
    doubtful = chain(
        (held for held in later if _may_repeat(held, clash)),
        _logs_on_other_dates(imports) if gone.mode == "replace" else (),
        _events_on_other_ids(imports, after) if gone.has("events") else (),
    )
    if held := next((held for held in doubtful if held in later), None):
        raise InputError(
            f"Without import {gone.number}, import {held.number} ({files_of(held)}) would clash "
            "with earlier records, and the same work might count twice or be lost. "
            f"Withdraw {held.number} first; then record it again, with --replace or --add.",
            "number",
        )


def refuse_new_ground(before: State, after: State) -> None:
    """A log took the place of tracks, or kept clear of them, only at its locations and dates."""
    in_field = any(len(s.totals.travel) or len(s.totals.found) for s in (before, after))
    if not in_field or not len(before.totals.log) or before.park.map is None:
        return
    option = "locations" if before.settings.zone == after.settings.zone else "timezone"
    # What has left the map is no longer overruled either, but counts nowhere.
    lon, lat = np.transpose(before.park.map.points)
    on_the_map = before.numbers[after.ground().overlay.locate(lon, lat) >= 0]
    if revived := _overruled(before.totals, on_the_map) - _overruled(after.totals, on_the_map):
        raise InputError(
            f"Tracks and events with {revived} would count again, beside the log that was given in "
            "their place, as they would fall at other locations or on other days than its rows. "
            "Withdraw either that log or those tracks first.",
            option,
        )
    log = before.totals.log
    kept_clear = log[~overlapping(log, _beside_log(before.totals))]
    counted = work_of(after.totals.counted_travel, after.totals.counted_finds)
    if met := Work.of(_covered(counted, kept_clear)):
        raise InputError(
            f"Tracks and events with {met} would move to locations and dates that a log covers, "
            "and both would count. Withdraw one of the two first; then record it again, with "
            "--replace or --add.",
            option,
        )


def _covered(work: np.ndarray, log: np.ndarray) -> np.ndarray:
    """The kilometres that fall where the log has effort, and the finds where it has finds."""
    work = noticeable(work)
    went = work[(work["effort"] > 0) & overlapping(work, log[np.isfinite(log["effort"])])]
    met = work[(work[ANY_KIND] > 0) & overlapping(work, log[np.isfinite(all_finds(log))])]
    return np.r_[as_records(went, effort=went["effort"]), as_records(met, finds=met[ANY_KIND])]


def _beside_log(totals: Totals) -> np.ndarray:
    """The work of tracks and events that counts although a log covers it."""
    return _covered(work_of(totals.counted_travel, totals.counted_finds), totals.log)


def _gain(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return summed(np.r_[after, as_records(before, -before["effort"], -before[ANY_KIND])])


def _uncounted(totals: Totals) -> np.ndarray:
    """The work of tracks and events that a log has overruled."""
    counted = work_of(totals.counted_travel, totals.counted_finds)
    return _gain(counted, work_of(totals.travel, totals.found))


def _overruled(totals: Totals, locations: np.ndarray) -> Work:
    work = _uncounted(totals)
    return Work.of(work[np.isin(work["location"], locations)])


def _may_repeat(source: Import, rows: np.ndarray) -> bool:
    """A log that was added is all further work. Tracks that were may still hold copies."""
    if source.has("log"):
        return source.mode == "plain" and bool(overlapping(rows, source.facts("log")).any())
    return bool(during(rows, source.first, source.last).any())


def _logs_on_other_dates(imports: Sequence[Import]) -> Iterator[Import]:
    """Those that would take the place of other dates unasked, as a day of its month's total."""
    log = overruled = Totals().log
    for held in imports:
        if held.has("log") and held.mode == "plain":
            rows = held.facts("log")
            if not np.isin(keys(log[overlapping(log, rows)]), keys(rows)).all():
                yield held
        log, overruled = standing_rows([held], log, overruled)


def _events_on_other_ids(imports: Sequence[Import], state: State) -> Iterator[Import]:
    """Those that would take the place, unasked, of an event that only has the same id."""
    from ..totals.events import replayed

    for held, meeting, _ in replayed(imports, state.ground()):
        if held.mode == "plain" and meeting.corrects_another:
            yield held
