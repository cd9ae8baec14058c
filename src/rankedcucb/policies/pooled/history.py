"""Every visit as it was recorded, and its summary on a ladder of efforts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...compiled import compiled

MAX_RUNGS = 24  # on the step grid


class History:
    """Visits in order of time. Effort is a share of the highest level."""

    def __init__(self, locations: int, levels: int) -> None:
        self.locations, self.rounds = locations, 0
        self._table, self._size = np.empty((4, 1024)), 0
        # The rungs are the levels, with more beneath, above and between the first few, which
        # are far apart in ratio. Only rungs next to a recorded effort are ever used.
        spaced = np.geomspace(1, levels, MAX_RUNGS).round() if levels > MAX_RUNGS else None
        steps = np.unique(spaced) if spaced is not None else np.arange(1.0, levels + 1)
        self.planned = steps / levels
        """The rungs that forecasts for plans need."""
        below, above = 2.0 ** np.arange(-8, 0), levels * 2.0 ** np.arange(0.5, 20, 0.5)
        self.ladder = np.unique(np.r_[below, 0.7, 1.5, steps, above]) / levels

    def add(self, effort: np.ndarray, finds: np.ndarray) -> None:
        (where,) = effort.nonzero()
        if not len(where):
            return
        start, self._size = self._size, self._size + len(where)
        if self._size > self._table.shape[1]:
            self._table = np.c_[self._table, np.empty((4, self._size))]
        new = self._table[:, start : self._size]
        new[0], new[1], new[2], new[3] = self.rounds, where, effort[where], finds[where]
        self.rounds += 1

    @property
    def visits(self) -> np.ndarray:
        """Rows of round, location, effort and finds."""
        return self._table[:, : self._size]

    def rungs(self) -> np.ndarray:
        """The efforts at which to hold the visits so far and to forecast."""
        effort = np.unique(self.visits[2])
        upper = np.searchsorted(self.ladder, effort * (1 - 1e-9)).clip(max=len(self.ladder) - 1)
        lower = (np.searchsorted(self.ladder, effort * (1 + 1e-9)) - 1).clip(min=0)
        return np.union1d(self.planned, self.ladder[np.r_[lower, upper]])

    def eras(self) -> np.ndarray:
        """The first round of each era. Eras lengthen with age, so there are only a few."""
        ages, age = [], 0
        while age < self.rounds:
            age += max(1, age // 3)
            ages.append(age)
        return np.maximum(self.rounds - np.array(ages[::-1] or [0]), 0)


@dataclass(frozen=True, eq=False)
class Tally:
    """Visits and finds, (..., locations, rungs) each. They are all that the likelihood needs."""

    visits: np.ndarray
    finds: np.ndarray

    @classmethod
    def by_era(
        cls, history: History, finds: np.ndarray, rungs: np.ndarray, counts: bool
    ) -> "Tally":
        eras = history.eras()
        era = np.repeat(np.arange(len(eras)), np.diff(eras, append=history.rounds))
        table = np.zeros((2, len(eras), history.locations, len(rungs)), np.float32)
        when, where, effort, _ = history.visits
        _spread(table, era, when, where, effort, finds, rungs, counts)
        return cls(*table)

    def __getitem__(self, index: Any) -> "Tally":
        return Tally(self.visits[index], self.finds[index])

    def __mul__(self, share: np.ndarray) -> "Tally":
        return Tally(self.visits * share, self.finds * share)

    def total(self) -> "Tally":
        return Tally(self.visits.sum(axis=0), self.finds.sum(axis=0))

    def since(self) -> "Tally":
        """For each era, the total from its start until now."""
        return Tally(*(part[::-1].cumsum(axis=0)[::-1] for part in (self.visits, self.finds)))


@compiled
def _spread(
    table: np.ndarray,
    era: np.ndarray,
    when: np.ndarray,
    where: np.ndarray,
    effort: np.ndarray,
    finds: np.ndarray,
    rungs: np.ndarray,
    counts: bool,
) -> None:
    """Share each visit between the rungs on either side, keeping its effort and finds whole."""
    for v in range(len(effort)):
        b, i, x, y = era[int(when[v])], int(where[v]), effort[v], finds[v]
        upper = 0
        for m in range(len(rungs) - 1):
            upper += rungs[m] < x
        lower = max(upper - 1, 0)
        if rungs[lower] < x < rungs[upper]:
            part = (x - rungs[lower]) / (rungs[upper] - rungs[lower])
            visits, found = (1 - part, part), part * rungs[upper] / x
        else:  # On a rung, or off the end of the ladder.
            visits, found = (0.0, x / rungs[upper]), 1.0
        if y and not counts:
            visits = (1 - found, found)
        table[0, b, i, lower] += visits[0]
        table[0, b, i, upper] += visits[1]
        table[1, b, i, lower] += y * (1 - found)
        table[1, b, i, upper] += y * found
