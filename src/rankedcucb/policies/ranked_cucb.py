"""The paper's algorithm, and the two baselines that share its learner."""

import math

import numpy as np

from ..compiled import compiled
from ..errors import InputError
from ..model.checks import choice, number
from ..model.problem import Problem
from .policy import Learner


class RankedCUCB(Learner):
    """RankedCUCB (Xu et al., IJCAI 2022): a confidence bound for each location and level.

    Effort between two levels counts for the lower one, and effort above the maximum for the top
    one: more effort finds at least as much, so the upper bounds stay upper bounds.

    Args:
        problem: What to plan for. Its reward must be "detection".
        seed: Breaks ties and draws roaming visits. Default: random.
        radius: "log" is sqrt(3 ln t / 2n), which has no regret in the limit. "fixed" is
            sqrt(ln 10 / 2n), as the authors ran it.
        lipschitz: The most that reward can rise from no effort to `max_effort`, at any slope.
            The authors used 1.
        phase_in: Count only 1 − t^(−1/3) of the priority in round t, as the authors did.

    Example:
        >>> policy = rc.RankedCUCB(rc.Problem([[1], [1]], budget=1, max_effort=1), seed=0)
        >>> policy.observe(effort=[1, 1], finds=[0, 1])
        >>> policy.plan().tolist()
        [0.0, 1.0]
    """

    def __init__(
        self,
        problem: Problem,
        seed: int | None = None,
        *,
        radius: str = "log",
        lipschitz: float | None = None,
        phase_in: bool = True,
    ) -> None:
        if problem.reward != "detection":
            raise InputError(
                f'{type(self).__name__} needs the reward "detection", as its bounds hold only for '
                "rewards between 0 and 1. PooledUCB serves counts.",
                "reward",
            )
        super().__init__(problem, seed)
        self._log = choice("radius", radius, ("log", "fixed")) == "log"
        self._rise = (
            math.inf if lipschitz is None else number("lipschitz", lipschitz) / problem.levels
        )
        self._phase_in = phase_in
        self._pulls, self._hits = np.zeros((2, len(problem), problem.levels + 1))

    def index(self) -> np.ndarray:
        spread = 3 * math.log(self.round) if self._log else math.log(10)
        return _bounds(self._pulls, self._hits, spread / 2, self._rise)

    def weights(self) -> np.ndarray | None:
        problem = self.problem
        if not self._phase_in or problem.max_loss is not None:
            return None
        counted = (1 - self.round ** (-1 / 3)) * (1 - problem.reward_weight)
        return _mixed(problem.reward_weight, counted, problem.priority_weights)

    def learn(self, effort: np.ndarray, finds: np.ndarray) -> None:
        _count(self._pulls, self._hits, effort, finds, self.problem.step)

    def estimate(self) -> np.ndarray:
        """Each level's share of visits with a find.

        An untried level takes the best share seen below it: all that is known is that reward rises.
        """
        mean = self._hits / np.maximum(self._pulls, 1)
        return np.where(self._pulls > 0, mean, np.maximum.accumulate(mean, axis=1))

    def expectation(self) -> np.ndarray:
        """By the estimate, to try anything new would break a floor or a cap on loss. So those are
        judged on the bounds, and come true only as these tighten."""
        return self.index()


class Lizard(RankedCUCB):
    """Baseline: seeks reward alone, whoever lives there.

    It takes the arguments of `RankedCUCB`.

    Example:
        >>> rc.Lizard(rc.Problem([[3, 1], [1, 3]], budget=1)).weights().tolist()
        [1.0, 1.0]
    """

    def weights(self) -> np.ndarray:
        return self.problem.harm


class NaiveRank(RankedCUCB):
    """Baseline: seeks priority alone.

    It takes the arguments of `RankedCUCB`.

    Example:
        >>> rc.NaiveRank(rc.Problem([[3, 1], [1, 3]], budget=1)).weights().tolist()
        [1.0, -1.0]
    """

    def weights(self) -> np.ndarray:
        return self.problem.priority_weights


@compiled
def _mixed(reward_weight: float, counted: float, priority_weights: np.ndarray) -> np.ndarray:
    return reward_weight + counted * priority_weights


@compiled
def _bounds(pulls: np.ndarray, hits: np.ndarray, spread: float, rise: float) -> np.ndarray:
    n, width = pulls.shape
    bound = np.empty((n, width))
    tries, found, own = pulls.ravel(), hits.ravel(), bound.ravel()
    for k in range(len(own)):  # In one flat loop, so that several are worked out at once.
        share = 1 / max(tries[k], 1.0)
        own[k] = (found[k] * share if tries[k] else 1.0) + np.sqrt(spread * share)
    for i in range(n):
        bound[i, 0] = np.sqrt(spread * (1 / max(pulls[i, 0], 1.0)))
        for j in range(1, width):  # No higher than a lower level's bound, plus the rise between.
            bound[i, j] = min(bound[i, j], bound[i, j - 1] + rise)
        for j in range(width - 2, 0, -1):  # No higher than a higher level's bound.
            bound[i, j] = min(bound[i, j], bound[i, j + 1])
        bound[i, 0] = 0
    return bound


@compiled
def _count(
    pulls: np.ndarray, hits: np.ndarray, effort: np.ndarray, finds: np.ndarray, step: float
) -> None:
    for i in range(len(effort)):
        j = int(min(effort[i] / step + 1e-9, pulls.shape[1] - 1.0))
        pulls[i, j] += 1
        hits[i, j] += j > 0 and finds[i] > 0
