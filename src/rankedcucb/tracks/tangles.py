"""Telling when one track's fixes come from several devices, in different places at once."""

import math

import numpy as np

from ..compiled import compiled
from .points import BRISK, GPS_ERROR, bounds, joined, lengths
from .spikes import spikes

LEAST_HOP = 100.0  # metres
DEVICES = 6  # A hop may return to any of so many earlier fixes.
WINDOW, HOPS = 12, 5  # So many hops in so many steps are no accident of the road.
SHARE = 0.1  # of a track's length, from which such hops make it tangled
LEAST_TRAIL = 8  # spikes


def tangled(points: np.ndarray) -> np.ndarray:
    """The position of a point in each track that is tangled. Tracks are numbered from 0."""
    (rows,) = _crowded_hops(points, bounds(points)).nonzero()
    if len(rows):
        track, length = points["track"][:-1], lengths(points)
        whole = np.bincount(track, length)
        zigzag = np.bincount(track[rows], length[rows], len(whole)) > SHARE * whole
        rows = rows[zigzag[track[rows]]]
    rows = np.r_[rows, _trails_of_spikes(points)]
    return rows[np.unique(points["track"][rows], return_index=True)[1]]


def _trails_of_spikes(points: np.ndarray) -> np.ndarray:
    """Spikes that follow on from one another: a second device, which reports less often."""
    wrong = spikes(points)
    (rows,) = (wrong[1:] & ~wrong[:-1] & joined(points)).nonzero()
    if len(rows) < LEAST_TRAIL:
        return rows[:0]
    trail, jump = points[rows + 1], lengths(points)[rows]
    step, track = lengths(trail), trail["track"][1:]
    follows = np.bincount(track, (step > GPS_ERROR) & (step < jump[1:] / 2))
    is_trail = (follows >= LEAST_TRAIL - 1) & (follows >= 0.75 * np.bincount(track))
    return rows[1:][is_trail[track]]


@compiled
def _crowded_hops(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Fast steps back to where the track has just been, where there are many together."""
    crowded = np.zeros(len(points), np.bool_)
    for k in range(len(edges) - 1):
        track = points[edges[k] : edges[k + 1]]
        hops, count = np.zeros(len(track), np.bool_), 0
        enough = min(HOPS, max(3, len(track) // 2))
        for step in range(len(track) - 1):
            hops[step] = _is_hop(track, step)
            count += hops[step]
            if step >= WINDOW:
                count -= hops[step - WINDOW]
            if count >= enough:
                for earlier in range(max(step - WINDOW + 1, 0), step + 1):
                    crowded[edges[k] + earlier] = hops[earlier]
    return crowded


@compiled
def _is_hop(track: np.ndarray, step: int) -> bool:
    a, b = track[step], track[step + 1]
    length = math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)
    if length < max(LEAST_HOP, BRISK * (b.t - a.t)):
        return False
    for earlier in track[max(step - DEVICES + 1, 0) : step]:
        if math.hypot(earlier.x - b.x, earlier.y - b.y) < length / 2:
            return True
    return False
