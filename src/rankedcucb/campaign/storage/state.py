"""A campaign as it stands at one moment."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from ...files.dates import day_of
from ...files.locations import Locations
from ...files.map import Map
from ...model.problem import Problem
from ..park import Park
from ..settings import Settings
from .ledger import Ledger
from .store import Store


@dataclass(frozen=True, eq=False)
class State:
    settings: Settings
    park: Park
    all_ids: list[str]
    """Retired locations too. A record's location is a position in this list."""
    ledger: Ledger

    @classmethod
    def load(cls, store: Store) -> "State":
        locations = Locations.from_bytes(store.parts("locations", newest=True)[0])
        settings = Settings(**store.latest().settings)
        (drawn,) = store.parts("map", newest=True)
        park = Park(locations, Map.from_bytes(drawn) if drawn else None)
        return cls(settings, park, store.ids(), Ledger.load(store))

    @cached_property
    def problem(self) -> Problem:
        return self.park.problem(self.settings)

    @cached_property
    def numbers(self) -> np.ndarray:
        """Where each location in use stands in `all_ids`."""
        position = {name: k for k, name in enumerate(self.all_ids)}
        return np.array([position[name] for name in self.park.ids])

    @cached_property
    def history(self) -> tuple[np.ndarray, ...]:
        """The periods with records; and effort and finds, (periods, locations in use) each."""
        return self.ledger.by_period(self.settings.calendar, self.numbers)

    @property
    def today(self) -> int:
        return day_of(datetime.now(self.settings.zone).date())

    @property
    def next_period(self) -> int:
        """The period after the last record; or the present one, if there is none."""
        first, calendar = self.ledger.records["first"], self.settings.calendar
        return int(calendar.period(first.max()) + 1 if len(first) else calendar.period(self.today))

    def totals(self) -> dict[str, Any]:
        resolved = self.settings.resolved()
        return {
            "locations": len(self.park.ids),
            "retired_locations": len(self.all_ids) - len(self.park.ids),
            **self.ledger.totals(self.settings.calendar),
            **{name: getattr(resolved, name) for name in ("policy", "priority", "reward", "roam")},
        }
