"""Anyone's plan, scored beside ours."""

from dataclasses import dataclass

import numpy as np

from ...errors import figure
from ...model.score import Score
from ...solve.audit import broken
from .plan import Plan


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
    rewards = ours.model.predict(effort)
    promises = list(ours.planner.floors[0])
    if problem.max_loss is not None:
        promises.append(ours.planner.loss_promise(problem.max_loss))
    faults = broken(problem, effort) + [
        f"It misses {promise.words}: it gives {figure(given)}."
        for promise in promises
        if (given := promise.weights @ rewards) < promise.least * (1 - 1e-9)
    ]
    spent = float(problem.rules.spent(effort).sum())
    return Scored(name, problem.score(rewards), problem.groups, spent, faults)


def last_period(ours: Plan) -> Scored | None:
    """The score of doing again what was done in the latest period with any effort."""
    periods, effort, _ = ours.history
    for t in np.flatnonzero(effort.any(axis=1))[-1:]:
        return scored(f"Repeat {ours.settings.calendar.label(periods[t])}", effort[t], ours)
    return None
