"""Routes as they go out to the field."""

from dataclasses import dataclass
from typing import Any

from .output import Columns

FIELDS = ("route", "post", "km", "search_km", "hours", "days", "climb_m", "expected_finds")


@dataclass(frozen=True)
class Walk:
    """One patrol. Positions are longitude and latitude."""

    route: int
    """Its number in the plan."""
    post: str
    km: float
    """Of its line."""
    search_km: float
    """To be walked at its stops, besides."""
    hours: float
    days: int
    climb_m: float
    expected_finds: float
    line: list[list[float]]
    stops: list[dict[str, Any]]
    """In order, each with lon, lat, location, day and search_km. A camp has none of that last."""
    through: list[str]
    """The locations that it passes, in order."""


def columns_of(walks: list[Walk]) -> Columns:
    return {name: [getattr(walk, name) for walk in walks] for name in FIELDS}


def table_of(walks: list[Walk]) -> Columns:
    stops = ["; ".join(map(stop_text, walk.stops)) for walk in walks]
    return {**columns_of(walks), "stops": stops, "through": [" > ".join(w.through) for w in walks]}


def stop_text(stop: dict[str, Any]) -> str:
    if stop["search_km"]:
        return f"search {stop['search_km']:g} km in {stop['location']}"
    return f"camp in {stop['location']} after day {stop['day']}"


def labelled_stops(walk: Walk) -> list[tuple[str, dict[str, Any]]]:
    """With names such as 07-S2 and 07-C1, which fit the oldest GPS."""
    counts, labelled = {"S": 0, "C": 0}, []
    for stop in walk.stops:
        counts[letter := "S" if stop["search_km"] else "C"] += 1
        labelled.append((f"{walk.route:02}-{letter}{counts[letter]}", stop))
    return labelled
