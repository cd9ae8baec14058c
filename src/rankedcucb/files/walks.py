"""Routes as they go out to the field."""

from dataclasses import dataclass
from typing import Any

from .output import Columns

FIELDS = ("route", "post", "km", "search_km", "hours", "days", "climb_m", "expected_finds")
STOPS = {
    "search": "search {search_km:g} km in {location}",
    "look": "look out in {location}",
    "camp": "camp near {location} after day {day}",
}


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
    """In order, each with its kind, which is one of `STOPS`, lon, lat, location, day and
    search_km."""
    through: list[str]
    """The locations that it passes, in order."""
    clips: list[str]
    """Others, of which its line only cuts a corner."""


@dataclass(frozen=True)
class PostTotals:
    name: str
    routes: int
    km: float
    search_km: float
    hours: float
    expected_finds: float
    one_more: float
    """What one more patrol would add."""


def by_post(walks: list[Walk], one_more: dict[str, float]) -> list[PostTotals]:
    """For each post that `one_more` names."""
    totals = []
    for post, gain in one_more.items():
        own = [walk for walk in walks if walk.post == post]
        sums = {
            name: sum(getattr(walk, name) for walk in own)
            for name in ("km", "search_km", "hours", "expected_finds")
        }
        totals.append(PostTotals(post, len(own), one_more=gain, **sums))
    return totals


def columns_of(walks: list[Walk]) -> Columns:
    return {name: [getattr(walk, name) for walk in walks] for name in FIELDS}


def table_of(walks: list[Walk]) -> Columns:
    stops = [
        "; ".join(f"{stop_text(s)} ({s['lon']:.5f} {s['lat']:.5f})" for s in walk.stops)
        for walk in walks
    ]
    return {**columns_of(walks), "stops": stops, "through": [" > ".join(w.through) for w in walks]}


def stop_text(stop: dict[str, Any]) -> str:
    return STOPS[stop["kind"]].format(**stop)


def labelled_stops(walk: Walk) -> list[tuple[str, dict[str, Any]]]:
    """With names such as 07-02, which fit the oldest GPS."""
    return [(f"{walk.route:02}-{k:02}", stop) for k, stop in enumerate(walk.stops, 1)]
