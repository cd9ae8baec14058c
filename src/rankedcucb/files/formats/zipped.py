"""Maps in a zip file, as KMZ is too."""

import shutil
import zipfile
from pathlib import Path, PurePosixPath

from ...errors import InputError
from . import format_of
from .shapefile import PARTS

ENCRYPTED = 1
MAPS = (".shp", ".gpkg", ".geojson", ".kml")


def sources(path: Path, scratch: Path) -> list[Path]:
    """Each folder of the archive is unpacked into one with a number, so nothing lands outside."""
    folders: dict[PurePosixPath, Path] = {}
    files = []
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/").replace(":", "_"))
            if name.suffix.lower() in (*MAPS, *PARTS) and not name.name.startswith("._"):
                if member.flag_bits & ENCRYPTED:
                    raise InputError(f"{path.name} has a password. Unpack it first.")
                folder = folders.setdefault(name.parent, scratch / str(len(folders)))
                folder.mkdir(exist_ok=True)
                with archive.open(member) as packed, (folder / name.name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
                files.append(folder / name.name)
    maps = [file for file in files if file.suffix.lower() in MAPS]
    return [source for file in maps for source in format_of(file).module.sources(file, scratch)]
