"""Coordinates as people type them: with a sign, or with the letter of their hemisphere."""

import re
from dataclasses import replace

import numpy as np

from .cells import Cells
from .column import Column, plain
from .numbers import read_numbers

_LETTERED = re.compile(r"(?P<before>[nsew]?) ?(?P<number>\d[\d.,]*) ?°? ?(?P<after>[nsew]?)")
_OTHER_WORD = re.compile(r".*\d ?(?!(m[en]?|km|deg|degrees)$)[^\W\d]+")
_ANGLES = {"lat", "latitude", "lon", "long", "lng", "longitude"}
_BESIDE_ANGLES = {"gps", "in", "decimal", "deg", "degrees", "dd"}


def read_coordinates(column: Column, fix: str, blank: bool = False) -> np.ndarray:
    """As `read_numbers`. "3.49 S" is -3.49, and so is 3.49 under the header "Latitude (S)"."""
    lettered = np.zeros(len(column), bool)
    if column.cells.may_have_letters():
        typed, codes = column.cells.distinct()
        typed = [text.replace("º", "°") for text in typed]
        texts = list(map(_signed, typed))
        lettered = np.not_equal(texts, typed)[codes]
        # Such a word is no unit, and may be a hemisphere in another language.
        worded = np.array([bool(_OTHER_WORD.fullmatch(plain(text))) for text in texts])
        column.refuse_past_spare(worded[codes], f"is not a number. {fix}")
        column = replace(column, cells=Cells.of(texts)[codes])
    values = read_numbers(column, fix, signed=True, blank=blank)
    if _is_south_or_west(column.name) and not (values[~lettered] < 0).any():
        values[~lettered] *= -1
    return values


def _is_south_or_west(header: str) -> bool:
    """As "Lat. (ºS)" is; but neither "Latitude (N or S)" nor "Northing (UTM 36 S)"."""
    words = set(re.findall("[a-z]+", plain(header.replace("º", "°"))))
    others = words - _ANGLES - _BESIDE_ANGLES
    return bool(words & _ANGLES) and len(others) == 1 and others <= {"s", "w", "south", "west"}


def _signed(text: str) -> str:
    match = _LETTERED.fullmatch(plain(text))
    if not match or len(letter := match["before"] + match["after"]) != 1:
        return text
    return f"-{match['number']}" if letter in "sw" else match["number"]
