"""Knowing a track again when it has no times: by its very positions, on the same dates.

To be near is not enough, as a month may hold many walks along one trail.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

LEAST_RUN = 3  # positions in a row. Fewer may be shared by chance.
NEARLY_ALL = 0.9  # of a line's positions. A copy may have been trimmed or tidied.
THERE_AND_BACK = 1.2  # times another line, past which a line goes over that one again
LEAST_VERSION = 0.2  # of a correction's positions, which its earlier version has too


@dataclass(frozen=True, eq=False)
class Line:
    xy: np.ndarray
    first: int
    last: int
    file: int
    """Each line of one file is a walk of its own."""
    rounding: float
    """Metres by which its file's decimals may have moved a position."""

    @property
    def precedence(self) -> tuple[float, ...]:
        """The more exactly dated comes first, and then the fuller."""
        return self.last - self.first, -len(self.xy), self.rounding, self.first, self.xy.sum()

    @cached_property
    def metres(self) -> np.ndarray:
        """Of each step."""
        return np.hypot(*np.diff(self.xy, axis=0).T)

    @cached_property
    def visits(self) -> np.ndarray:
        """How often it is at each position, counted at the one that `tree` gives for that place."""
        return np.bincount(self.tree.query(self.xy, p=np.inf)[1], minlength=len(self.xy))

    @cached_property
    def tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.xy)


def repeated_steps(lines: list[Line], timed: list[Line]) -> list[np.ndarray]:
    """For each of `lines`: which of its steps a timed track has too, or a line before it."""
    files = {
        line.file: line.precedence
        for line in sorted(lines, key=lambda line: line.precedence, reverse=True)
    }
    order = sorted(range(len(lines)), key=lambda k: (files[lines[k].file], lines[k].file))
    ranked = timed + [lines[k] for k in order]
    low = np.array([[line.first, *(line.xy.min(axis=0) - line.rounding)] for line in ranked])
    high = np.array([[line.last, *(line.xy.max(axis=0) + line.rounding)] for line in ranked])
    repeated = [np.zeros(len(line.xy) - 1, bool) for line in ranked]
    # For a line and a file: the visits of the one that the other has yet to repeat.
    unmatched: dict[tuple[int, int], np.ndarray] = {}
    for rank, line in enumerate(ranked[len(timed) :], len(timed)):
        near = ((low[:rank] <= high[rank]) & (low[rank] <= high[:rank])).all(axis=1)
        for k in np.flatnonzero(near).tolist():
            other, is_copy = ranked[k], k >= len(timed) and repeated[k].all()
            if is_copy or (other.file == line.file and k >= len(timed)):
                continue
            if not (steps := _shared_steps(line, other) & ~repeated[rank]).any():
                continue
            left = unmatched.setdefault((k, line.file), other.visits.copy())
            theirs = other.tree.query(line.xy[:-1][steps], p=np.inf)[1]
            if (left[theirs] <= 0).mean() < NEARLY_ALL:
                np.subtract.at(left, theirs, 1)
                repeated[rank] |= steps
    return [repeated[len(timed) + rank] for rank in np.argsort(order).tolist()]


def redrawn(held: list[Line], new: list[Line]) -> Line | None:
    """A held line of which the new ones have a changed version, and no whole copy."""
    fresh = [line for line in new if not any(_is_in(line, o) and _is_in(o, line) for o in held)]
    for old in held:
        is_changed = any(_share_in(line, old) >= LEAST_VERSION for line in fresh)
        if is_changed and not any(_is_in(old, line) for line in new):
            return old
    return None


def _is_in(line: Line, other: Line) -> bool:
    return _share_in(line, other) == 1


def _share_in(line: Line, other: Line) -> float:
    """Of the line's positions, those that the other has on the same dates."""
    if line.last < other.first or other.last < line.first:
        return 0.0
    return float(_shared_points(line, other, max(line.rounding, other.rounding)).mean())


def _shared_steps(line: Line, other: Line) -> np.ndarray:
    """None, unless the two are copies or pieces of one walk. Drawn routes may share a trail."""
    reach = max(line.rounding, other.rounding)
    shared = _shared_points(line, other, reach)
    if shared.any() and not (
        shared.mean() >= NEARLY_ALL
        or _shared_points(other, line, reach).mean() >= NEARLY_ALL
        or _takes_over(line.xy, shared, other.xy[-1], reach)
        or _takes_over(line.xy[::-1], shared[::-1], other.xy[0], reach)
    ):
        shared[:] = False
    steps = shared[:-1] & shared[1:]
    # A walk out and back over the same positions repeats only once what the other walked once.
    longer = line.metres[steps].sum() > THERE_AND_BACK * other.metres.sum()
    if longer and steps.sum() > THERE_AND_BACK * len(other.metres):
        steps &= steps.cumsum() <= len(other.metres)
    return steps


def _shared_points(line: Line, other: Line, reach: float) -> np.ndarray:
    shared = np.isfinite(other.tree.query(line.xy, p=np.inf, distance_upper_bound=reach)[0])
    run = (~shared).cumsum()
    return shared & (np.bincount(run, shared)[run] >= min(LEAST_RUN, len(shared)))


def _takes_over(xy: np.ndarray, shared: np.ndarray, end: np.ndarray, reach: float) -> bool:
    """Does a line start along another, and leave it only where that one has its `end`?"""
    run = int(shared.argmin())  # With jitter, that may go a little way past the end.
    return bool((np.abs(xy[run // 2 : run] - end).max(axis=1) <= reach).any())
