"""GPS fixes from GPX files, tables and line layers, put in order along their tracks."""

from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import shapely

from ...errors import InputError
from ..column import distinct, plain
from ..dates import DAY
from ..formats import LAYOUT, format_of, smart
from ..numbers import read_numbers
from .crs import kilometres
from .layers import read_layer
from .stamps import Reading, fingerprints

JUNK = ("junk status", "junk")
FIX = np.dtype(
    [
        ("track", "i4"),
        ("days", "i4", 2),
        ("drawn", "?"),
        ("time", "f8"),
        ("lon", "f8"),
        ("lat", "f8"),
    ]
)
"""`time` is NaN for a fix that has only `days`. A `drawn` line may have steps of any length."""


def read_fixes(paths: list[Path], reading: Reading, track: str | None) -> np.ndarray:
    """Sorted by track and time, each once. Tracks with one name in two tables are one track."""
    numbers: dict[tuple, int] = defaultdict(count().__next__)
    parts = [
        _lines(path, reading, numbers)
        if format_of(path).reads == "map"
        else _table(path, reading, track, numbers)
        for path in paths
    ]
    fixes = parts.pop() if len(parts) == 1 else np.concatenate(parts)
    del parts
    same, waited = np.diff(fixes["track"]), np.diff(fixes["time"])
    if ((same < 0) | ((same == 0) & (waited < 0))).any():
        fixes = fixes[np.lexsort((fixes["time"], fixes["track"]))]
        same, waited = np.diff(fixes["track"]), np.diff(fixes["time"])
    (tied,) = ((same == 0) & (waited == 0)).nonzero()
    tied = np.union1d(tied, tied + 1)
    marks = fingerprints(
        fixes["track"][tied],
        *(fixes[n][tied] * k for n, k in (("time", 1e3), ("lon", 1e6), ("lat", 1e6))),
    )
    repeats = np.delete(tied, np.unique(marks, return_index=True)[1])
    reading.dropped["repeats"] += len(repeats)
    return np.delete(fixes, repeats) if len(repeats) else fixes


def _table(
    path: Path, reading: Reading, track: str | None, numbers: dict[tuple, int]
) -> np.ndarray:
    table, gpx = (
        reading.table(path, (track, *LAYOUT.tracks), tracks=True),
        path.suffix.lower() == ".gpx",
    )
    place, when, junk = (
        reading.place_columns(table),
        reading.time_columns(table),
        table.matching(JUNK)[:1],
    )
    names = (
        [table.find(name, "track") for name in track.split(",")]
        if track and not gpx
        else table.matching(LAYOUT.tracks)
    )
    if not names:
        reading.notes.append(
            f"{path.name} is taken as one track. If it has more, name their column with --track."
        )
    daily = any(name in when for name in table.matching(LAYOUT.daily))
    columns = table.load([*place, *when, *junk, *names])
    rows = len(columns[place[0]])

    group = np.zeros(rows, np.int32)
    labels: list[tuple] = [(path,) if gpx or not names else ()]
    for name in names:
        texts, codes = distinct(columns[name].cells)
        group, labels = _refined(group, labels, codes, [plain(text) for text in texts])
    wrong = np.zeros(rows, bool)
    for name in junk:
        wrong = read_numbers(columns[name], "Enter true or false.", blank=True, yes_no=True) > 0
    lon, lat = reading.places(*(columns[name] for name in place))
    columns = {name: columns[name] for name in when}  # Ten million rows of text take room.
    time, days = reading.times(list(columns.values()), rows)
    del columns

    reading.dropped["junk"] += int(wrong.sum())
    reading.dropped["having no position"] += int((np.isnan(lon) & ~wrong).sum())
    kept = ~wrong & np.isfinite(lon)
    if gpx:
        _fill_times(time, lon, lat, group, kept)
    timeless = np.isnan(time) & kept
    if not gpx and (lost := timeless & np.isin(group, group[~np.isnan(time)])).any():
        reading.dropped["having no time"] += int(lost.sum())
        kept, timeless = kept & ~lost, timeless & ~lost
    if (days[timeless, 0] == -1).any():
        raise reading.undated(path.name)
    if daily or timeless.any():
        day, timed = days[:, 0].copy(), np.isfinite(time)
        day[timed] = reading.local(time[timed]) // DAY if daily else -1
        values, codes = np.unique(day, return_inverse=True)
        group, labels = _refined(group, labels, codes, values.tolist())
        for k in np.unique(group[timeless]):  # Without times, rows of two files cannot be merged.
            labels[k] += (path,)
    group = np.array([numbers[label] for label in labels], np.int32)[group]
    return _packed(kept, track=group, days=days, time=time, lon=lon, lat=lat)


def _lines(path: Path, reading: Reading, numbers: dict[tuple, int]) -> np.ndarray:
    layer = read_layer(path, reading.crs, reading.dialect)
    if (shapely.get_dimensions(layer.shapes).max()) != 1:
        raise InputError(
            f"{path.name} holds no lines. Tracks are lines, GPX files, or tables of fixes.",
            "tracks",
        )
    lines, feature = shapely.get_parts(layer.shapes, return_index=True)
    xyz, line = shapely.get_coordinates(lines, include_z=True, return_index=True)
    days = np.full((len(xyz), 2), -1, np.int32)
    if (
        xyz[:, 2] > smart.LEAST_TIME_AS_HEIGHT
    ).all():  # SMART keeps the local time, in milliseconds, as the height.
        time = xyz[:, 2] / 1000 - reading.ahead_of_utc(xyz[:, 2] / 1000)
    else:
        when = reading.time_columns(layer.table)[:1]
        begun, spans = reading.times(list(layer.table.load(when).values()), len(layer.shapes))
        if (timed := np.isfinite(begun)).any():
            spans[timed] = (reading.local(begun[timed]) // DAY)[:, None]
        time, days = np.full(len(xyz), np.nan), spans[feature[line]]
        if (days == -1).any():
            raise reading.undated(path.name)
    track = np.array([numbers[path, k] for k in range(len(lines))])[line]
    return _packed(
        slice(None),
        track=track,
        days=days,
        drawn=np.isnan(time),
        time=time,
        lon=xyz[:, 0],
        lat=xyz[:, 1],
    )


def _packed(kept: np.ndarray | slice, **fields: np.ndarray) -> np.ndarray:
    fixes = np.zeros(len(fields["time"][kept]), FIX)
    for name, values in fields.items():
        fixes[name] = values[kept]
    return fixes


def _refined(
    group: np.ndarray, labels: list, codes: np.ndarray, values: list
) -> tuple[np.ndarray, list]:
    """Split groups further by `codes`, and lengthen their labels with the `values` coded."""
    if len(labels) == 1:
        return codes, [(*labels[0], value) for value in values]
    pairs, group = np.unique(group.astype(np.int64) * len(values) + codes, return_inverse=True)
    return group, [
        (*labels[pair // len(values)], values[pair % len(values)]) for pair in pairs.tolist()
    ]


def _fill_times(
    time: np.ndarray, lon: np.ndarray, lat: np.ndarray, segment: np.ndarray, kept: np.ndarray
) -> None:
    """Give points with no time the one that a steady pace between timed neighbours implies."""
    for k in np.intersect1d(segment[kept & np.isnan(time)], segment[kept & ~np.isnan(time)]):
        (rows,) = (kept & (segment == k)).nonzero()
        along = np.r_[
            0, kilometres(lon[rows[:-1]], lat[rows[:-1]], lon[rows[1:]], lat[rows[1:]]).cumsum()
        ]
        timed = ~np.isnan(time[rows])
        known = along[timed]
        walk = 900 * (along - along.clip(known[0], known[-1]))  # Past either end, at 4 km/h.
        time[rows[~timed]] = (np.interp(along, known, time[rows[timed]]) + walk)[~timed]
