"""How days fall into periods. A period is a round of the bandit."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..files.dates import Span, date_of, read_span

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONDAY = 4  # 5 January 1970
MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip


def read_months(text: str, option: str) -> set[int]:
    """From jun-sep, nov-feb, 6-9 or mar,oct. January is 0."""

    def month(word: str) -> int:
        for k, name in enumerate(MONTH_NAMES):
            if word.lstrip("0") == str(k + 1) or (len(word) >= 3 and name.lower().startswith(word)):
                return k
        raise InputError(f'{option} has "{text}", which is not months such as jun-sep.', option)

    months = set()
    for span in text.lower().replace(" ", "").split(","):
        first, _, last = span.partition("-")
        start, end = month(first), month(last or first)
        months |= {(start + k) % 12 for k in range((end - start) % 12 + 1)}
    return months


def months_in(span: Span) -> list[int]:
    """The month of each of its days, from 0 for January."""
    days = np.arange(span.first, span.last + 1).astype("datetime64[D]")
    return (days.astype("datetime64[M]").astype(int) % 12).tolist()


@dataclass(frozen=True)
class Calendar:
    name: str
    months: int = 0
    days: int = 0

    @classmethod
    def of(cls, every: str) -> Calendar:
        name = every.strip().lower().replace("daily", "day").removesuffix("ly")
        if name in _MONTHS or name in _DAYS:
            return cls(name, _MONTHS.get(name, 0), _DAYS.get(name, 0))
        if match := re.fullmatch(r"([1-9]\d{0,2}) ?(d|days?|w|weeks?)", name):
            days = int(match[1]) * (7 if match[2][0] == "w" else 1)
            return cls(f"{days}d", days=days)
        raise InputError(
            f'every is "{every}". Choose day, week, month, quarter, year, or days such as 14d.',
            "every",
        )

    @property
    def rounds_per_year(self) -> float:
        return 12 / self.months if self.months else 365.25 / self.days

    def months_of(self, period: int) -> list[int]:
        return months_in(Span(self.start(period), self.start(period + 1) - 1))

    def period(self, days: ArrayLike) -> np.ndarray:
        days = np.asarray(days, np.int64)
        if self.days or not days.size:
            return (days - _MONDAY) // (self.days or 1)
        # Calendar arithmetic is slow, so it is done once for each day in the range.
        span = np.arange(days.min(), days.max() + 1).astype("datetime64[D]")
        return (span.astype("datetime64[M]").astype(np.int64) // self.months)[days - days.min()]

    def start(self, period: int) -> int:
        if self.days:
            return period * self.days + _MONDAY
        return int(np.datetime64(period * self.months, "M").astype("datetime64[D]").astype(int))

    def middle(self, period: int) -> int:
        return (self.start(period) + self.start(period + 1)) // 2

    def label(self, period: int) -> str:
        day = date_of(self.start(int(period)))
        if self.months == 3:
            return f"{day.year}-Q{day.month // 3 + 1}"
        return day.isoformat()[: {0: 10, 1: 7, 12: 4}[self.months]]

    def period_of(self, label: str) -> int:
        """The one in which a label starts. That may be from when periods had another length."""
        return int(self.period(read_span(label, "period").first))

    def days_of(self, label: str) -> Span:
        """A label that is one day stands for the period that starts on it."""
        first, last = read_span(label, "period")
        return Span(first, last if last > first else self.start(self.period_of(label) + 1) - 1)

    def in_words(self, label: str) -> str:
        """Such as January 2027, or the week of 4 January 2027."""
        period = self.period_of(label)
        if label != self.label(period):  # The length of periods has been changed.
            return label
        day = date_of(self.start(period))
        month = f"{MONTH_NAMES[day.month - 1]} {day.year}"
        if self.months:
            return month if self.months == 1 else label
        start = {1: "", 7: "the week of "}.get(self.days, f"the {self.days} days from ")
        return f"{start}{day.day} {month}"

    def read(self, text: str) -> int:
        first, last = self.period(read_span(text, "period"))
        if first != last:
            raise InputError(
                f'period is "{text}", which is longer than this campaign\'s period ({self.name}). '
                f"Name one, such as {self.label(first)}.",
                "period",
            )
        return int(first)
