"""Setting a log against the rows that are held for the same locations and dates."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...files.facts import ANY_KIND, all_finds, kinds_of, log_rows
from ..totals.dated import keys, overlapping, summed


@dataclass(frozen=True, eq=False)
class Overlap:
    """For each location and date of a file. Those that are none of these are new."""

    same: np.ndarray
    extended: np.ndarray
    """It repeats every row that is held, and has more rows or more kinds."""
    differs: np.ndarray
    repeated: int
    """The held rows of those that are `extended`."""


def overlap(totals: np.ndarray, rows: np.ndarray, log: np.ndarray) -> Overlap:
    """`totals` are the file's `rows`, summed; `log` is what stands."""
    held = log[overlapping(log, totals)]
    same, extended, differs = np.zeros((3, len(totals)), bool)
    if not len(held):
        return Overlap(same, extended, differs, 0)
    same_dates, kinds = np.isin(keys(held), keys(totals)), kinds_of(rows)
    # Such as a month's total over its days, which can only differ.
    other_dates = overlapping(totals, held[~same_dates])
    by_kind = summed(_comparable(held[same_dates], kinds))
    held = _comparable_held(held[same_dates], kinds)

    ours = summed(held)
    shared = np.searchsorted(keys(totals), keys(ours))
    theirs = _comparable(totals[shared], kinds)
    # Where rows are compared by their totals, the file must still have the kinds that are known.
    no_fewer = ~np.logical_or.reduce([theirs[kind] < by_kind[kind] for kind in kinds])
    agrees, says_more = _agrees(ours, theirs) & no_fewer, _says_more(ours, theirs, kinds)
    unequal = keys(ours[~agrees & no_fewer])
    repeats = _repeated_rows(_at(held, unequal), _comparable(_at(rows, unequal), kinds))

    same[shared] = agrees & ~says_more
    extended[shared] = (agrees & says_more) | np.isin(keys(ours), list(repeats))
    differs[shared] = ~same[shared] & ~extended[shared]
    return Overlap(
        same & ~other_dates, extended & ~other_dates, differs | other_dates, repeats.total()
    )


def _agrees(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Does the file give every amount that is held?"""
    agrees = np.ones(len(ours), bool)
    for name in _amounts(ours):
        agrees &= np.isnan(ours[name]) | np.isclose(ours[name], theirs[name], 1e-9, 1e-6)
    return agrees


def _says_more(ours: np.ndarray, theirs: np.ndarray, kinds: list[str]) -> np.ndarray:
    """Does the file give effort, or finds of a kind, where nothing is held of that?"""
    more = np.isnan(ours["effort"]) & (theirs["effort"] > 0)
    for kind in kinds:
        more |= np.isnan(ours[kind]) & np.isnan(ours[ANY_KIND]) & (theirs[kind] > 0)
    return more


def _amounts(rows: np.ndarray) -> list[str]:
    return ["effort", *kinds_of(rows)]


def _at(rows: np.ndarray, wanted: np.ndarray | list[int]) -> np.ndarray:
    """The rows with these keys."""
    return rows[np.isin(keys(rows), wanted)]


def _comparable(log: np.ndarray, kinds: list[str]) -> np.ndarray:
    """The amounts of the file's `kinds`, and all finds together."""
    rows = log_rows(len(log), dict.fromkeys([*kinds, ANY_KIND]))
    for name in set(rows.dtype.names or ()) & set(log.dtype.names or ()):
        rows[name] = log[name]
    rows[ANY_KIND] = all_finds(log)
    return rows


def _comparable_held(log: np.ndarray, kinds: list[str]) -> np.ndarray:
    """By kind, where the file and the log both name them; and else only all finds together."""
    rows = _comparable(log, kinds)
    if ANY_KIND in kinds:
        return rows
    rows[ANY_KIND] = log[ANY_KIND] if ANY_KIND in kinds_of(log) else np.nan
    unnamed = np.isin(keys(rows), keys(rows[np.isfinite(rows[ANY_KIND])]))
    rows[ANY_KIND][unnamed] = all_finds(rows)[unnamed]
    for kind in kinds:
        rows[kind][unnamed] = np.nan
    return rows


def _repeated_rows(held: np.ndarray, rows: np.ndarray) -> Counter[int]:
    """The keys at which `rows` has every held row and more, each with how many are held."""
    ours, theirs = (Counter(keys(part).tolist()) for part in (held, rows))
    ours = Counter({key: count for key, count in ours.items() if theirs[key] > count})
    held, rows = _at(held, list(ours)), _at(rows, list(ours))
    amounts = [(name, keys(held[np.isfinite(held[name])])) for name in _amounts(held)]

    def counted(part: np.ndarray) -> Counter[tuple]:
        """Rows by their key, and by those amounts that are held for it."""
        columns = [np.nan_to_num(part[name]) * np.isin(keys(part), at) for name, at in amounts]
        return Counter(zip(keys(part).tolist(), *(c.tolist() for c in columns), strict=True))

    for key, *_ in counted(held) - counted(rows):
        del ours[key]
    return ours
