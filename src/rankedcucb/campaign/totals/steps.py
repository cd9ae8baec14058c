"""From the steps of tracks to kilometres and hours in each location."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ...files.gis.degrees import kilometres
from ...tracks.points import joined
from .dated import summed
from .ground import Ground
from .totals import TRAVEL

DRIVING = 10.0  # km/h, above which a step was not walked
SLOWEST = 0.5  # km/h. The rest of a slower step's time was a halt.


@dataclass
class Account:
    """What became of the fixes and kilometres that are not in the totals."""

    spikes: int = 0
    outside: float = 0.0
    km: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    steps: Counter[str] = field(default_factory=Counter)
    """Both are by the option whose limit dropped them."""
    believable: float = 0.0
    """As much of the dropped kilometres as there was time to travel."""

    def add(self, other: Account) -> None:
        self.spikes += other.spikes
        self.outside += other.outside
        self.believable += other.believable
        self.steps.update(other.steps)
        for limit, km in other.km.items():
            self.km[limit] += km


@dataclass(frozen=True, eq=False)
class Steps:
    """From each point to the next."""

    points: np.ndarray
    took: np.ndarray
    """Seconds; NaN if that is not known."""
    enters: np.ndarray
    leaves: np.ndarray
    """From what share of the step, and up to what share, it counts."""
    first: np.ndarray
    last: np.ndarray
    """The days that it counts for."""

    @classmethod
    def timed(cls, points: np.ndarray, midnights: np.ndarray, earliest: int) -> Steps:
        """A point's `day` is a position in `midnights`, which start with the day `earliest`.

        A step across midnight counts for its day only as far as it falls in it.
        """
        start, day = points["t"][:-1], points["day"][:-1].astype(int)
        took = np.maximum(points["t"][1:] - start, 1e-3)
        enters, leaves = (((midnights[day + k] - start) / took).clip(0, 1) for k in (0, 1))
        return cls(points, took, enters, leaves, day + earliest, day + earliest)

    @classmethod
    def untimed(cls, points: np.ndarray, span: np.ndarray) -> Steps:
        """`span` has each point's first day and its last."""
        first, last = span[:-1].T
        count = len(first)
        return cls(points, np.full(count, np.nan), np.zeros(count), np.ones(count), first, last)

    def measured(self, ground: Ground, account: Account) -> np.ndarray:
        """Rows of `TRAVEL`. What is left out of them is added to `account`."""
        lon, lat = ground.plane.degrees(self.points["x"], self.points["y"])
        (at,) = (joined(self.points) & (self.leaves > self.enters)).nonzero()
        km = np.zeros(len(self.took))
        km[at] = kilometres(lon[at], lat[at], lon[at + 1], lat[at + 1])
        counted = km * (self.leaves - self.enters)

        (at,) = self._sound(km, counted, account).nonzero()
        east, north = np.diff(lon), np.diff(lat)
        pieces = ground.overlay.cut(
            (lon[:-1] + east * self.enters)[at],
            (lat[:-1] + north * self.enters)[at],
            (lon[:-1] + east * self.leaves)[at],
            (lat[:-1] + north * self.leaves)[at],
        )
        step, inside = at[pieces.step], pieces.location >= 0
        length = counted[step] * pieces.share
        account.outside += length[~inside].sum()
        step, location = step[inside], ground.numbers[pieces.location[inside]]
        return self._rows(step, location, length[inside], (km * 3600 / self.took)[step])

    def _sound(self, km: np.ndarray, counted: np.ndarray, account: Account) -> np.ndarray:
        """Which steps count, and are neither too long nor too fast."""
        start, sound = self.points[:-1], counted > 0
        reach = start["max_speed"] * np.maximum(self.took, 1) / 1000
        for limit, most in (("max_gap", start["max_gap"] / 1000), ("max_speed", reach)):
            (dropped,) = (sound & (km > most)).nonzero()
            account.km[limit] += counted[dropped].sum()
            account.steps[limit] += int((self.enters[dropped] == 0).sum())
            account.believable += counted[dropped] @ np.fmin(reach[dropped] / km[dropped], 1)
            sound[dropped] = False
        return sound

    def _rows(
        self, step: np.ndarray, location: np.ndarray, km: np.ndarray, speed: np.ndarray
    ) -> np.ndarray:
        """Of pieces of steps. Most follow one in the same place, and are first added to that."""
        first, last = self.first[step], self.last[step]
        is_new = np.ones(len(step), bool)
        is_new[1:] = (np.diff(location) != 0) | (np.diff(first) != 0) | (np.diff(last) != 0)
        (starts,) = is_new.nonzero()
        rows = np.empty(len(starts), TRAVEL)
        rows["location"], rows["first"], rows["last"] = (
            location[starts],
            first[starts],
            last[starts],
        )
        hours = np.where(np.isnan(speed), 0, km / np.maximum(speed, SLOWEST))
        for how, is_so in (("driven", speed > DRIVING), ("walked", ~(speed > DRIVING))):
            rows[how] = np.add.reduceat(km * is_so, starts)
            rows[f"hours_{how}"] = np.add.reduceat(hours * is_so, starts)
        return summed(rows)
