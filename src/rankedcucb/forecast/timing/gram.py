"""The costliest sum in a regression."""

import numpy as np

from ...threads import each
from ..tally import chunks


def grams(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """columnsᵀ diag(w) columns, for each row w of `weights`."""

    def of(part: slice) -> np.ndarray:
        some = columns[part]
        return np.array([(some.T * row[part]) @ some for row in weights])

    return np.sum(each(of, chunks(len(columns))), axis=0)
