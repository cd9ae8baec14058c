"""Parting places into groups of neighbours."""

import math

import numpy as np


def tiles(coords: np.ndarray, most: int) -> list[np.ndarray]:
    """Positions in `coords`, in the fewest groups of up to `most`, all of about one size.

    They are made by cutting across the longer side, again and again.
    """

    def cut(rows: np.ndarray) -> list[np.ndarray]:
        if (count := math.ceil(len(rows) / most)) == 1:
            return [rows]
        along = coords[rows, np.ptp(coords[rows], axis=0).argmax()]
        rows, middle = rows[np.argsort(along, kind="stable")], len(rows) * (count // 2) // count
        return cut(rows[:middle]) + cut(rows[middle:])

    return cut(np.arange(len(coords)))
