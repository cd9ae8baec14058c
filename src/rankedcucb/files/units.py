"""Units of effort, as far as is needed to keep metres or hours out of a sum of kilometres."""

import re
from dataclasses import replace

import numpy as np

from ..errors import InputError
from .cells import Cells
from .column import Column, plain
from .numbers import read_numbers

UNITS = {
    "km": r"kms?|км|kilom[eè]t(re|er|ro)s?",
    "metres": r"m|mtrs?|m[eè]t(re|er|ro)s?",
    "miles": r"mi|miles?",
    "nautical miles": r"nmi?",
    "feet": r"ft|feet",
    "seconds": r"secs?|seconds",
    "hours": r"h|hrs?|hours?|heures?|horas?|stunden?",
    "minutes": r"mins?|minut[eo]s?|minuten",
    "days": r"days?",
}
PER_KM = {"km": 1.0, "metres": 1000.0, "miles": 1 / 1.609344}
PER_HOUR = {"hours": 1.0, "minutes": 60.0}
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")


def unit_named(text: str) -> str | None:
    """The unit that the text's last word is, as in "Distance (m)", "patrol_km" or "2.5 h"."""
    last = re.findall(r"[^\W\d_]+", plain(text))[-1:]
    return next(
        (unit for unit, names in UNITS.items() for word in last if re.fullmatch(names, word)), None
    )


def unit_in_header(header: str) -> str | None:
    """Also that of "Hours patrolled" and "km per day"; but "Day patrols" names none."""
    text = plain(re.sub(r"_|(?<=[a-z]{3})(?=[A-Z])", " ", header))
    text = re.sub(r"\bh+:m+(in)?(:s+)?\b", "hours", text)
    text = re.sub(r"\bm+(in)?:s+\b", "minutes", text)
    # "Visits (30 days)" and "km in 7 days" name a period.
    text = re.sub(r"(\(|\b(?:in|last|over|per) )\d+[ -]?days?\b", r"\1", text)
    # What is in brackets comes first. What follows "per" is no unit of the effort.
    for part in (*re.findall(r"[(\[](.*?)[)\]]", text), text):
        amount = re.split(r"\b(?:per|on)\b|(?<=\w)[ /]+day\b", part)[0]
        plurals = re.findall(r"\b(?:km|[^\W\d]{2,}s)\b", amount)
        if unit := next(filter(None, map(unit_named, [amount, *plurals])), None):
            return unit
    return None


def same_unit(one: str, other: str) -> bool:
    return (unit_named(one) or plain(one)) == (unit_named(other) or plain(other))


def read_effort(column: Column, unit: str | None) -> tuple[np.ndarray, str | None]:
    """Effort in the campaign's `unit`, and the unit that the file names. Hours may be 2:30."""
    column.refuse_merged()
    typed = column.cells.distinct()[0] if column.cells.may_have_letters() else column.cells[:100]
    cells = (*typed, column.unit)
    stated = next(filter(None, map(unit_named, cells)), None) or unit_in_header(column.name)
    if stated is None and any(map(_CLOCK.fullmatch, cells)):
        stated = "hours"
    if stated and unit and not same_unit(stated, unit):
        raise InputError(
            f'{column.file}: column "{column.name}" is in {stated}, but this campaign\'s effort is '
            f"in {unit}. Convert it, or name another column with --effort.",
            "effort",
        )
    if (stated or unit_named(unit or "")) == "hours":
        column = in_hours(column)
    return read_numbers(column, "Enter the effort as a number, or 0 if nobody went."), stated


def in_hours(column: Column) -> Column:
    """With 2.5 in place of 2:30."""
    texts, codes = column.cells.distinct()
    return replace(column, cells=Cells.of([_hours(text) for text in texts])[codes])


def _hours(text: str) -> str:
    if not (match := _CLOCK.fullmatch(text)):
        return text
    return f"{int(match[1]) + int(match[2]) / 60 + int(match[3] or 0) / 3600:.9f}"
