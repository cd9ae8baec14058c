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
    found_as_planned: float
    """The finds to set beside `due`. Where a target got more than was asked, a share of them."""
    found: float
    unfinished: bool
    """Nothing has been recorded since the period ended, so more may come."""
    asked: np.ndarray = field(repr=False, compare=False)
    done: np.ndarray = field(repr=False, compare=False)
    """These two are the effort at each location in use."""


def reviews(state: State, plans: dict[str, Targets], last_recorded: str) -> list[Review]:
    """One for each period that has both an issued plan and records. `last_recorded` is a time.

    Work at retired locations cannot be seen, so only plans for mostly the present ones count.
    """
    calendar, in_use = state.settings.calendar, set(state.park.ids)
    present = {
        label: {name: row for name, row in targets.items() if name in in_use}
        for label, targets in plans.items()
    }
    plans = {label: own for label, own in present.items() if 2 * len(own) >= len(plans[label])}
    periods = [p for p in state.visits.periods.tolist() if calendar.label(p) in plans]
    return [_review(state, p, plans[calendar.label(p)], last_recorded) for p in periods[-MOST:]]


def _review(state: State, period: int, targets: Targets, last_recorded: str) -> Review:
    calendar, (effort, finds) = state.settings.calendar, state.visits.in_period(period)
    if state.problem.reward == "detection":
        finds = 1.0 * (finds > 0)
    asked, hoped = np.transpose([targets.get(name, [0.0, 0.0]) for name in state.park.ids])
    planned, expected = np.reshape(list(targets.values()), (-1, 2)).sum(axis=0)
    kept = np.minimum(effort, asked)
    return Review(
        period=calendar.label(period),
        planned=planned,
        as_planned=kept.sum(),
        elsewhere=effort.sum() - kept.sum(),
        expected=expected,
        due=float(hoped @ (kept / np.where(asked, asked, 1))),
        found_as_planned=float(finds @ (kept / np.where(effort, effort, 1))),
        found=float(finds.sum()),
        unfinished=last_recorded[:10] < date_of(calendar.start(period + 1) - 1).isoformat(),
        asked=asked,
        done=effort,
    )
