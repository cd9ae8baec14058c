"""Issued plans beside what was really done."""

from dataclasses import dataclass

import numpy as np

from ..storage.state import State


@dataclass(frozen=True)
class Review:
    period: str
    planned: float
    as_planned: float
    """Effort spent at targets, counted up to what the plan asked there."""
    elsewhere: float
    expected: float
    found: float


def reviews(state: State, plans: dict[str, dict[str, list[float]]]) -> list[Review]:
    """One for each period that has both an issued plan and records."""
    found = []
    for period, effort, finds in zip(*state.history, strict=True):
        label = state.settings.calendar.label(period)
        if label in plans:
            asked = np.array([plans[label].get(name, [0])[0] for name in state.park.ids])
            planned, expected = np.reshape(list(plans[label].values()), (-1, 2)).sum(axis=0)
            kept = np.minimum(effort, asked).sum()
            made = finds.sum() if state.problem.reward == "count" else np.count_nonzero(finds)
            found.append(Review(label, planned, kept, effort.sum() - kept, expected, float(made)))
    return found
