"""Units of effort, as far as is needed to keep metres or hours out of a sum of kilometres."""

import re
from dataclasses import replace

import numpy as np

from ..errors import InputError
from .column import TEXT, Column, plain
from .numbers import read_numbers

UNITS = {
    "km": r"kms?|kilomet(re|er)s?",
    "metres": r"m|met(re|er)s?",
    "miles": r"mi|miles?",
    "hours": r"h|hrs?|hours?",
    "minutes": r"mins?|minutes?",
    "days": r"days?",
}


def unit_named(text: str) -> str | None:
    """The unit that the text's last word is, as in "Distance (m)", "patrol_km" or "2.5 h"."""
    last = re.findall("[a-z]+", plain(text))[-1:]
    return next(
        (unit for unit, names in UNITS.items() for word in last if re.fullmatch(names, word)), None
    )


def read_effort(column: Column, unit: str | None) -> np.ndarray:
    """Effort in the campaign's `unit`. Hours may be written as 2:30."""
    stated = unit_named(column.cells[0]) or unit_named(column.name)
    wanted = unit_named(unit or "")
    if stated and wanted and stated != wanted:
        raise InputError(
            f'{column.file}: column "{column.name}" is in {stated}, but this campaign\'s effort is '
            f"in {unit}. Convert it, or name another column with --effort.",
            "effort",
        )
    if "hours" in (stated, wanted):
        column = replace(column, cells=np.array(list(map(_hours, column.cells.tolist())), TEXT))
    return read_numbers(column, "Enter the effort as a number, or 0 if nobody went.")


def _hours(text: str) -> str:
    if not (match := re.fullmatch(r"(\d+):([0-5]\d)(?::([0-5]\d))?", text)):
        return text
    return f"{int(match[1]) + int(match[2]) / 60 + int(match[3] or 0) / 3600:.9f}"
