"""How good an outcome is."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Score:
    """What `Problem.score` makes of a reward at each location.

    Example:
        >>> score = rc.Problem([[3, 1], [1, 3]], budget=4).score([2, 0])
        >>> score.reward, score.benefit.tolist(), score.priority
        (2.0, [3.0, 1.0], 2.0)
    """

    objective: float
    """reward_weight × reward + (1 − reward_weight) × priority."""
    reward: float
    """The sum over locations, whoever lives there."""
    priority: float
    """The groups' benefits, each times its coefficient."""
    benefit: np.ndarray
    """(groups,): rewards weighted by the group's density."""
    kendall_tau: float
    """1 when benefits follow the ranking, -1 when they reverse it, NaN when all ranks tie."""


def between_levels(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Each location's value at some steps: straight between levels, and flat past the last."""
    level = np.minimum(steps.astype(int), values.shape[1] - 2)
    low, high = (values[np.arange(len(steps)), level + k] for k in (0, 1))
    return low + (high - low) * np.minimum(steps - level, 1)
