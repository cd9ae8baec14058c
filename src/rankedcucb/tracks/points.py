"""Fixes as this package sees them: in metres and seconds, sorted by track and then by time."""

from dataclasses import dataclass

import numpy as np

POINT = np.dtype(
    [
        ("t", "f8"),  # UTC
        ("x", "f8"),
        ("y", "f8"),
        ("track", "i4"),
        ("source", "i4"),  # the caller's own label, which follows the point
        ("day", "i4"),
        ("max_gap", "f4"),  # the longest and the fastest step that is believed
        ("max_speed", "f4"),
        ("slack", "f4"),  # metres past `GPS_ERROR` by which rounding may have moved it
    ],
    align=True,
)
KMH = 1 / 3.6  # in metres a second
DAY = 86_400  # seconds
WALK = 4 * KMH
BRISK = 7 * KMH  # A slower step could have been walked.
PROMPT = 120.0  # seconds. A longer step may hide a real errand.
GPS_ERROR = 40.0  # metres between two handhelds that are carried together, under trees
METRES_A_DEGREE = 111_200.0


@dataclass(frozen=True)
class Plane:
    """Metres east and north of a place in the park. They serve to compare, and not to measure."""

    lon: float
    lat: float

    def metres(self, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        east = lon - self.lon
        east -= 360 * np.round(east / 360)
        return east * self._across, (lat - self.lat) * METRES_A_DEGREE

    def degrees(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.lon + x / self._across, self.lat + y / METRES_A_DEGREE

    @property
    def _across(self) -> float:
        return METRES_A_DEGREE * float(np.cos(np.radians(self.lat)))


def joined(points: np.ndarray) -> np.ndarray:
    """For each point but the last: is the next one on the same track?"""
    return points["track"][1:] == points["track"][:-1]


def lengths(points: np.ndarray) -> np.ndarray:
    """For each point but the last: the metres to the next, or 0 if that is on another track."""
    return np.sqrt(np.diff(points["x"]) ** 2 + np.diff(points["y"]) ** 2) * joined(points)


def bounds(points: np.ndarray) -> np.ndarray:
    """Where each track starts, and then where the last one ends."""
    return np.r_[0, np.flatnonzero(~joined(points)) + 1, len(points)] if len(points) else np.r_[0]


def cut(points: np.ndarray, breaks: np.ndarray | bool) -> None:
    """Start a new track after each point of `breaks`, and number all tracks from 0."""
    if len(points):
        edges = np.r_[0, np.flatnonzero(breaks | ~joined(points)) + 1, len(points)]
        points["track"] = np.arange(len(edges) - 1, dtype=np.int32).repeat(np.diff(edges))


def renumber(points: np.ndarray) -> None:
    cut(points, False)


def by_time(points: np.ndarray) -> np.ndarray:
    """The order that sorts them. Points with one time keep their order."""
    return (
        np.arange(len(points)) if is_sorted(points) else np.lexsort((points["t"], points["track"]))
    )


def sorted_by_time(points: np.ndarray) -> np.ndarray:
    """The same array, if it is sorted already."""
    return points if is_sorted(points) else points.take(by_time(points))


def is_sorted(points: np.ndarray) -> bool:
    along, waited = np.diff(points["track"]), np.diff(points["t"])
    return not ((along < 0) | ((along == 0) & (waited < 0))).any()
