"""The park's time zone, which decides the day that a moment falls on."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from ..errors import InputError
from .dates import DAY, Moments, seconds_ahead

_IN_HEADER = re.compile(
    r"(?:gmt|utc)(?![a-z]|\W+(?:gmt|utc))"  # The last such word, as in "UTC/GMT+8";
    r"(?![._]\d) ?"  # but not "GMT.3.0", where R has dropped the sign; and then
    r"(?:([-+−–]?) ?(?!24|12 ?h)(\d\d?)([:.,]\d\d?|\d\d)?(?!\d))?"  # any offset, but not "24h"
)
_FRACTIONS = {".5": "30", ",5": "30", ".75": "45", ",75": "45"}  # of an hour, in minutes


def read_zone(text: str) -> tzinfo:
    """A name such as Africa/Nairobi, or an offset such as UTC+3 or +05:30."""
    text = text.strip()
    if match := re.fullmatch(r"(?:utc|gmt)? ?([-+])(1[0-4]|0?\d)(?::?([0-5]?\d))?", text.lower()):
        return timezone(timedelta(seconds=seconds_ahead(*match.groups())))
    try:
        return ZoneInfo(text)
    except KeyError, ValueError, OSError:
        for name in available_timezones():
            if name.lower() == text.lower().replace(" ", "_"):
                return ZoneInfo(name)
    raise InputError(
        f'timezone is "{text}". Give a name such as Africa/Nairobi, or an offset such as UTC+3.',
        "timezone",
    )


def offset_in_header(header: str) -> float | None:
    """Seconds ahead of UTC, from "fixtime (GMT+3:0)" or "Time (UTC)"."""
    if not (match := _IN_HEADER.search(header.lower())):
        return None
    sign, hours, rest = match.groups("")
    return seconds_ahead(sign, hours or "0", _FRACTIONS.get(rest, rest.lstrip(":.,")))


def zone_name(ahead: float) -> str:
    """Seconds ahead of UTC, as `read_zone` takes them."""
    hours, minutes = divmod(round(abs(ahead) / 60), 60)
    return f"UTC{'-' if ahead < 0 else '+'}{hours}" + (f":{minutes:02}" if minutes else "")


def offsets(utc: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Seconds that `zone` is ahead of UTC at each moment (seconds since 1970)."""
    if not len(utc):
        return np.zeros(0)
    start = int(utc.min() // DAY)
    day = (utc / DAY - start).astype(np.int64)
    at_start, at_end = np.zeros((2, day.max() + 1))
    for k in np.flatnonzero(np.bincount(day)).tolist():
        at_start[k], at_end[k] = (_offset((start + k + end) * DAY, zone) for end in (0, 1))
    ahead = at_start[day]
    # On a day when the clocks change, they do so on a quarter hour.
    (changing,) = (at_start != at_end)[day].nonzero()
    quarters, which = np.unique(utc[changing] // 900 * 900, return_inverse=True)
    ahead[changing] = np.array([_offset(moment, zone) for moment in quarters.tolist()])[which]
    return ahead


def to_utc(time: np.ndarray, ahead: np.ndarray | float, zone: tzinfo) -> np.ndarray:
    """UTC, from readings of clocks that were `ahead` of it, or (NaN) were the park's own.

    A header gives the offset on the day of export. If that is one of the park's own offsets, the
    times are taken for the park's, so that its summer time is heeded.
    """
    ahead = np.broadcast_to(ahead, time.shape)
    own = np.isnan(ahead)
    for stated in np.unique(ahead[~own & (ahead != 0)]):
        year = time[ahead == stated][0] + DAY * np.arange(0, 365, 30)
        own |= (ahead == stated) & (stated in offsets(year, zone))
    if not own.any():
        return time - ahead
    utc, local = time - ahead, time[own]
    utc[own] = local - offsets(local - offsets(local, zone), zone)
    return utc


@lru_cache(maxsize=8_192)
def _offset(utc: float, zone: tzinfo) -> float:
    moment = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=utc)).astimezone(zone)
    return (moment.utcoffset() or timedelta()).total_seconds()


def by_clock(moments: Moments, clock: tzinfo) -> Moments:
    """With the offset of that zone, for times that state none."""
    unstated, offset = np.isfinite(moments.clock) & np.isnan(moments.offset), moments.offset.copy()
    local = moments.first[unstated] * float(DAY) + moments.clock[unstated]
    offset[unstated] = local - to_utc(local, np.nan, clock)
    return replace(moments, offset=offset)


def local_days(moments: Moments, zone: tzinfo | None) -> tuple[np.ndarray, np.ndarray]:
    """First and last days in the park. Without a zone, dates stand as they are written."""
    (told,) = np.isfinite(moments.offset).nonzero()
    if zone is None or not len(told):
        return moments.first, moments.last
    first, last = moments.first.copy(), moments.last.copy()
    utc = first[told] * float(DAY) + moments.clock[told] - moments.offset[told]
    first[told] = last[told] = (utc + offsets(utc, zone)) // DAY
    return first, last
