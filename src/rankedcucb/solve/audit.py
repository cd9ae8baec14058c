"""Holding a plan against the rules, in the user's words."""

import numpy as np

from ..errors import amount
from ..model.problem import Problem


def broken(problem: Problem, effort: np.ndarray) -> list[str]:
    """A sentence for each rule on budgets, sites and effort that `effort` breaks."""
    return [
        text for rule in problem.rules.each for text in rule.violations(effort, problem.locations)
    ]


def unspent(problem: Problem, levels: np.ndarray, weights: np.ndarray) -> list[str]:
    """A sentence for each budget that is not used up, with the cause."""
    rules, effort = problem.rules, problem.efforts[levels]
    left = rules.budgets - rules.spent(effort)
    has_room = levels < rules.high
    wanted = has_room & (weights > 0)
    may_go = wanted.copy()
    if len(rules.max_sites):
        may_go &= (levels > 0) | (rules.sites(effort) < rules.max_sites)[
            rules.pool(rules.max_sites)
        ]
    next_step = rules.cost * rules.step + rules.access_cost * (levels == 0)
    found = []
    for k, rows in enumerate(rules.members):
        if left[k] <= 1e-9 * rules.budgets[k]:
            continue
        if not rules.high[rows].any():
            cause = "no location is open"
        elif not has_room[rows].any():
            cause = "every open location is at its max_effort"
        elif left[k] < (cheapest := next_step[rows][has_room[rows]].min()):
            cause = f"the cheapest further step costs {amount(cheapest)}"
        elif not wanted[rows].any():
            cause = "the locations with room have a weight of zero or less"
        elif not may_go[rows].any():
            cause = "max_sites is reached, and those sites are at their max_effort"
        elif left[k] < (cheapest := next_step[rows][may_go[rows]].min()):
            cause = f"the cheapest useful step costs {amount(cheapest)}"
        else:
            cause = "a further step is not expected to add anything"
        label = rules.label(rules.budgets, k)
        found.append(f"{label}{amount(left[k])} of the budget is unspent, because {cause}.")
    return found
