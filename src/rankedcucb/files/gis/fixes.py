"""GPS fixes from GPX files, tables and maps, in the order of their files."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import shapely

from ...errors import InputError
from ...rows import selected
from ..cells import release_unused
from ..column import Column, plain
from ..dates import DAY, date_of
from ..facts import DECIMALS, FIX, STAMP
from ..formats import LAYOUT, format_of, smart
from ..header import bare_key
from ..numbers import read_numbers
from ..table import Table
from .degrees import kilometres
from .field_reader import FieldReader
from .layers import Layer, in_degrees, read_layer
from .positions import wkt_shapes
from .time_columns import refuse_unread_clock, undated
from .times import Stamps

JUNK = ("junk status", "junk")
BOTH_AT_ONCE = 5_000_000  # rows, up to which there is room to read times beside positions
SPOILT = 0.05  # of a file's times or positions may be unreadable, and spoil only their own fixes
NIGHT_STEP = 3 * 3600  # seconds, within which a time after midnight follows on from one before
NIGHT_ROWS = 5  # With so many in order, that is no chance.
_WHO = re.compile(
    r"(patrol|team|device|tracker|collar|subject|ranger|vehicle|radio|[eé]quip[eo]|patrouille)"
    r"(id|name|no|number|code)?"
)


class FixReader:
    """Reads the files of one import. `names` are the columns of patrols that the user has named."""

    def __init__(self, reader: FieldReader, names: list[str]) -> None:
        self._reader, self._names = reader, names
        self._numbers: dict[tuple, int] = defaultdict(count().__next__)
        self.files: list[Path] = []
        """The file that each track came from."""

    def read(self, path: Path) -> np.ndarray:
        reader = self._reader
        if format_of(path).reads == "map":
            layer = read_layer(path, reader.positions.crs, reader.dialect)
            is_lines = shapely.get_dimensions(layer.shapes).max() > 0
            fixes = self._lines(path, layer) if is_lines else self._rows(path, layer.points())
        else:
            table = reader.table(path, (*self._names, *LAYOUT.tracks), tracks=True)
            layer_in_wkt = self._lines_in_wkt(table)
            fixes = self._lines(path, layer_in_wkt) if layer_in_wkt else self._rows(path, table)
        self.files += [path] * (len(self._numbers) - len(self.files))
        return fixes

    def _rows(self, path: Path, table: Table) -> np.ndarray:
        from_gps = format_of(path).reads == "points"
        when, who = self._reader.times.columns(table), self._track_columns(table, from_gps)
        refuse_unread_clock(table, when)
        # A system that exports waypoints issues its patrols' ids, so they hold from file to file.
        daily = any(name in when for name in table.matching(LAYOUT.daily))
        fixes, labels = self._placed(table, when, who, () if daily and who else (path,))
        if from_gps:
            _fill_times(fixes)
        fixes = self._dated(fixes, path)
        if len(when) > 1:
            _refuse_past_midnight(fixes, path.name)
        if daily or fixes["days"].any():
            day = np.where(daily | (fixes["days"] > 0), fixes["time"] // DAY, -1)
            days, codes = np.unique(day, return_inverse=True)
            fixes["track"], labels = _refined(fixes["track"], labels, codes, days.tolist())
            for k in np.unique(fixes["track"][fixes["days"] > 0]):
                labels[k] += (path,)  # Without times, rows of two files cannot be put in order.
        numbers = np.array([self._numbers[label] for label in labels], np.int32)
        fixes["track"] = numbers[fixes["track"]]
        return fixes

    def _placed(
        self, table: Table, when: list[str], who: list[str], label: tuple
    ) -> tuple[np.ndarray, list[tuple]]:
        """The rows that have a position and are not junk, and the label of each track."""
        reader = self._reader
        place, junk = reader.positions.columns(table), table.matching(JUNK)[:1]
        columns = reader.load(table, [*place, *when, *junk, *who])
        release_unused()
        rows = len(columns[place[0]])
        for name in (*place, *when):
            columns[name] = replace(columns[name], spare=max(int(SPOILT * rows), int(rows > 2)))

        fixes, is_junk = np.zeros(rows, FIX), np.zeros(rows, bool)
        for name in junk:
            is_junk = read_numbers(columns[name], "Enter yes or no.", blank=True, yes_no=True) > 0
        with ThreadPoolExecutor(1) as pool:  # Times take about as long as all the rest.
            stamps = pool.submit(reader.times.read, [columns[name] for name in when], rows)
            if rows > BOTH_AT_ONCE:
                stamps.result()
                release_unused()
            fixes["track"], labels = _groups([columns[name] for name in who], rows, label)
            _place(fixes, *reader.positions.read([columns[name] for name in place]))
        columns.clear()  # Ten million rows of text take room.
        release_unused()
        _stamp(fixes, reader.noted(stamps.result(), table.file))

        nowhere = np.isnan(fixes["lon"]) & ~is_junk
        reader.dropped["junk"] += int(is_junk.sum())
        reader.dropped["having no position"] += int(nowhere.sum())
        return selected(fixes, ~is_junk & ~nowhere), labels

    def _track_columns(self, table: Table, from_gps: bool) -> list[str]:
        if self._names and not from_gps:
            return [table.find(name, "track") for name in self._names]
        usual = [name for name in table.matching(LAYOUT.tracks) if not _is_course(table, name)]
        return usual + [n for n in table.names if n not in usual and _WHO.fullmatch(bare_key(n))]

    def _dated(self, fixes: np.ndarray, path: Path) -> np.ndarray:
        """Without the fixes that lack a time, in tracks that have them."""
        timed = np.isfinite(fixes["time"]) & (fixes["days"] == 0)
        if timed.all():
            return fixes
        lost = ~timed & np.isin(fixes["track"], fixes["track"][timed])
        self._reader.dropped["having no time"] += int(lost.sum())
        if np.isnan(fixes["time"][~lost]).any():
            raise undated(path.name)
        return fixes.compress(~lost)

    def _lines_in_wkt(self, table: Table) -> Layer | None:
        place = self._reader.positions.columns(table)
        cells = [row[table.names.index(place[0])] for row in table.first_rows(20)]
        if len(place) > 1 or not any("linestring" in cell.lower() for cell in cells):
            return None
        shapes = wkt_shapes(self._reader.load(table, place)[place[0]])
        return Layer(
            table.file, in_degrees(table.file, shapes, None, self._reader.positions.crs), table
        )

    def _lines(self, path: Path, layer: Layer) -> np.ndarray:
        if shapely.get_dimensions(layer.shapes).max() != 1:
            raise InputError(
                f"{path.name} holds no lines. Tracks are lines, GPX files, or fixes.", "tracks"
            )
        lines, feature = shapely.get_parts(layer.shapes, return_index=True)
        xyz, line = shapely.get_coordinates(lines, include_z=True, return_index=True)
        stamps = np.zeros(len(xyz), STAMP)
        stamps["time"], stamps["ahead"] = xyz[:, 2].round() / 1000, np.nan
        untimed = np.isin(line, line[~(xyz[:, 2] > smart.LEAST_TIME_AS_HEIGHT)])
        if untimed.any():
            stamps[untimed] = self._days_of(path, layer, feature[line[untimed]])
        timed = self._reader.times.corrected(Stamps(stamps[~untimed]))
        stamps[~untimed] = self._reader.noted(timed, path.name)
        fixes = np.zeros(len(line), FIX)
        fixes["track"] = np.array([self._numbers[path, k] for k in range(len(lines))])[line]
        _place(fixes, xyz[:, 0], xyz[:, 1])
        _stamp(fixes, stamps)
        fixes["drawn"] = untimed
        return fixes

    def _days_of(self, path: Path, layer: Layer, features: np.ndarray) -> np.ndarray:
        """Rows of `STAMP`, from the layer's field of dates."""
        times = self._reader.times
        columns = list(layer.table.load(times.columns(layer.table)[:1]).values())
        stamps = self._reader.noted(times.read(columns, len(layer.shapes)), path.name)[features]
        stamps["days"] = np.maximum(stamps["days"], 1)
        if np.isnan(stamps["time"]).any():
            raise undated(path.name)
        return stamps


def _is_course(table: Table, name: str) -> bool:
    """To a GPS, "track" is also the compass course, which changes from fix to fix."""
    cells = table.sample(name)
    if bare_key(name) != "track" or not all(c.replace(".", "", 1).isdecimal() for c in cells):
        return False
    counts_up = (np.diff(np.array(cells, float)) >= 0).all()
    return not counts_up and 3 * len(set(cells)) > len(cells) >= 20


def _place(fixes: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> None:
    fixes["lon"] = lon.round(DECIMALS)
    fixes["lat"] = lat.round(DECIMALS)


def _stamp(fixes: np.ndarray, stamps: np.ndarray) -> None:
    for name, _ in STAMP:
        fixes[name] = stamps[name]


def _groups(columns: list[Column], rows: int, label: tuple) -> tuple[np.ndarray, list[tuple]]:
    """Each row's group, and each group's label, which starts with `label`."""
    group, labels = np.zeros(rows, np.int32), [label]
    for column in columns:
        texts, codes = column.cells.distinct()
        group, labels = _refined(group, labels, codes, [plain(text) for text in texts])
    return group, labels


def _refined(
    group: np.ndarray, labels: list[tuple], codes: np.ndarray, values: list
) -> tuple[np.ndarray, list[tuple]]:
    """Split groups further by `codes`, and lengthen their labels with the `values` coded."""
    if len(labels) == 1:
        return codes, [(*labels[0], value) for value in values]
    pairs, group = np.unique(group.astype(np.int64) * len(values) + codes, return_inverse=True)
    return group, [
        (*labels[pair // len(values)], values[pair % len(values)]) for pair in pairs.tolist()
    ]


def _refuse_past_midnight(fixes: np.ndarray, file: str) -> None:
    """A night's times may run on from 23:50 to 00:10 under the date on which it began.

    Its fixes could be put right, but not its finds, which come in no order.
    """
    if not (np.abs(np.diff(fixes["time"])) > DAY - NIGHT_STEP).any():
        return
    day = fixes["time"] // DAY
    order = np.lexsort((day, fixes["track"]))
    (ends,) = ((np.diff(day[order]) != 0) | (np.diff(fixes["track"][order]) != 0)).nonzero()
    for rows in np.split(order, ends + 1):
        times = fixes["time"][rows]
        if _wraps(times) or _wraps(times[::-1]):
            raise InputError(
                f"{file} has times that run on past midnight under the date "
                f"{date_of(times[0] // DAY)}. Give the rows after midnight the next day's date, "
                "and their finds too."
            )


def _wraps(times: np.ndarray) -> bool:
    """Do they rise but for one fall, from late at night to the small hours?"""
    steps = np.diff(times)
    one_fall = len(times) >= NIGHT_ROWS and (steps < 0).sum() == 1 and times[-1] < times[0]
    return bool(one_fall and steps.min() < NIGHT_STEP - DAY)


def _fill_times(fixes: np.ndarray) -> None:
    """Give points with no time the one that a steady pace between timed neighbours implies."""
    timed = np.isfinite(fixes["time"]) & (fixes["days"] == 0)
    for k in np.intersect1d(fixes["track"][timed], fixes["track"][~timed]):
        (rows,) = (fixes["track"] == k).nonzero()
        lon, lat, known, missing = fixes["lon"][rows], fixes["lat"][rows], timed[rows], ~timed[rows]
        along = np.r_[0, kilometres(lon[:-1], lat[:-1], lon[1:], lat[1:]).cumsum()]
        beyond = along - along.clip(along[known][0], along[known][-1])
        time = np.interp(along, along[known], fixes["time"][rows[known]]) + 900 * beyond  # 4 km/h
        fixes["time"][rows[missing]] = time[missing].round(3)
        fixes["ahead"][rows[missing]], fixes["days"][rows] = fixes["ahead"][rows[known][0]], 0
