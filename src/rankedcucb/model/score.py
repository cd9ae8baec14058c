"""How good an outcome is."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Score:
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
