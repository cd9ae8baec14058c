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
    same, extended = np.zeros((2, len(totals)), bool)
    held = log[overlapping(log, totals)]
    if not len(held):
        return Overlap(same, extended, same, 0)
    kinds = kinds_of(rows)
    at = np.searchsorted(keys(totals), keys(held)).clip(max=len(totals) - 1)
    exact = keys(totals)[at] == keys(held)
    other_dates = overlapping(totals, held[~exact])  # such as a month's total over its days

    held = _comparable(held[exact], kinds, is_held=True)
    ours, at = summed(held), np.unique(at[exact])
    theirs = _comparable(totals[at], kinds)
    amounts = ["effort", *kinds_of(held)]
    equal = np.logical_and.reduce(
        [np.isnan(ours[n]) | np.isclose(ours[n], theirs[n], 1e-9, 1e-6) for n in amounts]
    )
    more = np.isnan(ours["effort"]) & (theirs["effort"] > 0)
    for kind in kinds:
        more |= np.isnan(ours[kind]) & np.isnan(ours[ANY_KIND]) & (theirs[kind] > 0)
    same[at[equal & ~more]], extended[at[equal & more]] = True, True

    rest = _comparable(rows[np.isin(keys(rows), keys(ours[~equal]))], kinds)
    repeats = _repeated_rows(held[np.isin(keys(held), keys(ours[~equal]))], rest, amounts)
    extended[np.searchsorted(keys(totals), list(repeats))] = True
    same, extended = same & ~other_dates, extended & ~other_dates
    differs = overlapping(totals, ours) | other_dates
    return Overlap(same, extended, differs & ~same & ~extended, sum(repeats.values()))


def _comparable(log: np.ndarray, kinds: list[str], is_held: bool = False) -> np.ndarray:
    """The amounts of the file's `kinds`; and all finds together, where either names no kind."""
    rows = log_rows(len(log), dict.fromkeys([*kinds, ANY_KIND]))
    for name in set(rows.dtype.names or ()) & set(log.dtype.names or ()):
        rows[name] = log[name]
    if ANY_KIND in kinds or not is_held:
        rows[ANY_KIND] = all_finds(log)
    return rows


def _repeated_rows(held: np.ndarray, rows: np.ndarray, amounts: list[str]) -> Counter[int]:
    """The keys at which `rows` has every held row and more, each with how many are held."""
    ours, theirs = (Counter(keys(part).tolist()) for part in (held, rows))
    ours = Counter({key: count for key, count in ours.items() if theirs[key] > count})
    held, rows = (part[np.isin(keys(part), list(ours))] for part in (held, rows))
    recorded = [name for name in amounts if np.isfinite(held[name]).any()]
    wanted, given = (
        Counter(zip(keys(part).tolist(), *(part[n].tolist() for n in recorded), strict=True))
        for part in (held, rows)
    )
    for key, *_ in wanted - given:
        del ours[key]
    return ours
