"""What is said of a plan as a whole, as plain data that can be kept with an issued plan."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...model.score import Score
from ..storage.state import CLOSING
from . import words
from .review import SHARES

if TYPE_CHECKING:
    from .plan import Plan


def summary(plan: Plan) -> dict[str, Any]:
    problem, rules, last = plan.problem, plan.problem.rules, plan.last_searched
    settings = plan.settings.resolved().stored()
    del settings["seed"]
    again = None if last is None else problem.score(plan.predict(plan.past.in_period(last)[0]))
    own_budgets = len(rules.budgets) > 1 and not problem.posts
    return {
        "settings": settings,
        "changes": plan.changes,
        "headline": plan.headline,
        "own_aim": plan.has_own_aim,
        "withheld": bool(plan.withheld),
        "learned": plan.learned,
        "notes": plan.notes,
        "groups": list(problem.groups),
        "kinds": {name: words.column_for(name) for name in plan.outlook.threats.names},
        "ours": _scored(plan.score),
        "unranked": _scored(plan.reward_only),
        "again": again and _scored(again),
        "last_period": None if last is None else plan.settings.calendar.label(last),
        "budgets": dict(zip(rules.sectors, rules.budgets.tolist(), strict=True))
        if own_budgets
        else {},
        "spent": dict(zip(rules.sectors, plan.spent.tolist(), strict=True)) if own_budgets else {},
        "required": [plan.locations[i] for i in np.flatnonzero(rules.low)],
        "curves": plan.at_targets(SHARES).round(7).tolist(),
        "let_in": _let_in(plan),
        "reach": plan.advice.reach_in_words if plan.advice else "",
        "one_more": plan.advice.one_more if plan.advice else {},
    }


def _let_in(plan: Plan) -> list[str]:
    """Its targets that the campaign keeps closed, and that were opened for this plan alone."""
    if plan.changes.keys().isdisjoint(CLOSING):
        return []
    return sorted({plan.locations[i] for i in plan.targets} - plan.state.open_in(plan.period))


def _scored(score: Score) -> dict[str, Any]:
    return {"finds": score.reward, "benefit": score.benefit.tolist()}
