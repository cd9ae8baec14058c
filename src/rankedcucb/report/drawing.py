"""Maps for paper: SVG with no script, which prints as it is, in black and white too."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..files.map import Map
from ..files.terrain import Land
from ..tracks.points import METRES_A_DEGREE
from .outline import outline
from .relief import relief

WIDTH, MARGIN = 680, 34  # pixels
LEAST_SPAN = 2_500  # metres
MOST_CELLS = 2_500  # whose borders are drawn
LABEL = 9.5  # pixels from a label's middle to its edge
ARROWS = 75  # pixels along a route from one arrow to the next


@dataclass(frozen=True, eq=False)
class Country:
    """A park on a plane whose axes point east and south. All maps on a page share its ground."""

    places: Map
    on_earth: bool
    land: Land | None

    def flat(self, positions: Any) -> np.ndarray:
        x, y = np.moveaxis(np.array(positions, float)[..., :2] - self._origin, -1, 0)
        if not self.on_earth:
            return np.stack([x, -y], axis=-1)
        return np.stack([(x + 180) % 360 - 180, y], axis=-1) * self._metres

    def degrees(self, xy: np.ndarray) -> np.ndarray:
        return self._origin + xy / self._metres

    @cached_property
    def _origin(self) -> np.ndarray:
        points = np.array(self.places.points)
        return np.array([points[0, 0], np.median(points[:, 1])])

    @cached_property
    def _metres(self) -> np.ndarray:
        return METRES_A_DEGREE * np.array([np.cos(np.radians(self._origin[1])), -1])

    @cached_property
    def centres(self) -> np.ndarray:
        return self.flat(self.places.points)

    @cached_property
    def least_span(self) -> float:
        """Of a map, so that a single stop is shown among its neighbours."""
        if self.on_earth:
            return LEAST_SPAN
        spacing = np.ptp(self.centres, axis=0).max() / np.sqrt(len(self.centres))
        return float(3 * spacing) or 1.0

    @cached_property
    def rings(self) -> list[list[np.ndarray]]:
        """For each location."""
        shapes = map(self.places.polygons, range(len(self.centres)))
        return [[self.flat(ring) for polygon in shape for ring in polygon] for shape in shapes]

    @cached_property
    def extents(self) -> np.ndarray:
        """(locations, 2, 2): the least and the most of each."""
        if not self.places.shapes:
            return np.stack([self.centres] * 2, axis=1)
        corners = np.concatenate([ring for rings in self.rings for ring in rings])
        starts = np.cumsum([0, *(sum(map(len, rings)) for rings in self.rings)])[:-1]
        return np.stack([end.reduceat(corners, starts) for end in (np.minimum, np.maximum)], axis=1)

    @cached_property
    def ground(self) -> dict[str, Any]:
        """For the `ground` template."""
        land, drawn = self.land or Land([]), {"outline": _path(self.flat(outline(self.places)))}
        for name, text in (("barriers", land.barriers), ("trails", land.trails)):
            for sort, shapes in _parts(text).items():
                drawn[f"{name}-{sort}"] = _path(map(self.flat, shapes))
        picture = None
        if land.bounds is not None:
            west, south, east, north = land.bounds
            corner, far = self.flat([[west, north], [east, south]]).round()
            picture = {"data": relief(land), "corner": corner, "size": far - corner}
        return {"paths": {name: d for name, d in drawn.items() if d}, "relief": picture}


class Drawing:
    """One map, around the positions `focus` on the country's plane."""

    def __init__(self, country: Country, focus: np.ndarray, height: int) -> None:
        self.country, self.width, self.height = country, WIDTH, height
        low, high = focus.min(axis=0), focus.max(axis=0)
        span = np.maximum(high - low, country.least_span)
        size = np.array([WIDTH, height])
        self.scale = float(min((size - 2 * MARGIN) / span))
        self.shift = size / 2 - self.scale * (low + high) / 2
        self.fills: dict[str, str] = {}
        self.routes: list[str] = []
        self.arrows: list[tuple[float, float, float]] = []
        self.labels: list[dict[str, Any]] = []
        self.posts: list[dict[str, Any]] = []
        self._taken = self._lettering() if country.on_earth else np.empty((0, 2))
        for post in (country.land or Land([])).posts:
            at = self._pixels(country.flat([post.lon, post.lat]))
            if (at > 0).all() and (at < size).all():
                along = np.arange(0, 12 + 8 * min(len(post.name), 20), LABEL)
                side = 1 if at[0] + along[-1] < WIDTH - LABEL else -1
                self.posts.append({"at": at.round(1), "name": post.name, "side": side})
                self._taken = np.r_[self._taken, at + np.outer(along, [side, 0])]

    def _lettering(self) -> np.ndarray:
        """Spots that the ticks' words cover."""
        along, up = self.ticks
        spots = [(x + shift, 14.0) for x, _ in along for shift in (-16, 0, 16)]
        spots += [(x, y) for y, _ in up for x in (16, 30, 44)]
        return np.reshape(spots, (-1, 2))

    def fill(self, style: str, locations: Iterable[int]) -> None:
        self.fills[style] = self._shapes(list(locations))

    def walk(self, line: Sequence[Sequence[float]], arrows: bool = False) -> None:
        xy = self._pixels(self.country.flat(line))
        self.routes.append(_path([xy], 1))
        gone = np.r_[0, np.hypot(*np.diff(xy, axis=0).T).cumsum()]
        for distance in np.arange(ARROWS / 3, gone[-1] if arrows else 0, ARROWS):
            x, y = (np.interp([distance, distance + 2], gone, axis) for axis in xy.T)
            heading = np.degrees(np.arctan2(y[1] - y[0], x[1] - x[0]))
            self.arrows.append((round(x[0], 1), round(y[0], 1), round(heading)))

    def label(self, text: object, place: np.ndarray) -> None:
        """At the place, or else at the nearest spot that is free."""
        at, turns = self._pixels(place), np.arange(60)
        spots = at + (8 * np.sqrt(turns))[:, None] * np.c_[np.cos(2.4 * turns), np.sin(2.4 * turns)]
        gaps = np.hypot(*(spots[:, None] - self._taken).T).min(axis=0, initial=np.inf)
        spot = spots[np.minimum(gaps, 2 * LABEL).argmax()]
        self._taken = np.r_[self._taken, [spot]]
        self.labels.append({"text": text, "at": at.round(1), "spot": spot.round(1)})

    @property
    def cells(self) -> str:
        low, high = np.moveaxis(self._pixels(self.country.extents), 1, 0)
        (seen,) = ((high > 0) & (low < [self.width, self.height])).all(axis=1).nonzero()
        return self._shapes(seen.tolist()) if len(seen) <= MOST_CELLS else ""

    @property
    def bar(self) -> tuple[float, str]:
        """The scale bar's pixels, and its length in words."""
        metres = round_step(150 / self.scale)
        words = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        return round(metres * self.scale, 1), words

    @property
    def ticks(self) -> list[list[tuple[float, str]]]:
        """Along the foot and up the side: pixels, with their longitudes and latitudes."""
        corners = np.array([[0, 0], [self.width, self.height]])
        ticks = []
        for pixels, ends in zip(
            corners.T, self.country.degrees((corners - self.shift) / self.scale).T, strict=True
        ):
            step = round_step(np.ptp(ends) / 3)
            degrees = step * np.arange(np.ceil(ends.min() / step), ends.max() / step)
            at = pixels[1] * (degrees - ends[0]) / (ends[1] - ends[0])
            pairs = zip(
                at.round(1).tolist(), ((degrees + 180) % 360 - 180).round(6).tolist(), strict=True
            )
            ticks.append([(x, f"{value:.8g}°") for x, value in pairs if 30 < x < pixels[1] - 30])
        return ticks

    def _pixels(self, xy: np.ndarray) -> np.ndarray:
        return xy * self.scale + self.shift

    def _shapes(self, locations: list[int]) -> str:
        if self.country.places.shapes:
            rings = (ring for i in locations for ring in self.country.rings[i])
            return _path(map(self._pixels, rings), 1)
        centres = self.country.centres
        room = self.scale * np.sqrt(np.prod(np.ptp(centres, axis=0)) / len(centres))
        square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) * np.clip(
            0.36 * room, 1, 7
        )
        return _path(self._pixels(centres[locations])[:, None] + square, 1)


def round_step(most: float) -> float:
    """The largest of 1, 2, 5, 10, 20 and so on, down as well as up, that is no more."""
    decade = 10.0 ** np.floor(np.log10(most))
    return float(decade * max(k for k in (1, 2, 5) if k * decade <= most * (1 + 1e-9)))


def _path(lines: Iterable[np.ndarray], decimals: int = 0) -> str:
    texts = (
        " ".join(map("{:.8g}".format, line.round(decimals).ravel().tolist())) for line in lines
    )
    return "".join(f"M{text}" for text in texts)


def _parts(collection: str) -> dict[str, list[Any]]:
    """The "lines", and the rings of the "areas", in GeoJSON."""
    parts: dict[str, list[Any]] = {"lines": [], "areas": []}
    if not collection:
        return parts
    for shape in json.loads(collection)["geometries"]:
        parts["areas" if "Polygon" in shape["type"] else "lines"] += _lines(shape["coordinates"])
    return parts


def _lines(nested: list[Any]) -> Iterator[list[Any]]:
    if nested and isinstance(nested[0][0], list):
        for part in nested:
            yield from _lines(part)
    elif nested:
        yield nested
