"""The ground as pixels, far finer than the locations: whose each is, and how it is to walk."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from pyproj import CRS, Transformer
from scipy import ndimage

from ....errors import InputError, amount, needs_extra
from ...map import Map
from ...terrain import Land, Station
from ..crs import WGS84, reprojected
from ..grid.areas import Areas
from .crossings import with_crossings

with needs_extra("gis", "Making routes"):
    from rasterio import Affine
    from rasterio.features import rasterize

FINE = 8  # pixels along the side of the usual location
LEAST_PIXEL, MOST_PIXEL = 10.0, 125.0  # metres, unless that would make more than
MOST_PIXELS = 3_500_000
FARTHEST_POST = 10_000  # metres from the nearest location
SHORE = 2.5  # pixels, by which a post is moved off a barrier that its pixel only touches
LEAST_KNOWN = 0.9  # of the park, for which there must be heights
BRIDGE = 1.6  # pixels around a crossing that are opened


@dataclass(frozen=True, eq=False)
class Surface:
    plane: CRS
    corner: np.ndarray
    """North-west, in metres."""
    pixel: float
    place: np.ndarray
    """(rows, columns): the location that each is in or nearest to; -1 where nobody can walk."""
    inside: np.ndarray
    on_trail: np.ndarray
    heights: np.ndarray
    barriers: Any
    """On the plane, with gaps where trails cross."""
    homes: np.ndarray
    """(posts,): the pixel of each, as a flat index."""

    def metres(self, pixels: np.ndarray) -> np.ndarray:
        row, column = np.divmod(pixels, self.place.shape[1])
        return self.corner + self.pixel * np.c_[column + 0.5, -row - 0.5]

    def degrees(self, xy: np.ndarray) -> np.ndarray:
        return np.column_stack(self._to_degrees.transform(*xy.T))

    @cached_property
    def _to_degrees(self) -> Transformer:
        return Transformer.from_crs(self.plane, WGS84, always_xy=True)


class _Frame:
    """A grid of pixels around some shapes, whose edges fall on those of UTM squares."""

    def __init__(self, shapes: Any, side: float, margin: float) -> None:
        low, high = shapely.total_bounds(shapes).reshape(2, 2) + np.array([[-margin], [margin]])
        pixel = side / max(FINE, np.ceil(side / MOST_PIXEL - 0.01))
        self.pixel = float(max(pixel, LEAST_PIXEL, np.sqrt(np.prod(high - low) / MOST_PIXELS)))
        self.corner = np.array([low[0] // self.pixel, high[1] // self.pixel + 1]) * self.pixel
        self.shape = (
            int((self.corner[1] - low[1]) / self.pixel) + 1,
            int((high[0] - self.corner[0]) / self.pixel) + 1,
        )

    def burnt(self, shapes: Any, touched: bool = True) -> np.ndarray:
        """The number, from 1, of a shape in each pixel; 0 where there is none."""
        numbered = [(shape, k + 1) for k, shape in enumerate(shapes) if not shape.is_empty]
        if not numbered:
            return np.zeros(self.shape, np.int32)
        frame = Affine(self.pixel, 0, self.corner[0], 0, -self.pixel, self.corner[1])
        return rasterize(numbered, self.shape, transform=frame, all_touched=touched, dtype="int32")

    def index(self, points: Any) -> tuple[np.ndarray, np.ndarray]:
        across, down = ((shapely.get_coordinates(points) - self.corner) / self.pixel).T
        return (-down).astype(int), across.astype(int)


def surface_of(places: Map, land: Land) -> Surface:
    areas = Areas.of(places)
    lon, lat = shapely.total_bounds(areas.degrees).reshape(2, 2).mean(axis=0)
    plane = CRS.from_epsg((32601 if lat >= 0 else 32701) + int((lon + 180) % 360 // 6))
    shapes = reprojected(areas.degrees, WGS84, plane)
    centres = reprojected(shapely.points(places.points), WGS84, plane)
    posts = reprojected(shapely.points([[post.lon, post.lat] for post in land.posts]), WGS84, plane)
    side, gap = _sizes(shapes, centres, bool(places.shapes))
    outside = _outside(land.posts, posts, shapes)
    frame = _Frame(np.r_[shapes, posts], side, gap + outside.max())

    owner = frame.burnt(shapes, touched=False) if places.shapes else np.zeros(frame.shape, np.int32)
    (small,) = np.isin(np.arange(1, len(shapes) + 1), owner, invert=True).nonzero()
    owner[frame.index(centres[small])] = small + 1
    away, nearest = ndimage.distance_transform_edt(owner == 0, return_indices=True)
    walkable = away * frame.pixel <= gap
    walkable |= frame.burnt(shapely.buffer(posts[outside > 0], outside[outside > 0] + gap)) > 0
    walkable |= frame.burnt(shapely.buffer(_links(frame, walkable), gap)) > 0
    barriers, trails = (_drawn(text, plane) for text in (land.barriers, land.trails))
    on_trail = frame.burnt(trails) > 0
    blocked, barrier = _blocked(frame, barriers, trails, on_trail)
    place = np.where(walkable & ~blocked, owner[tuple(nearest)] - 1, -1)

    inside = owner > 0 if places.shapes else away * frame.pixel <= side
    homes = [_home(frame, place, barrier, *pair) for pair in zip(land.posts, posts, strict=True)]
    heights = _heights(land, frame, plane, inside)
    return Surface(
        plane, frame.corner, frame.pixel, place, inside, on_trail, heights, barrier, np.array(homes)
    )


def _sizes(shapes: np.ndarray, centres: np.ndarray, has_areas: bool) -> tuple[float, float]:
    """Metres: the side of the usual location, and how far from the nearest one may walk."""
    from scipy.spatial import KDTree

    if has_areas:
        side = float(f"{np.sqrt(np.median(shapely.area(shapes))):.2g}")
        return side, side / 2
    xy = np.unique(shapely.get_coordinates(centres), axis=0)
    spacing = KDTree(xy).query(xy, [2])[0][:, 0] if len(xy) > 1 else np.array([1_000.0])
    return float(np.median(spacing)), 2 * float(np.quantile(spacing, 0.95))


def _links(frame: _Frame, walkable: np.ndarray) -> np.ndarray:
    """The shortest lines between neighbouring parts of a park that is not in one piece."""
    part, count = ndimage.label(walkable, np.ones((3, 3)))
    if count < 2:
        return np.empty(0, object)
    away, nearest = ndimage.distance_transform_edt(~walkable, return_indices=True)
    part, number = part[tuple(nearest)].ravel(), np.arange(walkable.size).reshape(frame.shape)
    a = np.r_[number[1:].ravel(), number[:, 1:].ravel()]
    b = np.r_[number[:-1].ravel(), number[:, :-1].ravel()]
    a, b = a[part[a] != part[b]], b[part[a] != part[b]]
    pair = np.minimum(part[a], part[b]).astype(np.int64) * (count + 1) + np.maximum(
        part[a], part[b]
    )
    order = np.argsort(away.flat[a] + away.flat[b], kind="stable")
    shortest = order[np.unique(pair[order], return_index=True)[1]]
    rows, columns = nearest.reshape(2, -1)[:, np.c_[a, b][shortest]]
    return shapely.linestrings(frame.corner + frame.pixel * np.dstack([columns + 0.5, -rows - 0.5]))


def _outside(stations: list[Station], posts: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Metres from each post to the nearest location."""
    metres = np.full(len(posts), np.inf)
    (real,) = np.isfinite(shapely.get_coordinates(posts)).all(axis=1).nonzero()
    metres[real] = shapely.STRtree(shapes).query_nearest(
        posts[real], return_distance=True, all_matches=False
    )[1]
    if metres.max() > FARTHEST_POST:
        post = stations[metres.argmax()]
        raise InputError(
            f'The post "{post.name}", at {post.lon:g}, {post.lat:g}, is '
            f"{amount(min(metres.max(), 2e7) / 1000)} km from the nearest location. The limit is "
            f"{FARTHEST_POST / 1000:g} km. Are its longitude and latitude right?",
            "posts",
        )
    return metres


def _drawn(text: str, plane: CRS) -> np.ndarray:
    if not text:
        return np.empty(0, object)
    return shapely.get_parts(reprojected(shapely.from_geojson(text), WGS84, plane))


def _blocked(
    frame: _Frame, barriers: np.ndarray, trails: np.ndarray, on_trail: np.ndarray
) -> tuple[np.ndarray, Any]:
    """Every pixel that a barrier touches, so that no diagonal slips through a thin one; but for a
    trail's, where it really crosses. And the barriers, with those crossings cut out."""
    walls = with_crossings(barriers, trails, BRIDGE * frame.pixel)
    blocked = np.where(on_trail, frame.burnt(walls), frame.burnt(barriers)) > 0
    return blocked, shapely.STRtree(walls)


def _home(frame: _Frame, place: np.ndarray, barriers: Any, post: Station, at: Any) -> int:
    """The nearest pixel that can be walked to from the post."""
    (row,), (column,) = frame.index([at])
    reach = int(SHORE) + 1
    rows, columns = np.mgrid[
        row - reach : row + reach + 1, column - reach : column + reach + 1
    ].reshape(2, -1)
    rows, columns = rows.clip(0, frame.shape[0] - 1), columns.clip(0, frame.shape[1] - 1)
    xy = frame.corner + frame.pixel * np.c_[columns + 0.5, -rows - 0.5]
    ways = shapely.shortest_line(at, shapely.points(xy))
    metres = np.where(place[rows, columns] >= 0, shapely.length(ways), np.inf)
    metres[barriers.query(ways, "intersects")[0]] = np.inf
    if metres.min() > SHORE * frame.pixel:
        raise InputError(
            f'The post "{post.name}", at {post.lon:g}, {post.lat:g}, is in a barrier, such as a '
            "lake. Move it to the side that its patrols walk on.",
            "posts",
        )
    return int(rows[metres.argmin()] * frame.shape[1] + columns[metres.argmin()])


def heights_at(land: Land, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """NaN where they are not known; and 0, if none are."""
    if land.heights is None or land.bounds is None:
        return np.zeros(lon.shape, np.float32)
    (west, south, east, north), (rows, columns) = land.bounds, land.heights.shape
    lon = lon - 360 * np.round((lon - west) / 360)
    at = np.array([rows * (north - lat) / (north - south), columns * (lon - west) / (east - west)])
    return ndimage.map_coordinates(land.heights, at - 0.5, order=1, cval=np.nan)


def _heights(land: Land, frame: _Frame, plane: CRS, inside: np.ndarray) -> np.ndarray:
    if land.heights is None:
        return np.zeros(frame.shape, np.float32)
    row, column = (np.mgrid[: frame.shape[0], : frame.shape[1]] + 0.5) * frame.pixel
    move = Transformer.from_crs(plane, WGS84, always_xy=True).transform
    heights = heights_at(land, *move(frame.corner[0] + column, frame.corner[1] - row))
    if (known := np.isfinite(heights[inside]).mean()) < LEAST_KNOWN:
        problem = f"covers only {known:.0%} of the park" if known else "misses the park"
        raise InputError(
            f"The elevation {problem}. Give one that covers it, with --elevation.", "elevation"
        )
    return heights[tuple(ndimage.distance_transform_edt(np.isnan(heights), return_indices=True)[1])]
