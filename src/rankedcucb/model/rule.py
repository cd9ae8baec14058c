"""The kinds of rule. Each states its limits, and says in the user's words how a plan breaks it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import amount, examples, plural

ROUNDING = 1e-12  # Three steps of 0.1 fit a budget of 0.3, although 3 * 0.1 > 0.3 in floats.
NEAR = 1e-9  # of an effort


class Rule(ABC):
    @abstractmethod
    def broken(self, efforts: np.ndarray) -> np.ndarray:
        """For plans (..., locations): True at each location, or each sum, that breaks it."""

    @abstractmethod
    def violations(self, effort: np.ndarray, names: Sequence[object]) -> list[str]:
        """Sentences, for one plan."""


@dataclass(frozen=True, eq=False)
class Cap(Rule):
    """A sum over locations that may not pass `most`: one for the plan, or one for each sector."""

    most: np.ndarray
    sector: np.ndarray
    sectors: tuple[str, ...]

    @abstractmethod
    def use(self, efforts: np.ndarray) -> np.ndarray:
        """What each location adds to its sum."""

    @abstractmethod
    def _words(self, used: float, most: float) -> str: ...

    @property
    def pool(self) -> np.ndarray:
        """The sum that each location counts in."""
        return self.sector if len(self.most) > 1 else np.zeros_like(self.sector)

    def label(self, k: int) -> str:
        """The start of a message about one of the sums."""
        return f"{self.sectors[k]}: " if len(self.most) > 1 else ""

    def room(self, effort: np.ndarray) -> np.ndarray:
        """What a plan leaves of each limit."""
        return self.most - self.sums(effort)

    def sums(self, efforts: np.ndarray) -> np.ndarray:
        used, pool, count = self.use(efforts), self.pool, len(self.most)
        if count == 1:
            return used.sum(axis=-1, keepdims=True, dtype=float)
        return np.apply_along_axis(lambda plan: np.bincount(pool, plan, count), -1, used)

    def broken(self, efforts: np.ndarray) -> np.ndarray:
        return self.sums(efforts) > self.most * (1 + 2 * ROUNDING)

    def excess(self, effort: np.ndarray, what: str) -> list[str]:
        """A clause for each sum that `effort`, called `what`, takes past its limit."""
        sums = self.sums(effort)
        return [
            f"{self.label(k)}{what} {self._words(sums[k], self.most[k])}"
            for k in np.flatnonzero(self.broken(effort)).tolist()
        ]

    def violations(self, effort: np.ndarray, names: Sequence[object]) -> list[str]:
        what = "the plan" if len(self.most) > 1 else "The plan"
        return [f"{clause}." for clause in self.excess(effort, what)]


@dataclass(frozen=True, eq=False)
class Budget(Cap):
    cost: np.ndarray
    access_cost: np.ndarray

    def use(self, efforts: np.ndarray) -> np.ndarray:
        return self.cost * efforts + self.access_cost * (efforts > 0)

    def _words(self, used: float, most: float) -> str:
        whose = "its" if len(self.most) > 1 else "the"
        return f"costs {amount(used)}, {whose} budget is {amount(most)}"


class Sites(Cap):
    def use(self, efforts: np.ndarray) -> np.ndarray:
        return 1.0 * (efforts > 0)

    def _words(self, used: float, most: float) -> str:
        return f"takes {plural(used, 'site')}, max_sites is {most}"


@dataclass(frozen=True, eq=False)
class AtEach(Rule):
    """A rule that each location keeps or breaks on its own."""

    limit: np.ndarray | float

    @property
    @abstractmethod
    def fault(self) -> str: ...

    def violations(self, effort: np.ndarray, names: Sequence[object]) -> list[str]:
        if not len(wrong := np.flatnonzero(self.broken(effort)).tolist()):
            return []
        listed = examples(names[i] for i in wrong)
        return [f"{self.fault} at {plural(len(wrong), 'location')}: {listed}."]


class Closed(AtEach):
    fault = "Effort where it is closed"

    def broken(self, efforts: np.ndarray) -> np.ndarray:
        return self.limit & (efforts > 0)  # type: ignore[operator]


class Most(AtEach):
    fault = "More than max_effort"

    def broken(self, efforts: np.ndarray) -> np.ndarray:
        return efforts > self.limit * (1 + NEAR)


class Least(AtEach):
    fault = "Less than the required effort"

    def broken(self, efforts: np.ndarray) -> np.ndarray:
        return efforts < self.limit * (1 - NEAR)


class WholeSteps(AtEach):
    @property
    def fault(self) -> str:
        return f"Effort that is not in steps of {amount(float(self.limit))}"

    def broken(self, efforts: np.ndarray) -> np.ndarray:
        steps = efforts / self.limit
        return np.abs(steps - steps.round()) > NEAR
