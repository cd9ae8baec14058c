"""Budgets, limits on sites and promises to groups, all in one form: a sum that must stay under."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.rule import ROUNDING
from ..model.rules import Rules


@dataclass(frozen=True, eq=False)
class Promise:
    """The expected rewards, each times its location's weight, must add up to `least`."""

    weights: np.ndarray
    least: float
    words: str
    option: str


@dataclass(frozen=True, eq=False)
class Limits:
    """Level j at location i adds `use[i, j, c]` to sum number `row[i, c]`, for each c.

    The sums are the budgets, then the limits on sites, then the promises (negated).
    """

    use: np.ndarray
    row: np.ndarray
    most: np.ndarray

    @classmethod
    def of(cls, rules: Rules, expected: np.ndarray, promises: list[Promise]) -> Limits:
        use, row, most = [], [], []  # type: ignore[var-annotated]
        for cap in rules.caps:
            use.append(cap.use(rules.steps.T * rules.step + np.zeros(len(expected))).T)
            row.append(len(most) + cap.pool)
            most.extend(cap.most * (1 + ROUNDING))
        for promise in promises:
            use.append(-promise.weights[:, None] * expected)
            row.append(np.full(len(expected), len(most)))
            most.append(-promise.least * (1 - ROUNDING))
        stacked = np.stack([np.broadcast_to(part, expected.shape) for part in use], axis=2)
        return cls(stacked, np.stack(row, axis=1), np.array(most, float))

    @cached_property
    def scale(self) -> np.ndarray:
        """The size of each sum, by which a general solver's numbers are kept near 1."""
        return np.where(self.most, np.abs(self.most), 1.0)

    def sums(self, levels: np.ndarray, pool: np.ndarray | None = None) -> np.ndarray:
        """(sums,) for a plan; or (pools, sums), split by the `pool` of each location."""
        used, count = self.use[np.arange(len(levels)), levels].ravel(), len(self.most)
        if pool is None:
            return np.bincount(self.row.ravel(), used, count)
        cells = (pool[:, None] * count + self.row).ravel()
        return np.bincount(cells, used, (pool.max() + 1) * count).reshape(-1, count)

    def hold(self, levels: np.ndarray) -> bool:
        return bool((self.sums(levels) <= self.most).all())

    def charge(self, prices: np.ndarray) -> np.ndarray:
        """(locations, levels + 1): what each choice pays at these prices for the sums."""
        return np.einsum("ijc,ic->ij", self.use, prices[self.row])
