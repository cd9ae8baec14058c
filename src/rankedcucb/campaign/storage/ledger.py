"""The records of a campaign, and how new ones join them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError, amount, plural
from ...files.dates import date_of
from ...files.records import MEASURES, RECORD, record_keys, stamps, summed
from ..periods import Calendar
from .store import Store


@dataclass(frozen=True, eq=False)
class Merge:
    """What an import would do. Counts are of the import's totals by location and date."""

    added: np.ndarray
    removed: np.ndarray
    """Positions in the ledger."""
    known: int
    clashing: int


class Ledger:
    """Every record ever imported, in order. A replaced one keeps its place, but does not count."""

    def __init__(self, entries: np.ndarray, removed: np.ndarray) -> None:
        self._entries, self._removed = entries, removed
        self._positions = np.delete(np.arange(len(entries)), removed)
        self.records = entries[self._positions] if len(removed) else entries

    @classmethod
    def load(cls, store: Store) -> "Ledger":
        return cls(
            np.frombuffer(b"".join(store.parts("records")), RECORD),
            np.frombuffer(b"".join(store.parts("removed")), "<i8"),
        )

    def after(self, merge: Merge) -> "Ledger":
        return Ledger(
            np.concatenate([self._entries, merge.added]), np.r_[self._removed, merge.removed]
        )

    def merge(self, rows: np.ndarray, ids: list[str], replace: bool, add: bool) -> Merge:
        """Set an import's rows against what is held. Effort and finds are judged apart."""
        new, held = summed(rows), self.records
        if not len(new):
            return Merge(new, np.empty(0, int), 0, 0)
        if (inner := _overlaps(new[1:], new[:-1], pairwise=True)).any():
            k = int(inner.argmax())
            raise InputError(
                f'The file gives location "{ids[new["location"][k]]}" both for {_dates(new[k])} '
                f"and for {_dates(new[k + 1])}, which overlap. Keep only one."
            )
        # Only records near the import's dates can matter.
        near = (held["last"] >= new["first"].min(initial=2**30)) & (
            held["first"] <= new["last"].max(initial=0)
        )
        held, positions = held[near], self._positions[near]
        # A file that was added on top of another is known when it comes again.
        again = _equals(new, held, MEASURES) & (not replace)
        differs, same = {}, {}
        for measure in MEASURES:
            given, parts = np.isfinite(new[measure]), held[np.isfinite(held[measure])]
            same[measure] = again | _equals(new, summed(parts), [measure])
            if replace:  # A month's total that was added to its days goes too.
                same[measure] &= ~_overlaps(
                    new, parts[~np.isin(record_keys(parts), record_keys(new))]
                )
            differs[measure] = given & ~same[measure] & _overlaps(new, parts)
        clash = differs["effort"] | differs["finds"]
        if clash.any() and not (replace or add):
            raise _clash(new[clash], held, ids)

        for measure in MEASURES:
            new[measure][same[measure] & ~clash] = np.nan
        fresh = np.isfinite(new["effort"]) | np.isfinite(new["finds"])
        gone, spared = np.zeros(len(held), bool), held.copy()
        for measure in MEASURES if replace else ():
            hit = _overlaps(held, new[clash & np.isfinite(new[measure])]) & np.isfinite(
                held[measure]
            )
            gone |= hit
            spared[measure][hit] = np.nan
        spared = spared[gone & (np.isfinite(spared["effort"]) | np.isfinite(spared["finds"]))]
        added = np.concatenate([new[fresh], spared])
        return Merge(added, positions[gone], int((~fresh).sum()), int(clash.sum()))

    def holds(self, totals: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each of `rows`: are its location and date held, with just what `totals` has there?"""
        equal = _equals(totals, summed(self.records), MEASURES)
        return np.isin(record_keys(rows), record_keys(totals[equal]))

    def by_period(self, calendar: Calendar, locations: np.ndarray) -> tuple[np.ndarray, ...]:
        """The periods with records; and effort and finds, (periods, `locations`) each."""
        periods, when = _numbered(calendar.period(self.records["first"]))
        width = 1 + max(locations.max(), self.records["location"].max(initial=0))
        cell = when * width + self.records["location"]
        effort, finds = (
            np.bincount(cell, np.nan_to_num(self.records[measure]), len(periods) * width)
            for measure in MEASURES
        )
        # Rounding removes the trace that the order of imports leaves in a sum.
        return periods, *(
            part.reshape(-1, width)[:, locations].round(8) for part in (effort, finds)
        )

    def totals(self, calendar: Calendar) -> dict[str, Any]:
        records = self.records
        periods, when = _numbered(calendar.period(records["first"]))
        effort, finds = (np.nan_to_num(records[measure]) for measure in MEASURES)
        cell = records["location"].astype(np.int64) * len(periods) + when
        return {
            "periods": len(periods),
            "first_period": calendar.label(periods[0]) if len(periods) else None,
            "last_period": calendar.label(periods[-1]) if len(periods) else None,
            "records": len(records),
            "total_effort": round(float(effort.sum()), 6),
            "total_finds": round(float(finds.sum())),
            "finds_without_effort": round(float(finds[~np.isin(cell, cell[effort > 0])].sum())),
            "locations_visited": int(np.count_nonzero(np.bincount(records["location"], effort))),
        }


def _numbered(periods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with the inverse, but without a sort."""
    start = periods.min(initial=0)
    present = np.bincount(periods - start) > 0
    return np.flatnonzero(present) + start, (present.cumsum() - 1)[periods - start]


def _overlaps(rows: np.ndarray, others: np.ndarray, pairwise: bool = False) -> np.ndarray:
    """Does each row share its location and a day with any of the others, or with its own other?"""
    first, last = stamps(rows, "first"), stamps(rows, "last")
    starts, ends = stamps(others, "first"), stamps(others, "last")
    if pairwise:
        return (starts <= last) & (first <= ends)
    return np.searchsorted(np.sort(starts), last, "right") > np.searchsorted(np.sort(ends), first)


def _equals(new: np.ndarray, held: np.ndarray, measures: Sequence[str]) -> np.ndarray:
    """Is each of `new`, which is sorted, matched in location, date and amounts by one of `held`?"""
    result, keys, wanted = np.zeros(len(new), bool), record_keys(new), record_keys(held)
    if len(new):
        at = np.searchsorted(keys, wanted).clip(max=len(new) - 1)
        match = keys[at] == wanted
        for measure in measures:
            # A centimetre of track is no difference, nor is the last digit of a sum.
            match &= np.isclose(new[measure][at], held[measure], 1e-9, 1e-5, equal_nan=True)
        result[at[match]] = True
    return result


def _dates(record: Any) -> str:
    first, last = date_of(record["first"]), date_of(record["last"])
    return f"{first}" if first == last else f"{first} to {last}"


def _clash(clashing: np.ndarray, held: np.ndarray, ids: list[str]) -> InputError:
    def described(rows: np.ndarray) -> str:
        given = [m for m in MEASURES if np.isfinite(rows[m]).any()]
        span = {"first": rows["first"].min(), "last": rows["last"].max()}
        amounts = " and ".join(f"{m} {amount(np.nansum(rows[m]))}" for m in given)
        return f"{amounts} for {_dates(span)}"

    first = clashing[:1]
    return InputError(
        f"The campaign already holds something different for {plural(len(clashing), 'record')}. "
        f'For example, at location "{ids[first["location"][0]]}" it holds '
        f"{described(held[_overlaps(held, first)])}, and the file has {described(first)}. "
        "Use --replace to drop what is held there, or --add if the file is further work.",
        "replace",
    )
