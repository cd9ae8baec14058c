"""Records: the plain form that every log, track and event ends up in."""

import numpy as np

RECORD = np.dtype(
    [("location", "<i4"), ("first", "<i4"), ("last", "<i4"), ("effort", "<f8"), ("finds", "<f8")]
)
"""What happened at a location between two days, both included. NaN is "not recorded"."""
MEASURES = ("effort", "finds")


def summed(rows: np.ndarray) -> np.ndarray:
    """One record for each location and date, in that order."""
    _, first, group = np.unique(record_keys(rows), return_index=True, return_inverse=True)
    totals = rows[first]
    for measure in MEASURES:
        given = np.bincount(group, np.isfinite(rows[measure])) > 0
        totals[measure] = np.where(
            given, np.bincount(group, np.nan_to_num(rows[measure])).round(9), np.nan
        )
    return totals


def stamps(rows: np.ndarray, day: str) -> np.ndarray:
    """A number that sorts by location, then by day. Days since 1970 need 18 bits, with a sign."""
    return (rows["location"].astype(np.int64) << 18) + rows[day] + (1 << 17)


def record_keys(rows: np.ndarray) -> np.ndarray:
    return (stamps(rows, "first") << 10) + (rows["last"] - rows["first"])
