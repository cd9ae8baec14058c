"""The one way from reward curves to a plan, for every policy and every rule."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, amount
from ..model.checks import numbers
from ..model.problem import Problem
from ..model.rules import Rules
from .budgets import within_budgets
from .coupled import Search
from .limits import Limits, Promise
from .roam import with_roaming


class Solution(NamedTuple):
    levels: np.ndarray
    gap: float
    """How much better the best plan could be, as a share of the objective. 0 when proven best."""


class Planner:
    """Plans for one round of `problem`.

    Plans chase `curves`, which may be optimistic. Floors and losses are judged on `expect()`.
    `rules` are the problem's, with this round's roaming visits required.
    """

    def __init__(
        self, problem: Problem, curves: np.ndarray, expect: Callable[[], np.ndarray], rules: Rules
    ) -> None:
        self.problem, self.curves, self._expect, self.rules = problem, curves, expect, rules

    @cached_property
    def expected(self) -> np.ndarray:
        return self._expect()

    def plan(self, weights: np.ndarray | None = None) -> Solution:
        """The best plan for `weights`; by default, for the problem's own objective."""
        if weights is None and self.problem.max_loss is not None:
            return self.within_loss(self.problem.max_loss)
        values = (self.problem.weights if weights is None else weights)[:, None] * self.curves
        if self.problem.max_loss is not None:
            return self._capped(values, self.problem.max_loss)
        if not self.problem.floors:
            return self._solve(values, [], [])
        return self._solve(values, *self.floors)

    def within_loss(self, loss: float) -> Solution:
        """The most expected priority, for at most this share of the reward-only plan's finds."""
        # The trace of reward settles ties in priority, as when all ranks are equal.
        return self._capped((self.problem.priority_weights + 1e-7)[:, None] * self.expected, loss)

    def _capped(self, values: np.ndarray, loss: float) -> Solution:
        floors, starts = self.floors
        promises = [*floors, self.loss_promise(loss)]
        return self._solve(values, promises, [*starts, self.reward_only.levels])

    def loss_promise(self, loss: float) -> Promise:
        least = (1 - loss) * self.problem.harm @ self.rewards(self.reward_only.levels)
        words = f"max_loss {amount(100 * loss)}% ({amount(least)} expected finds)"
        return Promise(self.problem.harm, least, words, "max_loss")

    @cached_property
    def reward_only(self) -> Solution:
        """The plan under the same rules for someone who ranks no group and sets no floor."""
        return self._solve(self.problem.harm[:, None] * self.curves, [], [])

    def unpromised(self, values: np.ndarray) -> np.ndarray:
        """The best levels for any values, with floors and losses set aside."""
        return self._solve(values, [], []).levels

    def rewards(self, levels: np.ndarray) -> np.ndarray:
        return self.expected[np.arange(len(levels)), levels]

    @cached_property
    def floors(self) -> tuple[list[Promise], list[np.ndarray]]:
        """The promise made by each floor, and the plan that is best for its group alone."""
        promises, plans = [], []
        for g, part in self.problem.floors.items():
            density = self.problem.density[:, g]
            plans.append(self.unpromised(density[:, None] * self.expected))
            least = part * density @ self.rewards(plans[-1])
            words = f"the floor {self.problem.groups[g]}={amount(100 * part)}%"
            promises.append(Promise(density, least, f"{words} (benefit {amount(least)})", "floor"))
        return promises, plans

    def _solve(
        self, values: np.ndarray, promises: list[Promise], starts: list[np.ndarray]
    ) -> Solution:
        if promises or len(self.rules.max_sites):
            search = self._search(values, promises, starts)
            if search.levels is None:
                raise self._clash(values, promises, starts, proven=search.bound == -np.inf)
            levels, gap = search.levels, search.gap
        else:
            levels, gap, _ = within_budgets(self.rules, values)
        if gap:
            value = values[np.arange(len(levels)), levels].sum()
            gap /= max(abs(value), abs(value + gap))
        return Solution(levels, float(gap))

    def _search(
        self, values: np.ndarray, promises: list[Promise], starts: list[np.ndarray]
    ) -> Search:
        search = Search(self.rules, values, Limits.of(self.rules, self.expected, promises))
        search.run(starts)
        return search

    def _clash(
        self, values: np.ndarray, promises: list[Promise], starts: list[np.ndarray], proven: bool
    ) -> InputError:
        """Name promises that cannot be kept together, leaving out those that play no part."""
        for promise in promises[:8]:
            rest = [other for other in promises if other is not promise]
            if len(rest) > 1 and self._search(values, rest, starts).bound == -np.inf:
                promises = rest
        return InputError(
            f"{'No plan can' if proven else 'No plan was found that can'} keep "
            f"{' and '.join(promise.words for promise in promises)} together. Ease one of them.",
            promises[0].option,
        )


def best_plan(problem: Problem, curves: ArrayLike, seed: int = 0) -> np.ndarray:
    """The best effort for each location, were the curves (locations, levels + 1) known.

    `seed` draws the roaming visits, if the problem has any.
    """
    curves = numbers("curves", curves, (len(problem), problem.levels + 1))
    rules = with_roaming(problem, np.zeros(len(problem)), curves[:, 1], [seed])
    solution = Planner(problem, curves, lambda: curves, rules).plan()
    if solution.gap:
        warn(f"Not proven optimal: the gap is {100 * solution.gap:.2g}%.", stacklevel=2)
    return problem.efforts[solution.levels]
