"""Merging tracks that are one patrol: those that are in the same place at the same time.

Names decide nothing. Of two such tracks, the fuller leads. The other adds its fixes only where the
leader has none, as fixes taken in turn from two copies would zigzag.
"""

import math
from typing import Any

import numpy as np

from ..compiled import compiled
from ..rows import end_to_end
from .points import GPS_ERROR, WALK, bounds, cut, sorted_by_time

CLOCK_ERROR = 59.5  # seconds. A file may leave the seconds out.
SPACING = 50.0  # metres between the fixes that are compared, so that a shared camp proves little
MAJORITY = 2  # Tracks are one if they agree more than this many times as often as they differ.
PARTED = 100.0  # metres, from which one of them has gone a way of its own, which counts
DROPPED, JOINS, ALONE = 0, 1, 2  # what becomes of a fix of the track that does not lead


def merged(points: np.ndarray, corrects: np.ndarray, flaws: np.ndarray) -> np.ndarray:
    """`points` are cut by day. Their `source` indexes the other two.

    The highest in `corrects` leads. Between equally full tracks, that with the least `flaws` does.
    Each pass merges pairs, and sets aside the days on which there were none.
    """
    finished = []
    while len(points):
        edges = bounds(points)
        starts, day = edges[:-1], points["day"][edges[:-1]]
        order = _precedence(points, edges, corrects, flaws)
        leader, fate = _pairs(points, edges, order, _boxes(points, starts))
        if (leader < 0).all():
            break

        busy = np.isin(points["day"], day[leader >= 0])
        finished.append(points.compress(~busy))
        track = np.arange(len(starts)).repeat(np.diff(edges))
        stretch = len(starts) + np.r_[0, ((np.diff(fate) != 0) | (np.diff(track) != 0)).cumsum()]
        points["track"] = np.where(fate == JOINS, leader[track], stretch)
        points["track"][leader[track] < 0] = track[leader[track] < 0]
        points = points.compress(busy & (fate != DROPPED))
        points = sorted_by_time(points)
    points = end_to_end([*finished, points])
    cut(points, np.diff(points["day"]) != 0)
    return points


def agree(one: np.ndarray, other: np.ndarray) -> bool:
    """Are these two tracks one patrol?"""
    return _agreement(one, other) > 0


@compiled
def beside(track: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each fix of the track: was the other there too, at that time?"""
    near = np.zeros(len(track), np.bool_)
    for k in range(len(track)):
        near[k] = _offset(track[k], other)[0] <= GPS_ERROR
    return near


def _precedence(
    points: np.ndarray, edges: np.ndarray, corrects: np.ndarray, flaws: np.ndarray
) -> np.ndarray:
    """The tracks by day, and within each day the fittest to lead first."""
    starts, source = edges[:-1], points["source"]
    correction = np.maximum.reduceat(corrects[source], starts)
    flaw = np.maximum.reduceat(flaws[source], starts)
    # The sum settles ties in a way that owes nothing to the order of the imports.
    place = np.add.reduceat(points["x"], starts)
    return np.lexsort((place, flaw, -np.diff(edges), -correction, points["day"][starts]))


def _boxes(points: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """(tracks, 2, 3): the least and the most of t, x and y, with room for error."""
    room = np.array([CLOCK_ERROR, GPS_ERROR, GPS_ERROR]) / 2
    room = room + np.outer(np.maximum.reduceat(points["slack"], starts), [0, 1, 1])
    low, high = (
        np.column_stack([end.reduceat(points[name], starts) for name in "txy"])
        for end in (np.minimum, np.maximum)
    )
    return np.stack([low - room, high + room], axis=1)


@compiled
def _pairs(
    points: np.ndarray, edges: np.ndarray, order: np.ndarray, boxes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each track's leader, or -1, and each fix's fate. No track is in two pairs."""
    leader, fate = np.full(len(order), -1), np.full(len(points), ALONE, np.int8)
    paired, first_of_day = np.zeros(len(order), np.bool_), 0
    for position in range(len(order)):
        k = order[position]
        track, best, most = points[edges[k] : edges[k + 1]], -1, 0
        if track[0].day != points[edges[order[first_of_day]]].day:
            first_of_day = position
        for other in order[first_of_day:position]:
            if _meet(boxes[k], boxes[other]):
                votes = _agreement(track, points[edges[other] : edges[other + 1]])
                if votes > most or (votes == most > 0 and paired[best]):
                    best, most = other, votes
        if best >= 0 and not paired[best]:
            own = fate[edges[k] : edges[k + 1]]
            _follow(track, points[edges[best] : edges[best + 1]], own)
            if own.min() < ALONE:
                leader[k], paired[k], paired[best] = best, True, True
    return leader, fate


@compiled
def _meet(box: np.ndarray, other: np.ndarray) -> bool:
    for axis in range(3):
        if box[0, axis] > other[1, axis] or other[0, axis] > box[1, axis]:
            return False
    return True


@compiled
def _agreement(one: np.ndarray, other: np.ndarray) -> int:
    """How many fixes show that the two are one patrol. 0 if they are not."""
    close = differ = unsure = 0
    x, y, travelled = np.nan, np.nan, False
    for track, path in ((one, other), (other, one)):
        last = -1
        for k in range(len(track)):
            point = track[k]
            if last >= 0 and math.hypot(point.x - track[last].x, point.y - track[last].y) < SPACING:
                continue
            away, leeway, _ = _offset(point, path)
            if away <= GPS_ERROR:
                x, y = (x, y) if close else (point.x, point.y)
                travelled |= math.hypot(point.x - x, point.y - y) > 2 * SPACING
                close, last = close + 1, k
            elif leeway < np.inf:
                differ += away > GPS_ERROR + leeway
                unsure += away <= GPS_ERROR + leeway
                last = k
    # Two teams with few fixes may agree only in leaving one post at one time.
    return close if close > MAJORITY * differ and (travelled or not unsure) else 0


@compiled
def _follow(track: np.ndarray, leader: np.ndarray, fate: np.ndarray) -> None:
    """Fill in `fate`. A fix that shows nothing either way goes with the one before it."""
    together, undecided = True, 0
    covered = np.zeros(len(track), np.bool_)
    for k in range(len(track)):
        away, leeway, wait = _offset(track[k], leader)
        if away <= GPS_ERROR or away > PARTED + leeway:
            together = away <= GPS_ERROR
            if undecided == k > 0 and not together:
                fate[:k] = ALONE
        elif undecided == k:
            undecided += 1
        fate[k] = JOINS if together else ALONE
        covered[k] = wait < CLOCK_ERROR and (leeway < np.inf or away <= GPS_ERROR)
    for k in range(len(track)):
        if covered[k] and fate[k] == JOINS:
            fate[k] = DROPPED


@compiled
def _offset(point: Any, path: np.ndarray) -> tuple[float, float, float]:
    """Metres from the point to where the path was at about its time; metres that the path may
    have strayed unseen, infinite before its start and after its end; and seconds to its nearest
    fix."""
    before, after = 0, len(path) - 1
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (middle, after) if path[middle].t <= point.t else (before, middle)
    a, b = path[before], path[after]
    wait, leeway = min(abs(point.t - a.t), abs(b.t - point.t)), np.inf
    if a.t <= point.t <= b.t:
        leeway = wait * max(WALK, math.hypot(b.x - a.x, b.y - a.y) / max(b.t - a.t, 1.0))

    away = _from_step(point, a, b)
    while away > GPS_ERROR and before > 0 and path[before].t > point.t - CLOCK_ERROR:
        away, before = min(away, _from_step(point, path[before - 1], path[before])), before - 1
    while away > GPS_ERROR and after + 1 < len(path) and path[after].t < point.t + CLOCK_ERROR:
        away, after = min(away, _from_step(point, path[after], path[after + 1])), after + 1
    return away, leeway, wait


@compiled
def _from_step(point: Any, a: Any, b: Any) -> float:
    """Metres to the part of a step that was walked at about the point's time, less any slack."""
    took, dx, dy = max(b.t - a.t, 1e-3), b.x - a.x, b.y - a.y
    earliest = max((point.t - CLOCK_ERROR - a.t) / took, 0.0)
    latest = min((point.t + CLOCK_ERROR - a.t) / took, 1.0)
    if earliest > latest:
        return np.inf
    along = ((point.x - a.x) * dx + (point.y - a.y) * dy) / max(dx * dx + dy * dy, 1e-9)
    along = min(max(along, earliest), latest)
    away = math.sqrt((a.x + along * dx - point.x) ** 2 + (a.y + along * dy - point.y) ** 2)
    return away - max(point.slack, a.slack, b.slack)
