"""The last fit, kept in a file beside the campaign so that the next command need not make it again.

The file is plain arrays, under a hash of all that they were made from. It is safe to delete.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...files.output import whole_file
from ...version import VERSION

Arrays = dict[str, Any]


def kept_fit(campaign: Path, inputs: Iterable[Any], fit: Callable[[], Arrays]) -> Arrays:
    digest, path = sha256(VERSION.encode()), _path(campaign)
    for part in inputs:
        is_array = isinstance(part, np.ndarray)
        digest.update(f"{part.shape if is_array else part!r}".encode())
        digest.update(np.ascontiguousarray(part).data if is_array else b"")
    with suppress(Exception), path.open("rb") as file:  # Whatever is wrong with it, fit again.
        arrays = dict(np.load(file, allow_pickle=False))
        if arrays.pop("label") == _label(digest.hexdigest(), arrays):
            return arrays
    arrays = {name: np.asarray(value) for name, value in fit().items()}
    with suppress(InputError), whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, label=_label(digest.hexdigest(), arrays), **arrays)
    return arrays


def _label(inputs: str, arrays: Arrays) -> str:
    return " ".join([inputs, *sorted(arrays)])


def forget_fit(campaign: Path) -> None:
    """What was learned from records must not outlast them."""
    with suppress(OSError):
        _path(campaign).unlink(missing_ok=True)


def _path(campaign: Path) -> Path:
    return campaign.with_name(f"{campaign.name}.forecast")
