"""From pixels to moves: the quickest line from a point in each location to those beside it.

A line stays within the two locations that it joins, so one search outwards from all points at once,
and one inwards, give every move.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csgraph, csr_array
from scipy.spatial import KDTree

from ....errors import InputError
from ....threads import each
from ...locations import on_a_plane
from ...map import Map
from ...terrain import LEVEL_PACE, Land, Terrain
from ..degrees import kilometres
from ..overlay import Overlay
from .surface import Surface, heights_at, surface_of

STEEPNESS, EASIEST = 3.5, -0.05  # of Tobler's hiking function: its fall with slope, and its peak
OFF_TRAIL = 0.6  # of the speed on a trail
SLOWEST = 0.05  # of the level pace, on any slope
SEARCHABLE = 0.25  # of its location's pixels, which a piece needs to be worth a search
STRAIGHTEN = 0.75  # pixels, by which a line may be moved to take out its stairs
STRIDE = 50.0  # metres between the heights by which a line is timed
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Steps(NamedTuple):
    """Between neighbouring pixels, both ways."""

    start: np.ndarray
    end: np.ndarray
    minutes: np.ndarray
    metres: np.ndarray

    def where(self, chosen: np.ndarray) -> Steps:
        return Steps(*(part[chosen] for part in self))


class Ways(NamedTuple):
    """The quickest way for each move, pixel by pixel."""

    ends: np.ndarray
    """(moves, 2): pieces of locations."""
    minutes: np.ndarray
    move: np.ndarray
    pixel: np.ndarray


def terrain_of(places: Map, land: Land) -> Terrain:
    surface = surface_of(places, land)
    piece, inner, across = _cut_up(surface)
    centres = _centres(surface, piece, inner)
    search_pace = _search_pace(surface, piece, inner, centres)
    ends, minutes, move, pixel = _quickest(piece, centres, inner, across)
    del inner, across  # They may take a gigabyte.
    lines = _straightened(surface, move, pixel)
    xy, line = shapely.get_coordinates(lines, return_index=True)
    vertices = surface.degrees(xy).round(6)
    km, parts = _measured(places, line, vertices)
    # Pixels smooth the slopes, so each line is timed again on the heights themselves.
    smooth, _ = _walked(move, surface.metres(pixel), surface.heights.ravel()[pixel])
    rough, climb = np.hstack(each(partial(_on_heights, surface, land), list(_batches(lines))))
    return Terrain(
        land,
        places=surface.place.ravel()[centres],
        points=surface.degrees(surface.metres(centres)).round(6),
        search_pace=search_pace,
        homes=piece[surface.homes],
        ends=ends,
        km=km,
        minutes=minutes * rough / smooth,
        climb=climb.astype(np.float32),
        first=np.searchsorted(line, np.arange(len(km) + 1)),
        vertices=vertices,
        parts=parts,
    )


def _cut_up(surface: Surface) -> tuple[np.ndarray, Steps, Steps]:
    """As `_pieces`; and the steps within a piece, and those from one to another."""
    steps = _steps(surface)
    piece = _pieces(surface, steps)
    within = piece[steps.start] == piece[steps.end]
    if within.all():
        raise InputError("Routes need two locations or more that can be walked between.", "posts")
    return piece, steps.where(within), steps.where(~within)


def _quickest(piece: np.ndarray, centres: np.ndarray, inner: Steps, across: Steps) -> Ways:
    graph = csr_array((inner.minutes, (inner.start, inner.end)), (len(piece),) * 2)
    search = partial(csgraph.dijkstra, indices=centres, min_only=True, return_predecessors=True)
    out, came_from, _ = search(graph)
    back, goes_to, _ = search(graph.T.tocsr())
    minutes = out[across.start] + across.minutes + back[across.end]
    pair = piece[across.start].astype(np.int64) * len(centres) + piece[across.end]
    best = _least_of_each(pair, minutes)
    start, end = across.start[best], across.end[best]
    return Ways(piece[np.c_[start, end]], minutes[best], *_traced(start, end, came_from, goes_to))


def _minutes(metres: np.ndarray | np.floating, rise: np.ndarray) -> np.ndarray:
    """Off trails."""
    share = np.exp(-STEEPNESS * (np.abs(rise / metres - EASIEST) - abs(EASIEST)))
    return 0.06 * metres / (LEVEL_PACE * np.maximum(share, SLOWEST))


def _walked(line: np.ndarray, xy: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Each line's minutes off trails, and its metres of ascent."""
    (at,) = (np.diff(line) == 0).nonzero()
    metres, rise = np.hypot(*(xy[at + 1] - xy[at]).T), np.nan_to_num(heights[at + 1] - heights[at])
    amounts = _minutes(np.maximum(metres, 0.01), rise), rise.clip(min=0)
    return np.array([np.bincount(line[at], amount) for amount in amounts])


def _on_heights(surface: Surface, land: Land, lines: np.ndarray) -> np.ndarray:
    stride = max(STRIDE, surface.pixel / 3)
    xy, line = shapely.get_coordinates(shapely.segmentize(lines, stride), return_index=True)
    return _walked(line, xy, heights_at(land, *surface.degrees(xy).T))


def _batches(lines: np.ndarray) -> list[np.ndarray]:
    return np.array_split(lines, len(lines) // 50_000 + 1)


def _steps(surface: Surface) -> Steps:
    rows, columns = surface.place.shape
    number = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    open_, heights, trail = (
        a.ravel() for a in (surface.place >= 0, surface.heights, surface.on_trail)
    )
    parts = []
    for down, across in NEIGHBOURS:
        a = number[: rows - down, max(-across, 0) : columns - max(across, 0)].ravel()
        a = a[open_[a] & open_[a + down * columns + across]]
        b, metres = a + down * columns + across, np.float32(surface.pixel * np.hypot(down, across))
        ease = np.where(trail[a] & trail[b], np.float32(1 / OFF_TRAIL), np.float32(1))
        for start, end in ((a, b), (b, a)):
            minutes = _minutes(metres, heights[end] - heights[start]) / ease
            parts.append((start, end, minutes, np.full(len(a), metres)))
    return Steps(*map(np.concatenate, zip(*parts, strict=True)))


def _pieces(surface: Surface, steps: Steps) -> np.ndarray:
    """For each pixel, its connected piece of a location, or -1. No piece holds two posts."""
    label = surface.place.ravel().copy()
    homes = np.unique(surface.homes)
    for place in np.flatnonzero(np.bincount(label[homes]) > 1):
        (pixels,), own = (label == place).nonzero(), homes[label[homes] == place]
        nearest = KDTree(surface.metres(own)).query(surface.metres(pixels))[1]
        label[pixels] = label.max() + 1 + nearest
    same = (label[steps.start] == label[steps.end]) & (steps.start < steps.end)
    start, end = steps.start[same], steps.end[same]
    joined = csr_array((np.ones(len(start), bool), (start, end)), (len(label),) * 2)
    found = csgraph.connected_components(joined, directed=False)[1]
    piece, walkable = np.full(len(label), -1, np.int32), surface.place.ravel() >= 0
    piece[walkable] = np.unique(found[walkable], return_inverse=True)[1]
    return piece


def _centres(surface: Surface, piece: np.ndarray, inner: Steps) -> np.ndarray:
    """A pixel for each piece: its post; or else one near its middle, on a trail if it has one, and
    on easy ground."""
    (pixels,) = (piece >= 0).nonzero()
    own, xy, inside = piece[pixels], surface.metres(pixels), surface.inside.ravel()[pixels]
    weight = inside + 1e-6
    middle = (
        np.column_stack([np.bincount(own, weight * axis) for axis in xy.T])
        / np.bincount(own, weight)[:, None]
    )
    size = surface.pixel * np.sqrt(np.bincount(own, weight) + 1)[own]
    pace = np.bincount(inner.start, inner.minutes, len(piece)) / (
        np.bincount(inner.start, inner.metres, len(piece)) + 1e-9
    )
    badness = np.hypot(*(xy - middle[own]).T) / size + 0.1 * pace[pixels] * 1000 * LEVEL_PACE / 60
    badness += (
        10.0 * ~inside
        - 0.6 * surface.on_trail.ravel()[pixels]
        - 1e3 * np.isin(pixels, surface.homes)
    )
    return pixels[_least_of_each(own, badness)]


def _least_of_each(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group, in their order: the first position at which it has its least value."""
    order = np.argsort(group, kind="stable")
    (starts,) = np.diff(group[order], prepend=-1).nonzero()
    values = values[order]
    least = np.minimum.reduceat(values, starts).repeat(np.diff(starts, append=len(order)))
    (hits,) = (values == least).nonzero()
    return order[hits[np.searchsorted(hits, starts)]]


def _traced(
    last_out: np.ndarray, first_in: np.ndarray, came_from: np.ndarray, goes_to: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel of each move's line, in order, after the number of its move."""
    parts = []
    for pixel, towards, position, way in ((last_out, came_from, -1, -1), (first_in, goes_to, 0, 1)):
        move = np.arange(len(pixel))
        while len(move):
            parts.append((move, np.full(len(move), position), pixel))
            further = towards[pixel] >= 0
            move, pixel, position = move[further], towards[pixel][further], position + way
    moves, positions, pixels = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((positions, moves))
    return moves[order], pixels[order]


def _straightened(surface: Surface, move: np.ndarray, pixel: np.ndarray) -> np.ndarray:
    """Each move's line, in metres, without its stairs."""
    stairs = shapely.linestrings(surface.metres(pixel), indices=move)
    lines = shapely.simplify(stairs, STRAIGHTEN * surface.pixel, preserve_topology=False)
    wet = np.unique(surface.barriers.query(lines, "intersects")[0])
    lines[wet] = shapely.simplify(stairs[wet], 0.01)
    return lines


def _measured(places: Map, line: np.ndarray, vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each move's kilometres; and `Terrain.parts`, measured as a recorded track would be."""
    (at,) = (np.diff(line) == 0).nonzero()
    ends = *vertices[at].T, *vertices[at + 1].T
    lengths = kilometres(*ends)
    if places.shapes:
        step, place, share = Overlay(places.shapes).cut(*ends)
    else:
        step, place, share = _by_nearest(np.array(places.points), vertices[at], vertices[at + 1])
    counted, count = place >= 0, len(places.points)
    pairs, pair = np.unique(line[at][step][counted] * count + place[counted], return_inverse=True)
    parts = np.c_[
        pairs // count, pairs % count, np.bincount(pair, (lengths[step] * share)[counted])
    ]
    return np.bincount(line[at], lengths), parts[parts[:, 2] > 1e-4]


def _by_nearest(points: np.ndarray, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, ...]:
    """As `Overlay.cut`, for locations that are only points."""
    along = (np.arange(8) + 0.5) / 8
    flat = on_a_plane(
        np.r_[points, (start[:, None] + along[:, None] * (end - start)[:, None]).reshape(-1, 2)]
    )
    place = KDTree(flat[: len(points)]).query(flat[len(points) :], workers=-1)[1]
    return np.arange(len(start)).repeat(len(along)), place, np.full(len(place), 1 / len(along))


def _search_pace(
    surface: Surface, piece: np.ndarray, inner: Steps, centres: np.ndarray
) -> np.ndarray:
    count, places = len(centres), surface.place.ravel()[centres]
    minutes, metres = (
        np.bincount(piece[inner.start], amount, count) for amount in (inner.minutes, inner.metres)
    )
    size = np.bincount(piece[(piece >= 0) & surface.inside.ravel()], minlength=count)
    worthwhile = (size > 0) & (size >= SEARCHABLE * np.bincount(places, size)[places])
    pace = np.where(metres > 0, 1000 * minutes / np.maximum(metres, 1e-9), 60 / LEVEL_PACE)
    return np.where(worthwhile, pace, 0)
