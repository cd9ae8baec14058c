"""What every policy shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..model.checks import numbers, whole
from ..model.problem import Problem
from ..solve.planner import Planner, needing_posts, routes_of
from ..solve.roam import Lot

if TYPE_CHECKING:
    from ..routes.route import Routes


class Policy(ABC):
    """A policy values each level of each location; the solver turns that into a plan.

    Args:
        problem: What to plan for.
        seed: Breaks ties and draws roaming visits. Default: random.
    """

    def __init__(self, problem: Problem, seed: int | None = None) -> None:
        self.problem = problem
        self.seed = (
            int(np.random.default_rng().integers(2**53)) if seed is None else whole("seed", seed)
        )
        self.round = 1
        """1 + the rounds observed."""
        self._last_visit = np.full(len(problem), -3.0)  # Never, counts as well before round 1.
        # Each round reads its own window of this table, so `plan` need not move a generator on.
        noise = np.random.default_rng([self.seed, 2]).random(
            (len(problem) + 1009, problem.levels + 1)
        )
        self._tie_breaks = 1 + 1e-9 * noise

    def plan(self) -> np.ndarray:
        """The effort for each location this round, within every rule.

        It is on the step grid; or, with posts, it is the effort that `routes` give.
        """
        return self.planner().plan(self.weights()).effort

    def routes(self) -> "Routes":
        """This round's patrols. The problem needs `paths` and `posts`."""
        needing_posts(self.problem)
        return routes_of(self.planner().plan(self.weights()))

    def observe(self, effort: ArrayLike, finds: ArrayLike) -> None:
        """Learn from one round: the effort really spent, planned or not, and what was found."""
        shape = (len(self.problem),)
        effort, finds = numbers("effort", effort, shape), numbers("finds", finds, shape)
        self.learn(effort, finds)
        np.putmask(self._last_visit, effort > 0.0, float(self.round))
        self.round += 1

    def wait(self, rounds: int) -> None:
        """Let rounds pass with no effort anywhere, as to plan for one that is further ahead."""
        self._last_visit -= whole("rounds", rounds)

    def planner(
        self, draw: int | None = None, expect: Callable[[], np.ndarray] | None = None
    ) -> Planner:
        """This round's planning problem.

        `draw` picks the roaming lot, in place of the round. `expect` stands in for `expectation`.
        """
        problem, start = self.problem, self.round * 389 % 1009
        index, lot, draw = self.index(), None, self.round if draw is None else draw
        if problem.roam:
            lot = Lot(self.round - self._last_visit, index[:, 1], [self.seed, 3, draw])
        curves = index * self._tie_breaks[start : start + len(problem)]
        return Planner(problem, curves, expect or self.expectation, lot, self.seed + draw)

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
