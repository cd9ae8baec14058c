"""What can be done with a campaign. The commands and the app are views over this class."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, Outdated, examples
from ..files.dialect import Dialect
from ..files.formats import format_of
from ..files.log import read_efforts
from ..files.sources import files_named
from . import changes, readers
from .importing.locations import ParkFiles
from .importing.log import record_log
from .importing.options import GroundFiles, RecordOptions
from .importing.receipt import Receipt
from .planning.kept import forget_fit
from .planning.publish import Output, Wanted, issue, publish
from .planning.review import Review, reviews
from .settings import Settings
from .storage import status
from .storage.export import export
from .storage.history import read_history
from .storage.imports import standing_imports
from .storage.inputs import check_output
from .storage.issued import (
    Issued,
    issued_for,
    issued_periods,
    issued_plan,
    last_issued,
    present_periods,
)
from .storage.opening import creating, reading, writing
from .storage.state import State
from .storage.store import Store

if TYPE_CHECKING:
    from ..lab.backtest import Backtest
    from ..lab.own_scenarios import LearnedScenario
    from .planning.compare import Scored
    from .planning.fits import Fits
    from .planning.plan import Plan

NOT_SIMULATED = ("max_loss", "threats", "budget_in", "closed_in")
File = str | PathLike[str]


class Campaign:
    r"""One park's settings, locations, records and issued plans, in one file.

    Settings are named as the options of `rankedcucb init`, and take the same text or plain
    values. Every method either does all of its work or raises `InputError` and changes nothing.

    Args:
        path: A campaign's file. `create` and `restore` make one.

    Example:
        >>> _ = Path("cells.csv").write_text("id,tiger,pig\nA,3,1\nB,1,3")
        >>> _ = Path("log.csv").write_text("date,id,km,finds\n2026-01-05,A,2,4\n2026-01-06,B,2,0")
        >>> park = rc.Campaign.create("park.campaign", "cells.csv", rank="tiger,pig", budget=2)
        >>> park.record("log.csv").changed
        True
        >>> plan = park.plan(out="plan.csv", roam=0)
        >>> plan.period, plan.locations, plan.effort.tolist()
        ('2026-02', ['A', 'B'], [2.0, 0.0])
    """

    def __init__(self, path: File) -> None:
        self.path = Path(path)
        self._fits: Fits | None = None
        self._data: list[tuple[str, int]] = []
        self._seen: str | None = None
        self.notes: list[str] = []
        """What `create` passed over in its files."""
        with reading(self.path):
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
    ) -> Campaign:
        """Start a campaign from a file of locations. It needs `rank`, and `budget` or `posts`."""
        files = park_files(locations, map, map_id, settings)
        with creating(Path(path), "init") as store:
            notes = changes.create(store, files, settings)
        campaign = cls(path)
        campaign.notes = notes
        return campaign

    @classmethod
    def restore(cls, folder: File, path: File) -> Campaign:
        """Make a campaign from a folder that `export` wrote, with nothing left out."""
        with creating(Path(path), "restore") as store:
            read_history(Path(folder), store)
        return cls(path)

    def set(
        self,
        locations: File | None = None,
        *,
        map: File | None = None,
        map_id: str | None = None,
        same_places: bool = False,
        dry_run: bool = False,
        **settings: Any,
    ) -> Receipt:
        """Change settings. A new file of `locations` adds, updates and retires; history stays.

        It may not move a location that has log rows, unless these are the `same_places`. `layer`
        and `fill` add columns from maps, as they do for `make_grid`.
        """
        files = park_files(locations, map, map_id, settings)
        with self._writing() as store:
            return changes.change_settings(store, files, settings, same_places, dry_run)

    def record(self, log: File, **given: Any) -> Receipt:
        """Add a patrol log. The options are those of `rankedcucb record`."""
        dialect, options = Dialect.taken_from(given), RecordOptions.read(given, "log")
        with self._writing() as store:
            return record_log(store, Path(log), options, dialect)

    def record_tracks(
        self, tracks: File | Sequence[File] = (), events: File | Sequence[File] = (), **given: Any
    ) -> Receipt:
        """Add effort from tracks, and finds from events. The options are those of `record`."""
        from .importing.field import FieldFiles, record_field

        dialect, options = Dialect.taken_from(given), RecordOptions.read(given, "tracks")
        with self._writing() as store:
            return record_field(store, FieldFiles(_paths(tracks), _paths(events)), options, dialect)

    def imports(self) -> list[dict[str, Any]]:
        """What came from which file, and when; oldest first. Withdrawn ones are left out."""
        return status.imports(self.path)

    def withdraw(self, number: int, dry_run: bool = False) -> Receipt:
        """Take any one import out of the totals, as if it had never been made."""
        with self._writing() as store:
            if not dry_run:
                forget_fit(self.path)
            return changes.withdraw(store, readers.count("number", number), dry_run)

    def set_rule(self, location: str, rule: str) -> Receipt:
        """Make one location "closed", "require" a visit there, or leave it "open" to the plan."""
        return self.set(**changes.rule_for(self.state(), location, rule))

    def undo(self, dry_run: bool = False) -> Receipt:
        """Take back the last `record`, `withdraw` or `set`."""
        with self._writing() as store:
            if not dry_run:
                forget_fit(self.path)
            return changes.undo(store, dry_run)

    def status(self) -> dict[str, Any]:
        """The settings and the totals, as `rankedcucb status --json` prints them."""
        return status.status(self.path)

    def version(self) -> str:
        """A text that differs whenever the campaign does."""
        with reading(self.path) as store:
            return store.version()

    @contextmanager
    def as_seen(self, version: str) -> Iterator[None]:
        """Within this, methods are refused unless the campaign is at that `version`."""
        self._seen = version
        try:
            yield
        finally:
            self._seen = None

    def export(self, folder: File) -> list[str]:
        """Write all data as plain files into a new or empty folder, and return their names."""
        with self._reading() as store:
            return export(store, Path(folder))

    def state(self) -> State:
        """The settings, the park and the totals, as they now stand."""
        with self._reading() as store:
            return State.load(store)

    def fits(self) -> Fits:
        """What has been learned. It is kept until the campaign changes, so more plans are quick."""
        from .planning.fits import Fits

        with self._reading() as store:
            data, settings = sorted(store.data_version()), Settings(**store.latest().settings)
            earlier = self._fits if data == self._data else None
            if earlier is None or earlier.state.settings != settings:
                earlier = Fits(self.path, State.load(store), earlier)
            self._fits, self._data = earlier, data
        return earlier

    def plan(
        self,
        period: str | None = None,
        out: File | None = None,
        routes: File | None = None,
        **settings: Any,
    ) -> Plan:
        """Plan a period, by default the one after the last record.

        `settings` hold for this plan only. With `out` or `routes`, the plan's table or its routes
        are written there, and it is stored as issued.
        """
        plan = self.fits().plan(period, settings)
        if out or routes:
            self.issue(plan, out, routes)
        return plan

    def issue(
        self,
        plan: Plan,
        out: File | None = None,
        routes: File | None = None,
        others: Sequence[Output] = (),
    ) -> list[str]:
        """Write `plan` in the formats that the extensions name, store it as issued, and say so."""
        kept = plan.issued()
        on_closed = self._on_closed(kept)
        with self._writing() as store:
            return issue(store, kept, Wanted(*_optional(out, routes), others)) + on_closed

    def write(
        self,
        plan: Issued,
        out: File | None = None,
        routes: File | None = None,
        others: Sequence[Output] = (),
    ) -> list[str]:
        """As `issue`, but nothing is stored."""
        with self._reading() as store:
            notes = publish(store, plan, Wanted(*_optional(out, routes), others))
        return notes + self._on_closed(plan)

    def _on_closed(self, plan: Issued) -> list[str]:
        if not (closed := self.now_closed(plan)):
            return []
        return [f"This plan goes to places now closed or retired: {examples(closed)}."]

    def now_closed(self, plan: Issued) -> list[str]:
        """Its targets that have been closed or retired since it was made."""
        let_in = set((plan.about or {}).get("let_in", ()))
        return sorted(plan.targets.keys() - self.fits().state.open_in(plan.period) - let_in)

    def issued(self, period: str | None = None) -> Issued:
        """The plan that was issued for a period, as it was. Default: the last one issued."""
        with self._reading() as store:
            if period is not None and period not in issued_periods(store):
                calendar = Settings(**store.latest().settings).calendar
                period = calendar.label(calendar.read(str(period)))
            return issued_plan(store, period)

    def issued_if_any(self, period: str) -> Issued | None:
        """`period` is as a plan names it."""
        with self._reading() as store:
            return issued_for(store, period)

    def replaced_by(self, plan: Plan) -> Issued | None:
        """What issuing `plan` would replace, be that from when periods had another length."""
        with self._reading() as store:
            return last_issued(store, plan.period)

    def periods_with_plans(self) -> list[str]:
        """Those for which `issued_if_any` gives a plan."""
        with self._reading() as store:
            return present_periods(store)

    def write_issued(
        self, out: File | None, period: str | None = None, routes: File | None = None
    ) -> list[str]:
        """Write an issued plan again, unchanged, in any format."""
        return self.write(self.issued(period), out, routes)

    def score(
        self,
        plan: File,
        period: str | None = None,
        *,
        location: str | None = None,
        effort: str | None = None,
        **options: Any,
    ) -> list[Scored]:
        """Score the plan in a file, then ours, then repeating the last period, if there is one."""
        from .planning.compare import last_period, scored

        dialect, park = Dialect.taken_from(options), self.fits().state.park
        if options:
            raise InputError(f'"{min(options)}" is not an option of score.')
        if format_of(Path(plan)).reads != "table":
            raise InputError(f"{Path(plan).name} is not a table of locations and efforts.", "plan")
        theirs = read_efforts(
            Path(plan),
            park.ids,
            id_name=park.locations.id_name,
            location=location,
            effort=effort,
            unit=self.fits().state.settings.unit or ("km" if park.terrain else None),
            dialect=dialect,
        )
        ours = self.plan(period)
        both = [scored(Path(plan).name, theirs, ours), scored("Our plan", ours.effort, ours)]
        return both + ([again] if (again := last_period(ours)) else [])

    def reviews(self) -> list[Review]:
        """Planned against done, for each period that has both."""
        state = self.fits().state
        with self._reading() as store:
            recorded = max((held.made for held in standing_imports(store)), default="")
            return reviews(state, present_periods(store), partial(issued_plan, store), recorded)

    def check_output(self, path: Path) -> None:
        """Refuse a name that would put an output in place of an input or a campaign."""
        with self._reading() as store:
            check_output(path, store)

    def scenario(self, **settings: Any) -> LearnedScenario:
        """For `simulate` and `sweep`: worlds drawn from what the campaign has learned."""
        from ..lab.own_scenarios import LearnedScenario

        state = self.fits().state
        chosen, name = state.settings.changed(settings), self.path.name
        # Regret is in the weighted finds of one steady problem.
        if lost := [n for n in NOT_SIMULATED if getattr(chosen, n) != getattr(Settings(), n)]:
            name += f" without its {', '.join(lost)}"
        problem = state.park.problem(replace(chosen, max_loss=None))
        periods = state.visits.periods.tolist()
        span = range(periods[0], periods[-1] + 1) if periods else range(0)
        return LearnedScenario.of(name, problem, [*map(state.visits.in_period, span)])

    def backtest(self, periods: int = 24, sample: int | None = None) -> Backtest:
        """Forecast each of the last so many periods from those before it.

        With `sample`, only so many of the visited locations take part, drawn at random.
        """
        from .planning.backtest import backtest

        return backtest(self.fits().state, periods, sample)

    @contextmanager
    def _reading(self) -> Iterator[Store]:
        with reading(self.path) as store:
            yield self._if_as_seen(store)

    @contextmanager
    def _writing(self) -> Iterator[Store]:
        with writing(self.path) as store:
            yield self._if_as_seen(store)

    def _if_as_seen(self, store: Store) -> Store:
        if self._seen is not None and self._seen != store.version():
            raise Outdated
        return store


def _optional(one: File | None, other: File | None) -> tuple[Path | None, Path | None]:
    return None if one is None else Path(one), None if other is None else Path(other)


def _paths(files: File | Sequence[File] | None) -> list[Path]:
    listed = [files] if isinstance(files, str | PathLike) else files or ()
    return list(dict.fromkeys(path for name in listed for path in files_named(name)))


def park_files(
    table: File | None, shapes: File | None, map_id: str | None, given: dict[str, Any]
) -> ParkFiles:
    """Takes what concerns files out of `given`."""
    layers, fill = given.pop("layer", None), given.pop("fill", None)
    return ParkFiles(
        *_optional(table, shapes),
        map_id,
        Dialect.taken_from(given),
        GroundFiles.taken_from(given),
        layers,
        fill,
    )
