"""A forecast in plain words. Small effects go unsaid, although the forecast has them."""

import numpy as np

from ...errors import amount, figure, plural
from ...files.dates import date_of
from ...files.words import words_of
from ...forecast.forecast import Learned
from ..periods import MONTH_NAMES, Calendar
from ..totals.visits import Visits

FAR_BEYOND = 3  # times the most effort on record
MARKED = 1.3  # A factor beyond this, or its inverse, is worth a word.
RECOVERED = 0.85


def beyond_records(plan: np.ndarray, past: Visits) -> str:
    if not past.effort.any():
        return "no effort is recorded yet, so each location's figure is only a first guess"
    if plan.sum() > FAR_BEYOND * (most := past.by_period(past.effort).max()):
        return (
            f"the plan spends {amount(plan.sum())}, and no recorded period has more than "
            f"{amount(most)}"
        )
    if plan[plan > FAR_BEYOND * past.effort.max()].sum() > plan.sum() / 2:
        return (
            f"the plan gives a location up to {amount(plan.max())}, and no recorded visit has more "
            f"than {amount(past.effort.max())}"
        )
    return ""


def headline(total: float, interval: tuple[int, int], reward: str, kinds: dict[str, float]) -> str:
    about = amount(round(total) if total >= 2 else round(total, 2))
    what = f"about {about} finds" if reward == "count" else f"a find at about {about} locations"
    text = f"Expect {what}; nine times in ten, from {interval[0]:,} to {interval[1]:,}."
    if kinds:
        text += f" By kind: {', '.join(f'{name} {figure(n)}' for name, n in kinds.items())}."
    return text


def column_for(kind: str) -> str:
    name = "_".join(words_of(kind))
    return f"expected_{name}" + ("_kind" if name in ("finds", "low", "high") else "")


def of_park(learned: Learned, calendar: Calendar, period: int, past: np.ndarray) -> list[str]:
    """`past` are the periods with records."""
    sentences = []
    if learned.half_recovery:
        sentences.append(
            "A visit leaves less to find. Half of that is made up again in "
            f"{_duration(learned.half_recovery * 365.25 / calendar.rounds_per_year)}."
        )
    recorded = {_time_of_year(calendar, each) for each in past.tolist()}
    times = [_time_of_year(calendar, period + k) for k in range(len(learned.season))]
    season = [(f, time) for f, time in zip(learned.season, times, strict=True) if time in recorded]
    if season and max(season)[0] > MARKED * min(season)[0]:
        (high, peak), (low, trough) = max(season), min(season)
        ratio = amount(float(f"{high / low:.2g}"))
        sentences.append(f"Finds peak in {peak}, at about {ratio} times those of {trough}.")
    if season and times[0] not in recorded:
        sentences.append(f"No {times[0]} is on record, so its season is a guess.")
    if len(learned.in_season):
        sentences.append("The season differs from place to place.")
    if not 1 / MARKED < learned.park_drift < MARKED:
        side = "above" if learned.park_drift > 1 else "below"
        share = float(f"{abs(learned.park_drift - 1):.{1 if learned.park_drift > 0.1 else 2}f}")
        sentences.append(f"Finds are running about {share:.0%} {side} their usual level.")
    if len(learned.drift):
        sentences.append("Places rise and fall apart, so their latest finds count most.")
    return sentences


def of_places(learned: Learned, calendar: Calendar, period: int, past: Visits) -> np.ndarray:
    remarks = np.full(past.locations, "", object)

    def add(where: np.ndarray, text: np.ndarray | str) -> None:
        remarks[where] += np.where(remarks[where] == "", "", "; ").astype(object) + text

    if len(learned.stock):
        last, searched = np.full(past.locations, -1), past.select(past.effort > 0)
        np.maximum.at(last, searched.where, np.searchsorted(past.periods, searched.when))
        names = np.array([_when(calendar, p, period) for p in past.periods.tolist()], object)[last]
        rested = (last >= 0) & (learned.stock >= RECOVERED) & (past.periods[last] < period - 1)
        add(rested, "not swept since " + names[rested])
        add(learned.stock < RECOVERED, "still recovering from " + names[learned.stock < RECOVERED])
    for factors, high, low in (
        (learned.in_season, "in season here", "out of season here"),
        (learned.drift, "more finds than usual lately", "fewer finds than usual lately"),
    ):
        if len(factors):
            add(factors > MARKED, high)
            add(factors < 1 / MARKED, low)
    return remarks


def _time_of_year(calendar: Calendar, period: int) -> str:
    months = calendar.months_of(period)
    middle = months[len(months) // 2]
    return f"Q{middle // 3 + 1}" if calendar.months == 3 else MONTH_NAMES[middle]


def _when(calendar: Calendar, past: int, now: int) -> str:
    if calendar.months != 1:
        return calendar.label(past)
    day = date_of(calendar.start(past))
    return MONTH_NAMES[day.month - 1] + (f" {day.year}" if now - past >= 12 else "")


def _duration(days: float) -> str:
    for noun, length in (("year", 365.25), ("month", 30.44), ("week", 7)):
        if days >= 1.75 * length:
            return f"about {plural(round(days / length), noun)}"
    return f"about {plural(max(round(days), 1), 'day')}"


def finds_heading(withheld: bool) -> str:
    return "Finds (a guess)" if withheld else "Expected finds"
