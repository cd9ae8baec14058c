"""What every policy shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..compiled import compiled
from ..model.checks import numbers, whole
from ..model.problem import Problem
from ..solve.budgets import plain_budget
from ..solve.knapsack import plain_plan
from ..solve.planner import Planner, needing_posts, routes_of
from ..solve.roam import Lot

if TYPE_CHECKING:
    from ..routes.route import Routes

FLOAT = np.dtype(float)
WINDOWS, STRIDE = 1009, 389  # Primes, so that a window comes round again only after all the others.


class Policy(ABC):
    """A policy values each level of each location; the solver turns that into a plan.

    Args:
        problem: What to plan for.
        seed: Breaks ties and draws roaming visits. Default: random.

    Example:
        >>> class LastFirst(rc.Policy):
        ...     def index(self):
        ...         return np.outer(np.arange(len(self.problem)), self.problem.efforts)
        >>> LastFirst(rc.Problem([[1], [1], [1]], budget=3, max_effort=2)).plan().tolist()
        [0.0, 1.0, 2.0]
    """

    def __init__(self, problem: Problem, seed: int | None = None) -> None:
        self.problem = problem
        self.seed = (
            int(np.random.default_rng().integers(2**53)) if seed is None else whole("seed", seed)
        )
        self.round = 1
        """1 + the rounds observed."""
        self.clock = 1
        """1 + the rounds that have passed, be they observed or waited."""
        self._last_visit = np.full(len(problem), -3.0)  # Never, counts as well before round 1.
        self._shape = len(problem), problem.levels + 1
        self._plain_for, self._plain_steps = problem, plain_budget(problem)
        # Each round reads its own window of this table, so `plan` need not move a generator on.
        shape = (len(problem) + WINDOWS, problem.levels + 1)
        self._jitter = 1 + 1e-9 * np.random.default_rng([self.seed, 2]).random(shape)

    def plan(self) -> np.ndarray:
        """The effort for each location this round, within every rule.

        It is on the step grid; or, with posts, it is the effort that `routes` give.
        """
        problem, weights = self.problem, self.weights()
        if problem is not self._plain_for:
            self._plain_for, self._plain_steps = problem, plain_budget(problem)
        if self._plain_steps is None:
            return self.planner().plan(weights).effort
        if weights is None:
            weights = problem.weights
        index, ties = self._checked_index(), self._tie_breaks()
        return plain_plan(weights, index, ties, self._plain_steps, problem.efforts)

    def routes(self) -> Routes:
        """This round's patrols. The problem needs `paths` and `posts`."""
        needing_posts(self.problem)
        return routes_of(self.planner().plan(self.weights()))

    def observe(self, effort: Any, finds: Any) -> None:
        """Learn from one round: the effort really spent, planned or not, and what was found.

        Finds where there was no effort are passed over.
        """
        shape = self._last_visit.shape
        if not (
            _is_ready(effort, shape) and _is_ready(finds, shape) and _are_amounts(effort, finds)
        ):
            effort, finds = numbers("effort", effort, shape), numbers("finds", finds, shape)
        self.learn(effort, finds)
        _note_visits(self._last_visit, effort, self.clock)
        self.round += 1
        self.clock += 1

    def _checked_index(self) -> np.ndarray:
        index, shape = self.index(), self._shape
        if _is_ready(index, shape) and _all_finite(index):
            return index
        if np.shape(index) in (shape[1:], (1, shape[1])):  # One row for all locations.
            index = np.broadcast_to(index, shape)
        return numbers("index", index, shape, signed=True).copy()

    def wait(self, rounds: int) -> None:
        """Let rounds pass with no effort anywhere, as to plan for one that is further ahead."""
        self.clock += whole("rounds", rounds)

    def planner(
        self, draw: int | None = None, expect: Callable[[], np.ndarray] | None = None
    ) -> Planner:
        """This round's planning problem.

        `draw` picks the roaming lot, in place of the round. `expect` stands in for `expectation`.
        """
        index, lot = self._checked_index(), None
        if draw is None:
            draw = self.clock
        if self.problem.roam:
            lot = Lot(self.clock - self._last_visit, index[:, 1], [self.seed, 3, draw])
        curves = index * self._tie_breaks()
        return Planner(self.problem, curves, expect or self.expectation, lot, self.seed + draw)

    def _tie_breaks(self) -> np.ndarray:
        """(locations, levels + 1): factors that are all but 1, and differ from round to round."""
        start = self.clock * STRIDE % WINDOWS
        return self._jitter[start : start + self._shape[0]]

    @abstractmethod
    def index(self) -> np.ndarray:
        """(locations, levels + 1): what each level seems worth, before weighting."""

    def weights(self) -> np.ndarray | None:
        """Weights to plan for in place of the problem's objective, if any."""
        return None

    def learn(self, effort: np.ndarray, finds: np.ndarray) -> None:  # noqa: B027
        """Take in a round that has been checked."""

    def expectation(self) -> np.ndarray:
        """The curves that floors and losses are judged on."""
        return self.index()


class Learner(Policy):
    """A policy that forecasts."""

    @abstractmethod
    def estimate(self) -> np.ndarray:
        """(locations, levels + 1): the expected reward."""

    def expectation(self) -> np.ndarray:
        return self.estimate()


# The next three are `numbers` for input that is sound already, in a fifth of the time.


def _is_ready(values: Any, shape: tuple[int, ...]) -> bool:
    return type(values) is np.ndarray and values.dtype == FLOAT and values.shape == shape


@compiled
def _all_finite(values: np.ndarray) -> bool:
    count = 0
    for value in values.flat:
        count += abs(value) < np.inf
    return count == values.size


@compiled
def _are_amounts(effort: np.ndarray, finds: np.ndarray) -> bool:
    sound = True
    for i in range(len(effort)):
        sound &= 0 <= effort[i] < np.inf and 0 <= finds[i] < np.inf
    return sound


@compiled
def _note_visits(last_visit: np.ndarray, effort: np.ndarray, now: int) -> None:
    for i in range(len(effort)):
        if effort[i] > 0:
            last_visit[i] = now
