"""A problem whose reward curves are known, so that regret can be measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..model.checks import number, numbers
from ..model.problem import Problem
from .snares import Snares


@dataclass(frozen=True, eq=False)
class World:
    """A problem and its truth, for `simulate`.

    Args:
        problem: What to plan for.
        curves: (locations, levels + 1), the expected reward. Or (phases, locations, levels + 1),
            for curves that take turns, each for an equal part of the run.
        clumping: For counts, whose variance is mean + clumping × mean².
        history: Rounds of effort and finds that a policy sees before it starts.
        snares: If given, the world reacts to effort, and `curves` are those of an untouched park.

    Example:
        >>> world = rc.World(rc.Problem([[1], [1]], budget=1, max_effort=1), [[0, 0.2], [0, 0.7]])
        >>> rc.simulate("optimum", world, rounds=2).reward.tolist()
        [0.7, 0.7]
    """

    problem: Problem
    curves: np.ndarray
    clumping: float = 0.0
    history: Sequence[tuple[np.ndarray, np.ndarray]] = ()
    snares: Snares | None = None

    def __post_init__(self) -> None:
        shape = len(self.problem), self.problem.levels + 1
        curves = numbers(
            "curves", self.curves, (None, *shape) if np.ndim(self.curves) == 3 else shape
        )
        if self.problem.reward == "detection" and curves.max() > 1:
            raise InputError(
                f"The curves reach {curves.max():g}, but a chance of detection is at most 1. "
                'For numbers of finds, use the reward "count".',
                "reward",
            )
        object.__setattr__(self, "curves", curves)
        object.__setattr__(self, "clumping", number("clumping", self.clumping))
        object.__setattr__(self, "history", list(self.history))

    @property
    def phases(self) -> np.ndarray:
        return self.curves.reshape(-1, *self.curves.shape[-2:])

    def luck(self, rng: np.random.Generator, curves: np.ndarray, rounds: int) -> np.ndarray:
        """(rounds, locations, levels + 1): what each level would find, whichever is chosen."""
        shape = (rounds, len(curves), 1)
        if self.problem.reward == "detection":
            return (rng.random(shape) < curves).astype(float)
        boon = (
            rng.gamma(1 / self.clumping, self.clumping, shape) if self.clumping else np.ones(shape)
        )
        return rng.poisson(boon * curves).astype(float)
