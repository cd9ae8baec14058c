"""The best plan under the rules that a knapsack can hold: budgets, costs and limits on effort."""

from collections.abc import Sequence

import numpy as np

from ..model.problem import Problem
from ..model.rule import ROUNDING
from ..model.rules import Rules
from .knapsack import MAX_WORK, knapsack


def within_budgets(
    rules: Rules, values: np.ndarray, patience: int = MAX_WORK
) -> tuple[np.ndarray, float, Sequence[float]]:
    """The best levels, their gap to a proven bound, and the price of each budget."""
    if rules.limited:
        values = np.where(rules.allowed, values, -np.inf)
    if len(rules.budgets) == 1:
        levels, gap, price = _one(rules, values, rules.costs, rules.budgets.item(), patience)
        return levels, gap, [price]
    levels, (gaps, prices) = np.empty(len(values), np.int64), np.empty((2, len(rules.budgets)))
    for k, (rows, budget) in enumerate(zip(rules.members, rules.budgets.tolist(), strict=True)):
        costs = rules.costs[rows] if len(rules.costs) > 1 else rules.costs
        levels[rows], gaps[k], prices[k] = _one(
            rules, values[rows], costs, budget, patience // len(gaps)
        )
    return levels, gaps.sum(), prices.tolist()


def whole_steps(rules: Rules, budget: float) -> float:
    """How many steps a budget buys, where all cost the same."""
    return budget / rules.unit_cost * (1 + ROUNDING) // 1


def _one(
    rules: Rules, values: np.ndarray, costs: np.ndarray, budget: float, patience: int
) -> tuple[np.ndarray, float, float]:
    if not (unit := rules.unit_cost):
        return knapsack(values, costs, budget, False, patience)
    levels, gap, price = knapsack(values, rules.steps, whole_steps(rules, budget), True, 0)
    return levels, gap, price / unit


def plain_budget(problem: Problem) -> float | None:
    """The steps that the budget buys, if it is the only rule and all steps cost alike."""
    rules = problem.rules
    if problem.posts or problem.roam or problem.floors or problem.max_loss is not None:
        return None
    if rules.limited or rules.other_caps or len(rules.budgets) > 1 or not rules.unit_cost:
        return None
    return whole_steps(rules, rules.budgets.item())
