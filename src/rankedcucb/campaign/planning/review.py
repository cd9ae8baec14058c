"""Issued plans beside what was really done."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np

from ...files.dates import date_of
from ..storage.issued import Issued
from ..storage.state import State

MOST = 12  # periods, the latest
SHARES = (0, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 20)
"""Of a target's effort. An issued plan keeps the finds that it expected of each."""


@dataclass(frozen=True)
class Review:
    period: str
    planned: float
    as_planned: float
    """Effort spent at targets, counted up to what the plan asked there."""
    elsewhere: float
    expected: float
    due: float
    """The finds that the plan expected of `as_planned`."""
    found_as_planned: float
    """The finds to set beside `due`. Where a target got more than was asked, the share of its
    finds that the effort asked for was expected to make."""
    found: float
    unfinished: bool
    """Nothing has been recorded since the period ended, so more may come."""
    asked: np.ndarray = field(repr=False, compare=False)
    done: np.ndarray = field(repr=False, compare=False)
    """These two are the effort at each location in use."""


def reviews(
    state: State, labels: Collection[str], issued: Callable[[str], Issued], last_recorded: str
) -> list[Review]:
    """One for each period that has both an issued plan and records. `last_recorded` is a time.

    Work at places that have gone cannot be seen, so only plans for mostly the present ones count.
    """
    calendar, found = state.settings.calendar, list[Review]()
    for period in reversed(state.visits.periods.tolist()):
        if len(found) < MOST and calendar.label(period) in labels:
            plan = issued(calendar.label(period))
            where = _positions(state, plan)
            if 2 * (where >= 0).sum() >= len(where):
                found.append(_review(state, period, plan, where, last_recorded))
    return found[::-1]


def _positions(state: State, plan: Issued) -> np.ndarray:
    """Of its targets among the locations in use. -1 where one has been retired; or where its id
    has gone to other ground, so that tracks there count for another."""
    position = {name: k for k, name in enumerate(state.park.ids)}
    where = np.array([position.get(name, -1) for name in plan.targets], int)
    if len(state.totals.travel) and len(where) and plan.places and plan.places.shapes:
        assert state.park.map is not None
        then, now = plan.places_of(list(range(len(where)))), state.park.map.select(where.tolist())
        redrawn = np.array(then.shapes, object) != np.array(now.shapes, object)
        elsewhere = state.ground().overlay.locate(*np.transpose(then.points)) != where
        where[redrawn & elsewhere] = -1
    return where


def _review(
    state: State, period: int, plan: Issued, where: np.ndarray, last_recorded: str
) -> Review:
    calendar, (effort, finds) = state.settings.calendar, state.visits.in_period(period)
    about, present = plan.about or {}, where >= 0
    if about.get("settings", {}).get("reward", state.problem.reward) == "detection":
        finds = 1.0 * (finds > 0)
    asked, hoped = np.reshape(list(plan.targets.values()), (-1, 2))[present].T
    # A plan of format 1 kept no curves, so its finds are taken to grow in step with effort.
    curves = np.reshape(about.get("curves", [SHARES] * len(where)), (-1, len(SHARES)))[present]
    at, whole = where[present], curves[:, SHARES.index(1)]
    done = zip(effort[at] / asked, curves, strict=True)
    yielded = np.array([np.interp(share, SHARES, curve) for share, curve in done])
    yielded = np.divide(yielded, whole, out=np.ones(len(at)), where=whole > 0)
    as_planned = np.minimum(effort[at], asked).sum()
    return Review(
        period=calendar.label(period),
        planned=asked.sum(),
        as_planned=as_planned,
        elsewhere=effort.sum() - as_planned,
        expected=hoped.sum(),
        due=float(hoped @ np.minimum(yielded, 1)),
        found_as_planned=float(finds[at] @ ((effort[at] > 0) / np.maximum(yielded, 1))),
        found=float(finds.sum()),
        unfinished=last_recorded[:10] < date_of(calendar.start(period + 1) - 1).isoformat(),
        asked=np.bincount(at, asked, len(effort)),
        done=effort,
    )
