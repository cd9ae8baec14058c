"""Shapefiles."""

from pathlib import Path

SIGNATURE = b"\x00\x00\x27\x0a"


def sources(path: Path) -> list[str]:
    # GDAL goes by content, and some of its formats can point at other files or at the network.
    with path.open("rb") as file:
        return [str(path.resolve())] if file.read(len(SIGNATURE)) == SIGNATURE else []
