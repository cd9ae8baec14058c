"""Anyone's plan, scored beside ours."""

from dataclasses import dataclass

import numpy as np

from ...errors import examples, figure, plural
from ...model.score import Score
from ...solve.audit import broken
from .plan import Plan

BEYOND = 1.25  # times the kilometres that the posts' patrols usually walk


@dataclass(frozen=True)
class Scored:
    name: str
    score: Score
    groups: tuple[str, ...]
    spent: float
    broken: list[str]
    """A sentence for each rule that it breaks."""


def scored(name: str, effort: np.ndarray, ours: Plan) -> Scored:
    """What the forecasts and rules behind `ours` make of `effort`."""
    problem = ours.problem
    rewards = ours.predict(effort)
    promises = list(ours.planner.floors.promises)
    if problem.max_loss is not None:
        promises.append(ours.planner.loss_promise(problem.max_loss))
    faults = broken(problem, effort) + [
        f"It misses {promise.words}: it gives {figure(given)}."
        for promise in promises
        if (given := promise.weights @ rewards) < promise.least * (1 - 1e-9)
    ]
    if ours.advice is not None:
        beyond = np.flatnonzero((effort > 0) & (ours.reasons == "out of reach")).tolist()
        if beyond:
            names = examples(ours.locations[i] for i in beyond)
            faults.append(f"No post can reach {plural(len(beyond), 'location')} of it: {names}.")
        if effort.sum() > BEYOND * (reach := max(problem.budget, ours.effort.sum())):
            faults.append(
                f"It takes {figure(effort.sum())} km. The patrols walk about {figure(reach)}."
            )
    spent = float(problem.rules.budget.sums(effort).sum())
    return Scored(name, problem.score(rewards), problem.groups, spent, faults)


def last_period(ours: Plan) -> Scored | None:
    """The score of doing again what was done in the latest period with any effort."""
    if (period := ours.last_searched) is None:
        return None
    label = ours.settings.calendar.label(period)
    return scored(f"Repeat {label}", ours.past.in_period(period)[0], ours)
