"""Rules of thumb to compare learners with."""

import numpy as np

from ..model.problem import Problem
from .policy import Learner, Policy


class Random(Policy):
    """The paper's baseline: a plan drawn at random.

    Args:
        problem: What to plan for.
        seed: Breaks ties and draws roaming visits. Default: random.

    Example:
        >>> float(rc.Random(rc.Problem([[1], [1]], budget=3), seed=0).plan().sum())
        3.0
    """

    def index(self) -> np.ndarray:
        rng = np.random.default_rng([self.seed, 4, self.clock])
        rises = rng.random((len(self.problem), self.problem.levels + 1))
        rises[:, 0] = 0
        return rises.cumsum(axis=1)

    def weights(self) -> np.ndarray:
        return np.ones(len(self.problem))


class EvenSpread(Policy):
    """The same effort everywhere, as near as the steps allow.

    Where costs are alike, what is left over moves around.

    Args:
        problem: What to plan for.
        seed: Breaks ties and draws roaming visits. Default: random.

    Example:
        >>> rc.EvenSpread(rc.Problem([[1], [9]], budget=4)).plan().tolist()
        [2.0, 2.0]
    """

    def index(self) -> np.ndarray:
        # A dear step is worth as much more as it costs, or its location would get less.
        rules = self.problem.rules
        worth = np.maximum(np.diff(rules.costs), 1e-9) * np.diff(np.sqrt(rules.steps))
        index = np.c_[np.zeros(len(worth)), worth.cumsum(axis=1)]
        return index * np.ones((len(self.problem), 1))

    def weights(self) -> np.ndarray:
        return np.ones(len(self.problem))


class HotSpots(Learner):
    """Go where finds for each unit of effort have been highest, times the location's weight.

    Each location starts with one imagined find, at the rate of all locations together.

    Args:
        problem: What to plan for.
        seed: Breaks ties and draws roaming visits. Default: random.

    Example:
        >>> policy = rc.HotSpots(rc.Problem([[1], [1]], budget=2, reward="count"))
        >>> policy.observe(effort=[1, 1], finds=[0, 3])
        >>> policy.plan().tolist()
        [0.0, 2.0]
    """

    def __init__(self, problem: Problem, seed: int | None = None) -> None:
        super().__init__(problem, seed)
        self._steps, self._finds = np.zeros((2, len(problem)))

    def learn(self, effort: np.ndarray, finds: np.ndarray) -> None:
        self._steps += effort / self.problem.step
        self._finds += (effort > 0) * (finds if self.problem.reward == "count" else finds > 0)

    def rates(self) -> np.ndarray:
        """(locations,): finds for each unit of effort."""
        overall = (self._finds.sum() + 1) / (self._steps.sum() + 1)
        return (self._finds + 1) / (self._steps + 1 / overall) / self.problem.step

    def index(self) -> np.ndarray:
        return np.outer(self.rates(), self.problem.efforts)

    def estimate(self) -> np.ndarray:
        return self.index() if self.problem.reward == "count" else np.minimum(self.index(), 1)
