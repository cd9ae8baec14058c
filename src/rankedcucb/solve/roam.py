"""Visits drawn by lot, so that no place can count on being left alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model.problem import Problem
from ..model.rules import ROUNDING, Rules


def with_roaming(problem: Problem, unvisited: np.ndarray, seed: Sequence[int]) -> Rules:
    """The problem's rules, with its `roam` share of each budget spent on required visits.

    Each further round `unvisited` makes a location e times as likely to be drawn. The draw does
    not depend on the weights, so plans for different objectives roam alike and compare fairly.
    """
    rules = problem.rules
    if not problem.roam:
        return rules
    required = rules.low * rules.step
    money = np.minimum(problem.roam * rules.budgets, rules.budgets - rules.spent(required))
    money = (money * (1 + ROUNDING / 2)).tolist()
    sites = np.minimum(
        problem.roam * rules.max_sites + 1e-9, rules.max_sites - rules.sites(required)
    )
    sites = sites.tolist() or [np.inf]
    purse, quota = rules.pool(rules.budgets).tolist(), rules.pool(rules.max_sites).tolist()
    step_cost, access = (rules.cost * rules.step).tolist(), rules.access_cost.tolist()

    order = np.argsort(-unvisited - np.random.default_rng(seed).gumbel(size=len(problem)))
    low, drawn = rules.low.copy(), []
    for i in order[((low == 0) & (rules.high > 0))[order]].tolist():
        if sites[quota[i]] >= 1 and money[purse[i]] >= access[i] + step_cost[i]:
            sites[quota[i]] -= 1
            money[purse[i]] -= access[i] + step_cost[i]
            low[i] = 1
            drawn.append(i)
    while drawn:  # With too few sites to take the share at one step each, stay longer.
        waiting, drawn = drawn, []
        for i in waiting:
            if low[i] < rules.high[i] and 0 < step_cost[i] <= money[purse[i]]:
                money[purse[i]] -= step_cost[i]
                low[i] += 1
                drawn.append(i)
    return replace(rules, low=low)
