"""A campaign's settings. Each is declared here, and nowhere else."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..files.kinds import spelling
from ..model import DEFAULT_LEVELS
from ..options import by_field, declared, option, typed
from ..policies import PAPER_POLICIES, POLICIES
from . import readers

if TYPE_CHECKING:
    from .periods import Calendar

lasting = partial(option, only="campaign")
"""A setting that cannot be given for one plan."""
ADDED = ("closed", "require", "closed_in", "floors", "threats")
"""What is given of these for one plan is added to what is stored."""
NOT_ON_FOOT = ("budget", "budget_in", "cost", "access_cost", "max_sites")


@dataclass(frozen=True)
class Settings:
    """A value for each location is a number, or the name of a column."""

    budget: float | dict[str, float] | None = option(
        "Budget for a period",
        "What one period may spend; or one for each sector: north=120,south=80.",
        read=readers.one_or_each(readers.amount),
        form="main",
    )
    step: float = option(
        "In steps of",
        "Effort is planned in multiples of this. Default: 1.",
        default=1,
        read=readers.amount,
        form="main",
    )
    max_effort: float | str | None = option(
        "Most for a location",
        "The most effort for a location: a number or a column. Default: ten steps.",
        read=readers.amount_or_column,
        form="main",
    )
    rank: list[list[str]] = option(
        "Ranking",
        "The groups' columns, highest first, with = for ties: tiger,elephant=gaur,pig.",
        default=list,
        read=readers.ranking,
        form="own",
    )
    reward_weight: float = option(
        "Weight of finds against the ranking",
        "From 100% (only finds count) to 0 (only the ranking counts). Default: 80%.",
        default=0.8,
        read=readers.share,
        topic="ranking",
        form="main",
    )
    max_loss: float | None = option(
        "Most finds to give up",
        "In place of that weight: favour the ranking most, for at most this loss of finds: 5%.",
        read=readers.share,
        topic="ranking",
    )
    floors: dict[str, float] = option(
        "Least for a group",
        "The least share of its best possible benefit that a group gets: pig=40%.",
        default=dict,
        read=readers.each(readers.share),
        kind="texts",
        spelt="floor",
        topic="ranking",
    )
    threats: dict[str, str] = option(
        "Threats",
        "What a kind of find counts for, and whom it hurts if not all: logging=0.5:ape,hornbill. "
        "A kind that is not named counts 1.",
        default=dict,
        read=readers.threats,
        kind="texts",
        spelt="threat",
        topic="ranking",
        form="main",
    )
    budget_in: dict[str, Any] = option(
        "Budget in certain months",
        "Another budget for certain months: jun-sep=200.",
        default=dict,
        read=readers.by_months(readers.one_or_each(readers.amount), "jun-sep=200", once=True),
        kind="texts",
    )
    closed_in: dict[str, list[str]] = option(
        "Closed in certain months",
        "Locations to leave alone in certain months, as ids or a yes/no column: jun-sep=A1,B2.",
        default=dict,
        read=readers.by_months(readers.names, "jun-sep=A1,B2"),
        kind="texts",
    )
    priority: str | None = option(
        "Kind of priority",
        "lift (the default) raises the top groups; gap, the paper's, also lowers the bottom ones.",
        choices=("gap", "lift"),
        topic="ranking",
    )
    cost: float | str = option(
        "Cost of a unit (number or column)",
        "Budget used for each unit of effort: a number or a column. Default: 1.",
        default=1,
        read=readers.amount_or_column,
    )
    access_cost: float | str = option(
        "Cost of going (number or column)",
        "Budget used once, for going at all: a number or a column.",
        default=0,
        read=readers.amount_or_column,
    )
    sector: str | None = option(
        "Sector",
        "The column that names each location's sector or post.",
        kind="column",
        form="main",
    )
    min_effort: float | str = option(
        "Least for a location",
        "Effort that a location must get: a number or a column.",
        default=0,
        read=readers.amount_or_column,
    )
    closed: list[str] = option(
        "Closed",
        "Locations to leave alone: a yes/no column, or ids with commas between.",
        default=list,
        read=readers.names,
    )
    require: list[str] = option(
        "Required",
        "Locations that must be visited: a yes/no column, or ids with commas between.",
        default=list,
        read=readers.names,
    )
    max_sites: int | dict[str, int] | None = option(
        "Most locations to visit",
        "The most locations to visit; or a number for each sector: north=12,south=8.",
        read=readers.one_or_each(readers.count),
    )
    roam: float | None = option(
        "Share drawn by lot",
        "The share of the budget for locations drawn by lot. Default: 10%.",
        read=readers.share,
    )
    pace: float | None = option(
        "Walking pace (km/h)",
        "For routes: km/h on level ground, off trails. Default: as the park's tracks show, or 3.",
        read=readers.pace,
        topic="ground",
        form="main",
    )
    id: str | None = lasting("Id", "The column of the locations' ids.", kind="column", topic="park")
    features: list[str] = lasting(
        "Clues",
        "Columns that may predict finds: slope,km_to_road.",
        default=list,
        read=readers.names,
        form="own",
        refits=True,
    )
    coords: list[str] | None = lasting(
        "Columns of position",
        "The two columns of position: lon,lat or x,y.",
        read=readers.names,
        refits=True,
        topic="park",
    )
    """None to go by the header, and empty for no coordinates."""
    crs: str | None = lasting(
        "Coordinate system",
        "The coordinate system of x,y, such as EPSG:32647.",
        topic="park",
    )
    unit: str | None = lasting(
        "Unit",
        "What effort is measured in, such as km or hours. Default: what the first file names.",
        form="main",
    )
    driven_weight: float = lasting(
        "What driving counts for",
        "What a driven kilometre or hour counts for, beside a walked one: 25%. Default: 100%.",
        default=1,
        read=readers.share,
        refits=True,
    )
    every: str = lasting(
        "Length of a period",
        "The period: day, week, month (the default), quarter, year, or a number of days: 14d.",
        default="month",
        read=readers.calendar,
        refits=True,
        form="main",
    )
    timezone: str | None = lasting(
        "Time zone",
        "The park's time zone: Africa/Nairobi or UTC+3.",
        read=readers.zone,
        form="main",
    )
    reward: str | None = lasting(
        "What is learned",
        "count (the default): how many finds. detection, the paper's: was there any?",
        choices=("detection", "count"),
        refits=True,
    )
    policy: str = lasting(
        "Policy",
        "How effort is chosen. Default: pooled.",
        default="pooled",
        choices=tuple(POLICIES),
        refits=True,
    )
    seed: int = lasting(
        "Seed",
        "Breaks ties and draws the roaming visits. Default: random.",
        default=lambda: secrets.randbits(48),
        read=readers.count,
        form="own",
        refits=True,
    )

    def changed(self, changes: Mapping[str, Any]) -> Settings:
        """With `changes` applied. None leaves a setting alone, and "none" restores its default."""
        options = declared(Settings)
        read: dict[str, Any] = {}
        for name, value in by_field(Settings, changes, "a setting").items():
            if str(value).strip().lower() in ("none", "", "['none']"):
                no_positions = name == "coords" and str(value).strip()
                read[name] = [] if no_positions else getattr(Settings(), name)
            else:
                read[name] = options[name].value(name, value)
        if "reward_weight" in read:
            if read.get("max_loss") is not None:
                raise InputError("Give --reward-weight or --max-loss, but not both.", "max_loss")
            read["max_loss"] = None
        return replace(self, **read)

    def for_one_plan(self, changes: Mapping[str, Any]) -> Settings:
        given = by_field(Settings, changes, "a setting")
        if lasting := given.keys() - declared(Settings, "plan").keys():
            name = min(lasting)
            raise InputError(f"{name} cannot be given for one plan. Change it with set.", name)
        # Closing one more place, or no more, must not open the others. Only "none" lifts those.
        given = {n: v for n, v in given.items() if n not in ADDED or _says_something(v)}
        plan = self.changed(given)
        closed_in = {
            months: _joined(self.closed_in.get(months, []), names)
            for months, names in plan.closed_in.items()
        }
        return replace(
            plan,
            closed=plan.closed and _joined(self.closed, plan.closed),
            require=plan.require and _joined(self.require, plan.require),
            floors=plan.floors and self.floors | plan.floors,
            threats=plan.threats and _overridden(self.threats, plan.threats),
            closed_in=closed_in and self.closed_in | closed_in,
            budget_in={} if "budget" in given and "budget_in" not in given else plan.budget_in,
        )

    def that_matter(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Those changes for one plan that make a difference, as plain data to be given again."""
        given = by_field(Settings, changes, "a setting")
        read, whole = self.changed(given).stored(), self.for_one_plan(given).resolved()
        for name in list(given):
            others = {other: value for other, value in given.items() if other != name}
            if self.for_one_plan(others).resolved() == whole:
                given = others
        return {name: "none" if read[name] in (None, [], {}) else read[name] for name in given}

    def in_months(self, months: list[int]) -> Settings:
        """For a period whose days are in these months. A closure on any of them holds for it all,
        and the budget is that of the middle one."""
        from .periods import read_months

        closed, budget = list(self.closed), self.budget
        for text, names in self.closed_in.items():
            if read_months(text, "closed_in") & set(months):
                closed = _joined(closed, names)
        for text, amount in self.budget_in.items():
            if months[len(months) // 2] in read_months(text, "budget_in"):
                budget = amount
        return replace(self, closed=closed, budget=budget)

    def fits_as(self, other: Settings) -> bool:
        """Would the same be learned from the same records?"""
        names = [name for name, o in declared(Settings).items() if o.refits]
        return all(getattr(self, name) == getattr(other, name) for name in names)

    @property
    def locations_named(self) -> list[str]:
        """In rules, as they were typed. Some may be columns."""
        seasonal = [name for names in self.closed_in.values() for name in names]
        return list(dict.fromkeys(self.closed + self.require + seasonal))

    def without(self, retired: set[str]) -> Settings:
        """With no rule that names a location which is no longer in use."""
        closed, require = (
            [n for n in names if n not in retired] for names in (self.closed, self.require)
        )
        closed_in = {
            months: left
            for months, names in self.closed_in.items()
            if (left := [name for name in names if name not in retired])
        }
        return replace(self, closed=closed, require=require, closed_in=closed_in)

    def resolved(self) -> Settings:
        """With what was left open filled in: the paper's choices for its policies, else ours."""
        paper = self.policy in PAPER_POLICIES
        if paper and self.reward == "count":
            raise InputError(f"The policy {self.policy} needs --reward detection.", "reward")
        return replace(
            self,
            priority=self.priority or ("gap" if paper else "lift"),
            reward=self.reward or ("detection" if paper else "count"),
            roam=(0.0 if paper else 0.1) if self.roam is None else self.roam,
        )

    @property
    def most_effort(self) -> float | str:
        """`max_effort`, or its default."""
        return float(DEFAULT_LEVELS * self.step) if self.max_effort is None else self.max_effort

    @property
    def groups(self) -> list[str]:
        return [name for tier in self.rank for name in tier]

    @property
    def search_km(self) -> float:
        """What one search at a stop of a route walks."""
        return min(max(self.step, 0.25), 1.0)

    def on_foot(self) -> Settings:
        """Without the rules whose place posts take."""
        return replace(self, **{name: getattr(Settings(), name) for name in NOT_ON_FOOT})

    @property
    def columns(self) -> list[str]:
        """The columns of the locations that it needs."""
        amounts = (self.max_effort, self.min_effort, self.cost, self.access_cost, self.sector)
        named = [value for value in amounts if isinstance(value, str)]
        return [*self.groups, *self.features, *(self.coords or ()), *named]

    @property
    def calendar(self) -> Calendar:
        from .periods import Calendar

        return Calendar.of(self.every)

    @property
    def zone(self) -> tzinfo | None:
        from ..files.zones import read_zone

        return None if self.timezone is None else read_zone(self.timezone)

    def as_shown(self) -> dict[str, str]:
        """Each setting as it would be typed, with the default that holds in place of a blank."""
        settings = self.resolved()
        texts = {name: shown(name, getattr(settings, name)) for name in declared(Settings)}
        texts["max_effort"] = shown("max_effort", self.most_effort)
        del texts["seed"]
        return texts

    def stored(self) -> dict[str, Any]:
        return asdict(self)


def _says_something(value: Any) -> bool:
    """It is no empty text, and no collection of those."""
    return any(str(part).strip(" ,;") for part in value) if isinstance(value, Iterable) else True


def _joined(names: list[str], more: list[str]) -> list[str]:
    return list(dict.fromkeys(names + more))


def _overridden(threats: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """A threat given as "Snare" takes the place of one held as "snares"."""
    held = {spelling(name.casefold()): name for name in threats}
    return threats | {held.get(spelling(n.casefold()), n): text for n, text in given.items()}


def shown(name: str, value: Any) -> str:
    """A setting's value as it would be typed. Shares are percentages."""
    if declared(Settings)[name].read is readers.share and value is not None:
        return f"{100 * value:.10g}%"
    if name == "floors":
        return ",".join(f"{group}={100 * part:.10g}%" for group, part in value.items())
    if name == "threats":
        return "; ".join(f"{kind}={text}" for kind, text in value.items())
    if name == "coords" and value == []:
        return "none"
    return typed(name, value)
