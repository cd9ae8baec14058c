"""A span of time in sums alone, for outsiders. Nothing here tells one location from another."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaincinv

from ...errors import InputError
from ...files.dates import read_span
from ...lab.trend import COVERAGE, Searches, Trend, trend
from ..periods import Calendar
from ..storage.state import State
from ..totals.visits import Visits
from .threats import REST, Threats

MOST_POINTS = 36  # in a chart. Longer spans are taken several periods at a time.


@dataclass(frozen=True)
class Point:
    label: str
    effort: float
    finds: float
    rate: tuple[float, float, float] | None
    """Finds for each unit of effort, had the usual places been searched; and its 90% interval."""


@dataclass(frozen=True)
class Overview:
    first: str
    last: str
    unit: str
    effort: float
    finds: float
    by_threat: dict[str, float]
    coverage: dict[str, tuple[float, float]]
    """The share of each group's range that was searched: at all, and in the mean period."""
    at_retired: float
    """The share of the effort that `coverage` leaves out, as its locations have been retired."""
    points: list[Point]
    trend: tuple[float, float, float] | None
    """The factor for one year, and its 90% interval."""
    allows_for_seasons: bool
    unfinished: bool
    """The last period is still under way."""


def overview(state: State, span: str | None) -> Overview:
    """`span` is a year, any other period, or FIRST..LAST. Default: the last year of records,
    without the period that is under way."""
    calendar = state.settings.calendar
    first, end = _periods(state, span)
    # What was done at locations that have since been retired was still done.
    ever = Visits.of(state.records, calendar, np.arange(len(state.all_ids)))
    visits, in_use = ever.between(first, end), state.visits.between(first, end)
    if not visits.effort.any():
        raise InputError(f"No effort is recorded in {span or 'this campaign'}.", "period")
    searches, seasonal = _searches(ever, calendar, first, end)
    found = trend(searches)
    return Overview(
        first=calendar.in_words(calendar.label(visits.periods[0])),
        last=calendar.in_words(calendar.label(visits.periods[-1])),
        unit=state.settings.unit or "",
        effort=float(visits.effort.sum()),
        finds=float(visits.finds.sum()),
        by_threat=_by_threat(state, first, end),
        coverage=_coverage(state, visits, in_use),
        at_retired=1 - float(in_use.effort.sum() / visits.effort.sum()),
        points=_points(visits, found, calendar),
        trend=(found.factor, found.low, found.high) if found else None,
        allows_for_seasons=seasonal,
        unfinished=bool(visits.periods[-1] >= calendar.period(state.today)),
    )


def _periods(state: State, span: str | None) -> tuple[int, int]:
    calendar = state.settings.calendar
    if span is None:
        end, present = state.next_period, int(calendar.period(state.today))
        if end == present + 1 and state.visits.periods[0] < present:
            end = present
        return end - max(round(calendar.rounds_per_year), 1), end
    start, *others = (
        read_span(part, "period") for part in re.split(r"\.\.| to ", span, maxsplit=1)
    )
    last_day = (others or [start])[0].last
    if last_day < start.first:
        raise InputError(f'period is "{span}", which ends before it starts.', "period")
    # A period that two spans share, as a week at New Year, goes to the one that has its middle.
    first, last = calendar.period([start.first, last_day]).tolist()
    inside = [p for p in range(first, last + 1) if start.first <= calendar.middle(p) <= last_day]
    return (inside[0], inside[-1] + 1) if inside else (first, last + 1)


def _searches(visits: Visits, calendar: Calendar, first: int, end: int) -> tuple[Searches, bool]:
    """Those of the span. A short span is set against the same months a year before."""
    year = round(calendar.rounds_per_year)
    short = end - first < 2 * year
    visits = visits.between(first - year if short else first, end)
    visits = visits.select(
        (visits.effort > 0) & ((visits.when >= first) | (visits.when < end - year))
    )
    months = np.array([calendar.months_of(period)[0] for period in visits.periods.tolist()])
    season = months[np.searchsorted(visits.periods, visits.when)]
    years = visits.when / calendar.rounds_per_year
    recurring = sum(np.ptp(years[season == month]) > 0.5 for month in np.unique(season))
    searches = Searches(years, season + 1, visits.where, visits.effort, visits.finds)
    if recurring >= 4:
        return searches, True
    return replace(searches, season=0 * season).select(visits.when >= first), False


def _by_threat(state: State, first: int, end: int) -> dict[str, float]:
    found = state.totals.all_found()
    when = state.settings.calendar.period(found["first"])
    found = found[(first <= when) & (when < end)]
    kinds, which = np.unique(found["kind"].astype(str), return_inverse=True)
    counts = dict(
        zip(kinds.tolist(), np.bincount(which, found["count"]).astype(int).tolist(), strict=True)
    )
    threats, sums = Threats.of(state.settings, counts), Counter[str]()
    for kind, count in counts.items():
        sums[threats.names[threats.of_kind[kind]]] += count
    return {} if list(sums) == [REST[0]] else dict(sums.most_common())


def _coverage(state: State, visits: Visits, in_use: Visits) -> dict[str, tuple[float, float]]:
    ranges = state.problem.density / state.problem.density.sum(axis=0)
    times = in_use.by_location(1.0 * (in_use.effort > 0))
    periods = visits.periods[-1] - visits.periods[0] + 1
    shares = zip(((times > 0) @ ranges).tolist(), (times / periods @ ranges).tolist(), strict=True)
    return dict(zip(state.problem.groups, shares, strict=True))


def _points(visits: Visits, found: Trend | None, calendar: Calendar) -> list[Point]:
    start = visits.periods[0]
    width = (visits.periods[-1] - start) // MOST_POINTS + 1
    group = (visits.when - start) // width
    effort, finds = np.bincount(group, visits.effort), np.bincount(group, visits.finds)
    rates = {} if found is None else _rates(visits, group, found.rates)
    return [
        Point(calendar.label(start + k * width), float(effort[k]), float(finds[k]), rates.get(k))
        for k in range(len(effort))
    ]


def _rates(
    visits: Visits, group: np.ndarray, by_location: np.ndarray
) -> dict[int, tuple[float, float, float]]:
    """For each group of visits. Intervals are Poisson's, widened as far as the counts scatter."""
    searched = visits.effort > 0
    group, effort, finds = group[searched], visits.effort[searched], visits.finds[searched]
    worth = effort * by_location[visits.where[searched]]
    worth *= effort.sum() / worth.sum()
    made, due = np.bincount(group, finds), np.bincount(group, worth)
    fitted = worth * made[group] / due[group]
    scatter = max(((finds - fitted) ** 2).sum() / max(made.sum(), 1), 1)
    low = scatter * np.nan_to_num(gammaincinv(made / scatter, (1 - COVERAGE) / 2))
    high = scatter * gammaincinv(made / scatter + 1, (1 + COVERAGE) / 2)
    return {
        k: (float(made[k] / due[k]), float(low[k] / due[k]), float(high[k] / due[k]))
        for k in np.flatnonzero(due).tolist()
    }
