"""Writing files: whole or not at all, private to their owner, and with users' text kept as text."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError

Columns = Mapping[str, Sequence[Any]]


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A place to write, which takes the name `path` only once the writing has gone well."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.", "out")
    with _draft_of(path) as draft:
        yield draft
        _seal(draft)
        draft.replace(path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a folder, which must be new or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} is not empty. Choose a new folder.", "out")
    with _draft_of(path.resolve()) as draft:
        draft.mkdir(0o700)
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _seal(file)
        if not path.exists():
            draft.replace(path)
            return
        for file in draft.iterdir():  # Someone may be standing in that folder, so it stays.
            file.replace(path / file.name)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
            yield Path(folder, path.name)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.", "out") from None


def _seal(path: Path) -> None:
    path.chmod(0o600)
    with path.open("r+b") as file:
        os.fsync(file.fileno())
