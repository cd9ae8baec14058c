"""Knowing the steps and events that are already in the totals of a format-1 campaign.

That format kept a 64-bit mark of each: of its times, to the second, and its places, to four
decimals. So none of this may change.
"""

import zlib
from collections.abc import Iterable
from itertools import product

import numpy as np

from ..storage.imports import Import

NUDGES = (-6e-6, 6e-6)  # A copy with five decimals or six may round to four the other way.
LONGEST_HOLE = 10  # steps. Those that were dropped or had no length left no mark.


def held_marks(imports: Iterable[Import]) -> np.ndarray:
    parts = [held.facts("marks")["mark"] for held in imports if held.has("marks")]
    return np.sort(np.concatenate([np.empty(0, np.uint64), *parts]))


def counted_steps(fixes: np.ndarray, when: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """For each fix but the last: was the step from it counted? `when` is a second, or a day."""
    counted = np.zeros(len(fixes) - 1, bool)
    ends = [fixes[axis][part] for part in (np.s_[:-1], np.s_[1:]) for axis in ("lon", "lat")]
    for nudges in product(NUDGES, repeat=4):
        places = ((end + nudge) * 1e4 for end, nudge in zip(ends, nudges, strict=True))
        counted |= _among(_marks(when[:-1], when[1:], *places), marks)
    (known,) = counted.nonzero()
    holes = (np.diff(known) <= LONGEST_HOLE + 1) & (np.diff(fixes["track"][known]) == 0)
    for start, end in np.c_[known[:-1], known[1:]][holes & (np.diff(known) > 1)]:
        counted[start:end] = True
    return counted


def counted_events(events: np.ndarray, when: np.ndarray, marks: np.ndarray) -> np.ndarray:
    ids = np.array([zlib.crc32(text.encode()) for text in events["id"]], np.int64)
    counted = np.zeros(len(events), bool)
    for east, north in product(NUDGES, repeat=2):
        own = _marks(when, (events["lon"] + east) * 1e4, (events["lat"] + north) * 1e4, ids)
        counted |= _among(own + _earlier_alike(own) * (ids == 0), marks)
    return counted


def _marks(*parts: np.ndarray) -> np.ndarray:
    marks = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        marks += np.rint(part).astype(np.int64).view(np.uint64)
        marks *= np.uint64(0x9E3779B97F4A7C15)
        marks ^= marks >> np.uint64(32)
    return marks


def _among(marks: np.ndarray, held: np.ndarray) -> np.ndarray:
    return held[np.searchsorted(held, marks).clip(max=len(held) - 1)] == marks


def _earlier_alike(marks: np.ndarray) -> np.ndarray:
    order = np.argsort(marks, kind="stable")
    count = np.empty(len(marks), np.uint64)
    count[order] = np.arange(len(marks)) - np.searchsorted(marks[order], marks[order])
    return count
