"""Effort and finds by period and location. Memory follows the records, however many periods."""

from dataclasses import dataclass, replace

import numpy as np

from ..periods import Calendar


@dataclass(frozen=True, eq=False)
class Visits:
    """A row for each period and location in use that has a record, in order of period."""

    periods: np.ndarray
    """Those with any record, be it at a retired location."""
    locations: int
    when: np.ndarray
    where: np.ndarray
    effort: np.ndarray
    finds: np.ndarray

    @classmethod
    def of(cls, records: np.ndarray, calendar: Calendar, in_use: np.ndarray) -> Visits:
        """`in_use` are the records' numbers for the locations."""
        when, count = calendar.period(records["first"]), len(in_use)
        position = np.full(1 + max(in_use.max(), records["location"].max(initial=0)), count)
        position[in_use] = np.arange(count)
        keys = when * (count + 1) + position[records["location"]]
        # Records come by location. Sorting by period alone is quick, and leaves little to do.
        order = np.argsort((when - when.min(initial=0)).astype(np.uint16), kind="stable")
        order = order[np.argsort(keys[order], kind="stable")]
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))
        when, where = np.divmod(keys[starts], count + 1)
        # Rounding removes the trace that the order of imports leaves in a sum.
        effort, finds = (
            np.add.reduceat(np.fmax(records[name], 0)[order], starts).round(8)
            for name in ("effort", "finds")
        )
        periods = when[np.diff(when, prepend=when[:1] - 1) > 0]
        visits = cls(periods, count, when, where, effort, finds)
        return visits.select(where < count) if (where == count).any() else visits

    def select(self, rows: np.ndarray | slice) -> Visits:
        return replace(
            self,
            when=self.when[rows],
            where=self.where[rows],
            effort=self.effort[rows],
            finds=self.finds[rows],
        )

    def at(self, locations: np.ndarray) -> Visits:
        """As if there were no other locations."""
        position = np.full(self.locations, -1)
        position[locations] = np.arange(len(locations))
        own = self.select((position >= 0)[self.where])
        return replace(own, locations=len(locations), where=position[own.where])

    def between(self, first: float, end: float) -> Visits:
        """From the period `first`, up to but not including `end`."""
        periods = self.periods[(first <= self.periods) & (self.periods < end)]
        rows = slice(*np.searchsorted(self.when, [first, end]))
        return replace(self.select(rows), periods=periods)

    def before(self, period: int) -> Visits:
        return self.between(-(2**62), period)

    def in_period(self, period: int) -> tuple[np.ndarray, np.ndarray]:
        """The effort and the finds at every location."""
        own = self.between(period, period + 1)
        return own.by_location(own.effort), own.by_location(own.finds)

    def by_location(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.where, values, self.locations).astype(float)

    def by_period(self, values: np.ndarray) -> np.ndarray:
        """For each of `periods`."""
        return np.bincount(np.searchsorted(self.periods, self.when), values, len(self.periods))
