"""Rasters. Each is opened by the driver that its extension names, and by no other."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import InputError, needs_extra
from ..sheets import check_file

DRIVERS = {
    ".tif": "GTiff", ".tiff": "GTiff", ".asc": "AAIGrid", ".img": "HFA", ".grd": "RRASTER",
    ".bil": "EHdr", ".jp2": "JP2OpenJPEG",
}  # fmt: skip
CACHE = 128  # MB of blocks that GDAL may keep. Its own default grows with the computer's memory.


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    with needs_extra("gis", "Reading rasters"):
        import rasterio

    check_file(path)
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of what the caller refuses by name
            rasterio.Env(GDAL_CACHEMAX=CACHE << 20),
            rasterio.open(path.resolve(), driver=DRIVERS[path.suffix.lower()]) as raster,
        ):
            yield raster
    except rasterio.RasterioIOError:
        raise InputError(
            f"{path.name} cannot be read as a raster. It may be damaged.", "layer"
        ) from None
