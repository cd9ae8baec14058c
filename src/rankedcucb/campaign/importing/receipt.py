"""Taking a log into a campaign, and telling the user what that did."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...errors import InputError, amount, plural
from ...files.dates import date_of
from ...files.log import Log
from ..storage import store
from ..storage.inputs import source_part
from ..storage.state import State

FUTURE = 3_653  # days ahead, past which a date is taken for a slip


@dataclass(frozen=True)
class Receipt:
    """What a change did, or would do."""

    summary: str
    notes: list[str]
    changed: bool = True


def check_periods(log: Log, state: State) -> None:
    records, calendar = log.records, state.settings.calendar
    for wrong, problem in (
        (records["first"] > state.today + FUTURE, "is more than ten years ahead. Check the year."),
        (
            calendar.period(records["first"]) != calendar.period(records["last"]),
            f"is longer than the campaign's period ({calendar.name}). Give its days.",
        ),
    ):
        if log.dates is not None:
            log.dates.refuse(wrong, problem)
        for record in records[wrong][:1]:
            span = f"{date_of(record['first'])} to {date_of(record['last'])}"
            raise InputError(f"A record for {span} {problem}", "period")


def take_in(
    file: store.Store,
    state: State,
    log: Log,
    sources: list[Path],
    overwrite: bool,
    add: bool,
    dry_run: bool,
    doubt: InputError | None = None,
    continuing: np.ndarray | None = None,
    marks: bytes = b"",
) -> Receipt:
    """Merge `log` into the ledger. `doubt` is raised only if the log brings something new.

    `continuing` records are known to be further work, and are added with no questions.
    """
    check_periods(log, state)
    source = sources[0].name + f" and {plural(len(sources) - 1, 'other file')}" * (len(sources) > 1)
    merge = state.ledger.merge(log.records, state.all_ids, overwrite, add)
    if continuing is not None:
        merge = replace(merge, added=np.concatenate([merge.added, continuing]))
    notes = list(log.notes)
    if not len(merge.added):
        return Receipt(
            f"Nothing changed: {source} has no record that is not held already.", notes, False
        )
    if doubt:
        raise doubt

    before, totals = file.latest().totals, replace(state, ledger=state.ledger.after(merge)).totals()
    effort, finds, idle = (
        totals[name] - before[name]
        for name in ("total_effort", "total_finds", "finds_without_effort")
    )
    calendar = state.settings.calendar
    days = merge.added["first"]
    span = " to ".join(
        dict.fromkeys(map(calendar.label, calendar.period([days.min(), days.max()])))
    )
    verb = "Would record" if dry_run else "Recorded"
    summary = (
        f"{verb} {source}: {plural(len(merge.added), 'record')} for {span}, "
        f"effort {'+' * (effort >= 0)}{amount(effort)}, finds {finds:+,}"
    )
    retired = int(np.isin(merge.added["location"], state.numbers, invert=True).sum())
    for count, note in (
        (merge.known, f"Skipped {plural(merge.known, 'record')} already held."),
        (
            merge.clashing,
            f"{'Replaced' if overwrite else 'Added to'} {plural(merge.clashing, 'record')}.",
        ),
        (
            retired,
            f"Kept {plural(retired, 'record')} at retired locations, which plans do not use.",
        ),
        (
            idle,
            f"Kept {plural(idle, 'find')} without effort at that location in that period. "
            "Forecasts will use them once the effort is recorded.",
        ),
    ):
        notes += [note] * (count > 0)
    if not dry_run:
        parts = {
            "records": merge.added.tobytes(),
            "removed": merge.removed.astype("<i8").tobytes(),
            "marks": marks,
        }
        file.add("record", summary, state.settings.stored(), totals, parts | source_part(sources))
    return Receipt(f"{summary}.", notes)
