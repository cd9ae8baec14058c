"""Where and when, from the columns of any export. Tracks and events both start here."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..column import Column
from ..dates import DAY, Span, read_clock, read_moments
from ..dialect import Dialect
from ..formats import LAYOUT, format_of
from ..header import bare_key, key
from ..locations import LATITUDES, LONGITUDES
from ..numbers import read_numbers
from ..table import Table
from ..zones import offsets
from .crs import look_like_degrees, not_degrees, read_crs, to_degrees
from .overlay import Overlay

XS, YS = (*LONGITUDES, "x", "easting", "utm x"), (*LATITUDES, "y", "northing", "utm y")


@dataclass
class Reading:
    """How to read one import's files, and what has been passed over so far."""

    overlay: Overlay
    dialect: Dialect
    zone: tzinfo | None = None
    crs: str | None = None
    coords: list[str] | None = None
    date: str | None = None
    period: Span | None = None
    """For positions that have no time."""
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def table(self, path: Path, expect: Iterable[str | None], tracks: bool) -> Table:
        if format_of(path).reads == "points":
            return format_of(path).module.table(path, tracks)
        return Table.read(
            path, (*XS, *YS, *LAYOUT.dates, *(self.coords or ()), self.date, *expect), self.dialect
        )

    def place_columns(self, table: Table) -> list[str]:
        if self.coords and table.sheet.separator + table.sheet.name:
            return [table.find(name, "coords") for name in self.coords]
        found = [table.matching(usual)[:1] for usual in (XS, YS)]
        if not all(found):
            raise InputError(
                f"{table.file}: which columns are the position? Name them with --coords lon,lat. "
                + table.listing(),
                "coords",
            )
        return found[0] + found[1]

    def time_columns(self, table: Table) -> list[str]:
        """The date, and the time of day if that is apart. None at all, if `period` stands in."""
        named = self.date and not table.file.lower().endswith(".gpx")
        dates = [table.find(str(self.date), "date")] if named else table.matching(LAYOUT.dates)[:1]
        if not dates and self.period is None:
            raise self.undated(table.file)
        clocks = [name for name in table.matching(LAYOUT.clocks) if name not in dates]
        return (
            dates + clocks[:1] if dates and bare_key(dates[0]).endswith(("date", "day")) else dates
        )

    def undated(self, file: str) -> InputError:
        return InputError(
            f"{file} has positions with no time or date. Date them with --period 2026-03-14, or "
            "name a column of dates with --date.",
            "period",
        )

    def places(self, x_column: Column, y_column: Column) -> tuple[np.ndarray, np.ndarray]:
        """Longitudes and latitudes. NaN where a row has no position, or an impossible one."""
        x, y = (read_coordinates(column) for column in (x_column, y_column))
        x[(x == 0) & (y == 0)] = np.nan
        (placed,) = np.isfinite(x + y).nonzero()
        sample = placed[:: len(placed) // 5_000 + 1]
        degrees = look_like_degrees(x[sample], y[sample])
        if not degrees and self.crs is None:
            raise not_degrees(x_column.file)
        crs = None if self.crs is None else read_crs(self.crs)

        def lon_lat(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            # One import may hold a GPX file, in degrees, and an export in metres.
            lon, lat = (
                (x, y) if crs is None or (degrees and crs.is_projected) else to_degrees(x, y, crs)
            )
            real = (np.abs(lon) <= 360) & (np.abs(lat) <= 90)
            return np.where(real, lon, np.nan), np.where(real, lat, np.nan)

        def inside(x: np.ndarray, y: np.ndarray) -> int:
            lon, lat = lon_lat(x[sample], y[sample])
            return int((self.overlay.locate(lon[lon == lon], lat[lon == lon]) >= 0).sum())

        if inside(y, x) > 10 * inside(x, y):
            raise InputError(
                f'{x_column.file}: longitude and latitude are swapped. "{x_column.name}" and '
                f'"{y_column.name}" fall in the park only the other way round. Correct the header, '
                f'or say --coords "{y_column.name},{x_column.name}".',
                "coords",
            )
        return lon_lat(x, y)

    def times(self, columns: list[Column], rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Seconds since 1970 in UTC, NaN where there is no time of day; and the first and last
        day of each row that has only a date, or -1."""
        seconds, days = np.full(rows, np.nan), np.full((rows, 2), -1, np.int32)
        given = columns[0].cells != "" if columns else np.zeros(rows, bool)
        if self.period is not None:
            days[~given] = self.period
        if not given.any():
            return seconds, days
        rows_given = slice(None) if given.all() else given
        dates = columns[0] if given.all() else columns[0][given]
        # EarthRanger's tracking export is month-first, whatever the computer's locale.
        header = re.search(r"gmt([-+])(\d+):?(\d*)", dates.name.lower())
        order = "month-first" if header and key(dates.name).startswith(LAYOUT.month_first) else None
        moments = read_moments(dates, self.dialect.date_order or order)
        clock, ahead = moments.clock, moments.offset
        if len(columns) > 1:
            told = columns[1].cells[rows_given] != ""
            if told.any():
                clock[told] = read_clock(columns[1][given][told])
        local = moments.first * float(DAY) + clock
        (timed,) = np.isfinite(local).nonzero()
        if len(timed):
            stated = (
                int(header[1] + "1") * (int(header[2]) * 3600 + int(header[3] or 0) * 60)
                if header
                else None
            )
            zone = self._settle_zone(ahead[timed[0]] if stated is None else stated)
            # A header gives the offset on the day of export, so the zone's own summer time wins.
            year = local[timed[0]] + DAY * np.arange(0, 365, 30)
            plain = timed[np.isnan(ahead[timed])]
            foreign = stated is not None and stated not in offsets(year, zone)
            ahead[plain] = stated if foreign else self.ahead_of_utc(local[plain])
        seconds[rows_given] = local - ahead
        days[rows_given] = np.where(
            np.isnan(local)[:, None], np.c_[moments.first, moments.last], -1
        )
        return seconds, days

    def local(self, utc: np.ndarray) -> np.ndarray:
        """What the park's clocks read at these times."""
        return utc + offsets(utc, self._settle_zone(np.nan)) if len(utc) else utc

    def ahead_of_utc(self, local: np.ndarray) -> np.ndarray:
        """The park's offset at readings of its own clocks."""
        zone = self._settle_zone(np.nan)
        return offsets(local - offsets(local, zone), zone)

    def _settle_zone(self, stated: float) -> tzinfo:
        """The park's zone. If none is set: the one that a file states, else the sun's."""
        if self.zone is None:
            ahead = (
                stated if stated and stated == stated else 3600 * round(self.overlay.middle / 15)
            )
            self.zone = timezone(timedelta(seconds=float(ahead)))
            if stated == 0:
                self.notes.append(
                    f"The campaign has no time zone, so times in UTC were moved to {self.zone}, "
                    "going by the park's longitude. Set the real one with set --timezone."
                )
        return self.zone


def read_coordinates(column: Column) -> np.ndarray:
    return read_numbers(column, "Enter a coordinate in decimals.", signed=True, blank=True)


def fingerprints(*parts: np.ndarray) -> np.ndarray:
    """A 64-bit mark for each row of whole numbers. Campaigns store it: never change it."""
    marks = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        marks += np.rint(part).astype(np.int64).view(np.uint64)
        marks *= np.uint64(0x9E3779B97F4A7C15)
        marks ^= marks >> np.uint64(32)
    return marks
