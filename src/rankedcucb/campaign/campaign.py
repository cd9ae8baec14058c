"""What can be done with a campaign. The commands and the app are views over this class."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError, examples, plural
from ..files.dialect import Dialect
from ..files.log import Log, read_efforts, read_log
from ..files.records import RECORD
from ..model.checks import choice
from ..options import typed
from .importing.locations import read_park
from .importing.options import RecordOptions
from .importing.receipt import Receipt, check_periods, take_in
from .planning.review import Review, reviews
from .settings import Settings
from .storage import store
from .storage.export import export
from .storage.inputs import check_output, source_part
from .storage.ledger import Ledger
from .storage.state import State
from .storage.status import status

if TYPE_CHECKING:
    from ..lab.backtest import Backtest
    from ..lab.own_scenarios import LearnedScenario
    from .planning.compare import Scored
    from .planning.fits import Fits
    from .planning.plan import Plan

File = str | PathLike[str]
ALL_FINDS = 20  # rows, from which a log with no empty visit is suspect


class Campaign:
    """One park's settings, locations, records and issued plans, in one file.

    Settings are named as the options of `rankedcucb init`, and take the same text or plain
    values. Every method either does all of its work or raises `InputError` and changes nothing.
    """

    def __init__(self, path: File) -> None:
        self.path = Path(path)
        self._fits: Fits | None = None
        self._version = (0, 0)
        self.notes: list[str] = []
        """What `create` passed over in its files."""
        with store.reading(self.path):
            pass

    @classmethod
    def create(
        cls,
        path: File,
        locations: File,
        *,
        map: File | None = None,
        map_id: str | None = None,
        **settings: Any,
    ) -> "Campaign":
        """Start a campaign from a table or map of locations. `rank` and `budget` are required."""
        dialect, sources = Dialect.taken_from(settings), _paths(locations) + _paths(map)
        with store.creating(Path(path)) as new:
            chosen = Settings().changed(settings)
            park, notes = read_park(locations, map, map_id, chosen, dialect)
            state = State(chosen, park, park.ids, Ledger(np.empty(0, RECORD), np.empty(0, int)))
            _save(
                new,
                "init",
                f"Created with {plural(len(park.ids), 'location')}",
                state,
                sources,
                park.ids,
            )
        campaign = cls(path)
        campaign.notes = notes
        return campaign

    def set(
        self,
        locations: File | None = None,
        *,
        map: File | None = None,
        map_id: str | None = None,
        **settings: Any,
    ) -> Receipt:
        """Change settings. A new file of `locations` adds, updates and retires; history stays."""
        dialect, sources = Dialect.taken_from(settings), _paths(locations) + _paths(map)
        with store.writing(self.path) as file:
            before = State.load(file)
            chosen = before.settings.changed(settings)
            old, new = before.settings.stored(), chosen.stored()
            done = [name for name in new if new[name] != old[name]]
            if "id" in done and locations is None:
                raise InputError("--id describes a file of locations. Give --locations too.", "id")
            park, notes = read_park(locations, map, map_id, chosen, dialect, before)
            known = set(before.all_ids)
            added = [name for name in park.ids if name not in known]
            moved = bool(sources) and park.parts() != before.park.parts()
            if not done and not moved:
                return Receipt(
                    "Nothing changed: the campaign is already set that way.", notes, False
                )
            if moved:
                retired = sorted(set(before.park.ids) - set(park.ids))
                done.append(f"locations ({len(added):,} added, {len(retired):,} retired)")
                notes += [f"Retired, with their history kept: {examples(retired)}."] * bool(retired)
                chosen = chosen.without(set(retired))
            for name in (name for name in done if name in new and name != "seed"):
                now, was = (typed(name, values[name]) or "none" for values in (new, old))
                notes.append(f"{name}: {now} (was {was})")
            state = State(chosen, park, before.all_ids + added, before.ledger)
            check_periods(Log(state.ledger.records), state)
            summary = f"Set {', '.join(done)}"
            _save(file, "set", summary, state, sources * moved, added)
        return Receipt(f"{summary}.", notes)

    def record(self, log: File, **given: Any) -> Receipt:
        """Add a patrol log. The options are those of `rankedcucb record`."""
        dialect, options = Dialect.taken_from(given), RecordOptions.read(given, "log")
        with store.writing(self.path) as file:
            state = State.load(file)
            read = read_log(
                Path(log),
                state.all_ids,
                id_name=state.park.locations.id_name,
                zone=state.settings.changed({"timezone": options.timezone}).zone,
                unit=state.settings.unit,
                dialect=dialect,
                location=options.location,
                effort=options.effort,
                finds=options.finds,
                date=options.date,
                period=options.period,
                skip_unknown=options.skip_unknown,
            )
            finds = read.records["finds"]
            doubt = None
            if not options.complete and len(finds) >= ALL_FINDS and (finds > 0).all():
                doubt = InputError(
                    f"{Path(log).name}: all {len(finds):,} rows have finds. If visits that found "
                    "nothing are left out, every forecast will be too high: add them, with 0 "
                    "finds. If every visit is there, say --complete.",
                    "complete",
                )
            return take_in(
                file, state, read, [Path(log)], options.replace, options.add, options.dry_run, doubt
            )

    def record_tracks(
        self,
        tracks: File | Sequence[File] = (),
        events: File | Sequence[File] = (),
        **given: Any,
    ) -> Receipt:
        """Add kilometres from tracks, and finds from events. `options` are those of `record`."""
        from .importing.fieldwork import read_fieldwork

        dialect, options = Dialect.taken_from(given), RecordOptions.read(given, "tracks")
        tracks, events = _paths(tracks), _paths(events)
        if not tracks and not events:
            raise InputError("Name a log, or --tracks and --events.", "tracks")
        with store.writing(self.path) as file:
            state = State.load(file)
            work = read_fieldwork(state, file.parts("marks"), tracks, events, dialect, options)
            sources = _paths(tracks + events)
            return take_in(
                file,
                state,
                work.log,
                sources,
                options.replace,
                options.add,
                options.dry_run,
                None,
                work.continuing,
                work.marks,
            )

    def mark(self, location: str, rule: str) -> Receipt:
        """Make one location "closed", "require" a visit there, or leave it "open" to the plan."""
        choice("rule", rule, ("closed", "require", "open"))
        settings = self.status()["settings"]
        closed, require = (
            [other for other in settings[name] if other != location] + [location] * (name == rule)
            for name in ("closed", "require")
        )
        return self.set(closed=closed, require=require)

    def undo(self) -> Receipt:
        """Take back the last `record` or `set`."""
        with store.writing(self.path) as file:
            change = file.undo()
        return Receipt(f"Undid: {change.summary}.", [])

    def status(self) -> dict[str, Any]:
        return status(self.path)

    def export(self, folder: File) -> list[str]:
        """Write all data as plain files into a new or empty folder, and return their names."""
        with store.reading(self.path) as file:
            return export(file, Path(folder))

    def state(self) -> State:
        with store.reading(self.path) as file:
            return State.load(file)

    def fits(self) -> "Fits":
        """What has been learned. It is kept until the campaign changes, so more plans are quick."""
        from .planning.fits import Fits

        with store.reading(self.path) as file:
            version = file.version()
            if self._fits is None or self._version != version:
                same_data = self._version[1] == version[1]
                self._fits = Fits(State.load(file), self._fits if same_data else None)
                self._version = version
        return self._fits

    def plan(self, period: str | None = None, out: File | None = None, **settings: Any) -> "Plan":
        """Plan a period, by default the one after the last record.

        `settings` hold for this plan only. With `out`, the plan is written there and stored as
        issued.
        """
        plan = self.fits().plan(period, settings)
        if out is not None:
            self.issue(plan, out)
        return plan

    def issue(self, plan: "Plan", out: File) -> list[str]:
        """Write `plan` in the format that the extension names, store it as issued, and say so."""
        from .planning.publish import publish

        with store.writing(self.path) as file:
            file.issue(plan.period, plan.issued())
            return publish(plan, Path(out), lambda path: check_output(path, file))

    def score(self, plan: File, period: str | None = None, **options: Any) -> list["Scored"]:
        """Score the plan in a file, then ours, then repeating the last period, if there is one."""
        from .planning.compare import last_period, scored

        dialect, park = Dialect.taken_from(options), self.fits().state.park
        effort = read_efforts(
            Path(plan), park.ids, id_name=park.locations.id_name, dialect=dialect, **options
        )
        ours = self.plan(period)
        both = [scored(Path(plan).name, effort, ours), scored("Our plan", ours.effort, ours)]
        return both + ([again] if (again := last_period(ours)) else [])

    def reviews(self) -> list[Review]:
        """Planned against done, for each period that has both."""
        state = self.fits().state
        with store.reading(self.path) as file:
            return reviews(state, file.plans())

    def check_output(self, path: Path) -> None:
        """Refuse a name that would put an output in place of an input or a campaign."""
        with store.reading(self.path) as file:
            check_output(path, file)

    def scenario(self, **settings: Any) -> "LearnedScenario":
        """For `simulate` and `sweep`: worlds drawn from what the campaign has learned."""
        from ..lab.own_scenarios import LearnedScenario

        state = self.fits().state
        problem = state.park.problem(state.settings.changed(settings))
        return LearnedScenario.of(self.path.name, problem, *state.history[1:])

    def backtest(self, periods: int = 24) -> "Backtest":
        """Forecast each of the last so many periods from those before it."""
        from ..lab.backtest import backtest

        state = self.fits().state
        _, effort, finds = state.history
        return backtest(state.problem, effort, finds, periods)


def _paths(files: File | Sequence[File] | None) -> list[Path]:
    listed = [files] if isinstance(files, str | PathLike) else files or ()
    return list(dict.fromkeys(map(Path, listed)))


def _save(
    file: store.Store,
    kind: str,
    summary: str,
    state: State,
    sources: list[Path],
    new_ids: list[str],
) -> None:
    """Store new settings; and new locations, if there are `sources` that they came from."""
    state.problem  # noqa: B018  Building it checks the settings against the locations.
    if state.settings.crs:
        state.park.places(state.settings)
    parts = state.park.parts() | source_part(sources) if sources else {}
    file.add(kind, summary, state.settings.stored(), state.totals(), parts, new_ids)
