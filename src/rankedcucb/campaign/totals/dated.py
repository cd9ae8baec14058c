"""Arrays whose rows have a location, a first day and a last (`facts.DATED`)."""

import numpy as np

from ...files.dates import date_of


def keys(rows: np.ndarray) -> np.ndarray:
    """A number for each location and span, which sorts by the location and then the first day."""
    return (_stamps(rows, "first") << 10) + (rows["last"] - rows["first"])


def summed(rows: np.ndarray) -> np.ndarray:
    """One row for each location and span, in that order. A sum of NaNs alone is NaN."""
    order = np.argsort(spans := keys(rows), kind="stable")
    is_new = np.diff(spans[order], prepend=-1) > 0
    totals, group = rows.take(order[is_new]), np.empty(len(rows), np.intp)
    if repeats := len(totals) < len(rows):
        group[order] = is_new.cumsum() - 1
    for name in (name for name in rows.dtype.names or () if rows.dtype[name].kind == "f"):
        if repeats:
            given = np.bincount(group, np.isfinite(rows[name])) > 0
            totals[name] = np.where(given, np.bincount(group, np.nan_to_num(rows[name])), np.nan)
        totals[name] = totals[name].round(9)
    return totals


def overlapping(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Does each row share its location and a day with any of the others?"""
    found = np.zeros(len(rows), bool)
    if len(rows) and len(others):
        near = (rows["last"] >= others["first"].min()) & (rows["first"] <= others["last"].max())
        if near.any():
            starts, ends = (np.sort(_stamps(others, day)) for day in ("first", "last"))
            first, last = (_stamps(rows, day)[near] for day in ("first", "last"))
            found[near] = np.searchsorted(starts, last, "right") > np.searchsorted(ends, first)
    return found


def first_overlap(totals: np.ndarray) -> int | None:
    """The first of these `summed` rows that runs into the next."""
    (found,) = (_stamps(totals[1:], "first") <= _stamps(totals[:-1], "last")).nonzero()
    return int(found[0]) if len(found) else None


def span_text(first: int, last: int) -> str:
    return f"{date_of(first)}" if first == last else f"{date_of(first)} to {date_of(last)}"


def _stamps(rows: np.ndarray, day: str) -> np.ndarray:
    """Days since 1970 need 18 bits, with a sign."""
    return (rows["location"].astype(np.int64) << 18) + rows[day] + (1 << 17)
