"""The park's time zone, which decides the day that a moment falls on."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from ..errors import InputError
from .dates import DAY, Moments


def read_zone(text: str) -> tzinfo:
    """A name such as Africa/Nairobi, or an offset such as UTC+3 or +05:30."""
    text = text.strip()
    if match := re.fullmatch(r"(?:utc|gmt)? ?([-+])(1[0-4]|0?\d)(?::?([0-5]?\d))?", text.lower()):
        return timezone(
            int(match[1] + "1") * timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        )
    try:
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        for name in available_timezones():
            if name.lower() == text.lower().replace(" ", "_"):
                return ZoneInfo(name)
    raise InputError(
        f'timezone is "{text}". Give a name such as Africa/Nairobi, or an offset such as UTC+3.',
        "timezone",
    )


def offsets(utc: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Seconds that `zone` is ahead of UTC at each moment (seconds since 1970)."""
    if not len(utc):
        return np.zeros(0)
    # Clocks change on the quarter hour.
    quarters = (utc // 900).astype(np.int64)
    start = quarters.min()
    quarters -= start
    table = np.zeros(quarters.max() + 1)
    origin = datetime.fromtimestamp(0, UTC)
    for k in np.flatnonzero(np.bincount(quarters)).tolist():
        moment = (origin + timedelta(seconds=900 * int(start + k))).astimezone(zone)
        table[k] = (moment.utcoffset() or timedelta()).total_seconds()
    return table[quarters]


def local_days(moments: Moments, zone: tzinfo | None) -> tuple[np.ndarray, np.ndarray]:
    """First and last days in the park. Without a zone, dates stand as they are written."""
    first, last = moments.first.copy(), moments.last.copy()
    if zone is not None:
        (told,) = np.isfinite(moments.offset).nonzero()
        utc = first[told] * float(DAY) + moments.clock[told] - moments.offset[told]
        first[told] = last[told] = (utc + offsets(utc, zone)) // DAY
    return first, last
