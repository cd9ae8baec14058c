"""Settings as users type them. The command line shows these docstrings as its help."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class PlanOptions:
    budget: str | None = None
    """What one period may spend; or one for each sector: north=120,south=80."""
    step: str | None = None
    """Effort is planned in multiples of this. Default: 1."""
    max_effort: str | None = None
    """The most effort for a location: a number or a column. Default: ten steps."""
    rank: str | None = None
    """The groups' columns, highest first, with = for ties: tiger,elephant=gaur,pig."""
    reward_weight: str | None = None
    """From 1 (only finds count) to 0 (only the ranking counts). Default: 0.8."""
    max_loss: str | None = None
    """In place of a reward weight: favour the ranking most, for at most this loss of finds: 5%."""
    floor: list[str] | None = None
    """The least share of its best possible benefit that a group gets: pig=40%."""
    priority: str | None = None
    """lift (the default) raises the top groups; gap, the paper's, also lowers the bottom ones."""
    cost: str | None = None
    """Budget used for each unit of effort: a number or a column. Default: 1."""
    access_cost: str | None = None
    """Budget used once, for going at all: a number or a column."""
    sector: str | None = None
    """The column that names each location's sector or post."""
    min_effort: str | None = None
    """Effort that a location must get: a number or a column."""
    closed: str | None = None
    """Locations to leave alone: a yes/no column, or ids with commas between."""
    require: str | None = None
    """Locations that must be visited: a yes/no column, or ids with commas between."""
    max_sites: str | None = None
    """The most locations to visit; or a number for each sector: north=12,south=8."""
    roam: str | None = None
    """The share of the budget for locations drawn by lot. Default: 10%."""


@dataclass(frozen=True)
class Options(PlanOptions):
    id: str | None = None
    """The column of the locations' ids."""
    features: str | None = None
    """Columns that may predict finds: slope,km_to_road."""
    coords: str | None = None
    """The two columns of position: lon,lat or x,y."""
    crs: str | None = None
    """The coordinate system of x,y, such as EPSG:32647."""
    unit: str | None = None
    """What effort is measured in, such as km or hours."""
    every: str | None = None
    """The period: day, week, month (the default), quarter, year, or a number of days: 14d."""
    timezone: str | None = None
    """The park's time zone: Africa/Nairobi or UTC+3."""
    reward: str | None = None
    """count (the default): how many finds. detection, the paper's: was there any?"""
    policy: str | None = None
    """pooled (the default), rankedcucb, as-published, lizard, naiverank, hotspots, even, random."""
    seed: str | None = None
    """Breaks ties and draws the roaming visits. Default: random."""


def typed(name: str, value: Any) -> str:
    """A stored setting as it would be typed. Empty if it is not set."""
    if name == "rank":
        return ",".join("=".join(tier) for tier in value)
    if isinstance(value, dict):
        return ",".join(f"{key}={typed(name, part)}" for key, part in value.items())
    if isinstance(value, list):
        return ",".join(value)
    return (
        ""
        if value is None
        else repr(value).removesuffix(".0")
        if isinstance(value, float)
        else str(value)
    )
