"""Fixes that jump away and back, while those around them keep their pace."""

import math
from typing import Any

import numpy as np

from ..compiled import compiled
from .points import BRISK, PROMPT, bounds

LEAST_JUMP = 30.0  # metres. Anything less is jitter, which `rests` evens out.
SUDDEN = 2.5  # times the usual pace around it
AROUND = 6  # steps on each side, from which that pace is taken
LONGEST = 5  # fixes in one spike
LONGEST_STAY = 300.0  # seconds, from its first fix to its last


def spikes(points: np.ndarray) -> np.ndarray:
    """Which of the points are spikes."""
    return _spikes(points, bounds(points))


@compiled
def _spikes(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    found = np.zeros(len(points), np.bool_)
    for k in range(len(edges) - 1):
        track, wrong = points[edges[k] : edges[k + 1]], found[edges[k] : edges[k + 1]]
        good, last = 0, len(track) - 1
        while good < last:
            if _could_be_walked(track[good], track[good + 1]):
                good += 1
                continue
            back = _return(track, good)
            wrong[good + 1 : back] = True
            good = back
        if last >= 2:
            wrong[0] = not wrong[1] and _wild_end(track, 0)
            wrong[last] = not wrong[last - 1] and _wild_end(track, last - 1)
    return found


@compiled
def _return(track: np.ndarray, good: int) -> int:
    """The next good fix after `good`."""
    jump, wandered = _metres(track[good], track[good + 1]), 0.0
    if jump < LEAST_JUMP:
        return good + 1
    for back in range(good + 2, min(good + LONGEST + 2, len(track))):
        leap = _metres(track[back - 1], track[back])
        # A vehicle that drives out and back covers ground while it is away, or stays a while.
        brief = wandered < jump / 2 and track[back - 1].t - track[good + 1].t <= LONGEST_STAY
        if (
            (brief or _speed(track, good) > track[good].max_speed)
            and _metres(track[good], track[back]) < min(jump, leap)
            and _sudden(track, good, good, back)
            and _sudden(track, back - 1, good, back)
        ):
            return back
        wandered += leap
    return good + 1


@compiled
def _wild_end(track: np.ndarray, step: int) -> bool:
    """Is the first step, or the last, a jump from a stale position or to a wild one?"""
    a, b = track[step], track[step + 1]
    doubtful = b.t - a.t <= PROMPT or _metres(a, b) > a.max_gap
    others = _usual(track, step, step + 1, 0.5)[1]
    return (
        _metres(a, b) >= LEAST_JUMP
        and others <= a.max_speed
        and (doubtful or _speed(track, step) > a.max_speed)
        and _sudden(track, step, step, step + 1)
    )


@compiled
def _sudden(track: np.ndarray, step: int, start: int, end: int) -> bool:
    """Does this step stand out from those before the fix `start` and after the fix `end`?"""
    speed, length = _speed(track, step), _metres(track[step], track[step + 1])
    if speed > track[step].max_speed:
        return True
    if _could_be_walked(track[step], track[step + 1]):
        return False
    prompt = track[step + 1].t - track[step].t <= PROMPT
    usual_length, usual_speed = _usual(track, start, end, 0.5 if prompt else 0.8)
    too_long = length > max(track[step].max_gap, SUDDEN * usual_length)
    return too_long or speed > max(BRISK, SUDDEN * usual_speed)


@compiled
def _usual(track: np.ndarray, start: int, end: int, quantile: float) -> tuple[float, float]:
    """That quantile of the lengths and speeds of the steps around. Infinite, with none."""
    lengths, speeds, count = np.empty(2 * AROUND), np.empty(2 * AROUND), 0
    for step in range(max(start - AROUND, 0), min(end + AROUND, len(track) - 1)):
        if not start <= step < end:
            lengths[count] = _metres(track[step], track[step + 1])
            speeds[count] = _speed(track, step)
            count += 1
    if not count:
        return np.inf, np.inf
    at = int(quantile * (count - 1) + 0.5)
    return np.sort(lengths[:count])[at], np.sort(speeds[:count])[at]


@compiled
def _could_be_walked(a: Any, b: Any) -> bool:
    return _metres(a, b) <= min(a.max_gap, min(BRISK, a.max_speed) * max(b.t - a.t, 1.0))


@compiled
def _speed(track: np.ndarray, step: int) -> float:
    return _metres(track[step], track[step + 1]) / max(track[step + 1].t - track[step].t, 1.0)


@compiled
def _metres(a: Any, b: Any) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)
