"""A campaign as it stands at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...files.dates import day_of
from ...files.locations import Locations
from ...files.map import Map
from ...files.terrain import Terrain
from ...model.problem import Problem
from ...threads import made_once
from ..park import Park
from ..periods import months_in
from ..settings import Settings
from ..totals.totals import Totals, headline
from ..totals.visits import Visits
from .store import Change, Store, now

if TYPE_CHECKING:
    from ..totals.ground import Ground

CLOSING = {"closed", "closed_in", "max_effort", "every"}
"""The settings that `State.open_in` rests on."""


def park_of(store: Store, change: int) -> Park:
    """The locations as a change that brought some left them."""
    drawn = store.part("map", change)
    locations = Locations.from_bytes(store.part("locations", change))
    ground = store.part("terrain", change) if change in store.with_part("terrain") else b""
    return Park(
        locations,
        Map.from_bytes(drawn) if drawn else None,
        Terrain.from_bytes(ground) if ground else None,
    )


@dataclass(frozen=True, eq=False)
class State:
    settings: Settings
    park: Park
    all_ids: list[str]
    """Retired locations too. A record's location is a position in this list."""
    totals: Totals

    @classmethod
    def load(cls, store: Store, totals: Totals | None = None) -> State:
        """`totals` stand in for those that the file has cached."""
        park = park_of(store, store.with_part("locations")[-1])
        settings = Settings(**store.latest().settings)
        return cls(settings, park, store.ids(), totals or Totals.load(store))

    def save(
        self,
        store: Store,
        before: State | None,
        kind: str,
        summary: str,
        parts: Mapping[str, bytes],
    ) -> None:
        """Store this as a change from `before`."""
        new_ids: Sequence[str] = self.all_ids[len(before.all_ids) if before else 0 :]
        store.add(
            Change(kind, summary, self.settings.stored(), self.figures, now()), parts, new_ids
        )
        self.totals.save(store, before.totals if before else None)

    @made_once
    def problem(self) -> Problem:
        return self.park.problem(self.settings)

    def open_in(self, label: str) -> set[str]:
        """The locations to which a plan with this label may go."""
        months = months_in(self.settings.calendar.days_of(label))
        return self.park.open(self.settings.in_months(months))

    @cached_property
    def numbers(self) -> np.ndarray:
        """Where each location in use stands in `all_ids`."""
        position = {name: k for k, name in enumerate(self.all_ids)}
        return np.array([position[name] for name in self.park.ids])

    @property
    def retired(self) -> np.ndarray:
        return np.delete(np.arange(len(self.all_ids)), self.numbers)

    @cached_property
    def records(self) -> np.ndarray:
        return self.totals.records(self.settings)

    @made_once
    def visits(self) -> Visits:
        return Visits.of(self.totals.records(self.settings), self.settings.calendar, self.numbers)

    def ground(self) -> Ground:
        from ..totals.ground import Ground

        return Ground.of(self.park.map, self.numbers, self.settings.zone)

    def same_ground(self, other: State) -> bool:
        """Would tracks and events fall in the same locations, on the same days?"""
        ours, theirs = ((s.park.ids, s.park.map, s.settings.zone) for s in (self, other))
        return ours == theirs

    @property
    def today(self) -> int:
        return day_of(datetime.now(self.settings.zone).date())

    @property
    def next_period(self) -> int:
        """The period after the last record; or the present one, if there is none."""
        periods = self.visits.periods
        return int(periods[-1] + 1 if len(periods) else self.settings.calendar.period(self.today))

    @cached_property
    def figures(self) -> dict[str, Any]:
        """What `status` shows."""
        resolved, travel = self.settings.resolved(), self.totals.counted_travel
        return {
            "locations": len(self.park.ids),
            "retired_locations": len(self.all_ids) - len(self.park.ids),
            **headline(self.records, self.settings.calendar),
            "walked_km": round(float(travel["walked"].sum()), 3),
            "driven_km": round(float(travel["driven"].sum()), 3),
            "finds_by_kind": self.totals.finds_by_kind(),
            **{name: getattr(resolved, name) for name in ("policy", "priority", "reward", "roam")},
        }
