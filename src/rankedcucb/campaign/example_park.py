"""The raw files of a synthetic park, from its outline to its tracks. It needs the gis extra."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import needs_extra
from ..files.formats import delimited
from ..lab.snares import Snares, Stock
from .example import RANK

with needs_extra("gis", "The demo's park"):
    import rasterio
    import shapely
    from scipy.ndimage import gaussian_filter

WEST, SOUTH, KM = 102.0, 4.0, 0.009  # degrees. Shapes below are in kilometres from that corner.
SIDE, FINE = 24, 10  # kilometres across; and pixels in each
MONTHS, FIXES, EVERY = 24, 80, 5  # fixes in a patrol, and minutes between them
POSTS = {"North": (8.3, 17.4), "Ford": (12.6, 9.6), "East": (18.4, 14.3), "South": (6.4, 5.6)}
PATROLS = 4
RIVER = [(-1, 13), (4, 12.2), (8, 13.4), (11, 11.6), (14.5, 11.9), (17.5, 8.6), (21, 8.9), (25, 6)]
TRAILS = [
    [(6.4, 5.6), (9, 7.6), (12.6, 9.6), (12.9, 13.4), (10.4, 15.6), (8.3, 17.4), (5.4, 18.6)],
    [(12.9, 13.4), (15.6, 14.6), (18.4, 14.3), (19.6, 17.6)],
    [(12.6, 9.6), (14.4, 6.4), (17, 4.6)],
    [(6.4, 5.6), (5.2, 9), (4.6, 14.4)],
]
SETTINGS = {
    "rank": RANK,
    "features": "height",
    "max_effort": 8,
    "reward_weight": 0.6,
    "threat": "logging=0.5:tiger,elephant",
    "timezone": "UTC+8",
    "seed": 1,
}
GROUND = {
    "posts": "posts.csv",
    "elevation": "elevation.tif",
    "barriers": "water.geojson",
    "trails": "trails.geojson",
}


def layers_in(folder: Path) -> list[str]:
    return [str(folder / "species.tif"), f"height={folder / 'elevation.tif'}"]


def write_park(folder: Path) -> None:
    rng = np.random.default_rng(4)
    folder.mkdir(parents=True, exist_ok=True)
    angle = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    radius = 9.8 + 0.9 * np.sin(3 * angle + 1) + 0.5 * np.sin(5 * angle) + 0.25 * np.sin(11 * angle)
    outline = shapely.Polygon(12 + radius[:, None] * np.c_[np.cos(angle), 0.95 * np.sin(angle)])
    river = _winding(RIVER, rng)
    lake = shapely.Point(14.2, 17.6).buffer(1) | shapely.Point(15.2, 18).buffer(0.7)
    trails = [_winding(trail, rng) for trail in TRAILS]
    for name, shapes in (("boundary", [outline]), ("water", [river, lake]), ("trails", trails)):
        _write_map(folder / f"{name}.geojson", shapes)

    north, east = np.mgrid[SIDE : 0 : -1 / FINE, 0 : SIDE : 1 / FINE]
    to_water, to_edge = (
        shapely.distance(s, shapely.points(east, north)) for s in (river | lake, outline.boundary)
    )
    hills = np.tanh(to_water / 3) * (420 + 130 * _patches(rng, 1.6) + 22 * _patches(rng, 0.45))
    _write_raster(folder / "elevation.tif", {"metres": 80 + hills.clip(min=0)})
    ranges = {
        "tiger": np.exp(0.7 * _patches(rng, 3) + 0.15 * to_edge) / 20,
        "elephant": np.exp(0.7 * _patches(rng, 3) - 0.2 * to_water),
        "gaur": np.exp(0.8 * _patches(rng, 2.5)),
        "pig": 8 * np.exp(0.4 * _patches(rng, 2) - 0.08 * to_edge),
    }
    _write_raster(folder / "species.tif", ranges)

    lon, lat = _degrees(np.array([*POSTS.values()])).T.tolist()
    posts: dict[str, Any] = {"post": list(POSTS), "lon": lon, "lat": lat}
    delimited.write(
        folder / "posts.csv", posts | {"patrols": [PATROLS] * len(lon), "hours": [7] * len(lon)}
    )
    threats = {
        "Snare": _snares(0.35 * np.exp(0.8 * _patches(rng, 2) - 0.15 * to_water), 1.1, 0.6, rng),
        "Logging": _snares(0.16 * np.exp(0.9 * _patches(rng, 2.5) - 0.35 * to_edge), 0.0, 0.6, rng),
    }
    _write_patrols(folder, threats, outline - (river | lake).buffer(0.08), rng)


def _degrees(xy: np.ndarray) -> np.ndarray:
    return (np.array([WEST, SOUTH]) + KM * xy).round(5)


def _patches(rng: np.random.Generator, km: float) -> np.ndarray:
    values = gaussian_filter(rng.normal(size=(SIDE * FINE,) * 2), km * FINE)
    return (values - values.mean()) / values.std()


def _winding(corners: list[Any], rng: np.random.Generator) -> shapely.LineString:
    xy = shapely.get_coordinates(shapely.LineString(corners).segmentize(0.15))
    return shapely.LineString(
        gaussian_filter(xy + rng.normal(0, 0.25, xy.shape), (3, 0), mode="nearest")
    )


def _write_map(path: Path, shapes: list[Any]) -> None:
    drawn = (shapely.transform(shape, _degrees).__geo_interface__ for shape in shapes)
    features = [{"type": "Feature", "properties": {}, "geometry": shape} for shape in drawn]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def _write_raster(path: Path, bands: dict[str, np.ndarray]) -> None:
    size, frame = SIDE * FINE, rasterio.Affine(KM / FINE, 0, WEST, 0, -KM / FINE, SOUTH + SIDE * KM)
    with rasterio.open(
        path, "w", "GTiff", size, size, len(bands), "EPSG:4326", frame, "float32"
    ) as file:
        file.write(np.array([*bands.values()]))
        file.descriptions = list(bands)


def _snares(pixels: np.ndarray, season: float, survival: float, rng: np.random.Generator) -> Stock:
    """Its locations are square kilometres, row by row from the south."""
    usual = pixels[::-FINE, ::FINE].ravel()
    year = np.exp(season * np.cos(2 * np.pi * (np.arange(12) - 1) / 12))
    return Stock(Snares(np.outer(year, usual), survival, sweep=0.25, wariness=0.1), rng)


def _write_patrols(
    folder: Path, threats: dict[str, Stock], land: Any, rng: np.random.Generator
) -> None:
    shapely.prepare(land)
    tracks, events = [], []
    for month in np.datetime64("2025-01") + np.arange(MONTHS):
        xy = _loops(np.repeat([*POSTS.values()], PATROLS, axis=0), land, rng)
        days = month.astype("datetime64[D]") + np.concatenate(
            [rng.permutation(28)[:PATROLS] for _ in POSTS]
        )
        times = (days[:, None] + np.timedelta64(450, "m") + EVERY * np.arange(FIXES)).astype(str)
        names = [
            f"{post} {day}" for post, day in zip(np.repeat([*POSTS], PATROLS), days, strict=True)
        ]
        places = _degrees(xy).reshape(-1, 2)
        tracks.append((np.repeat(names, FIXES), times.ravel(), *places.T))

        cell = (xy[..., 1].astype(int) * SIDE + xy[..., 0].astype(int)).ravel()
        km = np.linalg.norm(np.diff(xy, axis=1, prepend=xy[:, :1]), axis=2).ravel()
        for kind, stock in threats.items():
            found = stock.patrol(np.bincount(cell, km, SIDE * SIDE)).found.astype(int)
            at = [
                rng.choice(np.flatnonzero(cell == k)) for k in np.arange(len(found)).repeat(found)
            ]
            events.append(([kind] * len(at), times.ravel()[at], *places[at].T))
    for name, first, parts in (("tracks", "patrol", tracks), ("events", "type", events)):
        columns = (np.concatenate(column).tolist() for column in zip(*parts, strict=True))
        delimited.write(
            folder / f"{name}.csv", dict(zip((first, "time", "lon", "lat"), columns, strict=True))
        )


def _loops(homes: np.ndarray, land: Any, rng: np.random.Generator) -> np.ndarray:
    """(patrols, fixes, 2): walks that wander out, keep off the water, and make for home."""
    walks, heading = [homes], rng.uniform(0, 2 * np.pi, len(homes))
    for k in range(1, FIXES):
        if k > FIXES / 2:
            east, north = (homes - walks[-1]).T
            heading += 0.35 * np.sin(np.arctan2(north, east) - heading)
        heading += rng.normal(0, 0.3, len(homes))
        ahead = walks[-1] + 0.2 * np.c_[np.cos(heading), np.sin(heading)]
        free = shapely.contains_xy(land, *ahead.T) & shapely.contains_xy(
            land, *(ahead + walks[-1]).T / 2
        )
        heading += 1.2 * ~free
        walks.append(np.where(free[:, None], ahead, walks[-1]))
    return np.stack(walks, axis=1)
