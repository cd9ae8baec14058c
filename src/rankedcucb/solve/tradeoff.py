"""What is gained and lost between "most finds" and "most priority"."""

from ..model.score import Score
from .planner import Planner

WEIGHTS = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2, 0.0)


def tradeoff(planner: Planner) -> list[tuple[float, Score]]:
    """Reward weights from 1 down to 0, each with its plan's score. Repeated plans are left out."""
    frontier: dict[bytes, tuple[float, Score]] = {}
    for weight in WEIGHTS:
        problem = planner.problem.reweighted(weight)
        levels = planner.plan(problem.weights).levels
        frontier.setdefault(levels.tobytes(), (weight, problem.score(planner.rewards(levels))))
    return list(frontier.values())
