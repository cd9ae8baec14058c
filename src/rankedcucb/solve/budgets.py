"""The best plan under the rules that a knapsack can hold: budgets, costs and limits on effort."""

import numpy as np

from ..model.rules import ROUNDING, Rules
from .knapsack import MAX_WORK, knapsack


def within_budgets(
    rules: Rules, values: np.ndarray, patience: int = MAX_WORK
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best levels; and for each budget, the gap to a proven bound and its price."""
    if rules.limited:
        values = np.where(rules.allowed, values, -np.inf)
    count, costs, unit = len(rules.budgets), rules.costs, rules.unit_cost
    levels, gaps, prices = np.empty(len(values), np.int64), np.empty(count), np.empty(count)
    for k, rows in enumerate(rules.members):
        budget = float(rules.budgets[k])
        if unit:
            steps = budget / unit * (1 + ROUNDING) // 1
            levels[rows], gaps[k], price = knapsack(values[rows], rules.steps, steps, True, 0)
            prices[k] = price / unit
        else:
            own = costs[rows] if len(costs) > 1 else costs
            levels[rows], gaps[k], prices[k] = knapsack(
                values[rows], own, budget, False, patience // count
            )
    return levels, gaps, prices
