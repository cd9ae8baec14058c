"""Amounts at locations on days, each with a mark by which it is known if it comes again."""

from dataclasses import dataclass, field

import numpy as np

from ..records import RECORD, summed


@dataclass
class Items:
    """Steps or events, as records: all of them, and those not seen in earlier imports."""

    held: np.ndarray
    """Sorted marks from earlier imports."""
    everything: list[np.ndarray] = field(default_factory=list)
    fresh: list[np.ndarray] = field(default_factory=list)
    marks: list[np.ndarray] = field(default_factory=list)
    """Of the fresh ones."""
    seen_days: set[int] = field(default_factory=set)
    """Days on which some step or event had been imported before."""

    def add(
        self,
        measure: str,
        where: np.ndarray,
        days: np.ndarray,
        amounts: np.ndarray,
        marks: np.ndarray,
    ) -> float:
        """Take in amounts over `days` (first, last). Returns how much was seen before."""
        rows = np.empty(len(where), RECORD)
        rows["effort"] = rows["finds"] = np.nan
        rows["location"], rows["first"], rows["last"], rows[measure] = (
            where,
            days[:, 0],
            days[:, 1],
            amounts,
        )
        seen = np.zeros(len(rows), bool)
        if len(self.held):
            seen = (
                self.held[np.searchsorted(self.held, marks).clip(max=len(self.held) - 1)] == marks
            )
        self.seen_days.update(np.unique(days[seen, 0]).tolist())
        self.everything.append(summed(rows))
        self.fresh.append(summed(rows[~seen]) if seen.any() else self.everything[-1])
        self.marks.append(marks[~seen])
        return float(amounts[seen].sum())
