"""What a plan may do: the budget, and the limits on each location."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, amount, examples, plural
from . import DEFAULT_LEVELS
from .checks import number, numbers, whole
from .rule import Budget, Cap, Closed, Least, Most, Rule, Sites, WholeSteps

MAX_LEVELS = 1_000
MAX_CHOICES = 20_000_000  # locations × levels


@dataclass(frozen=True, eq=False)
class Rules:
    """The rules of a `Problem`, checked against each other, with effort in whole steps."""

    step: float
    low: np.ndarray
    """(locations,): the lowest level allowed. A level is a number of steps."""
    high: np.ndarray
    """(locations,): the highest level allowed; 0 where closed."""
    levels: int
    cost: np.ndarray
    access_cost: np.ndarray
    sectors: tuple[str, ...]
    """Names, sorted; empty without sectors."""
    sector: np.ndarray
    """(locations,): position in `sectors`."""
    budgets: np.ndarray
    """One for the whole plan, or one for each sector."""
    max_sites: np.ndarray
    """No limit, one for the whole plan, or one for each sector."""
    closed: np.ndarray
    on_foot: bool
    """Routes decide the effort. The budget is then only a rough figure, and effort need not be
    whole steps."""

    @cached_property
    def each(self) -> list[Rule]:
        """Every rule that a plan can break."""
        ends: list[Rule] = [Closed(self.closed), Least(self.low * self.step)]
        if self.on_foot:
            return ends
        most = Most(np.where(self.closed, np.inf, self.high * self.step))
        return [*self.caps, *ends, most, WholeSteps(self.step)]

    @property
    def caps(self) -> list[Cap]:
        """The rules that tie locations together. The budget is the first."""
        return [self.budget, *self.other_caps]

    @cached_property
    def budget(self) -> Budget:
        return Budget(self.budgets, self.sector, self.sectors, self.cost, self.access_cost)

    @cached_property
    def other_caps(self) -> list[Cap]:
        """With any of these, a plan is more than a knapsack."""
        return [Sites(self.max_sites, self.sector, self.sectors)] if len(self.max_sites) else []

    @cached_property
    def costs(self) -> np.ndarray:
        """Budget used at each level: (locations, levels + 1), or one row if all are alike."""
        rows = None if np.ptp(self.cost) or np.ptp(self.access_cost) else 1
        moving = self.cost[:rows, None] * self.step * self.steps
        return moving + self.access_cost[:rows, None] * (self.steps > 0)

    @cached_property
    def allowed(self) -> np.ndarray:
        return (self.low[:, None] <= self.steps) & (self.steps <= self.high[:, None])

    @cached_property
    def limited(self) -> bool:
        """Is any level ruled out anywhere?"""
        return bool(self.low.any() or (self.high < self.levels).any())

    @cached_property
    def unit_cost(self) -> float:
        """What a step costs, if every step costs the same; else 0."""
        alike = len(self.costs) == 1 and not self.access_cost[0]
        return float(self.costs[0, 1]) if alike else 0.0

    @cached_property
    def steps(self) -> np.ndarray:
        """(1, levels + 1): the steps in each level."""
        return np.arange(self.levels + 1.0)[None]

    @cached_property
    def members(self) -> list[Any]:
        """For each budget, an index to the locations that draw on it."""
        if len(self.budgets) == 1:
            return [slice(None)]
        return np.split(
            np.argsort(self.sector, kind="stable"), np.bincount(self.sector).cumsum()[:-1]
        )


def make_rules(
    names: Sequence[object],
    budget: float | Mapping[str, float],
    step: float,
    min_effort: ArrayLike,
    max_effort: ArrayLike | None,
    closed: ArrayLike,
    cost: ArrayLike,
    access_cost: ArrayLike,
    sector: Sequence[object] | None,
    max_sites: int | Mapping[str, int] | None,
    on_foot: bool,
) -> Rules:
    """Check `Problem`'s arguments of the same names, and refuse rules that clash."""
    n, step = len(names), number("step", step, positive=True)
    least = _each("min_effort", min_effort, n)
    most = _each("max_effort", DEFAULT_LEVELS * step if max_effort is None else max_effort, n)
    shut = _each("closed", closed, n)
    if not np.isin(shut, (0, 1)).all():
        raise InputError("closed must be true or false for each location.", "closed")
    low, high = np.ceil(least / step - 1e-9), np.floor(most / step + 1e-9)
    levels = high.max()
    if levels < 1:
        raise InputError(
            f"max_effort ({amount(most.max())}) is less than one step ({amount(step)}), "
            "so no location could get any effort. Raise max_effort or lower step.",
            "max_effort",
        )
    check_size(n, levels, f"A step of {step:g} up to max_effort {amount(most.max())} makes")
    high[shut > 0] = 0
    if (low > high).any():
        i = int((low > high).argmax())
        why = (
            "it is closed"
            if shut[i]
            else f"its max_effort is {amount(most[i])}, in steps of {amount(step)}"
        )
        raise InputError(
            f'Location "{names[i]}" has a min_effort of {amount(least[i])}, but {why}.',
            "min_effort",
        )

    if sector is not None and np.shape(np.asarray(sector, object)) != (n,):
        raise InputError(f"sector must hold one name for each of the {n} locations.", "sector")
    labels = np.array([str(name) for name in (() if sector is None else sector)], object)
    sectors, index = np.unique(labels, return_inverse=True)
    limits = [] if max_sites is None else _by_sector("max_sites", max_sites, sectors)
    rules = Rules(
        step=step,
        low=low.astype(int),
        high=high.astype(int),
        levels=int(levels),
        cost=_each("cost", cost, n),
        access_cost=_each("access_cost", access_cost, n),
        sectors=tuple(sectors),
        sector=index if len(sectors) else np.zeros(n, int),
        budgets=np.array([number("budget", b) for b in _by_sector("budget", budget, sectors)]),
        max_sites=np.array([whole("max_sites", limit) for limit in limits], int),
        closed=shut > 0,
        on_foot=on_foot,
    )
    clashes = [
        text for cap in rules.caps for text in cap.excess(rules.low * step, "required effort")
    ]
    if clashes and not on_foot:
        raise InputError("; ".join(clashes) + ".", "min_effort")
    return rules


def check_size(locations: int, levels: float, cause: str = "That makes") -> None:
    if levels > MAX_LEVELS or locations * levels > MAX_CHOICES:
        raise InputError(
            f"{cause} {levels:,.0f} levels at each of {plural(locations, 'location')}. The limits "
            f"are {MAX_LEVELS:,} levels and {MAX_CHOICES:,} locations × levels. Use a larger step.",
            "step",
        )


def _each(name: str, value: ArrayLike, n: int) -> np.ndarray:
    if np.ndim(value) == 0:
        return np.full(n, number(name, value))
    return numbers(name, value, (n,)).copy()


def _by_sector(name: str, value: Any, sectors: np.ndarray) -> list[Any]:
    if not isinstance(value, Mapping):
        return [value]
    if not len(sectors):
        raise InputError(f"{name} is given by sector, but no sector is set.", "sector")
    given = {str(key): limit for key, limit in value.items()}
    if unknown := sorted(given.keys() - set(sectors)):
        raise InputError(
            f"{name} is given for {examples(unknown)}, but no location is in such a sector. "
            f"The sectors are {examples(sectors, 20)}.",
            name,
        )
    if missing := [sector for sector in sectors if sector not in given]:
        raise InputError(f"Sector {examples(missing)} has no {name}. Give it one, even 0.", name)
    return [given[sector] for sector in sectors]
