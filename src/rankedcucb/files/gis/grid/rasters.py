"""Columns from a raster: the mean of each band."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pyproj import CRS, Transformer

from ....errors import InputError, examples
from ...formats import raster as rasters
from ...header import key
from ...sources import Source
from ..crs import WGS84, read_crs
from .areas import HAIR, Areas
from .column import NO_DATA, Summary
from .pixels import sums

MOST_BANDS = 200
HUGE = 1e30  # Past this, a value stands for no data.


def from_raster(source: Source, areas: Areas, crs: str | None) -> list[Summary]:
    with rasters.opened(source.path) as raster:
        system, bands = system_of(source.path.name, raster, crs), _bands(source, raster)
        by_alpha = any(flag.name == "alpha" for flag in raster.mask_flag_enums[0])
        masked = not by_alpha or _has_alpha(raster)
        reads = [partial(_window, raster, band, masked) for band in bands.values()]
        total, count = np.zeros((2, len(areas), len(bands)))
        for shapes in _in_pixels(areas.degrees, system, raster):
            more = sums(reads, raster.width, raster.height, shapes)
            real = more[1] > HAIR * shapely.area(shapes)[:, None]
            total, count = total + more[0] * real, count + more[1] * real
        several = raster.count > 1
    means = total / np.where(count > 0, count, np.nan)
    return [
        Summary(name, means[:, k], f"the mean of band {band}" if several else "the raster's mean")
        for k, (name, band) in enumerate(bands.items())
    ]


def bands_of(path: Path) -> dict[str, int]:
    """The name that each band's column would get, and its number."""
    with rasters.opened(path) as raster:
        return _bands(Source("", path), raster)


def system_of(file: str, raster: Any, given: str | None) -> CRS:
    if raster.transform.is_identity or raster.transform.is_degenerate:
        raise InputError(f"{file} does not say where it lies. Georeference it in a GIS.", "layer")
    own = CRS.from_wkt(raster.crs.to_wkt()) if raster.crs else None
    if own is not None and (own.is_projected or own.is_geographic):
        return own
    if given is not None:
        return read_crs(given)
    problem = "no coordinate system" if own is None else "only a local coordinate system"
    raise InputError(f"{file} has {problem}. Give the true one, such as --crs EPSG:32737.", "crs")


def _bands(source: Source, raster: Any) -> dict[str, int]:
    """Each column's name, and its band."""
    bands = list(raster.indexes[:-1] if _has_alpha(raster) else raster.indexes)
    labels = {
        band: re.sub(r"[\s,=:]+", "_", (raster.descriptions[band - 1] or "").strip())
        for band in bands
    }
    if "" in labels.values() or len(set(map(key, labels.values()))) < len(labels):
        labels = {
            band: label if source.part and label else str(band) for band, label in labels.items()
        }
    stem = source.name or source.path.stem
    if source.part:
        named = [band for band in bands if key(labels[band]) == key(source.part)]
        named = named or [band for band in bands if str(band) == source.part]
        if len(named) != 1:
            raise InputError(
                f'{source.path.name} has no one band "{source.part}". Its bands, which may also be '
                f"given by number, are {examples(labels.values(), 20)}.",
                "layer",
            )
        return {source.name or source.part: named[0]}
    if len(bands) == 1:
        return {stem: bands[0]}
    if len(bands) > MOST_BANDS:
        raise InputError(
            f"{source.path.name} has {len(bands):,} bands. The limit is {MOST_BANDS}. Name those "
            "that you need, after a colon.",
            "layer",
        )
    bare = not source.name and not any(label.isdecimal() for label in labels.values())
    return {label if bare else f"{stem}_{label}": band for band, label in labels.items()}


def _has_alpha(raster: Any) -> bool:
    """GDAL calls the last of any four bands of bytes alpha. A true one is all or nothing."""
    if raster.count == 1 or raster.colorinterp[-1].name != "alpha" or raster.descriptions[-1]:
        return False
    sample = raster.read(raster.count, out_shape=(min(raster.height, 512), min(raster.width, 512)))
    return bool(sample.any() and np.isin(sample, (0, 255, 65_535)).all())


def _window(
    raster: Any, band: int, masked: bool, left: int, top: int, width: int, height: int
) -> np.ndarray:
    window = (top, top + height), (left, left + width)
    values = np.ma.filled(raster.read(band, window=window, masked=masked, out_dtype=float), np.nan)
    values[np.abs(values) > HUGE] = np.nan
    if not np.isfinite(raster.nodatavals[band - 1] or np.nan):
        values[np.isin(values, NO_DATA)] = np.nan
    return values * raster.scales[band - 1] + raster.offsets[band - 1]


def _in_pixels(degrees: np.ndarray, system: CRS, raster: Any) -> Iterator[np.ndarray]:
    """The shapes on the raster; and again a turn of the Earth away, if it reaches that far.

    Its longitudes may run from 0 to 360, and a park may lie across its seam.
    """
    move = Transformer.from_crs(WGS84, system, always_xy=True, force_over=True).transform

    def onto(turn: float, lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (x, y), to = move(lon + turn, lat), ~raster.transform
        with np.errstate(invalid="ignore"):  # A place outside the raster's system is infinite.
            return to.a * x + to.b * y + to.c, -(to.d * x + to.e * y + to.f)

    for turn in (0, -360, 360):
        if turn:
            west, south, east, north = shapely.total_bounds(degrees)
            lon, lat = np.array([west, east, west, east]), np.array([south, south, north, north])
            here, there = (shapely.multipoints(np.transpose(onto(t, lon, lat))) for t in (0, turn))
            whole = shapely.box(0, -raster.height, raster.width, 0)
            if here.equals_exact(there, 1e-3) or not there.envelope.intersects(whole):
                continue
        yield shapely.transform(degrees, partial(onto, turn), interleaved=False)
