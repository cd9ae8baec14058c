"""Issued plans beside what was really done."""

from dataclasses import dataclass, field

import numpy as np

from ...files.dates import date_of
from ..storage.issued import Targets
from ..storage.state import State

MOST = 12  # periods, the latest


@dataclass(frozen=True)
class Review:
    period: str
    planned: float
    as_planned: float
    """Effort spent at targets, counted up to what the plan asked there."""
    elsewhere: float
    expected: float
    due: float
    """As much of `expected` as the effort spent at each target is of what was asked there."""
    found: float
    unfinished: bool
    """Nothing has been recorded since the period ended, so more may come."""
    asked: np.ndarray = field(repr=False, compare=False)
    done: np.ndarray = field(repr=False, compare=False)
    """These two are the effort at each location in use."""


def reviews(state: State, plans: dict[str, Targets], last_recorded: str) -> list[Review]:
    """One for each period that has both an issued plan and records. `last_recorded` is a time."""
    found, calendar = [], state.settings.calendar
    periods = [p for p in state.visits.periods.tolist() if calendar.label(p) in plans]
    for period in periods[-MOST:]:
        label, (effort, finds) = calendar.label(period), state.visits.in_period(period)
        asked, hoped = np.transpose([plans[label].get(name, [0.0, 0.0]) for name in state.park.ids])
        planned, expected = np.reshape(list(plans[label].values()), (-1, 2)).sum(axis=0)
        kept = np.minimum(effort, asked).sum()
        made = finds.sum() if state.problem.reward == "count" else np.count_nonzero(finds)
        last_day = date_of(calendar.start(period + 1) - 1).isoformat()
        found.append(
            Review(
                period=label,
                planned=planned,
                as_planned=kept,
                elsewhere=effort.sum() - kept,
                expected=expected,
                due=float(hoped @ (np.minimum(effort, asked) / np.where(asked, asked, 1))),
                found=float(made),
                unfinished=last_recorded[:10] < last_day,
                asked=asked,
                done=effort,
            )
        )
    return found
