"""The one way from reward curves to a plan, for every policy and every rule."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, amount
from ..model.checks import numbers, whole
from ..model.problem import Problem
from ..model.score import between_levels
from .by_knapsack import KnapsackSolver
from .limits import Promise
from .roam import Lot
from .solver import Solution, Solver

if TYPE_CHECKING:
    from ..routes.route import Routes


class Floors(NamedTuple):
    promises: list[Promise]
    plans: list[Solution]
    """For each, the plan that is best for its group alone."""


class Planner:
    """Plans for one round of `problem`.

    Plans chase `curves`, which may be optimistic. Floors and losses are judged on `expect()`.
    The `lot` draws the roaming visits, and `seed` is the router's.
    """

    def __init__(
        self,
        problem: Problem,
        curves: np.ndarray,
        expect: Callable[[], np.ndarray],
        lot: Lot | None = None,
        seed: int = 0,
    ) -> None:
        self.problem, self.curves, self._expect = problem, curves, expect
        self._lot, self._seed = lot, seed
        self.solver: Solver
        if problem.posts:
            from .by_routes import RouteSolver

            self.solver = RouteSolver(problem, cache(expect), lot, seed)
        else:
            self.solver = KnapsackSolver(problem, lambda: self.expected, lot)

    def for_problem(self, problem: Problem) -> Planner:
        """With the same beliefs and luck, for the same locations under other rules."""
        return Planner(problem, self.curves, lambda: self.expected, self._lot, self._seed)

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
        return self.above_floors(values)

    def above_floors(self, values: np.ndarray) -> Solution:
        """The best plan for any values, with `max_loss` set aside."""
        return self.solver.solve(values, self.floors.promises, self.floors.plans)

    def within_loss(self, loss: float) -> Solution:
        """The most expected priority, for at most this share of the reward-only plan's finds."""
        # The trace of reward settles ties in priority, as when all ranks are equal.
        return self._capped((self.problem.priority_weights + 1e-7)[:, None] * self.expected, loss)

    def _capped(self, values: np.ndarray, loss: float) -> Solution:
        promises = [*self.floors.promises, self.loss_promise(loss)]
        return self.solver.solve(values, promises, [*self.floors.plans, self.reward_only])

    def loss_promise(self, loss: float) -> Promise:
        least = (1 - loss) * self.problem.harm @ self.rewards(self.reward_only.levels)
        weighed = "" if (self.problem.harm == 1).all() else ", each counted by its harm"
        words = f"max_loss {amount(100 * loss)}% ({amount(least)} expected finds{weighed})"
        return Promise(self.problem.harm, least, words, "max_loss")

    @cached_property
    def reward_only(self) -> Solution:
        """The plan under the same rules for someone who ranks no group and sets no floor."""
        return self.unpromised(self.problem.harm[:, None] * self.curves)

    def unpromised(self, values: np.ndarray) -> Solution:
        """The best plan for any values, with floors and losses set aside."""
        return self.solver.solve(values, [], [])

    def rewards(self, levels: np.ndarray) -> np.ndarray:
        """Effort past a location's highest level adds nothing."""
        return between_levels(self.expected, np.minimum(levels, self.problem.rules.high))

    @cached_property
    def floors(self) -> Floors:
        promises, plans = [], []
        for g, part in self.problem.floors.items():
            density = self.problem.density[:, g]
            plans.append(self.unpromised(density[:, None] * self.expected))
            least = part * density @ self.rewards(plans[-1].levels)
            words = f"the floor {self.problem.groups[g]}={amount(100 * part)}%"
            promises.append(Promise(density, least, f"{words} (benefit {amount(least)})", "floor"))
        return Floors(promises, plans)


def best_plan(problem: Problem, curves: ArrayLike, seed: int = 0) -> np.ndarray:
    """The best effort for each location, were the curves known.

    Args:
        problem: What to plan for.
        curves: (locations, levels + 1), the expected reward.
        seed: Draws the roaming visits, if the problem has any.

    Example:
        >>> problem = rc.Problem([[1], [1]], budget=1, max_effort=1)
        >>> rc.best_plan(problem, [[0, 0.2], [0, 0.7]]).tolist()
        [0.0, 1.0]
    """
    solution = _best(problem, curves, seed)
    if solution.gap:
        warn(f"Not proven optimal: the gap is {100 * solution.gap:.2g}%.", stacklevel=2)
    return solution.effort


def best_routes(problem: Problem, curves: ArrayLike, seed: int = 0) -> Routes:
    """The best patrols that the router finds, were the curves known.

    Args:
        problem: What to plan for. It needs `paths` and `posts`.
        curves: (locations, levels + 1), the expected reward. It is straight between levels, and
            flat past the last.
        seed: The same one gives the same routes.

    Example:
        >>> paths = rc.Paths(start=[0, 1, 1], end=[1, 0, 1], km=[1, 1, 1], minutes=[20, 20, 20])
        >>> problem = rc.Problem([[1], [1]], max_effort=2, paths=paths, posts=[rc.Post(0, 1, 60)])
        >>> rc.best_routes(problem, [[0, 0, 0], [0, 1, 2]])[0].locations
        [0, 1, 1, 0]
    """
    return routes_of(_best(needing_posts(problem), curves, seed))


def needing_posts(problem: Problem) -> Problem:
    if not problem.posts:
        raise InputError("Routes need a problem with paths and posts.", "posts")
    return problem


def routes_of(solution: Solution) -> Routes:
    assert solution.routes is not None
    return solution.routes


def _best(problem: Problem, curves: ArrayLike, seed: int) -> Solution:
    known, seed = numbers("curves", curves, (len(problem), problem.levels + 1)), whole("seed", seed)
    lot = Lot(np.zeros(len(problem)), known[:, 1], [seed]) if problem.roam else None
    return Planner(problem, known, lambda: known, lot, seed).plan()
