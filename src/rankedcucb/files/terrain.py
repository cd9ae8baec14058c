"""A park's ground, as a campaign keeps it. These are plain arrays, which need no GIS library."""

import io
import json
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from ..model.paths import Paths

LEVEL_PACE = 3.0  # km/h, off trails on level ground, at which the minutes below were worked out


@dataclass(frozen=True)
class Station:
    """A post, as the user's file gave it."""

    name: str
    lon: float
    lat: float
    patrols: int
    hours: float
    """Of a day."""
    days: int = 1


@dataclass(frozen=True, eq=False)
class Land:
    """What the user's maps say. The moves are made from it again when the locations change."""

    posts: list[Station]
    barriers: str = ""
    trails: str = ""
    """Both are GeoJSON collections, in degrees, or empty."""
    heights: np.ndarray | None = None
    """Metres, from north to south."""
    bounds: list[float] | None = None
    """Of the heights, in degrees: west, south, east and north."""


@dataclass(frozen=True, eq=False)
class Terrain:
    """Points to walk between, and moves along real lines. A location has a point for each piece
    that barriers cut it into."""

    land: Land
    places: np.ndarray
    """(points,): the location of each."""
    points: np.ndarray
    """(points, 2): in degrees."""
    search_pace: np.ndarray
    """(points,): minutes for a kilometre around it; 0 if the piece is too small to search."""
    homes: np.ndarray
    """(posts,): the point of each."""
    ends: np.ndarray
    """(moves, 2): points."""
    km: np.ndarray
    minutes: np.ndarray
    climb: np.ndarray
    """(moves,) each. Climb is metres of ascent."""
    first: np.ndarray
    """(moves + 1,): where each move's line begins among `vertices`."""
    vertices: np.ndarray
    parts: np.ndarray
    """(parts, 3): a move, a location that its line is in, and the kilometres there."""

    @classmethod
    def from_bytes(cls, data: bytes) -> Terrain:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        about = json.loads(arrays.pop("land").tobytes())
        about["posts"] = [Station(**post) for post in about["posts"]]
        terrain = cls(Land(**about, heights=arrays.pop("heights", None)), **arrays)
        vars(terrain)["as_bytes"] = data  # They take seconds to make again.
        return terrain

    @cached_property
    def as_bytes(self) -> bytes:
        about, arrays = asdict(self.land), {f.name: getattr(self, f.name) for f in fields(self)}
        if (heights := about.pop("heights")) is not None:
            arrays["heights"] = heights
        arrays["land"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
        # As `np.savez_compressed`, in a third of its time.
        with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, values in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, values, allow_pickle=False)
        return content.getvalue()

    def line(self, move: int) -> np.ndarray:
        return self.vertices[self.first[move] : self.first[move + 1]]

    @cached_property
    def searchable(self) -> np.ndarray:
        """The point of each search. Searches are numbered on from the last move."""
        return np.flatnonzero(self.search_pace)

    def paths(self, pace: float, search_km: float, closed: np.ndarray) -> Paths:
        """With a search of `search_km` at each point. A move that clips the corner of a `closed`
        location is made endless, so that no patrol takes it."""
        move, place, km = self._parts
        effort = np.column_stack(
            [
                np.bincount(move, km * (place == self.places[end][move]), len(self.km))
                for end in self.ends.T
            ]
        )
        effort[np.equal(*self.places[self.ends].T)] /= 2
        minutes = np.where(np.bincount(move, closed[place], len(self.km)) > 0, 1e9, self.minutes)
        at, lengths = self.searchable, np.full(len(self.searchable), search_km)
        return Paths(
            np.r_[self.ends[:, 0], at],
            np.r_[self.ends[:, 1], at],
            np.r_[self.km, lengths],
            np.r_[minutes, self.search_pace[at] * search_km] * LEVEL_PACE / pace,
            places=self.places,
            effort=np.r_[effort, np.c_[lengths, lengths] / 2],
            once=True,
        )

    def effort(self, moves: np.ndarray, search_km: float, locations: int) -> np.ndarray:
        """The kilometres that these moves and searches give each location, corners included."""
        times = np.bincount(moves, minlength=len(self.km) + len(self.searchable))
        move, place, km = self._parts
        searched = np.bincount(self.places[self.searchable], times[len(self.km) :], locations)
        return np.bincount(place, km * times[move], locations) + search_km * searched

    def entered(self, moves: np.ndarray) -> list[int]:
        """The locations that these moves enter, corners included."""
        first, places = self._places_by_move
        return sorted({k for m in moves.tolist() for k in places[first[m] : first[m + 1]].tolist()})

    @cached_property
    def _places_by_move(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each move's places begin, and those places."""
        move, place, _ = self._parts
        order = np.argsort(move, kind="stable")
        return np.searchsorted(move[order], np.arange(len(self.km) + 1)), place[order]

    def speeds(self, locations: int) -> np.ndarray:
        """(locations,): the usual km/h of the moves through each, at `LEVEL_PACE`. 0 with none."""
        move, place, km = self._parts
        hours = np.bincount(place, km * (self.minutes / self.km)[move] / 60, locations)
        return np.bincount(place, km, locations) / np.maximum(hours, 1e-12)

    @cached_property
    def _parts(self) -> tuple[Any, ...]:
        return self.parts[:, 0].astype(int), self.parts[:, 1].astype(int), self.parts[:, 2]
