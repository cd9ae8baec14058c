"""Shapefiles."""

from pathlib import Path

from .signature import if_it_starts

PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


def sources(path: Path, scratch: Path) -> list[Path]:
    return if_it_starts(path, b"\x00\x00\x27\x0a", scratch, PARTS)
