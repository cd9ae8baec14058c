"""Taking out the distance that a GPS invents: its jitter on the move, and its drift at rest.

Both are done by putting one place, their mean, for fixes that stay together.
"""

import math

import numpy as np

from ..compiled import compiled
from .points import BRISK, KMH, PROMPT, bounds

JITTER = 12.0  # metres from their mean, within which fixes are one place, if nothing shows better
LEAST_JITTER, MOST_JITTER = 4.0, 30.0
SHAKES = 3.0  # That radius is so many times what a track's fixes shake by.
GLANCE = 10.0  # seconds, in which a walk is nearly straight: a bend in so short a time is shaking
REST = 35.0  # metres from their mean, or twice the jitter, within which fixes may be a rest
LEAST_REST = 300.0  # seconds
SURE_REST = 1_200.0  # seconds. A shorter stay that keeps moving one way is a slow search.
PATIENCE = 180.0  # seconds for which a resting fix may stray, to three times as far, and come back
STRAYING = 0.3  # of a stay's time. With more, the walk goes round and round.
STRAIGHT = 0.9  # of its length, that a walk out and back gets away by and returns
PAUSE = 120.0  # seconds, from which a place has a time of arrival and a time of leaving
WINDOW, TURNS = 12, 6  # So many turns back in so many steps are a zigzag.
WIDEST_ZIGZAG = 200.0  # metres
PASSES = 2  # of smoothing. One is enough only if two devices take strict turns.
AMBLE = 2 * KMH  # the pace from the edge of such a place to its middle


def steadied(points: np.ndarray) -> np.ndarray:
    """Without jitter and without rests. Tracks are numbered from 0."""
    _smooth_zigzags(points, bounds(points))
    radius = _jitter(points, bounds(points))
    points = _settled(points, radius, 0.0, GLANCE)
    return _settled(points, np.maximum(2 * radius, REST), LEAST_REST, PATIENCE)


def without_jitter(points: np.ndarray) -> np.ndarray:
    """For tracks with no times, whose `t` is 0. They are numbered from 0."""
    return _settled(points, np.full(len(bounds(points)), JITTER), 0.0, -1.0)


@compiled
def _smooth_zigzags(points: np.ndarray, edges: np.ndarray) -> None:
    """Average each fix with its neighbours, where a track turns back again and again, too fast
    for a walk. That is two devices on one patrol under one name, or one with a very poor signal."""
    for k in range(len(edges) - 1):
        track = points[edges[k] : edges[k + 1]]
        shaky = _zigzags(track)
        if shaky.any():
            for values in (track["t"], track["x"], track["y"]):
                for _ in range(PASSES):
                    mean = (values[:-2] + 2 * values[1:-1] + values[2:]) / 4
                    values[1:-1] = np.where(shaky[1:-1], mean, values[1:-1])


@compiled
def _zigzags(track: np.ndarray) -> np.ndarray:
    shaky, close = np.zeros(len(track), np.bool_), np.zeros(len(track), np.bool_)
    turns, metres = np.zeros(len(track), np.int64), np.zeros(len(track))  # both are running sums
    for k in range(1, len(track) - 1):
        a, b, c = track[k - 1], track[k], track[k + 1]
        back = (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) < 0
        step = math.sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2)
        onward = math.sqrt((c.x - b.x) ** 2 + (c.y - b.y) ** 2)
        close[k] = c.t - a.t <= PROMPT and max(step, onward) <= WIDEST_ZIGZAG
        turns[k] = turns[k - 1] + (back and close[k])
        metres[k], start = metres[k - 1] + step, max(k - WINDOW, 0)
        fast = metres[k] - metres[start] > BRISK * (b.t - track[start].t)
        if fast and turns[k] - turns[start] >= TURNS:
            shaky[start : k + 2] = True
    return shaky & close


@compiled
def _jitter(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The radius for each track."""
    radius = np.full(len(edges) - 1, JITTER)
    for k in range(len(radius)):
        track, total, count = points[edges[k] : edges[k + 1]], 0.0, 0
        a = b = 0
        for c in range(len(track)):
            if track[c].t - track[b].t >= GLANCE:
                if a < b and track[c].t - track[a].t <= 4 * GLANCE:
                    part = (track[b].t - track[a].t) / (track[c].t - track[a].t)
                    east = track[a].x + part * (track[c].x - track[a].x) - track[b].x
                    north = track[a].y + part * (track[c].y - track[a].y) - track[b].y
                    total, count = total + min(math.hypot(east, north), MOST_JITTER), count + 1
                a, b = b, c
        if count:
            radius[k] = min(max(SHAKES * total / count, LEAST_JITTER), MOST_JITTER)
    return radius


@compiled
def _settled(points: np.ndarray, radii: np.ndarray, least: float, patience: float) -> np.ndarray:
    """Put one place for each stay of at `least` so many seconds within its track's radius."""
    settled, count, start = np.empty(2 * len(points), points.dtype), 0, 0
    while start < len(points):
        radius = radii[points[start].track]
        end, x, y = _stay(points, start, radius, patience)
        first, last = points[start], points[end - 1]
        took = last.t - first.t
        walks = 0 < least <= took < SURE_REST and (
            _progress(points[start:end]) > radius / 2 or _turns_about(points[start:end])
        )
        if end == start + 1 or took < least or walks:
            settled[count], count, start = first, count + 1, start + 1
            continue

        if took >= PAUSE:
            arrived = first.t + min(math.hypot(first.x - x, first.y - y) / AMBLE, took / 2)
            left = last.t - min(math.hypot(last.x - x, last.y - y) / AMBLE, took / 2)
            count = _put(settled, count, first, arrived, x, y)
            count = _put(settled, count, last, left, x, y)
        else:  # A track keeps its own two ends, or each piece of it would come out short.
            if start == 0 or points[start - 1].track != first.track:
                settled[count], count = first, count + 1
            count = _put(settled, count, first, points[start:end]["t"].mean(), x, y)
            if end == len(points) or points[end].track != last.track:
                settled[count], count = last, count + 1
        start = end
    return settled[:count]


@compiled
def _stay(
    points: np.ndarray, start: int, radius: float, patience: float
) -> tuple[int, float, float]:
    """How far the fixes from `start` stay together, and their mean."""
    x, y, count, last = points[start].x, points[start].y, 1, start
    strayed = 0.0
    for k in range(start + 1, len(points)):
        point = points[k]
        if point.track != points[start].track:
            break
        away = math.sqrt((point.x - x) ** 2 + (point.y - y) ** 2)
        if away <= radius:
            strayed += points[k - 1].t - points[last].t
            if strayed > patience + STRAYING * (point.t - points[start].t) and k > last + 1:
                break
            count, last = count + 1, k
            x, y = x + (point.x - x) / count, y + (point.y - y) / count
        elif away > 3 * radius or point.t - points[last + 1].t > patience:
            break
    return last + 1, x, y


@compiled
def _progress(stay: np.ndarray) -> float:
    """Metres from the mean of its first half to the mean of its second."""
    early, late = stay[: len(stay) // 2], stay[len(stay) // 2 :]
    return math.hypot(late["x"].mean() - early["x"].mean(), late["y"].mean() - early["y"].mean())


@compiled
def _turns_about(stay: np.ndarray) -> bool:
    """Does it go straight out and straight back, with no pause?"""
    x, y, t = stay["x"], stay["y"], stay["t"]
    far = np.argmax(np.hypot(x - x[0], y - y[0]))
    direct = math.hypot(x[far] - x[0], y[far] - y[0]) + math.hypot(x[far] - x[-1], y[far] - y[-1])
    walked = np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).sum()
    return len(stay) > 5 and direct > STRAIGHT * walked and (t[1:] - t[:-1]).max() < PAUSE


@compiled
def _put(points: np.ndarray, at: int, like: np.void, t: float, x: float, y: float) -> int:
    points[at] = like
    points[at].t, points[at].x, points[at].y = t, x, y
    return at + 1
