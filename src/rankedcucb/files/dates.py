"""Dates and times as people and programs write them. A day is a count of days since 1970."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .cells import Cells
from .column import Column, plain

EPOCH = date(1970, 1, 1)
DAY = 86_400
GPS_ERA = 1_024 * 7  # days, after which a GPS counts its weeks from 0 again
NO_DAY = -(2**30)  # stands for a date that cannot be read, in a column that can spare it
ORDERS = ("day-first", "month-first")
MONTHS = [
    re.compile(names)
    for names in (
        "jan|ene", "f[eé][bv]", "m[aä]r", "a[pvb]r", "ma[yi]|mei", "jun|juin", "jul|juil",
        "aug|ao[uû]|ag[ou]", "se[pt]", "o[cku]t", "nov", "d[eéi][czs]",
    )
]  # fmt: skip
MANY_DATES = 8  # With so many on each side of the 12th, it is no chance that their forms differ.
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_TYPED = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}")
_SHORT = re.compile(r"\d\d[-/.]\d\d[-/.]\d\d")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|at)\b|[年月日]")
_HOUR = re.compile(r"(?:(.*?)(?:(?<=\d)t|[ ,_]+))?(\d\d?)")
_STRETCH = re.compile(r" ?-\d\d?:\d\d")
_TAIL = re.compile(
    r"(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.? ?m\.?)? ?(z|utc|gmt)? ?(?:([-+])(\d\d?):?(\d\d?)?)?"
)


class Span(NamedTuple):
    """A day, or all the days of a week, month, quarter or year."""

    first: int
    last: int


type Readings = tuple[Span | None, Span | None]
"""What a text means if days come first, and if months do."""


@dataclass(frozen=True, eq=False)
class Moments:
    first: np.ndarray
    last: np.ndarray
    clock: np.ndarray
    """Seconds since midnight, as written; NaN where there is no time."""
    offset: np.ndarray
    """Seconds ahead of UTC; NaN where the cell does not say."""


def day_of(when: date) -> int:
    return (when - EPOCH).days


def date_of(day: int) -> date:
    return EPOCH + timedelta(int(day))


def in_full(year: str) -> str:
    """Two digits stand for a year from 1970 to 2069. Anything else is left as it is."""
    return str(1970 + (int(year) - 70) % 100) if re.fullmatch(r"\d\d", year) else year


def seconds_ahead(sign: str, hours: str, minutes: str | None) -> int:
    """From the parts of an offset from UTC, such as +05:30."""
    seconds = int(hours) * 3600 + int(minutes or 0) * 60
    return seconds if sign in ("", "+") else -seconds


def read_span(text: str, option: str) -> Span:
    """A date or period from an option."""
    readings = set(_readings(plain(text))) - {None}
    if len(readings) != 1:
        why = "could be day-first or month-first" if readings else "is not a date"
        raise InputError(
            f'{option} is "{text}", which {why}. Write it as 2026-03 or 2026-03-14.', option
        )
    return readings.pop()  # type: ignore[return-value]


def read_moments(column: Column, order: str | None = None) -> Moments:
    """Dates, with or without times. Day-first or month-first is decided once for the column."""
    column.refuse(column.cells.blank, "is empty. Enter the date.")
    heads, head, clock, offset = _split(column)
    first, last = np.array(_spans(column, heads, head, order), np.int32).T
    # Counts of days or of seconds carry their own time.
    seconds, ahead = np.array([_machine_time(text) or (np.nan, np.nan) for text in heads]).T
    if (is_count := np.isfinite(seconds)).any():
        clock = np.where(is_count[head], seconds[head] % DAY, clock)
        offset = np.where(is_count[head], ahead[head], offset)
    if not (clock > 0).any():  # Programs give bare dates the time 00:00.
        clock = offset = np.broadcast_to(np.nan, len(column))
    return Moments(first[head], last[head], clock, offset)


def read_clock(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Times of day, in seconds since midnight; and their offsets, as in `Moments`."""
    split = _split(column)
    column.refuse_past_spare(np.isnan(split.clock), "is not a time. Write it as 14:05 or 2:05 PM.")
    return split.clock, split.offset


def dated_outside(column: Column, span: Span, order: str | None) -> np.ndarray:
    """The cells that are dates outside the span, in whichever fitting order has fewest."""
    split = _split(replace(column, spare=len(column)))
    readings = [_readings(text) for text in split.dates]
    fitting = [way for way in (0, 1) if all(both[way] for both in readings if any(both))]
    ways = [ORDERS.index(order)] if order else fitting or [0, 1]
    # By another clock than the park's, it may have been a day earlier or later.
    in_utc = np.array([_machine_time(text) is not None and len(text) > 9 for text in split.dates])
    leeway = np.isfinite(split.offset) | in_utc[split.codes]

    def outside(way: int) -> np.ndarray:
        spans = [both[way] or both[1 - way] or span for both in readings]
        apart = np.array([max(own.first - span.last, span.first - own.last) for own in spans])
        return apart[split.codes] > leeway

    return min(map(outside, ways), key=np.count_nonzero)


class _Split(NamedTuple):
    dates: list[str]
    """The different ones, without their times."""
    codes: np.ndarray
    """Each cell's position among them."""
    clock: np.ndarray
    offset: np.ndarray


def _split(column: Column) -> _Split:
    """Part each cell's date from its time.

    A million timestamps differ, but what is before and after their first colon repeats, and each
    piece is read only once.
    """
    before, timed, after = column.cells.cut_at(":")
    fronts, front = before.distinct()
    del before  # Ten million cells take room.
    heads, hours = [], np.full(len(fronts), np.nan)
    has_hour = np.zeros(len(fronts), bool)
    has_hour[front[timed]] = True
    for k, text in enumerate(map(plain, fronts)):
        if has_hour[k] and (match := _HOUR.fullmatch(text)):
            text, hours[k] = match[1] or "", int(match[2])
        heads.append(text)
    distinct = {text: k for k, text in enumerate(dict.fromkeys(heads))}
    head = np.array([distinct[text] for text in heads], np.int32)[front]
    if not timed.any():
        untimed = np.broadcast_to(np.nan, len(column))
        return _Split(list(distinct), head, untimed, untimed)

    clock, offset = np.full(len(column), np.nan), np.full(len(column), np.nan, np.float32)
    is_iso = np.array([bool(re.search(r"\d[tT]\d", text)) for text in fronts])
    clock[timed], offset[timed] = _clocks(hours[front[timed]], after, is_iso[front[timed]])
    column.refuse_past_spare(
        timed & np.isnan(clock), "has a time that cannot be read. Write it as 14:05."
    )
    return _Split(list(distinct), head, clock, offset)


def _clocks(
    hour: np.ndarray, after_hour: Cells, is_iso: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Seconds since midnight, and offsets. `hour` is overwritten."""
    texts, codes = after_hour.distinct()
    tails = {text: _tail(plain(text)) for text in {text[2:] for text in texts}}
    seconds, half, ahead = np.array([tails[text[2:]] for text in texts]).T
    seconds += [60 * int(t[:2]) if t[:2].isdecimal() and int(t[:2]) < 60 else np.nan for t in texts]
    (am_or_pm,) = np.isfinite(half)[codes].nonzero()
    hour[am_or_pm] = hour[am_or_pm] % 12 + half[codes[am_or_pm]]
    hour[hour > 24] = np.nan
    # But after the T of a standard timestamp, "08:00-10:00" is a stretch of time, with no offset.
    if stretches := {tail for tail in tails if _STRETCH.fullmatch(tail)}:
        hour[np.array([text[2:] in stretches for text in texts])[codes] & ~is_iso] = np.nan
    hour *= 3600
    hour += seconds[codes]
    return hour, ahead.astype(np.float32)[codes]


def _tail(text: str) -> tuple[float, float, float]:
    """What follows the minutes: seconds; 0 for AM or 12 for PM; and the offset from UTC."""
    if not (match := _TAIL.fullmatch(text)):
        return np.nan, np.nan, np.nan
    seconds, half, utc, sign, hours, minutes = match.groups()
    offset = 0.0 if utc else np.nan
    if sign:
        offset = seconds_ahead(sign, hours, minutes)
    return float((seconds or "0").replace(",", ".")), {"a": 0, "p": 12}.get(half, np.nan), offset


def _spans(column: Column, texts: list[str], codes: np.ndarray, order: str | None) -> list[Span]:
    readings = [_readings(text) for text in texts]

    def cell(k: int) -> int:
        return int((codes == k).argmax())

    if (unread := np.array([both == (None, None) for both in readings])).any():
        column.refuse_past_spare(
            unread[codes], "is not a date with a year. Write it as 2026-03-14."
        )
        for k in np.flatnonzero(unread).tolist():
            readings[k] = Span(NO_DAY, NO_DAY), Span(NO_DAY, NO_DAY)
    if (swapped := _swapped(texts, readings)) is not None:
        raise column.error(
            cell(swapped),
            "seems to have had its day and month swapped by a spreadsheet, which left the dates "
            "past the 12th as text. Type those that it changed again, as 2026-03-14.",
        )
    if order is None and _year_first(texts):
        raise column.error(
            0,
            "may have its year first. If so, write the years in full, as 2026-03-14. If not, say "
            "--date-order day-first.",
            "date_order",
        )
    ways = [[both[way] for both in readings] for way in (0, 1)]
    if order is not None:
        spans = ways[ORDERS.index(order)]
        if None in spans:
            raise column.error(cell(spans.index(None)), f"is not a {order} date.", "date_order")
        return spans  # type: ignore[return-value]
    fitting = [spans for spans in ways if None not in spans]
    if not fitting:
        day_first, month_first = cell(ways[1].index(None)), cell(ways[0].index(None))
        raise column.error(
            day_first,
            f'is day-first, but "{column.cells[month_first]}" in row {column.rows[month_first]} '
            "is month-first. Write all dates one way, best as 2026-03-14.",
        )
    if fitting[0] != fitting[-1]:
        raise column.error(
            cell(next(k for k, both in enumerate(readings) if both[0] != both[1])),
            "could be day-first or month-first, and no other date settles it. "
            "Say which: --date-order day-first or --date-order month-first.",
            "date_order",
        )
    return fitting[0]  # type: ignore[return-value]


def _swapped(texts: list[str], readings: list[Readings]) -> int | None:
    """The position of a date that a spreadsheet has read the wrong way round, if it seems so.

    Set to the other order, it makes dates of those up to the 12th, and leaves the rest as text.
    """
    typed = [both for text, both in zip(texts, readings, strict=True) if _TYPED.fullmatch(text)]
    made = {k: iso for k, text in enumerate(texts) if (iso := _ISO.fullmatch(text))}
    if not typed or any(all(both) for both in typed) or any(int(m[3]) > 12 for m in made.values()):
        return None
    days = [span.first for both in typed for span in both if span]

    def among_them(span: Span | None) -> bool:
        return span is not None and min(days) - 31 <= span.first <= max(days) + 31

    doubtful = [k for k, iso in made.items() if iso[2] != iso[3]]
    if len(doubtful) >= MANY_DATES and len(typed) >= MANY_DATES:
        return doubtful[0]
    if all(among_them(_span(iso[1], iso[3], iso[2])) for iso in made.values()):
        return next((k for k in doubtful if not among_them(readings[k][0])), None)
    return None


def _year_first(texts: list[str]) -> bool:
    """26-03-14 and 26-03-15 are likelier to be two days running than the 26th of two years."""
    if not all(map(_SHORT.fullmatch, texts)):
        return False
    fronts, months, backs = ({text[at : at + 2] for text in texts} for at in (0, 3, 6))
    return len(fronts) == 1 and int(min(fronts)) > 12 and len(backs) > len(months)


def _readings(text: str) -> Readings:
    if (count := _machine_time(text)) is not None:
        day = int(count[0] // DAY)
        return Span(day, day), Span(day, day)
    if re.fullmatch(r"(19|20)\d{4}(\d\d)?", text):
        text = f"{text[:4]} {text[4:6]} {text[6:]}"
    parts = re.findall(r"\d+|[^\W\d_]+", _FILLER.sub(" ", _WEEKDAY.sub("", text)))
    numbers, words = [p for p in parts if p.isdecimal()], [p for p in parts if not p.isdecimal()]
    if not words and len(numbers) == 3 and len(numbers[0]) < 3:
        a, b, year = numbers
        return _span(year, b, a), _span(year, a, b)
    if len(numbers) == 2 and len(numbers[1]) == 4 and words in ([], ["q"]):
        numbers.reverse()
    span = None
    if not words and 0 < len(numbers) <= 3 and len(numbers[0]) == 4:
        span = _span(*numbers)
    elif words == ["q"] and len(numbers) == 2:
        ends = [_span(numbers[0], str(3 * int(numbers[1]) - back)) for back in (2, 0)]
        span = ends[0] and ends[1] and Span(ends[0].first, ends[1].last)
    elif words == ["w"] and len(numbers) == 2:
        year, week = numbers[::-1] if text.startswith("w") else numbers
        with suppress(ValueError, OverflowError):
            monday = day_of(date.fromisocalendar(int(in_full(year)), int(week), 1))
            span = Span(monday, monday + 6)
    elif len(words) == 1 and len(numbers) in (1, 2):
        month = next((str(m + 1) for m, names in enumerate(MONTHS) if names.match(words[0])), "0")
        year, *days = numbers if len(numbers[0]) == 4 else numbers[::-1]
        # A spreadsheet writes a month as Mar-26, but a day with no year as 26-Mar.
        dated = days or len(year) == 4 or re.fullmatch(r"\D+[-/']\d\d", text)
        span = _span(year, month, *days) if dated else None
    return span, span


def _span(year: str, month: str | None = None, day: str | None = None) -> Span | None:
    if len(year) not in (2, 4):
        return None
    full = int(in_full(year))
    try:
        first = date(full, int(month or 1), int(day or 1))
    except ValueError, OverflowError:
        return None
    last = first if day else date(full, m := int(month or 12), calendar.monthrange(full, m)[1])
    return Span(day_of(first), day_of(last)) if 1900 <= full < 2200 else None


def _machine_time(text: str) -> tuple[float, float] | None:
    """Seconds since 1970 and their offset, from a spreadsheet's day number or from Unix time."""
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
        return round((float(text.replace(",", ".")) - 25_569) * DAY), np.nan
    if match := re.fullmatch(r"(1\d{9})(?:\.(\d+)|(\d{3}))?", text):
        return float(f"{match[1]}.{match[2] or match[3] or 0}"), 0.0
    return None
