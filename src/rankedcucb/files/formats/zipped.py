"""Maps in a zip file."""

import zipfile
from pathlib import Path

from .shapefile import SIGNATURE


def sources(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.lower().endswith(".shp")]
        real = [name for name in names if archive.open(name).read(len(SIGNATURE)) == SIGNATURE]
    return [f"/vsizip/{path.resolve()}/{name}" for name in real]
