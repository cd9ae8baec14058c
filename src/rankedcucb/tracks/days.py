"""Cutting tracks into pieces that can be judged alone: at breaks in recording, and at midnight.

A day's effort then rests on that day's fixes only, so an import disturbs no other day.
"""

import numpy as np

from ..compiled import compiled
from .points import BRISK, DAY, GPS_ERROR, WALK, bounds, cut, joined

BREAK = 3 * 3_600  # seconds. So long a silence is a break, if it is also
UNUSUAL = 10  # times as long as the steps on each side of it.
MOMENT = 120.0  # seconds, within which any track's next fix may be due
SLOWEST_CLOCK = 1_800.0  # seconds between fixes, past which two teams might meet that by chance


def cut_at_breaks(points: np.ndarray) -> None:
    """Nobody knows which way a unit went while it was switched off."""
    took = np.diff(points["t"]) * joined(points)
    beside = np.maximum(np.r_[0, took[:-1]], np.r_[took[1:], 0])[: len(took)]
    cut(points, (took > DAY) | ((took > BREAK) & (beside > 0) & (took > UNUSUAL * beside)))


def cut_at_filled_gaps(points: np.ndarray) -> None:
    """Fixes that come late, in a file of their own, take the place of the step across their gap.

    `missing_steps` then joins the three pieces.
    """
    took = np.diff(points["t"]) * joined(points)
    before, after = np.r_[0, took[:-1]][: len(took)], np.r_[took[1:], 0][: len(took)]
    is_gap = took > np.maximum(MOMENT, 2 * np.maximum(before, after))
    (gaps,) = (is_gap & (before > 0) & (after > 0)).nonzero()
    if not len(gaps):
        return
    edges = np.union1d(bounds(points), gaps + 1)  # One late file may fill several gaps.
    filling = _continued(points, gaps, edges[:-1][np.diff(edges) > 1])
    gaps, ends = gaps[filling >= 0], edges[np.searchsorted(edges, filling[filling >= 0], "right")]
    filled = gaps[_continued(points, ends - 1, gaps + 1) == gaps + 1]
    if len(filled):
        cut(points, np.isin(np.arange(len(took)), filled))
        cut_at_filled_gaps(points)  # Another copy may have the same gap.


def by_day(points: np.ndarray, midnights: np.ndarray) -> np.ndarray:
    """A track for each day. A step across midnight is in both days, and each counts its part.

    `day` becomes the position in `midnights` of the one at which the day starts.
    """
    day = np.searchsorted(midnights, points["t"], "right") - 1
    (late,) = (joined(points) & (np.diff(day) != 0)).nonzero()
    at = (late + 1).repeat(2)
    points = points.take(np.insert(np.arange(len(points)), at, np.c_[late + 1, late].ravel()))
    points["day"] = np.insert(day, at, np.c_[day[late], day[late + 1]].ravel())
    cut(points, np.diff(points["day"]) != 0)
    return points


def missing_steps(points: np.ndarray, midnights: np.ndarray) -> np.ndarray:
    """The steps that were lost where a track was cut into files, each as a track of its own.

    A track continues one of another file if it starts when and where the other's next fix was due.
    """
    edges = bounds(points)
    several = np.diff(edges) > 1
    starts, ends = edges[:-1][several], edges[1:][several] - 1
    starts = starts[points["t"][starts] >= midnights[points["day"][starts]]]
    ends = ends[points["t"][ends] < midnights[points["day"][ends] + 1]]
    ends = ends[np.lexsort((points["x"][ends], points["t"][ends]))]
    follower = _continued(points, ends, starts)
    steps = points[np.c_[ends, follower][follower >= 0].ravel()]
    steps["track"] = np.arange(len(steps)) // 2
    return by_day(steps, midnights)


def _continued(points: np.ndarray, ends: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each end, the nearest start that continues it, or -1. Each start serves once."""
    starts = starts[np.argsort(points["t"][starts], kind="stable")]
    soonest = np.searchsorted(points["t"][starts], points["t"][ends], "right")
    return _followers(points, ends, starts, soonest)


@compiled
def _followers(
    points: np.ndarray, ends: np.ndarray, starts: np.ndarray, soonest: np.ndarray
) -> np.ndarray:
    """`starts` are in order of time, and `soonest` is the first of them after each end."""
    follower, taken = np.full(len(ends), -1), np.zeros(len(starts), np.bool_)
    for e in range(len(ends)):
        end, best, nearest = ends[e], -1, np.inf
        for s in range(soonest[e], len(starts)):
            metres, took = _step(points, end, starts[s])
            if took > SLOWEST_CLOCK:
                break
            metres_before, before = _step(points, end - 1, end)
            metres_after, after = _step(points, starts[s], starts[s] + 1)
            due = took <= MOMENT or max(abs(before - took), abs(after - took)) <= 0.1 * took
            # Files are often cut at midnight, when one team seldom stops just as another starts.
            a, b = points[end], points[starts[s]]
            least = BRISK if a.day != b.day or a.t // DAY != b.t // DAY else WALK
            pace = max(least, metres_before / max(before, 1.0), metres_after / max(after, 1.0))
            free = not taken[s] and a.source != b.source  # One file has parted its tracks itself.
            if due and free and metres < min(nearest, 1.5 * pace * took + GPS_ERROR):
                best, nearest = s, metres
        if best >= 0:
            follower[e], taken[best] = starts[best], True
    return follower


@compiled
def _step(points: np.ndarray, a: int, b: int) -> tuple[float, float]:
    """Metres and seconds."""
    return np.hypot(points[b].x - points[a].x, points[b].y - points[a].y), points[b].t - points[a].t
