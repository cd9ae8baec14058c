"""Columns from a raster: the mean of each band."""

import re
from functools import partial
from typing import Any

import numpy as np
import shapely
from pyproj import CRS

from ....errors import InputError, examples
from ...formats import raster as rasters
from ...header import key
from ...sources import Source
from ..crs import WGS84, read_crs, reprojected
from .areas import HAIR, Areas
from .pixels import sums
from .summary import Summary

MOST_BANDS = 200
HUGE = 1e30  # Past this, or at one of the next, a value stands for no data even if that is unsaid.
UNSAID = (-9_999, -32_768)


def from_raster(source: Source, areas: Areas, crs: str | None) -> list[Summary]:
    with rasters.opened(source.path) as raster:
        system, bands = _system(source, raster, crs), _bands(source, raster)
        shapes = reprojected(areas.degrees, WGS84, system)
        reads = [partial(_window, raster, band) for band in bands.values()]
        total, count = np.zeros((2, len(areas), len(bands)))
        # Longitudes may run from 0 to 360, and a park may lie across the raster's seam.
        for turn in (0, -360, 360) if system.is_geographic else (0,):
            if turn and not _reaches(raster, shapely.total_bounds(shapes)[::2] + turn):
                continue
            move = partial(_to_pixels, ~raster.transform, turn)
            moved = shapely.transform(shapes, move, interleaved=False)
            more = sums(reads, raster.width, raster.height, moved)
            real = more[1] > HAIR * shapely.area(moved)[:, None]
            total, count = total + more[0] * real, count + more[1] * real
        several = raster.count > 1
    means = total / np.where(count > 0, count, np.nan)
    return [
        Summary(name, means[:, k], f"the mean of band {band}" if several else "the raster's mean")
        for k, (name, band) in enumerate(bands.items())
    ]


def _system(source: Source, raster: Any, given: str | None) -> CRS:
    file = source.path.name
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
    uses = zip(raster.indexes, raster.colorinterp, strict=True)
    bands = [band for band, use in uses if use.name != "alpha"] or [1]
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


def _window(raster: Any, band: int, left: int, top: int, width: int, height: int) -> np.ndarray:
    window = (top, top + height), (left, left + width)
    values = raster.read(band, window=window, masked=True, out_dtype=float).filled(np.nan)
    values[np.abs(values) > HUGE] = np.nan
    if raster.nodatavals[band - 1] is None:
        values[np.isin(values, UNSAID)] = np.nan
    return values * raster.scales[band - 1] + raster.offsets[band - 1]


def _reaches(raster: Any, span: np.ndarray) -> bool:
    a, b, c = raster.transform[:3]
    corners = [c + a * x + b * y for x in (0, raster.width) for y in (0, raster.height)]
    return bool(span[0] < max(corners) and span[1] > min(corners))


def _to_pixels(to: Any, turn: float, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(invalid="ignore"):  # A place outside the raster's system is infinite.
        return to.a * (x + turn) + to.b * y + to.c, -(to.d * (x + turn) + to.e * y + to.f)
