"""Knowing a file that came before, and was then put at other times or places."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from ...errors import InputError
from ...files.dialect import Dialect
from ..storage.imports import Import
from .options import RecordOptions
from .receipt import files_of

SAMPLE = 1 << 20  # bytes from the start of a file, which with its size tell it from others


def readings(paths: Iterable[Path], options: RecordOptions, dialect: Dialect) -> dict[str, str]:
    how = options.timezone, options.date, options.crs, options.coords, dialect.date_order
    found = {}
    for path in paths:
        with path.open("rb") as file:
            start = file.read(SAMPLE) + f"{path.stat().st_size} {dialect.sheet}".encode()
        found[_checksum(start)] = _checksum(str(how).encode())
    return found


def refuse_rereading(new: Import, imports: Sequence[Import]) -> None:
    """For an import that adds something. Read two ways, a file's facts would count twice."""
    for held in imports:
        differs = any(held.readings.get(file, how) != how for file, how in new.readings.items())
        if differs and new.mode != "add":
            raise InputError(
                f"This file came before, in import {held.number} ({files_of(held)}), with other "
                "options for its times or places, so it would count twice. If those were wrong, "
                f"withdraw {held.number} first. If both are right, say --add.",
                "add",
            )


def _checksum(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
