"""Visits, summed up by era on a ladder of efforts. That is all that the likelihood needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..compiled import compiled
from .records import Records

CHUNK = 2_000
MAX_RUNGS = 24  # on the step grid
ERA_GROWTH = 3  # An era is as long as its age, divided by this. So there are only a few.
BETWEEN = (0.7, 1.5)  # steps. The first levels are far apart in ratio, and real effort falls there.


def chunks(locations: int) -> list[slice]:
    """Few enough locations at a time that tables of them by shape and rate stay small."""
    return [slice(start, start + CHUNK) for start in range(0, locations, CHUNK)]


def rungs_for(effort: np.ndarray, levels: int) -> np.ndarray:
    """The efforts at which to hold visits and to forecast: the levels, and those rungs of a far
    longer ladder that are next to a recorded effort."""
    steps = np.arange(1.0, levels + 1)
    if levels > MAX_RUNGS:
        steps = np.unique(np.geomspace(1, levels, MAX_RUNGS).round())
    below, above = 2.0 ** np.arange(-8, 0), levels * 2.0 ** np.arange(0.5, 20, 0.5)
    ladder = np.unique(np.r_[below, BETWEEN, steps, above]) / levels
    effort = np.unique(effort)
    upper = np.searchsorted(ladder, effort * (1 - 1e-9)).clip(max=len(ladder) - 1)
    lower = (np.searchsorted(ladder, effort * (1 + 1e-9)) - 1).clip(min=0)
    return np.union1d(steps / levels, ladder[np.r_[lower, upper]])


def era_starts(records: Records) -> np.ndarray:
    """The first round of each era, up to the last visit."""
    rounds = records.when[-1] + 1 if len(records) else 0
    ages, age = [], 0
    while age < rounds:
        age += max(1, age // ERA_GROWTH)
        ages.append(age)
    return np.maximum(rounds - np.array(ages[::-1] or [0]), 0)


@dataclass(frozen=True, eq=False)
class Tally:
    """Visits and finds, (..., locations, rungs) each."""

    visits: np.ndarray
    finds: np.ndarray

    @classmethod
    def by_era(
        cls, records: Records, rungs: np.ndarray, weight: np.ndarray, with_find: np.ndarray
    ) -> Tally:
        """Each visit counts as `weight` visits. Those `with_find` stay beside their find."""
        starts = era_starts(records)
        era = np.arange(len(starts)).repeat(
            np.diff(np.searchsorted(records.when, starts), append=len(records))
        )
        table = np.zeros((2, len(starts), records.locations, len(rungs)), np.float32)
        _spread(table, era, records.where, records.effort, records.finds, weight, with_find, rungs)
        return cls(*table)

    def __getitem__(self, index: Any) -> Tally:
        return Tally(self.visits[index], self.finds[index])

    def __mul__(self, share: np.ndarray | np.floating) -> Tally:
        return Tally(self.visits * share, self.finds * share)

    def total(self) -> Tally:
        return Tally(self.visits.sum(axis=0), self.finds.sum(axis=0))

    def since(self) -> Tally:
        """For each era, the total from its start until now."""
        return Tally(*(part[::-1].cumsum(axis=0)[::-1] for part in (self.visits, self.finds)))


@compiled
def _spread(
    table: np.ndarray,
    era: np.ndarray,
    where: np.ndarray,
    effort: np.ndarray,
    finds: np.ndarray,
    weight: np.ndarray,
    with_find: np.ndarray,
    rungs: np.ndarray,
) -> None:
    """Share each visit between the rungs on either side, keeping its effort and finds whole."""
    for v in range(len(effort)):
        b, i, x = era[v], where[v], effort[v]
        upper = 0
        for m in range(len(rungs) - 1):
            upper += rungs[m] < x
        lower = max(upper - 1, 0)
        if rungs[lower] < x < rungs[upper]:
            part = (x - rungs[lower]) / (rungs[upper] - rungs[lower])
            visits, found = (1 - part, part), part * rungs[upper] / x
        else:  # On a rung, or off the end of the ladder.
            visits, found = (0.0, x / rungs[upper]), 1.0
        if with_find[v]:
            visits = (1 - found, found)
        table[0, b, i, lower] += weight[v] * visits[0]
        table[0, b, i, upper] += weight[v] * visits[1]
        table[1, b, i, lower] += finds[v] * (1 - found)
        table[1, b, i, upper] += finds[v] * found
