"""From the tracks that imports hold to kilometres and hours, for each location and day."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...files.dates import DAY
from ...files.facts import park_days, rounding
from ...files.zones import to_utc
from ...rows import end_to_end, selected
from ...threads import each
from ...tracks import days, rests
from ...tracks.corrections import without_corrected
from ...tracks.order import spread_ties
from ...tracks.points import (
    GPS_ERROR,
    KMH,
    METRES_A_DEGREE,
    POINT,
    bounds,
    cut,
    renumber,
    sorted_by_time,
)
from ...tracks.same import merged
from ...tracks.spikes import spikes
from ...tracks.untimed import Line, repeated_steps
from ..storage.imports import Import
from . import format1
from .dated import summed
from .ground import Ground
from .steps import Account, Steps

MARGIN = 2  # days. A step may take one, and a file's clock may be most of another from the park's.
BLOCK = 100_000  # fixes worked on at a time, which then stay in the cache
LEAST_DAYS = 16  # in a block, or its margins would be most of the work


class Untimed(NamedTuple):
    """One file's fixes that have no time of day, without its `spikes`."""

    points: np.ndarray
    span: np.ndarray
    """(points, 2): the first and the last day on which each may have been."""
    lines: list[Line]
    spikes: int


class Travel:
    """Measures the tracks of some imports. `marks` are those of a format-1 campaign.

    A point's `source` is its file, counted through all of the imports.
    """

    def __init__(self, imports: Sequence[Import], ground: Ground, marks: np.ndarray) -> None:
        self._ground, self._marks = ground, marks
        self.import_of = [held for held in imports for _ in range(len(held.file_starts) + 1)]
        self._fixes = [
            fixes for held in imports for fixes in np.split(held.facts("fixes"), held.file_starts)
        ]
        self._days = [(fixes["time"] / DAY).astype(np.int32) for fixes in self._fixes]
        self._rounding = np.array([rounding(fixes) for fixes in self._fixes])
        self.account = Account()

    @cached_property
    def _flaws(self) -> np.ndarray:
        """Ranks the files: by seconds left out, by rounding, and by limits that drop more."""
        traits = [
            (not (fixes["time"][:1_000] % 60).any(), rounded, -held.max_gap, -held.max_speed)
            for held, fixes, rounded in zip(
                self.import_of, self._fixes, self._rounding, strict=True
            )
        ]
        ranks = {own: rank for rank, own in enumerate(sorted(set(traits)))}
        return np.array([ranks[own] for own in traits])

    def between(self, first: int, last: int) -> np.ndarray:
        """Rows of `TRAVEL`, for the days from `first` to `last`."""
        parts = each(lambda block: self._timed(*block), self._blocks(first, last))
        if any(source.untimed for source in self.import_of):
            parts.append(self._untimed(first, last))
        for _, account in parts:
            self.account.add(account)
        rows = summed(np.concatenate([rows for rows, _ in parts]))
        for name in ("walked", "driven", "hours_walked", "hours_driven"):
            rows[name] = rows[name].round(6)
        return rows[rows["walked"] + rows["driven"] > 0]

    def untimed_lines(self) -> list[Line]:
        sources = (k for k, fixes in enumerate(self._fixes) if fixes["days"].any())
        return [line for k in sources for line in self._untimed_part(k).lines]

    def _blocks(self, first: int, last: int) -> list[tuple[int, int]]:
        """The first day of each, and the last."""
        count = np.zeros(last - first + 1, int)
        for day in (held - first for held in self._days):
            count += np.bincount(day[(day >= 0) & (day < len(count))], minlength=len(count))
        starts = np.flatnonzero(np.diff(count.cumsum() // (BLOCK + 1), prepend=-1))
        starts = first + np.unique(starts // LEAST_DAYS * LEAST_DAYS)
        return [(start, end - 1) for start, end in pairwise([*starts.tolist(), last + 1])]

    def _timed(self, first: int, last: int) -> tuple[np.ndarray, Account]:
        earliest = first - MARGIN - 2
        calendar = np.arange(earliest, last + MARGIN + 4) * float(DAY)
        midnights = to_utc(calendar, np.nan, self._ground.zone)
        start, end = midnights[first - earliest], midnights[last + 1 - earliest]

        points = self._timed_points(first - MARGIN, last + MARGIN)
        wrong = _spikes_among_ties(points)
        account = Account(int((wrong & (points["t"] >= start) & (points["t"] < end)).sum()))
        points = self._patrols(selected(points, ~wrong), midnights)
        day = points["day"] + earliest
        points = selected(points, (day >= first) & (day <= last))
        renumber(points)
        steps = Steps.timed(rests.steadied(points), midnights, earliest)
        return steps.measured(self._ground, account), account

    def _timed_points(self, first: int, last: int) -> np.ndarray:
        """Those of all imports, on these days by the clocks of their files."""
        parts = [np.empty(0, POINT)]
        for source, (fixes, day) in enumerate(zip(self._fixes, self._days, strict=True)):
            if len(near := selected(fixes, (day >= first) & (day <= last))):
                parts.append(self._points(source, selected(near, near["days"] == 0)))
        points = end_to_end(parts)
        cut(points, np.diff(points["source"]) != 0)
        return sorted_by_time(points)

    def _patrols(self, points: np.ndarray, midnights: np.ndarray) -> np.ndarray:
        """One track for each patrol on each day, however many copies and pieces of it there are."""
        spread_ties(points, steady=True)
        days.cut_at_breaks(points)
        days.cut_at_filled_gaps(points)
        corrects = np.array([h.number if h.mode == "replace" else 0 for h in self.import_of])
        points = days.by_day(_with_steps(points), midnights)
        points = without_corrected(points, corrects, self._rounding * METRES_A_DEGREE)
        points = merged(points, corrects, self._flaws)
        missing = days.missing_steps(points, midnights)
        missing["track"] += len(points)
        return end_to_end([points, missing])

    def _untimed(self, first: int, last: int) -> tuple[np.ndarray, Account]:
        """Tracks that have only dates, less the steps that other tracks have too."""
        sources = range(len(self.import_of))
        parts = [self._untimed_part(k) for k in sources if self._fixes[k]["days"].any()]
        lines = [line for part in parts for line in part.lines]
        timed = [line for k in sources for line in self._timed_lines(k)]
        points = end_to_end([part.points for part in parts])
        repeated = np.concatenate([np.r_[steps, True] for steps in repeated_steps(lines, timed)])
        cut(points, repeated[:-1])

        # Until the steps are made, a point's "day" is its row of `span`.
        span = np.concatenate([part.span for part in parts])
        points["t"], points["day"] = 0, np.arange(len(points))
        points = points[(span[:, 0] >= first) & (span[:, 0] <= last)]
        renumber(points)
        points = rests.without_jitter(points)
        account = Account(sum(part.spikes for part in parts))
        return Steps.untimed(points, span[points["day"]]).measured(self._ground, account), account

    def _untimed_part(self, source: int) -> Untimed:
        fixes = self._fixes[source][self._fixes[source]["days"] > 0]
        points = self._points(source, fixes)
        points["max_gap"][fixes["drawn"]] = points["max_speed"] = np.inf
        points["t"] = np.arange(len(points)) * float(DAY)  # So slow that only length can tell.
        good = ~spikes(points)
        points, span = points[good], self._spans(fixes)[good]
        lines = self._lines(source, points, span)
        return Untimed(points, span, lines, int((~good).sum()))

    def _timed_lines(self, source: int) -> list[Line]:
        fixes = self._fixes[source][self._fixes[source]["days"] == 0]
        points = self._points(source, fixes, as_held=True)
        return self._lines(source, points, self._spans(fixes))

    def _lines(self, source: int, points: np.ndarray, span: np.ndarray) -> list[Line]:
        xy, rounded = np.c_[points["x"], points["y"]], self._rounding[source] * METRES_A_DEGREE
        return [
            Line(xy[start:end], span[start, 0], span[end - 1, 1], source, rounded)
            for start, end in pairwise(bounds(points).tolist())
        ]

    def _spans(self, fixes: np.ndarray) -> np.ndarray:
        return np.column_stack(park_days(fixes, self._ground.zone))

    def _points(self, source: int, fixes: np.ndarray, as_held: bool = False) -> np.ndarray:
        """Steps that a format-1 campaign has counted are cut out, unless `as_held`."""
        held, points = self.import_of[source], as_points(fixes, self._ground)
        points["source"], points["max_gap"] = source, held.max_gap * 1000
        points["max_speed"] = held.max_speed * KMH
        points["slack"] = max(0.75 * self._rounding[source] * METRES_A_DEGREE - GPS_ERROR, 0)
        if len(self._marks) and len(fixes) and held.mode != "replace" and not as_held:
            day = park_days(fixes, self._ground.zone)[0]
            when = np.where(fixes["days"] > 0, day, points["t"] // 1)
            cut(points, format1.counted_steps(fixes, when, self._marks))
        return points


def as_points(fixes: np.ndarray, ground: Ground) -> np.ndarray:
    points = np.zeros(len(fixes), POINT)
    points["t"] = to_utc(fixes["time"], fixes["ahead"], ground.zone)
    points["x"], points["y"] = ground.plane.metres(fixes["lon"], fixes["lat"])
    points["track"] = fixes["track"]
    return points


def _spikes_among_ties(points: np.ndarray) -> np.ndarray:
    """Fixes that bear one time are spread over it for this, and then put back."""
    stated = points["t"].copy()
    spread_ties(points)
    wrong = spikes(points)
    points["t"] = stated
    return wrong


def _with_steps(points: np.ndarray) -> np.ndarray:
    """Without the tracks that are a single fix."""
    sizes = np.diff(bounds(points))
    return selected(points, (sizes > 1).repeat(sizes))
