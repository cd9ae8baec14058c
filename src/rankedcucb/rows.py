"""Arrays of records. Copying a million takes longer than most sums on them, so these two copy only
where they must, and may give back the very array that they were given."""

from collections.abc import Sequence

import numpy as np


def selected(rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return rows if wanted.all() else rows.compress(wanted)


def end_to_end(parts: Sequence[np.ndarray]) -> np.ndarray:
    """The parts are of one type, which holds no text."""
    filled = [part for part in parts if len(part)] or [parts[0]]
    if len(filled) == 1:
        return filled[0]
    # NumPy would copy them field by field.
    as_bytes = [np.ascontiguousarray(part).view(np.uint8) for part in filled]
    return np.concatenate(as_bytes).view(parts[0].dtype)
