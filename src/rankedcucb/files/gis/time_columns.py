"""Which columns of an export say when. Where others say something else, the user must choose."""

import re
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ..column import Column, plain
from ..dates import NO_DAY, ORDERS, read_moments
from ..formats import LAYOUT
from ..header import bare_key, key
from ..table import Table

LONGEST_PATROL = 31  # days
OWN_DATES = ("date", "patrol date", "datetime", "event time")
"""People fill these in, and a timestamp beside one may say only when they did."""
_CLOCK = re.compile(r"\d\d?:\d\d[^/]{0,16}")


def time_columns(table: Table, named: str | None, order: str | None) -> list[str]:
    """The date, and the time of day if that is apart; or nothing, if the table has no dates."""
    date = table.find(named, "date") if named else _usual_date(table, order)
    if date is None:
        return []
    has_times = any(re.search(r":(?!00)|[1-9]\d?:", cell) for cell in table.sample(date))
    if has_times and not bare_key(date).endswith(("date", "day")):
        return [date]
    clocks = [name for name in _clock_columns(table, date, bool(named)) if name != date][:1]
    if clocks and not named and "start" in key(date) and _holds_clocks(table, clocks[0]):
        raise InputError(
            f'{table.file} has times of day, and no date but "{date}". If every row is of that '
            "very day, name it with --date. If not, add a column of dates.",
            "date",
        )
    return [date, *clocks]


def refuse_unread_clock(table: Table, read: list[str]) -> None:
    """For fixes. Without their times, rests and driving would count as walking."""
    if len(read) > 1 or any(":" in cell for name in read for cell in table.sample(name)):
        return
    for name in (name for name in table.names if not re.search("start|end", key(name))):
        cells = table.sample(name)
        stamps = "time" in key(name) and all(":" in cell for cell in cells)
        if (stamps or _holds_clocks(table, name)) and len(set(cells)) > 2:
            raise InputError(
                f'{table.file}: the column "{name}" seems to hold times of day. If they are those '
                'of the fixes, call it "Time", beside a column of dates. If not, remove it.'
            )


def refuse_other_days(times: Column, later: np.ndarray, header: str) -> None:
    """`times` are so many days `later` than the dates under `header`."""
    times.refuse(
        _too_far(later, header),
        f'has another date than the column "{header}". Name the column whose dates are right '
        "with --date.",
        "date",
    )


def undated(file: str) -> InputError:
    return InputError(
        f"{file} has positions with no time or date. Date them with --period 2026-03-14, or "
        "name a column of dates with --date.",
        "period",
    )


def _clock_columns(table: Table, date: str, is_named: bool) -> list[str]:
    """As "GPS Time" goes with "GPS Date"."""
    twin = bare_key(date).replace("date", "time")
    clocks = table.matching(LAYOUT.clocks)
    # "Patrol time" may be a number of hours, and "Start time" be the same for a whole patrol.
    if is_named or "start" not in twin:
        clocks = [name for name in table.matching([twin]) if _holds_clocks(table, name)] + clocks
    return clocks


def _usual_date(table: Table, order: str | None) -> str | None:
    """The surest that is filled in. GDAL gives every KML file a column "timestamp"."""
    found = [name for name in table.matching(LAYOUT.dates) if not _holds_clocks(table, name)]
    found = [name for name in found if table.sample(name)] or found[:1]
    if not found:
        return None
    date, *others = found
    for other in others:
        if other != date and bare_key(other) in (bare_key(date), *map(key, OWN_DATES)):
            columns = table.load([date, other])
            _refuse_disagreement(columns[date], columns[other], order)
    return date


def _refuse_disagreement(ours: Column, theirs: Column, order: str | None) -> None:
    """Unless they agree with day and month in some order, in the rows where both can be read."""
    gaps = [
        np.where((own != NO_DAY) & (other != NO_DAY), own - other, 0)
        for own in _days(ours, order)
        for other in _days(theirs, order)
    ]
    if gaps:
        closest = min(gaps, key=lambda later: _too_far(later, theirs.name).sum())
        refuse_other_days(ours, closest, theirs.name)


def _days(column: Column, order: str | None) -> list[np.ndarray]:
    """Its days, in each order of day and month that fits it."""
    filled, readings = ~column.cells.blank, []
    for way in [order] if order else ORDERS:
        days = np.full(len(column), NO_DAY)
        try:
            days[filled] = read_moments(replace(column[filled], spare=len(column)), way).first
        except InputError:
            continue
        readings.append(days)
    return readings


def _too_far(later: np.ndarray, header: str) -> np.ndarray:
    """A day either way is no more than another clock can make. A patrol's date may be its first."""
    most = LONGEST_PATROL if "patrol" in key(header) or "start" in key(header) else 1
    return (later < -1) | (later > most)


def _holds_clocks(table: Table, name: str) -> bool:
    """Times of day, with no date."""
    cells = table.sample(name)
    return 2 * sum(bool(_CLOCK.fullmatch(plain(cell))) for cell in cells) > len(cells)
