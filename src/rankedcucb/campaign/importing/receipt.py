"""Storing an import, and telling the user what that did."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...errors import amount, plural
from ..storage.imports import Import
from ..storage.inputs import source_part
from ..storage.state import State
from ..storage.store import Store


@dataclass(frozen=True)
class Receipt:
    """What a change did, or would do."""

    summary: str
    notes: list[str]
    changed: bool = True
    traces: dict[str, Any] | None = field(default=None, repr=False)
    """For a dry run of tracks and events: a thinned copy of them, to draw."""


@dataclass(frozen=True, eq=False)
class Pending:
    """An import that has passed every check."""

    new: Import
    paths: list[Path]
    before: State
    after: State
    notes: list[str]

    def finish(self, store: Store, dry_run: bool) -> Receipt:
        was, figures = store.latest().totals, self.after.figures
        effort, finds = (figures[name] - was[name] for name in ("total_effort", "total_finds"))
        new, calendar = self.new, self.after.settings.calendar
        periods = dict.fromkeys(map(calendar.label, calendar.period([new.first, new.last])))
        summary = (
            f"{'Would record' if dry_run else 'Recorded'} {files_of(new)} as import {new.number}, "
            f"for {' to '.join(periods)}: {difference(was, figures)}"
        )
        notes = list(self.notes)
        if new.taught_unit:
            notes.append(f"The campaign's unit of effort is {new.unit} from now on.")
        if (idle := figures["finds_without_effort"] - was["finds_without_effort"]) > 0:
            notes.append(
                f"Kept {plural(idle, 'find')} without effort at that location in that period. "
                "Forecasts will use them once the effort is recorded."
            )
        if not dry_run:
            parts = replace(new, effort=round(effort, 3) + 0.0, finds=finds).parts()
            self.after.save(store, self.before, "record", summary, parts | source_part(self.paths))
        return Receipt(f"{summary}.", notes)


def held_already(new: Import, earlier: Import, notes: list[str]) -> Receipt:
    return Receipt(
        f"Nothing changed: {files_of(new)} has just the records of import {earlier.number} "
        f"({files_of(earlier)}).",
        notes,
        False,
    )


def files_of(source: Import) -> str:
    first, *others = source.files
    return f"{first} and {plural(len(others), 'other file')}" if others else first


def difference(before: dict[str, Any], after: dict[str, Any]) -> str:
    """How the totals of `State.figures` have changed."""
    effort = round(after["total_effort"] - before["total_effort"], 3) + 0.0
    sign = "+" if effort >= 0 else ""
    return f"effort {sign}{amount(effort)}, finds {after['total_finds'] - before['total_finds']:+,}"
