"""Maps in a zip file, as KMZ is too."""

import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

from ...errors import InputError
from ..output import whole_file
from ..walks import Walk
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


def write_routes(path: Path, walks: list[Walk]) -> None:
    """One Shapefile of lines, as SMART Mobile's navigation layers take them."""
    from .ogr import route_layers, write_layer

    columns, lines = route_layers(walks)["routes"]
    short = {name.replace("expected_finds", "finds"): cells for name, cells in columns.items()}
    with whole_file(path) as draft, tempfile.TemporaryDirectory() as scratch:
        write_layer(Path(scratch, "routes.shp"), "ESRI Shapefile", "routes", short, lines)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(Path(scratch).iterdir()):
                archive.write(file, file.name)
