"""Plans that give each location a level, within budgets."""

from collections.abc import Callable

import numpy as np

from ..model.problem import Problem
from .budgets import within_budgets
from .coupled import Search
from .limits import Limits, Promise
from .roam import Lot, with_roaming
from .solver import Solution, clash

MOST_BLAMED = 8  # promises that are each left out in turn, to see if they play a part in a clash


class KnapsackSolver:
    def __init__(self, problem: Problem, expect: Callable[[], np.ndarray], lot: Lot | None) -> None:
        self._efforts, self._expect = problem.efforts, expect
        self.rules = problem.rules if lot is None else with_roaming(problem, lot)
        """With this round's roaming visits required."""
        self.drawn = self.rules.low - problem.rules.low

    def solve(
        self, values: np.ndarray, promises: list[Promise], starts: list[Solution]
    ) -> Solution:
        if promises or self.rules.other_caps:
            search = self._search(values, promises, starts)
            if search.levels is None:
                raise clash(self._to_blame(values, promises, starts), search.bound == -np.inf)
            levels, gap = search.levels, search.gap
        else:
            levels, gap, _ = within_budgets(self.rules, values)
        if gap:
            value = values[np.arange(len(levels)), levels].sum()
            gap /= max(abs(value), abs(value + gap))
        return Solution(levels, self._efforts[levels], float(gap))

    def _search(
        self, values: np.ndarray, promises: list[Promise], starts: list[Solution]
    ) -> Search:
        search = Search(self.rules, values, Limits.of(self.rules, self._expect(), promises))
        search.run([start.levels for start in starts])
        return search

    def _to_blame(
        self, values: np.ndarray, promises: list[Promise], starts: list[Solution]
    ) -> list[Promise]:
        for promise in promises[:MOST_BLAMED]:
            rest = [other for other in promises if other is not promise]
            if len(rest) > 1 and self._search(values, rest, starts).bound == -np.inf:
                promises = rest
        return promises
