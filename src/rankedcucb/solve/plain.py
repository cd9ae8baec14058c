"""A short cut for the paper's kind of problem, of which simulations play millions of rounds."""

import numpy as np

from ..compiled import compiled
from ..model.problem import Problem
from .budgets import whole_steps
from .knapsack.solve import in_whole_steps


def plain_budget(problem: Problem) -> float | None:
    """The steps that the budget buys, if it is the only rule and all steps cost alike."""
    rules = problem.rules
    if problem.posts or problem.roam or problem.floors or problem.max_loss is not None:
        return None
    if rules.limited or len(rules.max_sites) or len(rules.budgets) > 1 or not rules.unit_cost:
        return None
    return whole_steps(rules, rules.budgets.item())


@compiled
def plain_plan(
    weights: np.ndarray,
    index: np.ndarray,
    tie_breaks: np.ndarray,
    steps: float,
    efforts: np.ndarray,
) -> np.ndarray:
    """The effort that a `Planner` would give, in one compiled call."""
    if index.shape != tie_breaks.shape or len(weights) != len(index):
        raise ValueError("A policy needs a weight for each location, and an index for each level.")
    values = np.empty(index.shape)
    for i in range(len(index)):
        for j in range(index.shape[1]):
            values[i, j] = weights[i] * (index[i, j] * tie_breaks[i, j])
    levels, effort = in_whole_steps(values, steps), np.empty(len(index))
    for i in range(len(index)):
        effort[i] = efforts[levels[i]]
    return effort
