"""Tracks and events at a location and date for which a log has spoken."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError, amount
from ...files.facts import ANY_KIND, all_finds
from ..storage.imports import Import
from ..storage.state import State
from ..totals.dated import overlapping, span_text, summed
from ..totals.logs import standing_rows
from ..totals.totals import Totals, as_records, effort_of
from .log_clashes import described
from .receipt import files_of

NOTICEABLE = 0.02  # km. Another copy of a track may move less than this across a border.
LOPSIDED = 2  # times an import's own effort, from which it is no account of a longer period


def restated(travel: np.ndarray, found: np.ndarray, with_events: bool) -> np.ndarray:
    """Where an import's own `travel` and finds speak in place of any log, and of which amounts."""
    went = _noticeable(travel)
    searched = as_records(went, 0, 0 if with_events else np.nan)
    return summed(np.r_[searched, as_records(found, finds=0)])


def refuse_to_replace(
    new: Import, state: State, imports: Sequence[Import], travel: np.ndarray
) -> None:
    """Where --replace would drop far more than the files restate, or miss what they do."""
    log, rows = state.totals.log, new.facts("restated")
    long = log[(log["last"] > log["first"]) & overlapping(log, rows[np.isfinite(rows["effort"])])]
    dropped, own = np.nansum(long["effort"]), effort_of(travel, state.settings).sum()
    if dropped > LOPSIDED * own:
        raise InputError(
            f"A log gives totals for {span_text(long['first'].min(), long['last'].max())}. "
            f"--replace would drop {amount(dropped)} of its effort, for {amount(own)} in these "
            "tracks. Give all of that period's tracks together, or correct the log.",
            "replace",
        )
    for held in (held for held in imports if held.has("marks")):
        old = held.facts("log")
        if np.isin(old["location"][np.isin(old["first"], rows["first"])], state.retired).any():
            raise InputError(
                f"Import {held.number} has totals for these days from release 0.1.0, at locations "
                f"since retired, which --replace cannot reach. Withdraw {held.number}, and then "
                "record all of its files again.",
                "replace",
            )


def refuse_to_replace_finds(new: Import, log: np.ndarray, found: np.ndarray) -> None:
    """A few days' events, with no tracks, are no account of a period for which a log has totals."""
    rows = new.facts("restated")
    long = log[(log["last"] > log["first"]) & ~overlapping(log, rows[np.isfinite(rows["effort"])])]
    left, _ = standing_rows([new], long, long[:0])
    dropped, own = np.nansum(all_finds(long)) - np.nansum(all_finds(left)), found["count"].sum()
    if dropped > LOPSIDED * own:
        raise InputError(
            f"--replace would drop {amount(dropped)} finds from a log's totals for whole periods, "
            f"for {amount(own)} in these events. Give all of those periods' events together, or "
            "correct the log.",
            "replace",
        )


def refuse_clashes(new: Import, state: State, after: Totals) -> None:
    """What the import adds needs --add or --replace, where a log covers it."""
    log, before = state.totals.log, state.totals
    rivals = before.overruled if new.mode == "add" else log
    if not ((rivals["last"] >= new.first) & (rivals["first"] <= new.last)).any():
        return
    gain = summed(np.r_[_signed(after, 1), _signed(before, -1)])
    went, met = gain[gain["effort"] > NOTICEABLE], gain[gain[ANY_KIND] > 0]
    clash = np.r_[
        went[overlapping(went, rivals[np.isfinite(rivals["effort"])])],
        met[overlapping(met, rivals[np.isfinite(all_finds(rivals))])],
    ]
    if not len(clash):
        return
    advice = "Use --replace to put them in place of the log's effort, or its finds of their kinds"
    if new.mode == "add":
        advice += ", or withdraw that log, which was given in place of tracks."
    else:
        advice += ", or --add if these are further work."
    raise InputError(
        f"A log covers {len(summed(clash)):,} of the locations and dates of these tracks and "
        f'events. For example, at "{state.all_ids[clash["location"][0]]}" it has '
        f"{described(rivals[overlapping(rivals, clash[:1])])}. {advice}",
        "replace",
    )


def refuse_withdrawal(gone: Import, before: Totals, after: Totals, imports: list[Import]) -> None:
    """If it settled a clash, a later export that repeats it was let in on the strength of that."""
    if not gone.has("restated") and not gone.has("overruled"):
        return
    pairs = zip(_counted_by_both(before), _counted_by_both(after), strict=True)
    clash = np.concatenate([now[~overlapping(now, then)] for then, now in pairs])
    for held in imports:
        if held.number > gone.number and _may_repeat(held, clash):
            raise InputError(
                f"Without import {gone.number}, a log and tracks or events would both count for "
                f"the same work, as import {held.number} ({files_of(held)}) covers it too. "
                f"Withdraw {held.number} first; then record it again, with --replace or --add.",
                "number",
            )


def _counted_by_both(totals: Totals) -> tuple[np.ndarray, np.ndarray]:
    """Where tracks count beside a log's effort; and where events do beside its finds."""
    log, travel, found = totals.log, totals.counted_travel, totals.counted_finds
    went = _noticeable(travel)
    return (
        as_records(went[overlapping(went, log[np.isfinite(log["effort"])])]),
        as_records(found[overlapping(found, log[np.isfinite(all_finds(log))])]),
    )


def _may_repeat(source: Import, rows: np.ndarray) -> bool:
    """A log that was added is all further work. Tracks that were may still hold copies."""
    if source.has("log"):
        return source.mode == "plain" and bool(overlapping(rows, source.facts("log")).any())
    return bool(((rows["last"] >= source.first) & (rows["first"] <= source.last)).any())


def _noticeable(travel: np.ndarray) -> np.ndarray:
    return travel[travel["walked"] + travel["driven"] > NOTICEABLE]


def _signed(totals: Totals, sign: int) -> np.ndarray:
    travel, found = totals.travel, totals.found
    return np.r_[
        as_records(travel, effort=sign * (travel["walked"] + travel["driven"])),
        as_records(found, finds=sign * found["count"]),
    ]
