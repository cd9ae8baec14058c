"""Putting a file's fixes in the order in which they were walked."""

import math
from dataclasses import dataclass

import numpy as np

from ..compiled import compiled
from ..rows import selected
from .points import DAY, bounds, by_time, cut, is_sorted, joined, lengths, sorted_by_time

WILD_CLOCK = 365 * DAY  # from the rest of its track
COLD_START = 5  # fixes that a unit may take before it knows the date
DETOUR = 1.2  # A path this many times as long as another is no mere effect of GPS error.
SHUFFLED = 1.1  # The same, for a whole track.
LEAST_RUN = 3  # fixes, on average. Shuffled rows run forward for two.


@dataclass(frozen=True, eq=False)
class Ordered:
    points: np.ndarray
    repeats: int
    strays: int
    """Fixes whose time is far from all others of their track."""


def in_order(points: np.ndarray) -> Ordered:
    """`points` are grouped by track, and within each are in the order of the file. They may be
    changed."""
    if not is_sorted(points):
        points = points.take(_forwards(points))
    timed = sorted_by_time(points)
    repeats = _repeats(timed)
    strays = ~repeats
    strays[~repeats] = _strays(selected(timed, ~repeats))
    sound = np.ones(len(points), bool)
    sound[by_time(points)[repeats | strays]] = False

    points = selected(points, sound)
    _part_blocks(points, selected(timed, ~(repeats | strays)))
    points = _with_ties_in_order(sorted_by_time(points))
    return Ordered(points, int(repeats.sum()), int(strays.sum()))


def spread_ties(points: np.ndarray, steady: bool = False) -> None:
    """Share out the minute, or the second, among fixes that all bear its time.

    They get equal shares; or, once spikes are out, those that a `steady` pace implies.
    """
    t = points["t"]
    tied = joined(points) & (np.diff(t) == 0)
    if not tied.any():
        return
    starts = np.flatnonzero(np.r_[True, ~tied])
    sizes = np.diff(np.r_[starts, len(t)])
    until_next = np.where(joined(points[starts]), np.diff(t[starts]), np.inf)
    room = np.minimum(np.where(t[starts] % 60 == 0, 60, 1), np.r_[until_next, np.inf])
    weight = np.ones(len(t))
    if steady:
        weight += np.r_[lengths(points), 0]
        ends = (starts + sizes - 1)[np.r_[until_next, np.inf] > room]  # A longer step follows.
        weight[ends] = weight[ends - 1]
    before = weight.cumsum() - weight
    share = (before - before[starts].repeat(sizes)) / np.add.reduceat(weight, starts).repeat(sizes)
    t += share * room.repeat(sizes)


def _forwards(points: np.ndarray) -> np.ndarray:
    """The order that turns round each track which is listed newest first."""
    edges, rows = bounds(points), np.arange(len(points))
    trend = np.r_[np.sign(np.diff(points["t"])) * joined(points), 0]
    backwards = (np.add.reduceat(trend, edges[:-1]) < 0).repeat(np.diff(edges))
    return np.where(backwards, (edges[:-1] + edges[1:] - 1).repeat(np.diff(edges)) - rows, rows)


def _repeats(points: np.ndarray) -> np.ndarray:
    (tied,) = (joined(points) & (np.diff(points["t"]) == 0)).nonzero()
    rows = np.union1d(tied, tied + 1)
    keys = [points[name][rows] for name in ("y", "x", "t", "track")]
    order = np.lexsort(keys)
    again = np.logical_and.reduce([np.diff(key[order]) == 0 for key in keys])
    repeats = np.zeros(len(points), bool)
    repeats[rows[order[1:][again]]] = True
    return repeats


def _strays(points: np.ndarray) -> np.ndarray:
    """Fixes a day from any other of their track, and a few together that are a year away."""
    t, edges = points["t"], bounds(points)
    starts = np.r_[0, np.flatnonzero(~joined(points) | (np.diff(t) > DAY)) + 1]
    sizes = np.diff(starts, append=len(points))
    size = sizes.repeat(sizes)
    middle = t[(edges[:-1] + edges[1:]) // 2].repeat(np.diff(edges))
    return (size == 1) | ((size <= COLD_START) & (np.abs(t - middle) > WILD_CLOCK))


def _part_blocks(listed: np.ndarray, timed: np.ndarray) -> None:
    """Where a file lists two walks under one name, one after the other, make each a track.

    Sorted by time, they would zigzag: that path is far longer than the one in the file.
    """
    backwards = joined(listed) & (np.diff(listed["t"]) < 0)
    if not backwards.any():
        return
    track = listed["track"][:-1]
    in_file, in_time = (np.bincount(track, lengths(points)) for points in (listed, timed))
    long_runs = np.bincount(track) + 1 >= LEAST_RUN * (np.bincount(track, backwards) + 1)
    cut(listed, backwards & ((in_time > DETOUR * in_file) & long_runs)[track])


def _with_ties_in_order(points: np.ndarray) -> np.ndarray:
    """The file's own order is trusted, for each track in which it is no great detour."""
    if not (joined(points) & (np.diff(points["t"]) == 0)).any():
        return points
    ordered, track = points.copy(), points["track"]
    _order_ties(ordered)
    listed, shortest = (np.bincount(track, np.r_[lengths(p), 0]) for p in (points, ordered))
    shuffled = (listed > SHUFFLED * shortest)[track]
    points[shuffled] = ordered[shuffled]
    return points


@compiled
def _order_ties(points: np.ndarray) -> None:
    """Sort fixes that bear one time along the way of travel, if the file's order is a detour."""
    start = 0
    while start < len(points):
        end = _end_of_tie(points, start)
        if end - start > 1:
            tie = points[start:end]
            has_before = start > 0 and points[start - 1].track == tie[0].track
            has_after = end < len(points) and points[end].track == tie[0].track
            before = points[start - 1 : start] if has_before else tie
            after = points[end : _end_of_tie(points, end)] if has_after else tie
            x0, y0 = before["x"].mean(), before["y"].mean()
            x1, y1 = after["x"].mean(), after["y"].mean()
            along = tie[np.argsort(tie["x"] * (x1 - x0) + tie["y"] * (y1 - y0), kind="mergesort")]
            if _path(x0, y0, tie, x1, y1) > DETOUR * _path(x0, y0, along, x1, y1):
                for k in range(len(tie)):
                    tie[k] = along[k]
        start = end


@compiled
def _end_of_tie(points: np.ndarray, start: int) -> int:
    first, end = points[start], start + 1
    while end < len(points) and points[end].t == first.t and points[end].track == first.track:
        end += 1
    return end


@compiled
def _path(x: float, y: float, through: np.ndarray, x1: float, y1: float) -> float:
    length = 0.0
    for point in through:
        length += math.hypot(point.x - x, point.y - y)
        x, y = point.x, point.y
    return length + math.hypot(x1 - x, y1 - y)
