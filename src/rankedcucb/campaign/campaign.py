"""What can be done with a campaign. The commands and the app are views over this class."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError, examples, plural
from ..files.dialect import Dialect
from ..files.ids import match_ids
from ..files.locations import read_locations
from ..files.log import RECORD, Log, read_efforts, read_log
from . import store
from .intake import Receipt, check_periods, take_in
from .ledger import Ledger
from .park import Park
from .settings import Settings
from .sources import check_output, source_part
from .state import State
from .status import status

if TYPE_CHECKING:
    from ..lab.backtest import Backtest
    from ..lab.given import LearnedScenario
    from .compare import Scored
    from .outlook import Outlook
    from .plan import Plan

File = str | PathLike[str]
ALL_FINDS = 20  # rows, from which a log with no empty visit is suspect


class Campaign:
    """One park's settings, locations, records and issued plans, in one file.

    Settings are named as the options of `rankedcucb init`, and take the same text or plain
    values. Every method either does all of its work or raises `InputError` and changes nothing.
    """

    def __init__(self, path: File) -> None:
        self.path = Path(path)
        self._outlook: tuple[tuple[int, str], Outlook] | None = None
        self.notes: list[str] = []
        """What `create` passed over in its files."""
        with store.reading(self.path):
            pass

    @classmethod
    def create(cls, path: File, locations: File, **settings: Any) -> "Campaign":
        """Start a campaign from a file of locations. `rank` and `budget` are required."""
        dialect = _dialect(settings)
        with store.creating(Path(path)) as new:
            chosen = Settings().changed(settings)
            park, notes = _read_park(Path(locations), chosen, dialect)
            state = State(chosen, park, park.ids, Ledger(np.empty(0, RECORD), np.empty(0, int)))
            _save(
                new,
                "init",
                f"Created with {plural(len(park.ids), 'location')}",
                state,
                Path(locations),
                park.ids,
            )
        campaign = cls(path)
        campaign.notes = notes
        return campaign

    def set(self, locations: File | None = None, **settings: Any) -> Receipt:
        """Change settings. A new file of `locations` adds, updates and retires; history stays."""
        dialect = _dialect(settings)
        with store.writing(self.path) as file:
            before = State.load(file)
            chosen = before.settings.changed(settings)
            old, new = before.settings.stored(), chosen.stored()
            done = [name for name in new if new[name] != old[name]]
            park, notes = before.park, list[str]()
            if locations is not None:
                park, notes = _read_park(Path(locations), chosen, dialect, before)
            elif "id" in done:
                raise InputError("--id describes a file of locations. Give --locations too.", "id")
            known = set(before.all_ids)
            added = [name for name in park.ids if name not in known]
            moved = locations is not None and park.parts() != before.park.parts()
            if not done and not moved:
                return Receipt(
                    "Nothing changed: the campaign is already set that way.", notes, False
                )
            if moved:
                retired = sorted(set(before.park.ids) - set(park.ids))
                done.append(f"locations ({len(added):,} added, {len(retired):,} retired)")
                notes += [f"Retired, with their history kept: {examples(retired)}."] * bool(retired)
            state = State(chosen, park, before.all_ids + added, before.ledger)
            check_periods(Log(state.ledger.records), state)
            summary = f"Set {', '.join(done)}"
            _save(
                file, "set", summary, state, Path(locations) if locations and moved else None, added
            )
        return Receipt(f"{summary}.", notes)

    def record(
        self,
        log: File,
        *,
        replace: bool = False,
        add: bool = False,
        complete: bool = False,
        dry_run: bool = False,
        **options: Any,
    ) -> Receipt:
        """Add a patrol log. `options` are location, effort, finds, date, period, skip_unknown."""
        dialect = _dialect(options)
        with store.writing(self.path) as file:
            state = State.load(file)
            read = read_log(
                Path(log), state.all_ids, id_name=state.park.locations.id_name,
                zone=state.settings.zone, dialect=dialect, **options,
            )  # fmt: skip
            finds = read.records["finds"]
            doubt = None
            if not complete and len(finds) >= ALL_FINDS and (finds > 0).all():
                doubt = InputError(
                    f"{Path(log).name}: all {len(finds):,} rows have finds. If visits that found "
                    "nothing are left out, every forecast will be too high: add them, with 0 "
                    "finds. If every visit is there, say --complete.",
                    "complete",
                )
            return take_in(file, state, read, [Path(log)], replace, add, dry_run, doubt)

    def undo(self) -> Receipt:
        """Take back the last `record` or `set`."""
        with store.writing(self.path) as file:
            change = file.undo()
        return Receipt(f"Undid: {change.summary}.", [])

    def status(self) -> dict[str, Any]:
        return status(self.path)

    def state(self) -> State:
        with store.reading(self.path) as file:
            return State.load(file)

    def outlook(self) -> "Outlook":
        """What has been learned. It is kept until the campaign changes, so more plans are quick."""
        from .outlook import Outlook

        with store.reading(self.path) as file:
            change = file.latest()
            if self._outlook is None or self._outlook[0] != (change.id, change.made):
                self._outlook = (change.id, change.made), Outlook(State.load(file))
        return self._outlook[1]

    def plan(self, period: str | None = None, out: File | None = None, **settings: Any) -> "Plan":
        """Plan a period, by default the one after the last record.

        `settings` hold for this plan only. With `out`, the plan is written there and stored as
        issued.
        """
        plan = self.outlook().plan(period, settings)
        if out is not None:
            self.issue(plan, out)
        return plan

    def issue(self, plan: "Plan", out: File) -> list[str]:
        """Write `plan` in the format that the extension names, store it as issued, and say so."""
        from .publish import publish

        with store.writing(self.path) as file:
            file.issue(plan.period, plan.issued())
            return publish(plan, Path(out), lambda path: check_output(path, file))

    def score(self, plan: File, period: str | None = None, **options: Any) -> list["Scored"]:
        """Score the plan in a file, then ours, then repeating the last period, if there is one."""
        from .compare import last_period, scored

        dialect, park = _dialect(options), self.outlook().state.park
        effort = read_efforts(
            Path(plan), park.ids, id_name=park.locations.id_name, dialect=dialect, **options
        )
        ours = self.plan(period)
        both = [scored(Path(plan).name, effort, ours), scored("Our plan", ours.effort, ours)]
        return both + ([again] if (again := last_period(ours)) else [])

    def scenario(self, **settings: Any) -> "LearnedScenario":
        """For `simulate` and `sweep`: worlds drawn from what the campaign has learned."""
        from ..lab.given import LearnedScenario

        state = self.state()
        problem = state.park.problem(state.settings.changed(settings))
        return LearnedScenario.of(self.path.name, problem, *state.history[1:])

    def backtest(self, periods: int = 24) -> "Backtest":
        """Forecast each of the last so many periods from those before it."""
        from ..lab.backtest import backtest

        state = self.state()
        _, effort, finds = state.history
        return backtest(state.problem, effort, finds, periods)


def _dialect(options: dict[str, Any]) -> Dialect:
    """Take the options that describe a file out of `options`."""
    return Dialect(**{name: options.pop(name, None) for name in Dialect.__annotations__})


def _read_park(
    path: Path, settings: Settings, dialect: Dialect, before: State | None = None
) -> tuple[Park, list[str]]:
    locations, notes = read_locations(
        path, settings.id, settings.groups + settings.features, dialect
    )
    if before is not None:
        # A spreadsheet may have made "7" into "7.0". That is still the same place.
        taken, known = set(locations.ids), before.all_ids
        renamed = {
            name: known[at]
            for name, at in zip(locations.ids, match_ids(locations.ids, known), strict=True)
            if at >= 0 and known[at] not in taken
        }
        if len(set(renamed.values())) == len(renamed) > 0:
            locations = replace(locations, ids=[renamed.get(name, name) for name in locations.ids])
    return Park(locations), notes


def _save(
    file: store.Store,
    kind: str,
    summary: str,
    state: State,
    source: Path | None,
    new_ids: list[str],
) -> None:
    """Store new settings; and new locations, if there is a `source` that they came from."""
    state.problem  # noqa: B018  Building it checks the settings against the locations.
    parts = {} if source is None else state.park.parts() | source_part([source])
    file.add(kind, summary, state.settings.stored(), state.totals(), parts, new_ids)
