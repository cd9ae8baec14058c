"""A column that a layer gives."""

from typing import NamedTuple

import numpy as np

NO_DATA = (-9_999, -32_768)
"""What maps put for no data, without always saying so."""


class Summary(NamedTuple):
    name: str
    values: np.ndarray
    """For each area: a number, or NaN; or else a text, which may be empty."""
    meaning: str
