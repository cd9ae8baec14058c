"""Questioning dates that are likelier to be slips than facts."""

from collections.abc import Callable

import numpy as np

from ...errors import InputError
from ...files.dates import GPS_ERA, Span
from ..periods import Calendar
from ..storage.state import State
from ..totals.dated import distinct_days, span_text

FUTURE = 3_653  # days ahead, past which a date is refused even if it is trusted
FAR = 1_000  # days from any other record
HISTORY = 60  # days. Old records that cover so many are a history, and no slip.

Refuse = Callable[[np.ndarray, str, str], None]
"""Raises for the first that is wrong, given which are, the problem, and the option."""


def check_dates(
    first: np.ndarray,
    state: State,
    refuse: Refuse,
    trusted: bool,
    period: Span | None = None,
    from_gps: bool = False,
) -> None:
    """`first` is the day of each new fact. A `period` that the user gave counts as known."""
    refuse(first > state.today + FUTURE, "is more than ten years ahead. Check the year.", "date")
    if trusted:
        return
    fix = "If it is right, say --trust-dates."
    refuse(first > state.today + 1, f"is in the future. Check the date. {fix}", "trust_dates")
    known = np.r_[distinct_days(state.records["first"]), period or ()].astype(int)
    if from_gps:
        old = first < state.today - GPS_ERA
        old[old] = ~_near(first[old], known)
        refuse(
            old,
            "may come from a GPS whose calendar is 1,024 weeks behind. If so, give the true month "
            f"with --period, and the dates are moved to it. {fix}",
            "trust_dates",
        )
    far = max(FAR, 3 * 31 * state.settings.calendar.months)
    wrong = _outliers(first, known, far)
    refuse(wrong, f"is years from the other records. Check the year. {fix}", "trust_dates")


def check_periods(rows: np.ndarray, calendar: Calendar, refuse: Refuse | None = None) -> None:
    """No row may run over two periods."""
    wrong = rows["first"] != rows["last"]
    wrong[wrong] = calendar.period(rows["first"][wrong]) != calendar.period(rows["last"][wrong])
    problem = (
        f"falls in more than one of the campaign's periods ({calendar.name}). Give its days, or "
        "choose periods that fit, with --every."
    )
    (refuse or refusal_of("A record for", rows["first"], rows["last"]))(wrong, problem, "period")


def refusal_of(what: str, first: np.ndarray, last: np.ndarray) -> Refuse:
    def refuse(wrong: np.ndarray, problem: str, option: str) -> None:
        if wrong.any():
            at = wrong.argmax()
            raise InputError(f"{what} {span_text(first[at], last[at])} {problem}", option)

    return refuse


def _outliers(first: np.ndarray, known: np.ndarray, far: int) -> np.ndarray:
    """Dates in a short stretch that is far from those known; or, with none known, from the most."""
    days = np.union1d(distinct_days(first), known)
    starts = days[np.diff(days, prepend=days[0] - far - 1) > far]
    ends = days[np.diff(days, append=days[-1] + far + 1) > far]
    if len(starts) == 1:
        return np.zeros(len(first), bool)
    stretch = np.searchsorted(starts, first, "right") - 1
    sound = ends - starts >= HISTORY
    sound[np.searchsorted(starts, known, "right") - 1] = True
    if not len(known):
        sound[np.bincount(stretch).argmax()] = True
    return ~sound[stretch]


def _near(first: np.ndarray, known: np.ndarray) -> np.ndarray:
    known = np.sort(known)
    return np.searchsorted(known, first + FAR) > np.searchsorted(known, first - FAR)
