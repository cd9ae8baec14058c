"""Means of pixels over areas, weighted by how much of each pixel an area covers.

The areas are moved onto the pixels, and not the pixels onto them. So nothing is resampled, however
a raster is turned, and only the windows that they touch are ever read.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import shapely

from ....errors import needs_extra

with needs_extra("gis", "Summing up layers"):
    from exactextract import Feature, FeatureSource, RasterSource, exact_extract

Read = Callable[[int, int, int, int], np.ndarray]
"""From a first column, a first row, a width and a height, to values that are NaN with no data."""
AT_ONCE = 4_000_000  # pixels in memory


def sums(
    bands: Sequence[Read], width: int, height: int, shapes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(shapes, bands) each: the sums of the values, and the pixels with data that were summed.

    `shapes` are in pixels: x counts columns, and y is minus the count of rows.
    """
    found = np.zeros((len(shapes), len(bands), 2))
    left, bottom, right, top = shapely.bounds(shapes).T
    finite = np.isfinite([left, bottom, right, top]).all(axis=0)
    (over,) = (finite & (right > 0) & (left < width) & (top > -height) & (bottom < 0)).nonzero()
    if len(over):
        sources = [_Band(read, width, height, f"b{k}") for k, read in enumerate(bands)]
        results = exact_extract(
            sources,
            _Shapes(shapely.to_wkb(shapes[over])),
            ["sum", "count"],
            strategy="raster-sequential",
            max_cells_in_memory=AT_ONCE // len(bands),
        )
        prefixes = [f"b{k}_" for k in range(len(bands))] if len(bands) > 1 else [""]
        names = [prefix + name for prefix in prefixes for name in ("sum", "count")]
        values = [[result["properties"][name] for name in names] for result in results]
        found[over] = np.reshape(values, (len(over), -1, 2))
    return found[..., 0], found[..., 1]


class _Band(RasterSource):
    def __init__(self, read: Read, width: int, height: int, name: str) -> None:
        super().__init__()
        self.read_window, self._width, self._height = read, width, height
        self.set_name(name)

    def res(self) -> tuple[float, float]:
        return 1.0, 1.0

    def extent(self) -> tuple[float, float, float, float]:
        return 0.0, -self._height, self._width, 0.0

    def nodata_value(self) -> None:
        return None

    def srs_wkt(self) -> None:
        return None


class _Shape(Feature):
    def __init__(self, wkb: bytes) -> None:
        super().__init__()
        self._wkb = wkb

    def geometry(self) -> bytes:
        return self._wkb

    def fields(self) -> list[str]:
        return []


class _Shapes(FeatureSource):
    def __init__(self, wkb: np.ndarray) -> None:
        super().__init__()
        self._wkb = wkb

    def count(self) -> int:
        return len(self._wkb)

    def __iter__(self) -> Iterator[_Shape]:
        return map(_Shape, self._wkb)

    def srs_wkt(self) -> None:
        return None
