"""The last fit, kept in a file beside the campaign so that the next command need not make it again.

The file is plain arrays, under a hash of all that they were made from. It is safe to delete.
"""

import zipfile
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
    with (
        suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
        path.open("rb") as file,
    ):
        arrays = dict(np.load(file, allow_pickle=False))
        if arrays["inputs"] == digest.hexdigest():
            return arrays
    arrays = {name: np.asarray(value) for name, value in fit().items()}
    with suppress(InputError), whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, inputs=digest.hexdigest(), **arrays)
    return arrays


def forget_fit(campaign: Path) -> None:
    """What was learned from records must not outlast them."""
    with suppress(OSError):
        _path(campaign).unlink(missing_ok=True)


def _path(campaign: Path) -> Path:
    return campaign.with_name(f"{campaign.name}.fit")
