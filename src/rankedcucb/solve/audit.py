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
    left = rules.budget.room(effort)
    has_room = levels < rules.high
    wanted = has_room & (weights > 0)
    may_go = wanted.copy()
    for cap in rules.other_caps:
        may_go &= cap.use(effort + rules.step) - cap.use(effort) <= cap.room(effort)[cap.pool]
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
        label = rules.budget.label(k)
        found.append(f"{label}{amount(left[k])} of the budget is unspent, because {cause}.")
    return found
