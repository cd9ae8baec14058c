"""Arrays whose rows have a location, a first day and a last (`facts.DATED`)."""

import numpy as np

from ...files.dates import Span, date_of
from ...rows import selected

SPAN_BITS = 10  # hold the days from a row's first to its last, which are a year at most


def keys(rows: np.ndarray) -> np.ndarray:
    """A number for each location and span, which sorts by the location and then the first day."""
    numbers = _stamps(rows, "first")
    numbers <<= SPAN_BITS
    numbers += rows["last"] - rows["first"]
    return numbers


def summed(rows: np.ndarray) -> np.ndarray:
    """One row for each location and span, in that order. A sum of NaNs alone is NaN."""
    order, is_new = _grouped(rows)
    totals, group = rows.take(selected(order, is_new)), np.empty(len(rows), np.intp)
    if repeats := len(totals) < len(rows):
        group[order] = is_new.cumsum() - 1
    for name in (name for name in rows.dtype.names or () if rows.dtype[name].kind == "f"):
        if repeats:
            given = np.bincount(group, np.isfinite(rows[name])) > 0
            totals[name] = np.where(given, np.bincount(group, np.nan_to_num(rows[name])), np.nan)
        totals[name].round(9, out=totals[name])
    return totals


def _grouped(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts them; and, in that order, which differ from the row before."""
    spans = keys(rows)
    order = np.argsort(spans, kind="stable")
    spans, is_new = spans[order], np.ones(len(rows), bool)
    is_new[1:] = spans[1:] != spans[:-1]
    return order, is_new


def during(rows: np.ndarray, first: int, last: int) -> np.ndarray:
    """Has each row a day from `first` to `last`?"""
    return (rows["last"] >= first) & (rows["first"] <= last)


def overlapping(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Does each row share its location and a day with any of the others?"""
    found = np.zeros(len(rows), bool)
    if len(rows) and len(others):
        near = during(rows, others["first"].min(), others["last"].max())
        if near.any():
            starts, ends = (np.sort(_stamps(others, day)) for day in ("first", "last"))
            first, last = (_stamps(rows, day)[near] for day in ("first", "last"))
            found[near] = np.searchsorted(starts, last, "right") > np.searchsorted(ends, first)
    return found


def first_overlap(totals: np.ndarray) -> int | None:
    """The first of these `summed` rows that runs into the next."""
    before, after = totals[:-1], totals[1:]
    same_place = after["location"] == before["location"]
    (found,) = (same_place & (after["first"] <= before["last"])).nonzero()
    return int(found[0]) if len(found) else None


def distinct_days(days: np.ndarray) -> np.ndarray:
    """As `np.unique`, but without a sort."""
    start = days.min(initial=0)
    return np.flatnonzero(np.bincount(days - start)) + start


def distinct_spans(rows: np.ndarray) -> tuple[list[Span], np.ndarray]:
    """The different spans in order, and each row's position among them."""
    numbers = rows["first"].astype(np.int64) << SPAN_BITS | rows["last"] - rows["first"]
    distinct = np.unique(numbers)
    parts = (divmod(number, 1 << SPAN_BITS) for number in distinct.tolist())
    spans = [Span(first, first + further) for first, further in parts]
    return spans, np.searchsorted(distinct, numbers)


def span_text(first: int, last: int) -> str:
    return f"{date_of(first)}" if first == last else f"{date_of(first)} to {date_of(last)}"


def _stamps(rows: np.ndarray, day: str) -> np.ndarray:
    """Days since 1970 need 18 bits, with a sign."""
    stamps = np.left_shift(rows["location"], 18, dtype=np.int64)
    stamps += rows[day]
    stamps += 1 << 17
    return stamps
