"""Location ids. They are text: 007 is not 7, and NA is a name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .column import Column, plain

ID_NAMES = (
    "location", "id", "location id", "cell", "cell id", "site", "site id", "area id", "patrol area",
    "grid id", "zip", "zip code",
)  # fmt: skip
_FORMULA = re.compile(r"(?![-+]?[\d.]+$)[=+\-@\t\r]")


def guarded(text: str) -> str:
    """Text for a CSV cell, marked so that no spreadsheet takes it for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def clean_id(text: str) -> str:
    text = unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff\0").replace("\xa0", " ")
    return bare if _FORMULA.match(bare := text.lstrip("'")) else text


def match_ids(texts: Sequence[str], ids: Sequence[str]) -> np.ndarray:
    """The position of each text among `ids`, or -1.

    Failing an exact match, case, spacing and a spreadsheet's ".0" are overlooked, so long as that
    leaves one candidate.
    """
    exact = {name: k for k, name in enumerate(ids)}
    found = np.array([exact.get(text, -1) for text in texts], np.int32)
    for k in np.flatnonzero(found < 0).tolist():
        found[k] = exact.get(clean_id(texts[k]), -1)
    if (found < 0).any():
        keys = [_loose(name) for name in ids]
        times = Counter(keys)
        loose = {key: k for k, key in enumerate(keys) if times[key] == 1}
        for k in np.flatnonzero(found < 0).tolist():
            found[k] = loose.get(_loose(clean_id(texts[k])), -1)
    return found


def read_ids(column: Column, ids: Sequence[str]) -> np.ndarray:
    column.refuse(column.cells.blank, "is empty. Enter the location's id.")
    texts, codes = column.cells.distinct()
    return match_ids(texts, ids)[codes]


def slug(text: str) -> str:
    """Only the letters and digits that any device or file system takes."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[A-Za-z0-9]+", letters))


def _loose(text: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain(text).replace("’", "'").replace("–", "-"))
