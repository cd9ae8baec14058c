"""From a table of locations and the settings to a `Problem`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError, examples
from ..files.column import plain
from ..files.header import key
from ..files.ids import clean_id, match_ids
from ..files.locations import Locations, on_a_plane
from ..files.map import Map
from ..files.numbers import read_numbers
from ..files.terrain import LEVEL_PACE, Terrain
from ..files.units import same_unit
from ..model.paths import Post
from ..model.problem import Problem
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Park:
    """The locations in use. Columns are read when first needed, and then kept."""

    locations: Locations
    map: Map | None = None
    terrain: Terrain | None = None

    @property
    def ids(self) -> list[str]:
        return self.locations.ids

    def parts(self) -> dict[str, bytes]:
        """What the campaign file keeps of it."""
        return {
            "locations": self.locations.to_bytes(),
            "map": self.map.to_bytes() if self.map else b"",
            "terrain": self.terrain.as_bytes if self.terrain else b"",
        }

    def problem(self, settings: Settings, pace: float = LEVEL_PACE) -> Problem:
        """`pace` holds unless the settings have one."""
        settings = settings.resolved()
        if settings.budget is None and self.terrain is None:
            raise InputError("What may one period spend? Give --budget, or --posts.", "budget")
        if not settings.groups:
            raise InputError(
                "Which groups matter, highest first? Give their columns with --rank. "
                + self.locations.header.listing(),
                "rank",
            )
        groups = [self.locations.header.find(name, "rank") for name in settings.groups]
        if len(set(groups)) < len(groups):
            twice = {name for name in groups if groups.count(name) > 1}
            raise InputError(f"The ranking names {examples(twice)} more than once.", "rank")
        if distances := [name for name in groups if self.locations.is_distance(name)]:
            raise InputError(
                f'"{distances[0]}" is a distance, so ranking it would favour the places farthest '
                "away. Rank a column of amounts, and give this one to --features.",
                "rank",
            )
        named = dict(zip(map(key, groups), settings.groups, strict=True))
        floors = {named.get(key(name), name): part for name, part in settings.floors.items()}
        density = [
            self._numbers(g, "rank", "Enter the amount there, or 0 if none.") for g in groups
        ]
        fix = "Enter its value, or leave this column out of --features."
        features = [self._numbers(name, "features", fix, signed=True) for name in settings.features]
        sector = self.sectors(settings)
        required, closed = self._required_and_closed(settings)
        return Problem(
            np.column_stack(density),
            ranks=[rank for rank, tier in enumerate(settings.rank, 1) for _ in tier],
            groups=settings.groups,
            locations=self.ids,
            budget=_by_sector(settings.budget, sector),
            step=settings.step,
            max_effort=self._each(settings.max_effort, "max_effort"),
            reward_weight=settings.reward_weight,
            priority=str(settings.priority),
            reward=str(settings.reward),
            features=np.column_stack(features) if features else None,
            coords=self.planar(settings),
            cost=self._each(settings.cost, "cost"),
            access_cost=self._each(settings.access_cost, "access_cost"),
            sector=sector,
            min_effort=np.maximum(
                self._each(settings.min_effort, "min_effort"), settings.step * required
            ),
            closed=closed,
            max_sites=_by_sector(settings.max_sites, sector),
            roam=settings.roam or 0,
            floors=floors,
            max_loss=settings.max_loss,
            rounds_per_year=settings.calendar.rounds_per_year,
            **self._on_foot(settings, settings.pace or pace, closed),
        )

    def check_seasons(self, settings: Settings) -> None:
        """Refuse rules for certain months that could not hold when those come."""
        if settings.closed_in or settings.budget_in:
            seasons = {repr(s): s for s in (settings.in_months([month]) for month in range(12))}
            for seasonal in seasons.values():
                self.problem(seasonal)

    def open(self, settings: Settings) -> set[str]:
        """The locations that may get effort. Routes may pass through one whose maximum is 0."""
        is_open = ~self._marked(settings.closed, "closed")
        if self.terrain is None:
            is_open &= np.asarray(self._each(settings.most_effort, "max_effort")) > 0
        return {self.ids[i] for i in np.flatnonzero(is_open)}

    def why_closed(self, location: str, settings: Settings, names: list[str]) -> str:
        """What closes a location, if `names` or a setting other than `closed` does."""
        at = self.position(location)
        if columns := [name for name in names if self._marked([name], "closed")[at]]:
            return f"by the column {examples(columns)}"
        if (
            isinstance(settings.max_effort, str)
            and not self._each(settings.max_effort, "max_effort")[at]
        ):
            return f'by its 0 in the column "{settings.max_effort}"'
        for months, seasonal in settings.closed_in.items():
            if location not in settings.closed and self._marked(seasonal, "closed_in")[at]:
                return f"in {months}"
        return ""

    def why_required(self, location: str, settings: Settings, names: list[str]) -> str:
        at = self.position(location)
        if columns := [name for name in names if self._marked([name], "require")[at]]:
            return f"by the column {examples(columns)}"
        least = np.broadcast_to(self._each(settings.min_effort, "min_effort"), len(self.ids))[at]
        return "by min_effort" if least and location not in settings.closed else ""

    def position(self, location: str) -> int:
        if (at := int(match_ids([location], self.ids)[0])) < 0:
            raise InputError(f'There is no location "{location}".', "location")
        return at

    def _required_and_closed(self, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
        required = self._marked(settings.require, "require")
        closed = self._marked(settings.closed, "closed")
        if both := [self.ids[i] for i in np.flatnonzero(required & closed)]:
            raise InputError(
                f"A location cannot be both required and closed, as {examples(both)} would be. "
                "Take it out of --require, or out of --closed and --closed-in.",
                "require",
            )
        return required, closed

    def _on_foot(self, settings: Settings, pace: float, closed: np.ndarray) -> dict[str, Any]:
        if (terrain := self.terrain) is None:
            return {}
        if not same_unit(settings.unit or "km", "km"):
            raise InputError(
                f"Routes are planned in km, and this campaign's effort is in {settings.unit}.",
                "posts",
            )
        if settings.budget_in:
            raise InputError(
                "With posts there is no budget_in: their patrols and hours take its place.",
                "budget_in",
            )
        posts = [
            Post(home, post.patrols, 60 * post.hours * post.days, f'"{post.name}"')
            for home, post in zip(terrain.homes.tolist(), terrain.land.posts, strict=True)
        ]
        return {"paths": terrain.paths(pace, settings.search_km, closed), "posts": posts}

    def places(self, settings: Settings) -> Map | None:
        """Where the locations are on Earth, if that is known."""
        if self.map is not None:
            return self.map
        xy, degrees = self.positions(settings)
        if xy is None or not (degrees or settings.crs):
            return None
        if not degrees:
            from ..files.gis.crs import read_crs, to_degrees

            xy = np.column_stack(to_degrees(xy[:, 0], xy[:, 1], read_crs(str(settings.crs))))
            if not (np.abs(xy) <= [360, 90]).all():
                raise InputError(f"The coordinates do not fit the system {settings.crs}.", "crs")
        return Map(xy.round(7).tolist())

    def planar(self, settings: Settings) -> np.ndarray | None:
        """Positions from which to tell neighbours."""
        if self.map is not None and settings.coords is None:
            return on_a_plane(np.array(self.map.points))
        xy, degrees = self.positions(settings)
        return on_a_plane(xy) if degrees else xy

    def positions(self, settings: Settings) -> tuple[Any, bool]:
        return self._once(
            ("coords", str(settings.coords)), self.locations.positions, settings.coords
        )

    def sectors(self, settings: Settings) -> list[str] | None:
        """Each location's sector. "North" and "north " are one, under its commonest spelling."""
        if settings.sector is None:
            return None
        column = self.locations.column(settings.sector, "sector")
        column.refuse(column.cells.blank, "is empty. Enter the location's sector.")
        texts, codes = column.cells.distinct()
        spelling = {
            plain(texts[k]): clean_id(texts[k])
            for k in np.argsort(np.bincount(codes), kind="stable")
        }
        return np.array([spelling[plain(text)] for text in texts], object)[codes].tolist()

    @cached_property
    def _kept(self) -> dict[tuple[str, str], Any]:
        return {}

    def _once(self, label: tuple[str, str], make: Any, *arguments: Any) -> Any:
        if label not in self._kept:
            self._kept[label] = make(*arguments)
        return self._kept[label]

    def _numbers(self, name: str, option: str, fix: str, signed: bool = False) -> np.ndarray:
        def read() -> np.ndarray:
            return read_numbers(self.locations.column(name, option), fix, signed, yes_no=True)

        return self._once((option, name), read)

    def _each(self, value: float | str | None, option: str) -> Any:
        if not isinstance(value, str):
            return value
        if "%" in self.locations.cells[self.locations.header.find(value, option)]:
            raise InputError(f'The column "{value}" has percentages. Give the amounts.', option)
        return self._numbers(value, option, f"Enter this location's {option}, even if it is 0.")

    def _marked(self, names: list[str], option: str) -> np.ndarray:
        """The locations that are named, or that say yes in a named column."""
        marked = np.zeros(len(self.ids), bool)
        for name, at in zip(names, match_ids(names, self.ids) if names else (), strict=True):
            if name in self.locations.cells or (at < 0 and self.locations.header.matching([name])):
                flags = self._numbers(name, option, "Enter yes or no.")
                self.locations.column(name, option).refuse(
                    ~np.isin(flags, (0, 1)), "is not yes or no."
                )
                marked |= flags > 0
            elif at >= 0:
                marked[at] = True
            else:
                raise InputError(
                    f'{option} names "{name}", which is neither a location nor a column. '
                    + self.locations.header.listing(),
                    option,
                )
        return marked


def _by_sector(value: Any, sectors: list[str] | None) -> Any:
    """A mapping by sector, with its keys spelt as the table spells them."""
    if not isinstance(value, dict) or sectors is None:
        return value
    known = sorted(set(sectors))
    found = zip(value, match_ids(list(value), known), strict=True)
    names = [known[at] if at >= 0 else name for name, at in found]
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f"The sector {examples(twice)} is given two values. Give it one.")
    return dict(zip(names, value.values(), strict=True))
