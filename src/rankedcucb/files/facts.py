"""Facts: the plain forms in which logs, tracks and events are read, and kept.

A day is a count of days since 1970. In a log, NaN is "not recorded".
"""

from collections.abc import Iterable
from datetime import tzinfo

import numpy as np

from ..rows import selected
from .dates import DAY
from .zones import offsets, to_utc

DATED = [("location", "<i4"), ("first", "<i4"), ("last", "<i4")]
"""A location, and two days with all that lie between them."""
ANY_KIND = "finds"
"""The field of a log whose finds are of no named kind. Those of a kind are in "finds:KIND"."""

STAMP = [
    ("time", "<f8"),  # seconds since 1970, by the clock that the file used
    ("ahead", "<f4"),  # seconds by which that clock was ahead of UTC; NaN for the park's own
    ("days", "<i2"),  # 0; or, with no time of day, how many days from `time` it may have been
]
PLACE = [("lon", "<f8"), ("lat", "<f8")]
FIX = np.dtype([("track", "<i4"), *STAMP, *PLACE, ("drawn", "?")])
"""A `drawn` line may have steps of any length."""
EVENT = np.dtype([("file", "<i4"), *STAMP, *PLACE, ("kind", "O"), ("id", "O"), ("count", "<f8")])
"""A count of NaN is a row that was not taken as a find, but that speaks of one which is held."""
DECIMALS = 6  # of a fix's degrees: a tenth of a metre


def log_rows(count: int, kinds: Iterable[str] = (ANY_KIND,)) -> np.ndarray:
    """Rows of a log, with nothing recorded. `kinds` are the fields of finds."""
    amounts = ["effort", *kinds]
    rows = np.zeros(count, [*DATED, *((name, "<f8") for name in amounts)])
    for name in amounts:
        rows[name] = np.nan
    return rows


def kinds_of(log: np.ndarray) -> list[str]:
    """The fields of a log that hold finds."""
    return [name for name in log.dtype.names or () if name.startswith(ANY_KIND)]


def kind_in(field: str) -> str:
    """The kind that a log's field of finds is for, or "" if it names none."""
    return field.partition(":")[2]


def all_finds(log: np.ndarray) -> np.ndarray:
    """Each row's finds, of all kinds together."""
    total, *others = (log[kind] for kind in kinds_of(log))
    for other in others:
        total = np.where(np.isnan(total), other, total + np.nan_to_num(other))
    return total


def park_days(facts: np.ndarray, zone: tzinfo) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last day, in the park, on which each fix or event may have been."""
    local, ahead = facts["time"].copy(), facts["ahead"].copy()
    foreign = np.isfinite(ahead)
    utc = to_utc(selected(local, foreign), selected(ahead, foreign), zone)
    local[foreign] = utc + offsets(utc, zone)
    first = np.floor(local / DAY).astype(np.int32)
    return first, first + np.maximum(facts["days"] - 1, 0)


def rounding(facts: np.ndarray) -> float:
    """Degrees by which these positions may have been moved, going by how many decimals they use.

    Round numbers are typed as often as they are rounded, so three decimals is the least assumed.
    """
    sample = facts[:: len(facts) // 1_000 + 1]
    degrees = np.r_[sample["lon"], sample["lat"]]
    for decimals in range(3, DECIMALS):
        if np.abs(degrees - degrees.round(decimals)).max(initial=0) < 1e-9:
            return 0.95 * 10.0**-decimals
    return 2 * 10.0**-DECIMALS
