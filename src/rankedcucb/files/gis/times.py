"""When, from the columns of any export of fixes or events.

A time is kept as the file gave it, with what the file said of its clock. So a new time zone moves
those in UTC, and leaves those that were read off the park's own clocks.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ..column import Column
from ..dates import DAY, GPS_ERA, NO_DAY, Moments, Span, read_clock, read_moments
from ..facts import STAMP
from ..formats import LAYOUT
from ..header import key
from ..table import Table
from ..zones import offset_in_header
from .time_columns import refuse_other_days, time_columns, undated


@dataclass(frozen=True, eq=False)
class Stamps:
    rows: np.ndarray
    """Of `STAMP`. `time` is NaN where a row has no date."""
    offset: float | None = None
    """Seconds ahead of UTC, if the file gives its times in a zone other than that."""
    rolled_over: int = 0
    """How many were moved forward by `GPS_ERA`, to fall in the period that the user gave."""


@dataclass(frozen=True)
class Times:
    """How to read times. `date` is the column that the user has named."""

    order: str | None
    date: str | None
    period: Span | None
    """For positions that have no date."""

    @property
    def expected(self) -> tuple[str | None, ...]:
        return *LAYOUT.dates, self.date

    def columns(self, table: Table) -> list[str]:
        """The date, and the time of day if that is apart. None at all, if `period` stands in."""
        named = None if table.file.lower().endswith(".gpx") else self.date
        columns = time_columns(table, named, self.order)
        if not columns and self.period is None:
            raise undated(table.file)
        return columns

    def read(self, columns: list[Column], count: int) -> Stamps:
        given = ~columns[0].cells.blank if columns else np.zeros(count, bool)
        if count and given.all():
            return self.corrected(self._stamps(columns))
        rows = np.zeros(count, STAMP)
        rows["time"] = rows["ahead"] = np.nan
        if self.period is not None:
            rows[~given] = self.period.first * DAY, np.nan, self.period.last - self.period.first + 1
        if not given.any():
            return Stamps(rows)
        read = self.corrected(self._stamps([column[given] for column in columns]))
        rows[given] = read.rows
        return replace(read, rows=rows)

    def corrected(self, stamps: Stamps) -> Stamps:
        """An old unit puts its dates 1,024 weeks early. The period shows when one has."""
        if self.period is None:
            return stamps
        day = stamps.rows["time"] // DAY + GPS_ERA
        early = (self.period.first - 1 <= day) & (day <= self.period.last + 1)
        stamps.rows["time"][early] += GPS_ERA * DAY
        return replace(stamps, rolled_over=int(early.sum()))

    def _stamps(self, columns: list[Column]) -> Stamps:
        dates, headers = columns[0], " ".join(f"{c.name} {c.unit}" for c in columns)
        is_local = len(columns) > 1 and "local" in key(columns[1].name)
        in_header = offset_in_header(columns[1].name if is_local else headers)
        moments = self._moments(dates, states_offset=in_header is not None)
        clock, offset, later = moments.clock, moments.offset, np.zeros(len(dates), np.int32)
        if len(columns) > 1 and (told := ~columns[1].cells.blank).any():
            clock, offset = clock.copy(), offset.copy()
            clock[told], ahead = read_clock(columns[1][told])
            columns[1][told].refuse(
                np.isnan(ahead)
                & np.isfinite(offset[told])
                & (clock // 60 != moments.clock // 60)[told],
                f'is another time than that in "{dates.name}", which names its clock. Keep only '
                "the column that is right.",
            )
            offset[told] = np.where(np.isnan(ahead), offset[told], ahead)
            later[told] = self._days_later(columns[1][told], moments.first[told], dates.name)
        timed, in_cell = np.isfinite(clock), np.isfinite(offset)
        if not (clock > 0).any():  # A spreadsheet gives bare dates the time 00:00.
            timed &= in_cell

        time = (moments.first + later) * float(DAY)
        np.add(time, clock, out=time, where=timed)
        np.subtract(time, offset, out=time, where=in_cell)
        time[moments.first == NO_DAY] = np.nan
        rows = np.zeros(len(dates), STAMP)
        rows["time"] = time.round(3, out=time)
        rows["ahead"] = np.nan if in_header is None else in_header
        rows["ahead"][in_cell], rows["ahead"][~timed] = 0, np.nan
        rows["days"] = ~timed * (moments.last - moments.first + 1)
        stated = [in_header, *offset[in_cell][:1].tolist()]
        return Stamps(rows, next((ahead for ahead in stated if ahead), None))

    def _moments(self, dates: Column, states_offset: bool) -> Moments:
        """Where a system has one order of day and month, `order` is meant for another file."""
        if states_offset and key(dates.name).startswith(LAYOUT.month_first):
            try:
                return read_moments(dates, "month-first")
            except InputError:
                if self.order is None:
                    raise
        return read_moments(dates, self.order)

    def _days_later(self, times: Column, days: np.ndarray, header: str) -> np.ndarray:
        """How far whole timestamps are past the `days` beside them, which may be a patrol's first.

        If that is far, a program may have put a made-up date before each time. Only the user knows.
        """
        if all(len(cell) < len("1/1/26 8:00") for cell in times.cells[:100]):
            return np.zeros_like(days)
        own = read_moments(replace(times, spare=len(times)), self.order)
        is_dated = (own.first > 1) & (days != NO_DAY)  # A bare time may have become one of 1900.
        later = np.where(is_dated, own.first - days, 0)
        if self.date:  # The named column holds, but a stated clock may be on the day beside it.
            return later * (np.isfinite(own.offset) & (np.abs(later) <= 1))
        refuse_other_days(times, later, header)
        return later
