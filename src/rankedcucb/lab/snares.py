"""Snares that stay until they are found or rot, set by poachers who mind the season and patrols."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

MEMORY = 0.5  # of past effort, which poachers still heed a round later
SETTLING = 60  # rounds with no patrol, from which a run starts
LINE = 2.5  # snares that are set together, on average
GONE = 1e-6  # of a round's snares. With fewer left, it is forgotten.


@dataclass(frozen=True, eq=False)
class Snares:
    setting: np.ndarray
    """(rounds of a year, locations): the snares that are set where nobody has been."""
    survival: float
    """The share that lasts from one round to the next."""
    sweep: float
    """Effort x finds the share 1 − exp(−sweep × x)."""
    wariness: float = 0.0
    """Setting falls by exp(−wariness × the effort that poachers remember)."""


class Patrolled(NamedTuple):
    found: np.ndarray
    left: np.ndarray
    """The snares that stay, and do harm."""


class Stock:
    """The snares on the ground, round by round: their mean number or, with `rng`, a real one."""

    def __init__(self, snares: Snares, rng: np.random.Generator | None = None) -> None:
        self._snares, self._rng, self._round = snares, rng, -SETTLING
        self.there, self._remembered = np.zeros((2, snares.setting.shape[1]))
        while self._round < 0:
            self.patrol(np.zeros(len(self.there)))

    def curves(self, efforts: np.ndarray) -> np.ndarray:
        """(locations, efforts): the finds to expect now."""
        return np.outer(self.there, -np.expm1(-self._snares.sweep * efforts))

    def patrol(self, effort: np.ndarray) -> Patrolled:
        """Pass a round."""
        snares = self._snares
        found = self._share(self.there, -np.expm1(-snares.sweep * effort))
        left = self.there - found
        self._round += 1
        self._remembered = MEMORY * self._remembered + (1 - MEMORY) * effort
        new = snares.setting[self._round % len(snares.setting)]
        self._set = new = new * np.exp(-snares.wariness * self._remembered)
        if self._rng is not None:
            lines = self._rng.poisson(new / LINE)
            new = lines + self._rng.poisson((LINE - 1) * lines)
        self.there = self._share(left, snares.survival) + new
        return Patrolled(found, left)

    def _share(self, count: np.ndarray, chance: np.ndarray | float) -> np.ndarray:
        if self._rng is None:
            return count * chance
        return self._rng.binomial(count.astype(int), chance).astype(float)


class Lines(Stock):
    """The mean stock, and with it the chance that the last round's patrol `detected` any snare.

    Snares are set in lines, so that is less than their mean number would suggest.
    """

    def __init__(self, snares: Snares) -> None:
        # For each past round: the lines that were set then, and the share of their snares left.
        self._lines, self._lasting = np.zeros((2, 0, snares.setting.shape[1]))
        super().__init__(snares)

    def patrol(self, effort: np.ndarray) -> Patrolled:
        seen = -np.expm1(-self._snares.sweep * effort)
        each = self._lasting * seen
        missed = (1 - each) * np.exp(-(LINE - 1) * each)  # a whole line
        self.detected = -np.expm1(-(self._lines * (1 - missed)).sum(axis=0))
        patrolled = super().patrol(effort)
        lasting = self._lasting * (1 - seen) * self._snares.survival
        kept = lasting.max(axis=1) > GONE
        self._lines = np.r_[self._lines[kept], self._set[None] / LINE]
        self._lasting = np.r_[lasting[kept], np.ones((1, len(effort)))]
        return patrolled
