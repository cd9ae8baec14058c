"""From the tracks that imports hold to kilometres and hours, for each location and day."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...files.dates import DAY
from ...files.facts import park_days, rounding
from ...files.gis.crs import kilometres
from ...files.zones import to_utc
from ...tracks import days, rests
from ...tracks.corrections import without_corrected
from ...tracks.order import spread_ties
from ...tracks.points import KMH, METRES_A_DEGREE, POINT, bounds, by_time, cut, joined, renumber
from ...tracks.same import merged
from ...tracks.spikes import spikes
from ...tracks.untimed import Line, repeated_steps
from ..storage.imports import Import
from . import format1
from .dated import summed
from .ground import Ground
from .totals import TRAVEL

DRIVING = 10.0  # km/h, above which a step was not walked
SLOWEST = 0.5  # km/h. The rest of a slower step's time was a halt.
MARGIN = 2  # days. A step may take one, and a file's clock may be most of another from the park's.
BLOCK = 100_000  # fixes worked on at a time, which then stay in the cache
THREADS = 4
LEAST_DAYS = 16  # in a block, or its margins would be most of the work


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

    def add(self, other: "Account") -> None:
        self.spikes += other.spikes
        self.outside += other.outside
        self.believable += other.believable
        self.steps.update(other.steps)
        for limit, km in other.km.items():
            self.km[limit] += km


class Steps(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    took: np.ndarray
    """Seconds; NaN if that is not known."""
    shares: np.ndarray
    """(steps, 2): from where to where along the step it counts."""
    span: np.ndarray
    """(steps, 2): the first and the last day that it counts for."""


class Travel:
    """Measures the tracks of some imports. `marks` are those of a format-1 campaign."""

    def __init__(self, imports: Sequence[Import], ground: Ground, marks: np.ndarray) -> None:
        self._ground, self._marks, self._imports = ground, marks, imports
        self._fixes = [source.facts("fixes") for source in imports]
        self._days = [(fixes["time"] / DAY).astype(np.int32) for fixes in self._fixes]
        self._rounding = np.array([rounding(fixes) for fixes in self._fixes])
        self.account = Account()

    @cached_property
    def _flaws(self) -> np.ndarray:
        """Ranks the imports: by seconds left out, by rounding, and by limits that drop more."""
        traits = [
            (not (fixes["time"][:1_000] % 60).any(), rounded, -held.max_gap, -held.max_speed)
            for held, fixes, rounded in zip(self._imports, self._fixes, self._rounding, strict=True)
        ]
        return np.array([sorted(traits).index(own) for own in traits])

    def between(self, first: int, last: int) -> np.ndarray:
        """Rows of `TRAVEL`, for the days from `first` to `last`."""
        with ThreadPoolExecutor(THREADS) as pool:
            parts = list(pool.map(self._timed, *self._blocks(first, last)))
        if any(source.untimed for source in self._imports):
            parts.append(self._untimed(first, last))
        for _, account in parts:
            self.account.add(account)
        rows = summed(np.concatenate([rows for rows, _ in parts]))
        for name in ("walked", "driven", "hours_walked", "hours_driven"):
            rows[name] = rows[name].round(6)
        return rows[rows["walked"] + rows["driven"] > 0]

    def _blocks(self, first: int, last: int) -> tuple[list[int], list[int]]:
        """The first day of each, and the last."""
        count = np.zeros(last - first + 1, int)
        for day in (held - first for held in self._days):
            count += np.bincount(day[(day >= 0) & (day < len(count))], minlength=len(count))
        starts = np.flatnonzero(np.diff(count.cumsum() // (BLOCK + 1), prepend=-1))
        starts = first + np.unique(starts // LEAST_DAYS * LEAST_DAYS)
        return starts.tolist(), [*(starts[1:] - 1).tolist(), last]

    def _timed(self, first: int, last: int) -> tuple[np.ndarray, Account]:
        parts = []
        for source, (fixes, day) in enumerate(zip(self._fixes, self._days, strict=True)):
            near = fixes.compress((day >= first - MARGIN) & (day <= last + MARGIN))
            parts.append(self._points(source, near.compress(near["days"] == 0)))
        points = np.concatenate(parts, dtype=POINT)
        cut(points, np.diff(points["source"]) != 0)
        points = points.take(by_time(points))

        earliest = first - MARGIN - 2
        calendar = np.arange(earliest, last + MARGIN + 4) * float(DAY)
        midnights = to_utc(calendar, np.nan, self._ground.zone)
        start, end = midnights[first - earliest], midnights[last + 1 - earliest]
        stated = points["t"].copy()
        spread_ties(points)
        wrong = spikes(points)
        points["t"] = stated
        account = Account(int((wrong & (points["t"] >= start) & (points["t"] < end)).sum()))
        points = points.compress(~wrong)
        spread_ties(points, steady=True)
        days.cut_at_breaks(points)

        corrects = np.array([source.mode == "replace" for source in self._imports])
        points = without_corrected(days.by_day(_with_steps(points), midnights), corrects)
        points = merged(points, corrects, self._flaws)
        missing = days.missing_steps(points, midnights)
        missing["track"] += len(points)
        points = np.concatenate([points, missing], dtype=POINT)
        points = points.compress(
            np.abs(2 * (points["day"] + earliest) - first - last) <= last - first
        )
        renumber(points)
        points = rests.steadied(points)

        (at,) = joined(points).nonzero()
        a, b = points.take(at), points.take(at + 1)
        took = np.maximum(b["t"] - a["t"], 1e-3)
        # A step across midnight counts for this day only as far as it falls in it.
        shares = [((midnights[a["day"] + k] - a["t"]) / took).clip(0, 1) for k in (0, 1)]
        day = a["day"] + earliest
        steps = Steps(a, b, took, np.column_stack(shares), np.c_[day, day])
        return self._measured(steps, account), account

    def _untimed(self, first: int, last: int) -> tuple[np.ndarray, Account]:
        account = Account()
        parts, spans, lines, timed = [], [], [], []
        for source, fixes in enumerate(self._fixes):
            span = np.column_stack(park_days(fixes, self._ground.zone))
            has_time = fixes["days"] == 0
            points = self._points(source, fixes[has_time], as_held=True)
            timed += self._lines(points, span[has_time], np.zeros(len(points), int))
            if has_time.all():
                continue
            fixes, span = fixes[~has_time], span[~has_time]
            file = np.searchsorted(
                self._imports[source].untimed_files, np.arange(len(fixes)), "right"
            )
            points = self._points(source, fixes)
            points["max_gap"][fixes["drawn"]] = points["max_speed"] = np.inf
            points["t"] = np.arange(len(points)) * float(DAY)  # So slow that only length can tell.
            kept = ~spikes(points)
            account.spikes += int((~kept).sum())
            parts.append(points[kept])
            spans.append(span[kept])
            lines += self._lines(parts[-1], spans[-1], file[kept])

        points, span = np.concatenate(parts, dtype=POINT), np.concatenate(spans)
        repeated = np.concatenate([np.r_[steps, True] for steps in repeated_steps(lines, timed)])
        cut(points, repeated[:-1])
        points["t"], points["day"] = 0, np.arange(len(points))
        points = points[(span[:, 0] >= first) & (span[:, 0] <= last)]
        renumber(points)
        points = rests.without_jitter(points)
        (at,) = joined(points).nonzero()
        whole, unknown = np.tile([0.0, 1.0], (len(at), 1)), np.full(len(at), np.nan)
        steps = Steps(points[at], points[at + 1], unknown, whole, span[points["day"][at]])
        return self._measured(steps, account), account

    def _points(self, source: int, fixes: np.ndarray, as_held: bool = False) -> np.ndarray:
        """Steps that a format-1 campaign has counted are cut out, unless `as_held`."""
        held, points = self._imports[source], as_points(fixes, self._ground)
        points["source"], points["max_gap"] = source, held.max_gap * 1000
        points["max_speed"] = held.max_speed * KMH
        if len(self._marks) and len(fixes) and held.mode != "replace" and not as_held:
            day = park_days(fixes, self._ground.zone)[0]
            when = np.where(fixes["days"] > 0, day, points["t"] // 1)
            cut(points, format1.counted_steps(fixes, when, self._marks))
        return points

    def _lines(self, points: np.ndarray, span: np.ndarray, file: np.ndarray) -> list[Line]:
        edges, xy = bounds(points), np.c_[points["x"], points["y"]]
        return [
            Line(
                xy[start:end],
                span[start, 0],
                span[end - 1, 1],
                (int(points["source"][start]), int(file[start])),
                self._rounding[points["source"][start]] * METRES_A_DEGREE,
            )
            for start, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)
        ]

    def _measured(self, steps: Steps, account: Account) -> np.ndarray:
        a, b, took, shares, span = steps
        plane = self._ground.plane
        start, end = (np.column_stack(plane.degrees(p["x"], p["y"])) for p in (a, b))
        km, part = kilometres(*start.T, *end.T), shares[:, 1] - shares[:, 0]
        reach = a["max_speed"] * np.maximum(took, 1) / 1000
        sound = (km > 0) & (part > 0)
        for limit, past in (("max_gap", km > a["max_gap"] / 1000), ("max_speed", km > reach)):
            dropped = sound & past
            account.km[limit] += (km * part)[dropped].sum()
            account.steps[limit] += int((dropped & (shares[:, 0] == 0)).sum())
            account.believable += (np.fmin(km, reach) * part)[dropped].sum()
            sound &= ~past

        (at,) = sound.nonzero()
        way = end[at] - start[at]
        step, where, share = self._ground.overlay.cut(
            *(start[at] + way * shares[at, :1]).T, *(start[at] + way * shares[at, 1:]).T
        )
        step, inside = at[step], where >= 0
        length = (km * part)[step] * share
        account.outside += length[~inside].sum()
        step, length = step[inside], length[inside]

        speed = (km * 3600 / took)[step]
        hours, driven = np.nan_to_num(length / np.maximum(speed, SLOWEST)), speed > DRIVING
        rows = np.empty(len(step), TRAVEL)
        rows["location"] = self._ground.numbers[where[inside]]
        rows["first"], rows["last"] = span[step].T
        rows["walked"], rows["hours_walked"] = length * ~driven, hours * ~driven
        rows["driven"], rows["hours_driven"] = length * driven, hours * driven
        return summed(rows)


def as_points(fixes: np.ndarray, ground: Ground) -> np.ndarray:
    points = np.zeros(len(fixes), POINT)
    points["t"] = to_utc(fixes["time"], fixes["ahead"], ground.zone)
    points["x"], points["y"] = ground.plane.metres(fixes["lon"], fixes["lat"])
    points["track"] = fixes["track"]
    return points


def _with_steps(points: np.ndarray) -> np.ndarray:
    """Without the tracks that are a single fix."""
    sizes = np.diff(bounds(points))
    return points.compress((sizes > 1).repeat(sizes))
