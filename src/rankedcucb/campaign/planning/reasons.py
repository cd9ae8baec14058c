"""Why each location is in a plan, or is not. It gets the first reason whose test it passes."""

from typing import TYPE_CHECKING

import numpy as np

from ...model.score import between_levels
from ...solve.planner import Planner, routes_of

if TYPE_CHECKING:
    from .plan import Plan

REASONS = {
    "closed": "it is closed",
    "out of reach": "time or a barrier keeps every patrol from it",
    "ruled out": "finds here count for nothing",
    "better elsewhere": "the effort is expected to do more elsewhere",
    "required": "a visit is required",
    "roaming": "it was drawn by lot, so that no place is left alone",
    "on the way": "it is on the way to better places",
    "policy": "the campaign's method chose it",
    "floor": "a group that lives here is promised a share of the help",
    "groups": "highly ranked groups live here",
    "little known": "too little is known of it yet to pass it over",
    "record": "its finds so far earn it a visit",
    "similar places": "places nearby or like it have had finds",
    "next best": "no better place would gain from more effort",
}
"""In the order in which they are tested, each with the words that pages use."""
type Tests = dict[str, np.ndarray | bool]


def reasons(plan: Plan) -> np.ndarray:
    problem, past = plan.problem, plan.past
    found = past.by_location(past.finds * (past.effort > 0)) > 0
    informed = bool(found.any()) and (problem.features is not None or problem.coords is not None)
    tests = _on_foot(plan) if problem.posts else _by_budget(plan)
    tests["ruled out"] = (plan.effort == 0) & (plan.weights <= 0) & (problem.max_loss is None)
    tests["better elsewhere"] = plan.effort == 0
    tests["policy"] = plan.settings.policy in ("even", "random")
    tests["record"] = found
    tests["similar places"] = informed
    tests["next best"] = True
    if not informed:
        tests["little known"] |= plan.past_effort == 0
    passed = [np.broadcast_to(tests[name], len(problem)) for name in REASONS]
    return np.select(passed, list(REASONS), "")


def _by_budget(plan: Plan) -> Tests:
    """A thing is the reason if, without it, the location would get half the effort or less."""
    planner, rules, levels, weights = plan.planner, plan.problem.rules, plan.levels, plan.weights
    without_bonus = planner.above_floors(weights[:, None] * planner.expected).levels
    without_floors = levels
    if plan.problem.floors:
        without_floors = planner.unpromised(weights[:, None] * planner.curves).levels
    return {
        "closed": rules.high == 0,
        "out of reach": False,
        "required": levels == rules.low,
        "roaming": _roams(plan),
        "on the way": False,
        "floor": (2 * without_floors <= levels) & _favoured_by_floors(plan),
        "groups": (2 * planner.reward_only.levels <= levels) & (weights > weights.mean()),
        "little known": (2 * without_bonus <= levels) & (plan.problem.max_loss is None),
    }


def _favoured_by_floors(plan: Plan) -> np.ndarray:
    """Where a group with a floor is denser than it is on average."""
    density = plan.problem.density[:, list(plan.problem.floors)]
    return (density > density.mean(axis=0)).any(axis=1)


def _roams(plan: Plan) -> np.ndarray:
    """Drawn by lot, and with little reason besides. Once the way is paid, a visit may grow."""
    planner, asked = plan.planner, plan.planner.solver.drawn
    drawn, grown = asked > 0, plan.levels > asked
    if not (drawn & grown).any():
        return drawn
    without_lot = Planner(plan.problem, planner.curves, lambda: planner.expected)
    unprompted = without_lot.unpromised(plan.weights[:, None] * planner.curves).levels
    return drawn & (~grown | (unprompted == 0))


def _on_foot(plan: Plan) -> Tests:
    """A thing is the reason if, without it, a kilometre there would yield under half of the usual.

    Routes take too long to find for each test to plan them again.
    """
    routes, rules, weights = routes_of(plan.solution), plan.problem.rules, plan.weights
    hoped = plan.expected
    if plan.problem.max_loss is None:
        hoped = between_levels(plan.planner.curves, plan.counted / rules.step)

    def against_usual(gains: np.ndarray) -> np.ndarray:
        usual = max(gains.sum() / max(plan.effort.sum(), 1e-9), 1e-300)
        return gains / np.maximum(plan.effort, 1e-9) / usual

    worth = against_usual(weights * hoped)
    return {
        "closed": rules.closed,
        "out of reach": (plan.effort == 0) & ~routes.router.network.reachable,
        "required": rules.low > 0,
        "roaming": (plan.planner.solver.drawn > 0) & (worth < 1),
        "on the way": (worth < 0.5) | (routes.effort == 0),
        "floor": False,
        "groups": (against_usual(plan.problem.harm * hoped) < 0.5) & (weights > weights.mean()),
        "little known": against_usual(weights * plan.expected) < 0.5,
    }
