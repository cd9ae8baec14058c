"""What tracks and events hold, in kilometres and finds, whatever the campaign's unit of effort."""

from dataclasses import dataclass

import numpy as np

from ...errors import amount, plural
from ...files.facts import ANY_KIND
from .totals import as_records

NOTICEABLE = 0.02  # km. Another copy of a track may move less than this across a border.
SLIGHT = 0.2  # km in all: as much as cutting at other midnights may change


def work_of(travel: np.ndarray, found: np.ndarray) -> np.ndarray:
    """As rows of a log, each with either kilometres or finds."""
    return np.r_[
        as_records(travel, effort=travel["walked"] + travel["driven"]),
        as_records(found, finds=found["count"]),
    ]


def noticeable(work: np.ndarray) -> np.ndarray:
    """The rows with kilometres to speak of, or with finds. Any other amount is made NaN."""
    km = np.where(work["effort"] > NOTICEABLE, work["effort"], np.nan)
    finds = np.where(work[ANY_KIND] > 0, work[ANY_KIND], np.nan)
    return as_records(work, km, finds)[np.isfinite(km) | np.isfinite(finds)]


@dataclass(frozen=True)
class Work:
    """A total, or the difference of two. It is false if it is too slight to mention."""

    km: float
    finds: int

    @classmethod
    def of(cls, work: np.ndarray) -> Work:
        return cls(float(np.nansum(work["effort"])), round(np.nansum(work[ANY_KIND])))

    def __sub__(self, other: Work) -> Work:
        return Work(self.km - other.km, self.finds - other.finds)

    def __bool__(self) -> bool:
        return self.km > SLIGHT or self.finds > 0

    def __str__(self) -> str:
        parts = []
        if self.km > SLIGHT:
            parts.append(f"{amount(round(self.km, 2))} km")
        if self.finds > 0:
            parts.append(plural(self.finds, "find"))
        return " and ".join(parts)
